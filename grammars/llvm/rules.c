/* The rules for libomptarget's lines. "Bit N" is the value in LIBOMPTARGET_INFO that enables
 * them. */
#include "grammars/common/clang_kernel_name.h"
#include "grammars/llvm/amd_kernel_trace.h"
#include "grammars/llvm/debug_trace.h"
#include "grammars/llvm/messages.h"
#include "grammars/llvm/profile.h"

#define HEADER_SUFFIX "{? with ~} at {file}:{line}:# with # arguments:"
#define ARGUMENT "(*)[{?-}#]{? (implicit)}"
#define NAMED_ARGUMENT "({name})[{?-#}{?{bytes}}]{? (implicit)}"
#define DATA_DETAIL(kind) LLVM_INFO_LINE, kind, .on_match = parse_data_detail
#define HOST_POINTER "HstPtr={host_address}, "
#define TARGET_POINTER "TgtPtr={device_address}, "
#define SIZE_AND_NAME "Size={bytes}, Name={name}"
#define NEW_ENTRY                                                                                  \
    "Creating new map entry with {?HstPtrBase=@, }HstPtrBegin={host_address}, "                    \
    "{?TgtAllocBegin=@, }TgtPtrBegin={device_address}, "
/* {queue} captures the launch id; see draft_pop_launch_id(). {duration} is in nanoseconds. */
#define KERNEL_TIME                                                                                \
    "LaunchID: {queue} TeamsXthrds:({? }{grid}X{? }{block}) Duration(ns): {duration}..."

/* Without -g, every name and file is `unknown`, and every line is 0. flang 22 names every file
 * FIRModule. */
bool llvm_clear_placeholders(struct parser *parser)
{
    if (view_equals(parser->name, "unknown"))
        parser->name = (struct string_view){0};
    if (view_equals(parser->name, "KernelLaunchEnv"))
        parser->record.event.role = ROLE_LAUNCH_STATE;
    if (view_equals(parser->file, "unknown") || view_equals(parser->file, "FIRModule"))
        parser->file = (struct string_view){0};
    if (parser->source_line == 0)
        parser->source_line = UNKNOWN;
    return true;
}

static bool parse_data_detail(struct parser *parser)
{
    if (view_ends_with(parser->line, "(implicit)"))
        parser->record.event.flags |= EVENT_FLAG_IMPLICIT;
    return llvm_clear_placeholders(parser);
}

static bool parse_tofrom_argument(struct parser *parser)
{
    draft_mark_tofrom(&parser->record.event);
    return parse_data_detail(parser);
}

void llvm_classify_info_line(struct record *record)
{
    static_assert(EVENT_LAUNCH == 0, "EVENT_LAUNCH is the kind of a rule that sets none");
    if (record->type == LLVM_INFO_LINE)
        record->type = record->event.kind == EVENT_LAUNCH ? RECORD_IGNORED : LLVM_DATA_DETAIL;
}

/* Sets the source line from the kernel's name. That line matches a launch with its header. */
static bool parse_kernel_name(struct parser *parser)
{
    parser->source_line = decode_clang_kernel_name(parser->name).line;
    return true;
}

/* Parses the text after `Launching kernel NAME with `. */
static bool parse_launch(struct parser *parser)
{
    parse_kernel_name(parser);
    if (view_find(parser->remaining, "Generic"))
        parser->record.event.flags |= EVENT_FLAG_FIXED_GRID;
    return match_pattern(parser, "{grid} blocks and {block} threads in * mode") ||
           match_pattern(
               parser,
               "[{grid},{grid},{grid}] blocks and [{block},{block},{block}] threads in * mode");
}

static const char *const debug_prefixes[] = {
    "omptarget --> ...",    "Libomptarget --> ...", "PluginInterface --> ...",
    "Target ~ RTL --> ...", "TARGET ~ RTL --> ...", NULL,
};

/* Parses the text after a debug prefix, which the prefixes of other threads may follow. */
static bool parse_debug_line(struct parser *parser)
{
    while (match_any_pattern(parser, debug_prefixes))
        parser->record.flags |= RECORD_INTERLEAVED;
    return llvm_parse_debug_message(parser);
}

static const char *const component_prefixes[] = {
    "omptarget ...",
    "Libomptarget ...",
    "{?\"}PluginInterface{?\"} ...",
    "CUDA ...",
    "AMDGPU ...",
    "LEVEL_ZERO ...",
    NULL,
};

/* Matches `COMPONENT device N info: `, or leaves `parser` unchanged. */
static bool match_info_prefix(struct parser *parser)
{
    struct parser checkpoint = *parser;
    if (match_any_pattern(parser, component_prefixes) &&
        match_pattern(parser, "device {device} info: ..."))
        return true;
    *parser = checkpoint;
    return false;
}

/* Parses the text after a component's name. A prefix and its message are separate writes, so
 * threads can leave several prefixes on one line and none on the next. */
static bool parse_component_line(struct parser *parser)
{
    if (match_pattern(parser, "--> ..."))
        return parse_debug_line(parser);
    if (!match_pattern(parser, "device {device} info: ..."))
        return match_rules(parser, llvm_message_rules);

    bool has_several_prefixes = false;
    while (match_info_prefix(parser))
        has_several_prefixes = true;
    parser->body = parser->remaining.start;
    if (!view_is_empty(parser->remaining) && !match_rules(parser, llvm_rules) &&
        !match_rules(parser, llvm_info_rules)) {
        parser->record.type = LLVM_UNKNOWN_MESSAGE;
        parser->record.flags |= RECORD_MAYBE_UNRECOGNIZED;
        /* Another runtime's record may start at the first character of the message. */
        parser->body--;
    }
    parser->record.flags &= (uint8_t)~RECORD_AMBIGUOUS;
    if (has_several_prefixes)
        parser->record.flags |= RECORD_INTERLEAVED;
    else
        llvm_classify_info_line(&parser->record);
    return true;
}

/* Parses the error that names a trapping kernel. Its message includes the matched `Kernel '`. */
static bool parse_trap_error(struct parser *parser)
{
    parser->remaining.start -= strlen("Kernel '");
    return llvm_parse_error(parser);
}

static bool parse_kernel_time(struct parser *parser)
{
    if (match_pattern(parser, " n:{kernel}"))
        parse_kernel_name(parser);
    return view_is_empty(parser->remaining);
}

/* A profile has no final newline, so `cat` puts several on one line. llvm_profile_parse() parses
 * them all, so another record can start only after the start of the last one. */
static bool skip_adjacent_profiles(struct parser *parser)
{
    forbid_caching(parser);
    struct string_view remaining = parser->remaining;
    for (const char *next; (next = view_find(remaining, "}" PROFILE_PREFIX));
         remaining.start = next + 1)
        parser->body = next + 1;
    return true;
}

/* Returns whether the match is the end of `omp_target_free deallocated device ptr`. */
static bool is_free_result_suffix(struct parser *parser)
{
    static const char *const prefixes[] = {"omp_target_free deal", NULL};
    return is_after_any_prefix(parser, prefixes);
}

/* Returns whether the match follows `at FILE:LINE:COLUMN `, as in a construct's header. */
static bool is_header_suffix(struct parser *parser)
{
    struct parser candidate = *parser;
    forbid_caching(&candidate);
    candidate.remaining = parser->leading_text;
    return match_pattern(&candidate, "*at *:#:# ");
}

const struct rule llvm_rules[] = {
    {"omptarget fatal error {?-}#: ...", LLVM_FATAL_ERROR,
     .flags = RULE_ANYWHERE | RULE_INCLUDES_LEADING_TEXT, .on_match = llvm_parse_fatal_error},
    {"Libomptarget fatal error {?-}#: ...", LLVM_FATAL_ERROR,
     .flags = RULE_ANYWHERE | RULE_INCLUDES_LEADING_TEXT, .on_match = llvm_parse_fatal_error},
    {"OFFLOAD ERROR: Kernel '...", LLVM_ERROR, .flags = RULE_ANYWHERE,
     .on_match = parse_trap_error},
    {"OFFLOAD ERROR: ...", LLVM_FATAL_ERROR, .flags = RULE_ANYWHERE,
     .on_match = llvm_parse_fatal_error},
    {"Kernel 'omp target in * \\@ # ({name})'", LLVM_FAULTING_KERNEL,
     .flags = RECORD_AMBIGUOUS | RECORD_ECHO},
    {"CUDA error: ...", LLVM_ERROR, .flags = RECORD_AMBIGUOUS, .on_match = llvm_parse_error},
    {"LEVEL# error: ...", LLVM_ERROR, .flags = RECORD_AMBIGUOUS, .on_match = llvm_parse_error},
    {"OPENCL error: ...", LLVM_ERROR, .flags = RECORD_AMBIGUOUS, .on_match = llvm_parse_error},
    {"Possible gpu arch mismatch: ...", LLVM_ERROR, .flags = RULE_ANYWHERE,
     .on_match = llvm_parse_body_as_error},

    {"omptarget ...", .flags = RULE_ANYWHERE, .on_match = parse_component_line},
    {"Libomptarget ...", .flags = RULE_ANYWHERE, .on_match = parse_component_line},
    {"\"PluginInterface\" ...", .flags = RULE_ANYWHERE, .on_match = parse_component_line},
    {"PluginInterface ...", .flags = RULE_ANYWHERE, .on_match = parse_component_line},
    {"CUDA ...", .flags = RULE_ANYWHERE, .on_match = parse_component_line},
    {"AMDGPU ...", .flags = RULE_ANYWHERE, .on_match = parse_component_line},
    {"LEVEL_ZERO ...", .flags = RULE_ANYWHERE, .on_match = parse_component_line},
    {"LEVEL# fatal error {?-}#: ...", LLVM_FATAL_ERROR, .flags = RULE_ANYWHERE,
     .on_match = llvm_parse_fatal_error},
    {"OPENCL fatal error {?-}#: ...", LLVM_FATAL_ERROR, .flags = RULE_ANYWHERE,
     .on_match = llvm_parse_fatal_error},
    {"Liboffload ...", .flags = RULE_ANYWHERE, .on_match = parse_component_line},

    {"Target ~ RTL --> ...", .flags = RULE_ANYWHERE, .on_match = parse_debug_line},
    {"TARGET ~ RTL --> ...", .flags = RULE_ANYWHERE, .on_match = parse_debug_line},
    {"OMPT --> *", .flags = RECORD_AMBIGUOUS},

    /* Bit 1. Arguments are requests, not operations. */
    {"Entering OpenMP kernel" HEADER_SUFFIX, LLVM_KERNEL_HEADER, EVENT_LAUNCH, LAUNCH_METRICS,
     RULE_ANYWHERE, llvm_clear_placeholders},
    {"Entering OpenMP data region" HEADER_SUFFIX, LLVM_DATA_HEADER, EVENT_REGION_BEGIN,
     LAUNCH_METRICS, RULE_ANYWHERE, llvm_clear_placeholders},
    {"Exiting OpenMP data region" HEADER_SUFFIX, LLVM_DATA_HEADER, EVENT_REGION_END, LAUNCH_METRICS,
     RULE_ANYWHERE, llvm_clear_placeholders},
    {"Updating {?data within the }OpenMP data{? region}" HEADER_SUFFIX, LLVM_UPDATE_HEADER,
     .logged_metrics = LAUNCH_METRICS, .flags = RULE_ANYWHERE, .on_match = llvm_clear_placeholders},
    {"to" NAMED_ARGUMENT, DATA_DETAIL(EVENT_H2D), .flags = RECORD_AMBIGUOUS},
    {"tofrom" NAMED_ARGUMENT, LLVM_INFO_LINE, EVENT_H2D, .flags = RECORD_AMBIGUOUS,
     .on_match = parse_tofrom_argument},
    {"from" NAMED_ARGUMENT, DATA_DETAIL(EVENT_D2H), .flags = RECORD_AMBIGUOUS},
    {"alloc" NAMED_ARGUMENT, DATA_DETAIL(EVENT_ALLOC), .flags = RECORD_AMBIGUOUS},
    {"use_address" NAMED_ARGUMENT, DATA_DETAIL(EVENT_DATA_REFERENCE), .flags = RECORD_AMBIGUOUS},
    {"firstprivate" ARGUMENT, LLVM_INFO_LINE, .flags = RECORD_AMBIGUOUS},
    {"private" ARGUMENT, LLVM_INFO_LINE, .flags = RECORD_AMBIGUOUS},
    {"attach{?:always}" ARGUMENT, LLVM_INFO_LINE, .flags = RECORD_AMBIGUOUS},

    /* Bit 2. */
    {"Mapping exists{? (implicit)} with HstPtrBegin={host_address}, TgtPtrBegin=@, Size=#, "
     "{?updated }{?Dyn}RefCount={reference_count}{?*, HoldRefCount={hold_count}}*",
     DATA_DETAIL(EVENT_DATA_REFERENCE)},
    {"Mapping exists{? (implicit)} with HstPtrBegin=*", LLVM_INFO_LINE},

    /* Bit 4. */
    {"OpenMP Host-Device pointer mappings after block at *", LLVM_TABLE_HEADER},
    {"OpenMP Host-Device pointer mappings table empty", LLVM_INFO_LINE},
    {"Host Ptr Target Ptr Size (B) *", LLVM_INFO_LINE},
    {"0x{host_address} 0x@ {bytes} ~ {?# }{?INF }{name} at {file}:{line}:#",
     DATA_DETAIL(EVENT_TABLE_ROW), .flags = RECORD_AMBIGUOUS},
    {"0x@ 0x@ # ~ *", LLVM_INFO_LINE, .flags = RECORD_AMBIGUOUS},

    /* Bit 8. A size can be negative, and then the allocation has failed. */
    {NEW_ENTRY "Size={bytes}, *Name={name}", LLVM_CREATE_ENTRY, EVENT_ALLOC, ALLOCATION_METRICS,
     RULE_ANYWHERE, llvm_clear_placeholders},
    {NEW_ENTRY "Size=-#, *Name={name}", LLVM_CREATE_ENTRY, EVENT_ALLOC, ALLOCATION_METRICS,
     .on_match = llvm_clear_placeholders},
    {"Removing map entry with HstPtrBegin={host_address}, "
     "TgtPtrBegin={device_address}, " SIZE_AND_NAME,
     LLVM_REMOVE_ENTRY, EVENT_FREE, ALLOCATION_METRICS, RULE_ANYWHERE, llvm_clear_placeholders},
    {"Return HstPtrBegin @ Size=# for unified shared memory", LLVM_INFO_LINE,
     .logged_metrics = ALLOCATION_METRICS},
    {"Creating new map entry ONLY with *", LLVM_INFO_LINE, .logged_metrics = ALLOCATION_METRICS},

    /* Bit 16. */
    {"Launching kernel 0x@.\\.\\.", LLVM_INFO_LINE},
    {"Launching kernel {kernel} with ...", LLVM_LAUNCH, EVENT_LAUNCH, LAUNCH_METRICS, RULE_ANYWHERE,
     parse_launch},
    {"Device supports up to # CUDA blocks *", LLVM_INFO_LINE, .logged_metrics = LAUNCH_METRICS},
    {"Device heap size is # Bytes*", LLVM_INFO_LINE},
    {"The primary context is *", LLVM_INFO_LINE, .flags = RECORD_AMBIGUOUS},
    {"Could not read extra information for kernel *", LLVM_INFO_LINE},
    {"Using `*` to link JITed *", LLVM_INFO_LINE},
    {"\\#Args: # ...", LLVM_LAUNCH_DETAILS, .on_match = llvm_parse_launch_details},

    /* Bit 32. */
    {"Copying data from host to device, " HOST_POINTER TARGET_POINTER SIZE_AND_NAME, LLVM_TRANSFER,
     EVENT_H2D, TRANSFER_METRICS, RULE_ANYWHERE, llvm_clear_placeholders},
    {"Copying data from device to host, " TARGET_POINTER HOST_POINTER SIZE_AND_NAME, LLVM_TRANSFER,
     EVENT_D2H, TRANSFER_METRICS, RULE_ANYWHERE, llvm_clear_placeholders},

    {"Copying data from host to device,...", LLVM_TRANSFER, EVENT_H2D, TRANSFER_METRICS,
     .on_match = mark_record_incomplete},
    {"Copying data from device to host,...", LLVM_TRANSFER, EVENT_D2H, TRANSFER_METRICS,
     .on_match = mark_record_incomplete},

    /* Bit 64. */
    {"variable {name} does not have a valid device counterpart", DATA_DETAIL(EVENT_EMPTY_MAP)},

    /* LIBOMPTARGET_DEBUG. Its other messages are recognized only after their prefix. */
    {"Launching target execution {kernel} with pointer @ (index=#).", LLVM_DEBUG_LAUNCH,
     EVENT_LAUNCH, CORE_METRICS, RULE_ANYWHERE, parse_kernel_name},
    {"Moving {bytes} bytes (hst:{host_address}) -> (tgt:{device_address})", LLVM_DEBUG_TRANSFER,
     EVENT_H2D, CORE_METRICS, RULE_ANYWHERE},
    {"Moving {bytes} bytes (tgt:{device_address}) -> (hst:{host_address})", LLVM_DEBUG_TRANSFER,
     EVENT_D2H, CORE_METRICS, RULE_ANYWHERE},
    {"Using default ~ (#) execution mode", .flags = RECORD_AMBIGUOUS},

    /* Fragments of an operation's line, whose prefix is on another line. */
    {"Copying data from * HstPtr=...", RECORD_UNRECOGNIZED},
    {"Creating new map entry with ...", RECORD_UNRECOGNIZED},
    {"Removing map entry with ...", RECORD_UNRECOGNIZED},
    {"Launching kernel __omp_offloading_...", RECORD_UNRECOGNIZED},
    {"HstPtr=@, TgtPtr=@, Size=*", UNMATCHED_SUFFIX_RULE},
    {"TgtPtr=@, HstPtr=@, Size=*", UNMATCHED_SUFFIX_RULE},
    {"HstPtrBegin=@, * Name=*", UNMATCHED_SUFFIX_RULE},
    {"__omp_offloading_~ with * blocks and * threads in * mode", UNMATCHED_SUFFIX_RULE},
    {"with # arguments:", UNMATCHED_SUFFIX_RULE, .on_match = is_header_suffix},
    {"with pointer @ (index=#).", UNMATCHED_SUFFIX_RULE},
    {"dst device *, src device *, length #", UNMATCHED_SUFFIX_RULE},
    {"data_~: #us *", UNMATCHED_SUFFIX_RULE},
    {"launch_kernel: #us *", UNMATCHED_SUFFIX_RULE},
    {"\"Total Kernel Target\"*", UNMATCHED_SUFFIX_RULE},
    {"ConstWGSize:# args: *", UNMATCHED_SUFFIX_RULE},
    {"located device ptr", UNMATCHED_SUFFIX_RULE, .on_match = is_free_result_suffix},
    {"returns device ptr @", UNMATCHED_SUFFIX_RULE},
    {"for device # requesting # bytes", UNMATCHED_SUFFIX_RULE},
    {"(hst:@) -> (tgt:@)", UNMATCHED_SUFFIX_RULE},
    {"(tgt:@) -> (hst:@)", UNMATCHED_SUFFIX_RULE},

    /* AMD's kernel trace. */
    {"DEVID:{? }{device} ...", LLVM_DEVID, EVENT_LAUNCH, LAUNCH_METRICS, RULE_ANYWHERE,
     llvm_parse_devid},
    {"DEVID: # {?LaunchId: # }SGN:...", RECORD_UNRECOGNIZED},
    {"DeviceID: {device} " KERNEL_TIME, LLVM_KERNEL_TIME, EVENT_LAUNCH, LAUNCH_METRICS,
     RULE_ANYWHERE, parse_kernel_time},
    {KERNEL_TIME, LLVM_KERNEL_TIME, EVENT_LAUNCH, LAUNCH_METRICS, .on_match = parse_kernel_time},
    {"DeviceID: # LaunchID: ...", RECORD_UNRECOGNIZED},
    {"Call ...", .flags = RECORD_BUFFERED | RULE_ANYWHERE, .on_match = llvm_parse_call},
    {"Call __tgt_rtl_...", RECORD_UNRECOGNIZED, .logged_metrics = ALL_METRICS},

    {"\\" PROFILE_PREFIX "...", LLVM_PROFILE,
     .flags = RECORD_AMBIGUOUS | RECORD_WITH_TEXT | RULE_ANYWHERE,
     .on_match = skip_adjacent_profiles},
    {0},
};
