/* The rules for GCC's libgomp, its nvptx and GCN plugins, and the CUDA driver's link log. */
#include "grammars/gomp/messages.h"

/* Sets event.resources from a line of a GCN dispatch or of the link log. */
static bool parse_resources(struct parser *parser)
{
    struct string_view line = {parser->body, parser->line.end};
    struct resources resources = make_unknown_resources();
    uint64_t *values = resources.values;
    if (view_find(line, "GPRs:")) {
        values[RESOURCE_SCALAR_REGISTERS] = parse_number_after(line, "SGPRs:");
        values[RESOURCE_REGISTERS] = parse_number_after(line, "VGPRs:");
    } else if (view_find(line, "_segment_size:")) {
        values[RESOURCE_SHARED_BYTES] = parse_number_after(line, "group_segment_size:");
        values[RESOURCE_SCRATCH_BYTES] = parse_number_after(line, "private_segment_size:");
    } else {
        values[RESOURCE_REGISTERS] = parse_number_before(line, " registers");
        values[RESOURCE_SHARED_BYTES] = parse_number_before(line, " bytes smem");
        values[RESOURCE_SCRATCH_BYTES] = add_or_unknown(parse_number_before(line, " stack,"),
                                                        parse_number_before(line, " bytes lmem"));
        /* Spills are reported per function, and an OpenMP kernel is a stub that calls its body, so
         * 0 does not prove that it has none. */
        uint64_t spilled_bytes = parse_number_before(line, " bytes spill stores");
        values[RESOURCE_SPILLED_BYTES] = spilled_bytes == 0 ? UNKNOWN : spilled_bytes;
    }
    parser->record.event.resources = intern_bytes(&resources, sizeof resources);
    return true;
}

/* Parses the text after `Link log `, which is the first line of the link log. The test for `Link`
 * prevents unbounded recursion. */
static bool parse_link_log(struct parser *parser)
{
    if (view_starts_with(parser->remaining, "Link") || !match_rules(parser, gomp_rules))
        match_pattern(parser, "*");
    return true;
}

/* Marks the launches of the GCN plugin's own constructor and destructor kernels. */
static bool classify_dispatch(struct parser *parser)
{
    if (view_equals(parser->name, "_init_array") || view_equals(parser->name, "_fini_array"))
        parser->record.event.kind = EVENT_RUNTIME_LAUNCH;
    return true;
}

/* Matches the start of a GCN operation that other output has interrupted. If the line is split
 * before the end of one of these patterns, an UNMATCHED_SUFFIX_RULE matches its end instead. */
static bool match_interrupted_operation(struct parser *parser)
{
    static const struct rule start_rules[] = {
        {"Copying # bytes from device # (@) to device # (@)"}, /* complete, and in no metric */
        {"Copying #...", RECORD_UNRECOGNIZED},
        {"Allocat...", RECORD_UNRECOGNIZED},
        {"Free...", RECORD_UNRECOGNIZED},
        /* This text has no keyword for guess_affected_metrics(). */
        {"Going to disp...", RECORD_UNRECOGNIZED, .logged_metrics = ALL_METRICS},
        {0},
    };
    /* The line parser classifies a line that ends within the pattern of an operation. */
    return parser->state->operation_partial != PARTIAL_EXACT && match_rules(parser, start_rules);
}

/* Returns whether the text before the match is what its pattern omits of a GCN operation's start,
 * or the end of that. */
static bool is_after_operation_start(struct parser *parser)
{
    static const char *const operation_starts[] = {"Alloca", "Fre", "Going to disp", NULL};
    return is_after_any_prefix(parser, operation_starts);
}

/* Parses the text after `GCN debug: `, and ignores it if it is unknown. The prefix and the text are
 * separate writes, so with asynchronous queues a line can have several prefixes or none. */
static bool parse_gcn_debug_line(struct parser *parser)
{
    while (match_pattern(parser, "GCN debug: ..."))
        continue;
    parser->body = parser->remaining.start;
    if (!match_rules(parser, gomp_rules) && !match_interrupted_operation(parser))
        match_pattern(parser, "*");
    parser->record.flags &= (uint8_t)~RECORD_AMBIGUOUS;
    return true;
}

const struct rule gomp_rules[] = {
    /* Launches on nvptx. */
    {"GOMP_OFFLOAD_run: kernel {kernel}: launch [(teams: {grid}), #, #] "
     "[(lanes: {block}), (threads: {block}), #]",
     GOMP_LAUNCH, EVENT_LAUNCH, LAUNCH_METRICS, RULE_ANYWHERE,
     .event_flags = EVENT_FLAG_OPENMP | EVENT_FLAG_FIXED_GRID},
    {"nvptx_exec: kernel {kernel}: launch gangs={grid}, workers={block}, vectors={block}",
     GOMP_LAUNCH, EVENT_LAUNCH, LAUNCH_METRICS, RULE_ANYWHERE,
     .event_flags = EVENT_FLAG_OPENACC | EVENT_FLAG_FIXED_GRID},
    {"nvptx_exec: kernel ~: finished", .flags = RULE_ANYWHERE},

    /* A compute construct is entered on the host too, and with an AMD GPU nothing more is
     * printed. Only the plugin's own lines show that launches would be logged. */
    {"GOACC_parallel_keyed: *", GOMP_COMPUTE_CONSTRUCT, .flags = RULE_ANYWHERE},
    {"GOMP_OFFLOAD_openacc_exec: prepare mappings", .flags = RULE_ANYWHERE},
    {"GOMP_OFFLOAD_openacc_async_exec: prepare mappings", GOMP_ASYNC_MARKER,
     .flags = RULE_ANYWHERE},
    {"nvptx GOMP_OFFLOAD_openacc_exec"},
    {"nvptx GOMP_OFFLOAD_openacc_async_exec", GOMP_ASYNC_MARKER},
    {"nvptx_exec: prepare mappings", .flags = RULE_ANYWHERE},
    {"warp_size=#, block_size=*", .logged_metrics = LAUNCH_METRICS, .flags = RULE_ANYWHERE},
    {"Disabling nvptx offloading; *", GOMP_NVPTX_UNAVAILABLE, .logged_metrics = LAUNCH_METRICS,
     .flags = RECORD_ECHO | RECORD_WITH_TEXT | RULE_ANYWHERE},
    {"devices present but 'omp requires *' cannot be fulfilled", RECORD_NOTE,
     .flags = RECORD_ECHO | RULE_ANYWHERE | RULE_INCLUDES_LEADING_TEXT,
     .on_match = gomp_set_host_fallback_note},

    /* OpenACC data regions, and lines that cause no event. */
    {"GOACC_data_start: mapnum=*", GOMP_EVENT, EVENT_REGION_BEGIN, .flags = RULE_ANYWHERE},
    {"GOACC_data_end: mappings restored", GOMP_EVENT, EVENT_REGION_END, .flags = RULE_ANYWHERE},
    {"GOACC_data_start: prepare mappings", .flags = RULE_ANYWHERE},
    {"GOACC_data_start: mappings prepared", .flags = RULE_ANYWHERE},
    {"GOACC_data_end: restore mappings", .flags = RULE_ANYWHERE},
    {"gomp_attach_pointer: *"},
    {"gomp_detach_pointer: *"},
    {"gomp_acc_~_pointer: *"},
    {"default dimensions [#,#,#]"},
    {"cuOccupancyMaxPotentialBlockSize: *"},
    {"Refusing request to set CUDA stream *"},
    {"Thread #: new event: @"},
    {"thread #: task with event *"},
    {"omp_fulfill_event: *"},
    {"goacc_profiling_*"},
    {"_goacc_profiling_*"},
    {"acc_prof_*"},
    {"Can't dispatch OpenACC Profiling *"},

    /* The startup of the nvptx plugin, and the link log. */
    {"GOMP_NVPTX_JIT: *", GOMP_JIT_OPTIONS},
    {"GOMP_NVPTX_~: *", GOMP_STARTUP_SETTING, .flags = RULE_ANYWHERE},
    {"GOMP_OPENACC_DIM: *", GOMP_STARTUP_SETTING},
    {"Setting \"native\" GPU thread stack size *"},
    {"Loading:", GOMP_PTX_MODULE, .flags = RECORD_AMBIGUOUS},
    {"Linking", .flags = RECORD_AMBIGUOUS},
    {"Link complete: #.#ms", GOMP_LINK_COMPLETE, .flags = RULE_ANYWHERE | RECORD_WITH_TEXT},
    {"Link log ...", .flags = RECORD_AMBIGUOUS, .on_match = parse_link_log},
    {"info : Function properties for '{kernel}':", GOMP_KERNEL_PROPERTIES,
     .flags = RECORD_AMBIGUOUS},
    {"info : used ...", GOMP_RESOURCES, .flags = RECORD_AMBIGUOUS, .on_match = parse_resources},
    {"ptxas info : Function properties for {kernel}", GOMP_KERNEL_PROPERTIES,
     .flags = RECORD_AMBIGUOUS},
    {"ptxas . ...", GOMP_RESOURCES, .flags = RECORD_AMBIGUOUS, .on_match = parse_resources},
    /* {line}, unlike #, keeps lines with different numbers from sharing a cached record. */
    {"{line} bytes stack frame, ...", GOMP_RESOURCES, .flags = RECORD_AMBIGUOUS,
     .on_match = parse_resources},
    {"warning : Stack size for entry function '{kernel}' *", GOMP_UNKNOWN_STACK,
     .flags = RECORD_AMBIGUOUS},
    {"ptxas *", .flags = RECORD_AMBIGUOUS},
    {"info : *", .flags = RECORD_AMBIGUOUS},
    {"cuModuleGetFunction (*): named symbol not found"},
    {"Indirect function #: *"},
    {"Indirect map variable found at *"},
    {"New-style indirect map variable found at *"},
    {"Old-style indirect map variable found at *"},
    {"Allocated indirect map at @"},
    {"Expanding iterator maps - *"},
    {"Expanding map # <*>: hostaddrs*"},
    {"Using device ~ for page-locked memory"},

    {"libgomp: ...", .flags = RECORD_ECHO | RULE_ANYWHERE, .on_match = gomp_parse_message},

    /* Launches whose start is missing, and unknown lines with a known prefix. */
    {"launch gangs=#, workers=*", UNMATCHED_SUFFIX_RULE},
    {"launch [(teams: #*", UNMATCHED_SUFFIX_RULE},
    {"GOMP_OFFLOAD_~: ...", RECORD_UNRECOGNIZED},
    {"GOACC_~: ...", RECORD_UNRECOGNIZED},
    {"nvptx_exec: ...", RECORD_UNRECOGNIZED},

    /* The GCN plugin. An asynchronous free is ignored, since `Freeing memory` follows it. */
    {"GCN debug: ...", .flags = RULE_ANYWHERE, .on_match = parse_gcn_debug_line},
    {"GCN agent {device} initialized", GOMP_GCN_AGENT, .logged_metrics = CORE_METRICS},
    {"Allocating {bytes} bytes on device {device}", GOMP_GCN_ALLOCATION, EVENT_ALLOC, CORE_METRICS,
     RECORD_AMBIGUOUS | RULE_ANYWHERE},
    {"Freeing memory on device {device}", GOMP_EVENT, EVENT_FREE, CORE_METRICS,
     RECORD_AMBIGUOUS | RULE_ANYWHERE},
    {"Copying {bytes} bytes from host ({host_address}) to device {device} ({device_address})",
     GOMP_EVENT, EVENT_H2D, CORE_METRICS, RULE_ANYWHERE},
    {"Copying {bytes} bytes from device {device} ({device_address}) to host ({host_address})",
     GOMP_EVENT, EVENT_D2H, CORE_METRICS, RULE_ANYWHERE},
    {"Async thread #:#: Copying # bytes from *", GOMP_GCN_ASYNC_TRANSFER, .flags = RULE_ANYWHERE},
    {"Async thread #:#: Copying*", GOMP_GCN_ASYNC_TRANSFER}, /* its end is missing */
    {"Async thread ~:~: *", .flags = RECORD_AMBIGUOUS},
    {"SGPRs: ...", GOMP_GCN_REGISTERS, .flags = RECORD_AMBIGUOUS, .on_match = parse_resources},
    {"GCN launch actuals: grid:[{grid}, {block}, {block}], *", GOMP_GCN_GEOMETRY,
     .flags = RULE_ANYWHERE},
    {"GCN launch *"},
    {"Going to dispatch kernel {kernel} on device {device}", GOMP_GCN_DISPATCH, EVENT_LAUNCH,
     CORE_METRICS, RULE_ANYWHERE, classify_dispatch, EVENT_FLAG_FIXED_GRID},
    {"Kernel has following dependencies:", .flags = RECORD_AMBIGUOUS},
    {"this: @", .flags = RECORD_AMBIGUOUS},
    {"queue: @", .flags = RECORD_AMBIGUOUS},
    {"kernarg_address: @", .flags = RECORD_AMBIGUOUS},
    {"heap address: @", .flags = RECORD_AMBIGUOUS},
    {"arena address: @ *", .flags = RECORD_AMBIGUOUS},
    {"stack address: @ *", .flags = RECORD_AMBIGUOUS},
    {"object: #", .flags = RECORD_AMBIGUOUS},
    {"private_segment_size: ...", GOMP_RESOURCES, .flags = RECORD_AMBIGUOUS,
     .on_match = parse_resources},
    {"group_segment_size: ...", GOMP_RESOURCES, .flags = RECORD_AMBIGUOUS,
     .on_match = parse_resources},
    {"GCN Kernel exited with value: ...", GOMP_FATAL_ERROR, .on_match = gomp_parse_kernel_exit},
    {"GCN warning: ...", .flags = RECORD_ECHO | RULE_ANYWHERE, .on_match = gomp_parse_gcn_warning},
    /* Fatal warnings whose prefix is on another line. */
    {"GCN Kernel aborted", GOMP_FATAL_ERROR, .on_match = gomp_parse_kernel_signal},
    {"GCN Kernel received unknown signal", GOMP_FATAL_ERROR, .on_match = gomp_parse_kernel_signal},

    /* GCN operations whose start is missing; see match_interrupted_operation(). */
    {"ting # bytes on device #", UNMATCHED_SUFFIX_RULE, .on_match = is_after_operation_start},
    {"eing memory on device #", UNMATCHED_SUFFIX_RULE, .on_match = is_after_operation_start},
    {"atch kernel ~ on device #", UNMATCHED_SUFFIX_RULE, .on_match = is_after_operation_start},
    {"bytes from host (@) to device # (@)", UNMATCHED_SUFFIX_RULE},
    {"bytes from device # (@) to host (@)", UNMATCHED_SUFFIX_RULE},
    {"bytes from (@) to (@)", UNMATCHED_SUFFIX_RULE},
    {0},
};
