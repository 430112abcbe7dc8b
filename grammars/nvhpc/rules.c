/* The rules for the NVIDIA HPC SDK and PGI: NOTIFY lines, errors and the timing table. */
#include <strings.h>

#include "grammars/common/error_details.h"
#include "grammars/nvhpc/nvhpc.h"
#include "util/alloc.h"

/* The fields of a NOTIFY line differ between releases, so they are matched by key, in any order.
 * The last pattern skips an unknown field. */
static const char *const field_patterns[] = {
    "file={file} function={function} line={line} ...",
    "file={file} function={function} ...",
    "file={file} line={line} ...",
    "function={function} ...",
    "line={line} ...",
    "device={device} ...",
    "{?host-}threadid={thread} ...",
    "queue={queue} ...",
    "variable={name} bytes={bytes} ...",
    "bytes={bytes} ...",
    "devaddr={device_address} ...",
    "kernelname={kernel} ...",
    "grid=<<<{grid},{grid},{grid}>>> ...",
    "block=<<<{block},{block},{block}>>> ...",
    "grid={grid}{?x{grid}}{?x{grid}} ...",
    "block={block}{?x{block}}{?x{block}} ...",
    "~ ...",
    NULL,
};

static bool parse_fields(struct parser *parser)
{
    while (!view_is_empty(parser->remaining)) {
        if (!match_any_pattern(parser, field_patterns))
            return false;
    }
    return true;
}

/* Parses fields that must start with `file=`, for a line whose first words a program may print
 * too. */
static bool parse_fields_with_location(struct parser *parser)
{
    return view_starts_with(parser->remaining, "file=") && parse_fields(parser);
}

/* Parses the fields of a launch. Only an OpenMP launch has a kernel name, and a launch without
 * `block=` is incomplete. */
static bool parse_launch(struct parser *parser)
{
    struct event *launch = &parser->record.event;
    if (!parse_fields_with_location(parser))
        return false;
    launch->flags |= view_is_empty(parser->name) ? EVENT_FLAG_OPENACC : EVENT_FLAG_OPENMP;
    launch->flags |= launch->queue != UNKNOWN ? EVENT_FLAG_ASYNC : 0;
    bool is_incomplete = !parser->is_truncated && launch->block == UNKNOWN;
    return !is_incomplete || mark_record_incomplete(parser);
}

/* Parses the fields of a transfer, an allocation or a free. */
static bool parse_data_fields(struct parser *parser)
{
    struct event *event = &parser->record.event;
    if (!parse_fields(parser))
        return false;
    bool is_transfer = is_transfer_kind(event->kind);
    if (is_transfer && event->bytes == UNKNOWN) { /* `bytes=` is a transfer's last field */
        bool has_other_text =
            view_find(parser->line, "bytes=") && !view_ends_with(parser->line, "=");
        record_set_damage(&parser->record, has_other_text ? DAMAGE_SPLIT : DAMAGE_NONE);
        return mark_record_incomplete(parser);
    }
    /* Without its location, a `create` cannot be paired with its `alloc`. */
    if (!is_transfer && (event->bytes == UNKNOWN || event->device == UNKNOWN)) {
        parser->record.type = RECORD_UNRECOGNIZED;
        return true;
    }
    if (view_equals(parser->name, "descriptor") || view_find(parser->name, "$sd"))
        event->role = ROLE_DESCRIPTOR;
    if (view_equals(parser->name, ".attach.") || view_equals(parser->name, ".detach."))
        event->role = ROLE_POINTER;
    return true;
}

/* Parses a `Leave` line, whose location has no keys. The file may contain spaces, so the function
 * is captured with {kernel}, which matches one word. */
static bool parse_leave_location(struct parser *parser)
{
    if (!match_pattern(parser, "{file} {kernel}:{line} device={device} ..."))
        return false;
    parser->function = parser->name;
    parser->name = (struct string_view){0};
    return parse_fields(parser);
}

/* Returns the text of an error: the line's body, and any leading text that its rule includes. */
static struct string_view get_error_message(const struct parser *parser)
{
    const char *start =
        view_is_empty(parser->leading_text) ? parser->body : parser->leading_text.start;
    return (struct string_view){start, parser->line.end};
}

/* Sets event.details from the addresses, sizes and names in the line. */
static bool parse_details(struct parser *parser)
{
    static const struct error_detail_rule detail_rules[] = {
        {"{?(null)}{name} lives at {host_address} size {bytes} ...", DETAIL_REQUESTED},
        {"* not found on device #: {?name={name} }host:{host_address}", DETAIL_REQUESTED},
        {"* partially present on the device: name={?(unknown)}{name}", DETAIL_REQUESTED},
        {"Out of memory allocating {bytes} bytes ...", DETAIL_REQUESTED},
        {"total/free CUDA memory: {count}/{bytes}", DETAIL_DEVICE_MEMORY},
        {"* device function '{name}'...", DETAIL_KERNEL},
        {0},
    };
    parse_error_details(parser, get_error_message(parser), detail_rules);
    return true;
}

static bool parse_error(struct parser *parser)
{
    static const struct cause_pattern cause_patterns[] = {
        {"was not found on device", CAUSE_NOT_PRESENT},
        {"partially present", CAUSE_PARTLY_PRESENT},
        {"Out of memory", CAUSE_OUT_OF_MEMORY},
        {"Illegal address", CAUSE_DEVICE_FAULT},
        {"Launch failed", CAUSE_DEVICE_FAULT},
        {"HX_CU_CALL_CHECK", CAUSE_DEVICE_FAULT},
        {"Launch out of resources", CAUSE_LAUNCH_REJECTED},
        {"does not match the profile", CAUSE_NO_DEVICE},
        {"No accelerator device", CAUSE_NO_DEVICE},
        {"was compiled", CAUSE_WRONG_ARCHITECTURE},
        {"Rebuild th", CAUSE_WRONG_ARCHITECTURE},
        {"Could not run target region", CAUSE_NO_DEVICE},
        {0},
    };
    struct string_view message = get_error_message(parser);
    set_record_error(parser, message, find_failure_cause(message, cause_patterns, CAUSE_OTHER));
    return parse_details(parser);
}

/* Parses a line that starts with `Fatal error:`, if it has a substring of the runtime's messages.
 * Many programs print that prefix too. */
static bool parse_generic_fatal_error(struct parser *parser)
{
    static const char *const runtime_phrases[] = {" clause",
                                                  " on device ",
                                                  " on the device",
                                                  "target region",
                                                  "expression 'HX_",
                                                  "FORTRAN AUTO ALLOCATION",
                                                  NULL};
    struct string_view message = {parser->body, parser->line.end};
    return view_contains_any(message, runtime_phrases) && parse_error(parser);
}

static bool set_unsupported_trace_note(struct parser *parser)
{
    return set_record_note(parser, NOTE_UNSUPPORTED_TRACE);
}

bool nvhpc_has_source_extension(struct string_view line)
{
    static const char *const extensions[] = {
        "c",   "cc",  "cpp", "cxx", "c++", "cu", "cuf", "h",   "hh",  "hpp",
        "hxx", "inc", "inl", "ipp", "tpp", "f",  "for", "ftn", "fpp",
    };
    const char *dot = memrchr(line.start, '.', view_length(line));
    size_t length = dot ? (size_t)(line.end - dot - 1) : 0;
    /* .f77, .f90, .F03 and so on. */
    if (length == 3 && (dot[1] == 'f' || dot[1] == 'F') && is_digit(dot[2]) && is_digit(dot[3]))
        return true;
    for (size_t i = 0; length > 0 && length <= 3 && i < COUNT_OF(extensions); i++) {
        if (strlen(extensions[i]) == length && strncasecmp(dot + 1, extensions[i], length) == 0)
            return true;
    }
    return false;
}

/* Only its extension identifies the line of the timing table that names a source file. */
static bool is_source_file_line(struct parser *parser)
{
    return nvhpc_has_source_extension(parser->remaining);
}

/* Parses the function name before `NVIDIA devicenum=`. */
static bool parse_function_name(struct parser *parser)
{
    /* The name is the last word, since an unknown line prefix may precede it. */
    struct string_view name = parser->leading_text;
    while (view_ends_with(name, " "))
        name.end--;
    const char *space = view_is_empty(name) ? NULL : memrchr(name.start, ' ', view_length(name));
    parser->remaining =
        (struct string_view){space ? space + 1 : name.start, parser->leading_text.end};
    return match_pattern(parser, "{function} ");
}

/* Parses the microseconds after `total=` into event.duration_ns, which is UNKNOWN unless ` max=`
 * shows that the number is complete. Commas group the digits, and the 2015 release omits the values
 * 0 and 1. */
static bool parse_total_time(struct parser *parser)
{
    uint64_t microseconds = 0;
    for (struct string_view text = parser->remaining;
         !view_is_empty(text) && !is_blank(*text.start);) {
        uint64_t group = consume_number(&text);
        microseconds = add_or_unknown(multiply_or_unknown(microseconds, 1000), group);
        if (!view_skip_prefix(&text, ","))
            break;
    }
    if (view_find(parser->remaining, ": ")) { /* another process's row interrupts the line */
        parser->record.type = RECORD_UNRECOGNIZED;
        parser->record.logged_metrics = ALL_METRICS;
    }
    bool is_complete = view_find(parser->remaining, " max=");
    parser->record.event.duration_ns =
        is_complete ? multiply_or_unknown(microseconds, 1000) : UNKNOWN;
    return true;
}

/* Returns whether the text before the match is the start of a row, or the end of such a start. */
static bool is_after_row_start(struct parser *parser)
{
    static const char *const row_starts[] = {"kernel lau", "data copy", NULL};
    return is_after_any_prefix(parser, row_starts);
}

/* The flags of a line that a program may print too, and that has a meaning only in context. */
enum { CONTEXT_LINE_FLAGS = RECORD_AMBIGUOUS | RECORD_ECHO };

const struct rule nvhpc_rules[] = {
    /* NOTIFY bit 1: launches. */
    {"launch CUDA kernel ...", NVHPC_EVENT, EVENT_LAUNCH, LAUNCH_METRICS, RULE_ANYWHERE,
     parse_launch},
    {"launch kernel ...", NVHPC_EVENT, EVENT_LAUNCH, LAUNCH_METRICS, RULE_ANYWHERE, parse_launch},

    /* NOTIFY bit 2: transfers. */
    {"upload CUDA data ...", NVHPC_EVENT, EVENT_H2D, TRANSFER_METRICS, RULE_ANYWHERE,
     parse_data_fields},
    {"download CUDA data ...", NVHPC_EVENT, EVENT_D2H, TRANSFER_METRICS, RULE_ANYWHERE,
     parse_data_fields},

    /* NOTIFY bit 4: regions. Data is present from the start of `enter data` to the end of
     * `exit data`. */
    {"Enter {?enter }data construct ...", NVHPC_EVENT, EVENT_REGION_BEGIN, .flags = RULE_ANYWHERE,
     .on_match = parse_fields_with_location},
    {"Leave {?exit }data ...", NVHPC_EVENT, EVENT_REGION_END, .flags = RULE_ANYWHERE,
     .on_match = parse_leave_location},
    {"Enter * file=*", .flags = RULE_ANYWHERE},
    {"Leave *:# device=*", .flags = RULE_ANYWHERE},

    /* NOTIFY bit 8: waits. */
    {"Implicit wait ...", NVHPC_EVENT, EVENT_WAIT, .flags = RULE_ANYWHERE,
     .on_match = parse_fields_with_location},
    {"Wait ...", NVHPC_EVENT, EVENT_WAIT, .flags = RULE_ANYWHERE,
     .on_match = parse_fields_with_location, .event_flags = EVENT_FLAG_ASYNC},

    /* NOTIFY bit 16: allocations and frees. */
    {"create CUDA data ...", NVHPC_CREATE, EVENT_ALLOC, ALLOCATION_METRICS, RULE_ANYWHERE,
     parse_data_fields},
    {"alloc CUDA data ...", NVHPC_ALLOC, EVENT_ALLOC, ALLOCATION_METRICS, RULE_ANYWHERE,
     parse_data_fields},
    {"delete CUDA data ...", NVHPC_DELETE, EVENT_FREE, ALLOCATION_METRICS, RULE_ANYWHERE,
     parse_data_fields},
    {"free CUDA data ...", NVHPC_FREE, EVENT_FREE, ALLOCATION_METRICS, RULE_ANYWHERE,
     parse_data_fields},

    /* Errors, which are printed without any setting too. */
    {"Failing in Thread:#", NVHPC_FAILING_THREAD, .flags = RULE_ANYWHERE, .on_match = parse_error},
    {"Out of memory allocating # bytes of device memory", NVHPC_ERROR_PREAMBLE,
     .flags = RULE_ANYWHERE, .on_match = parse_error},
    {"lives at @ size # partially present", NVHPC_ERROR_PREAMBLE,
     .flags = RULE_ANYWHERE | RULE_INCLUDES_LEADING_TEXT, .on_match = parse_error},
    {"Accelerator Fatal Error: ...", NVHPC_ERROR_MESSAGE, .flags = RULE_ANYWHERE,
     .on_match = parse_error},
    {"call to cu~ returned error #...", NVHPC_ERROR_MESSAGE,
     .flags = RULE_ANYWHERE | RULE_IN_PROGRAM_OUTPUT_ONLY, .on_match = parse_error},
    {"FATAL ERROR: ...", NVHPC_ERROR_MESSAGE, .flags = RULE_ANYWHERE,
     .on_match = parse_generic_fatal_error},
    {"Fatal error: ...", NVHPC_ERROR_MESSAGE, .flags = RULE_ANYWHERE,
     .on_match = parse_generic_fatal_error},
    {"The accelerator does not match the profile ...", NVHPC_ERROR_MESSAGE, .flags = RULE_ANYWHERE,
     .on_match = parse_error},
    {"No accelerator device found ...", NVHPC_ERROR_MESSAGE,
     .flags = RULE_ANYWHERE | RULE_IN_PROGRAM_OUTPUT_ONLY, .on_match = parse_error},
    {"Rebuild th* with -gpu=~ to use NVIDIA ...", NVHPC_REBUILD_ADVICE, .flags = RULE_ANYWHERE,
     .on_match = parse_error},
    {"File: {file}", NVHPC_LOCATION_AFTER_ERROR, .flags = CONTEXT_LINE_FLAGS},
    {"Function: {function}:#", NVHPC_LOCATION_AFTER_ERROR, .flags = CONTEXT_LINE_FLAGS},
    {"Line: {line}", NVHPC_LOCATION_AFTER_ERROR, .flags = CONTEXT_LINE_FLAGS},
    {"file:{file} {function} line:{line}", NVHPC_LOCATION_AFTER_ERROR, .flags = CONTEXT_LINE_FLAGS},
    {"Current file: {file}", NVHPC_LOCATION_BEFORE_ERROR, .flags = CONTEXT_LINE_FLAGS},
    {"function: {function}", NVHPC_LOCATION_BEFORE_ERROR, .flags = CONTEXT_LINE_FLAGS},
    {"line: {line}", NVHPC_LOCATION_BEFORE_ERROR, .flags = CONTEXT_LINE_FLAGS},
    {"total/free CUDA memory: #/#", NVHPC_ERROR_DETAILS, .flags = CONTEXT_LINE_FLAGS,
     .on_match = parse_details},
    {"Present table dump for device[#]: *", .flags = RECORD_ECHO},
    {"host:{host_address} device:@ size:{bytes} presentcount:~ line:{?-#}{?{line}} name:{name}",
     NVHPC_PRESENT_TABLE_ROW, EVENT_TABLE_ROW, .flags = CONTEXT_LINE_FLAGS},

    /* NOTIFY lines whose end or start is missing. */
    {"launch CUDA ...", RECORD_UNRECOGNIZED, .flags = RECORD_AMBIGUOUS},
    {"file=* function=* line=# device=*", UNMATCHED_SUFFIX_RULE},

    /* The timing table. `reached` counts are not operations. */
    {"Accelerator Kernel Timing data", NVHPC_TABLE_TITLE, .logged_metrics = LAUNCH_METRICS,
     .flags = RULE_ANYWHERE | RECORD_WITH_TEXT},
    {"Timing may be affected by asynchronous behavior", .flags = RECORD_AMBIGUOUS},
    {"set ~ to # to disable async() clauses", .flags = RECORD_AMBIGUOUS},
    {"NVIDIA devicenum={device}", NVHPC_FUNCTION,
     .logged_metrics = LAUNCH_METRICS | TRANSFER_COUNT_METRICS,
     .flags = RULE_ANYWHERE | RULE_INCLUDES_LEADING_TEXT, .on_match = parse_function_name},
    {"{line}: {?reduction }kernel launched {count} time{?s}", NVHPC_ROW, EVENT_LAUNCH,
     LAUNCH_METRICS},
    {"{line}: data copyin transfers: {count}", NVHPC_ROW, EVENT_H2D},
    {"{line}: data copyout transfers: {count}", NVHPC_ROW, EVENT_D2H},
    {"{line}: data copyin reached # time{?s}", NVHPC_UNCOUNTED_ROW, EVENT_H2D},
    {"{line}: data copyout reached # time{?s}", NVHPC_UNCOUNTED_ROW, EVENT_D2H},
    {"#: ?{?~ }~ reached # time{?s}", NVHPC_REGION, .flags = RECORD_AMBIGUOUS},
    {"#: region entered # time{?s}", NVHPC_REGION, .flags = RECORD_AMBIGUOUS},
    {"grid: [#*] block: [#*", NVHPC_GEOMETRY, .flags = RECORD_AMBIGUOUS | RECORD_WITH_TEXT},
    {"device time(us): total=...", NVHPC_DEVICE_TIME, .flags = RECORD_AMBIGUOUS | RULE_ANYWHERE,
     .on_match = parse_total_time},
    {"elapsed time(us): total=...", NVHPC_ELAPSED_TIME, .flags = RECORD_AMBIGUOUS,
     .on_match = parse_total_time},
    {"time(us): total=...", NVHPC_LEGACY_TIME, .flags = RECORD_AMBIGUOUS,
     .on_match = parse_total_time},
    {"time(us): *", .flags = RECORD_AMBIGUOUS},
    {"kernels=# data=#", .flags = RECORD_AMBIGUOUS},
    {"w/o init: *", .flags = RECORD_AMBIGUOUS},

    /* Rows whose end or start is missing. */
    {"{line}: {?reduction }kernel laun*", RECORD_UNRECOGNIZED, .logged_metrics = LAUNCH_METRICS,
     .flags = RECORD_AMBIGUOUS},
    {"{line}: data copy*", RECORD_UNRECOGNIZED, .logged_metrics = TRANSFER_COUNT_METRICS,
     .flags = RECORD_AMBIGUOUS},
    {"nched # time{?s}", UNMATCHED_SUFFIX_RULE, .on_match = is_after_row_start},
    {"in transfers: #", UNMATCHED_SUFFIX_RULE, .on_match = is_after_row_start},
    {"out transfers: #", UNMATCHED_SUFFIX_RULE, .on_match = is_after_row_start},

    /* The trace of NVCOMPILER_ACC_DEBUG is not parsed, since its format is unverified. */
    {"pgi_uacc_*", RECORD_NOTE, .on_match = set_unsupported_trace_note},
    {0},
};

const struct rule nvhpc_fallback_rule = {"...", NVHPC_SOURCE_FILE,
                                         .flags = CONTEXT_LINE_FLAGS | RECORD_WITH_TEXT,
                                         .on_match = is_source_file_line};
