/* Classifies the messages of libgomp as warnings or errors, and finds the cause of each error. */
#include "grammars/gomp/messages.h"

#include "grammars/common/error_details.h"

/* The members of a rule after its pattern. */
#define WARNING_RULE RECORD_NOTE, .on_match = set_record_warning
#define RECOVERABLE_ERROR_RULE GOMP_RECOVERABLE_ERROR, .on_match = parse_error
#define SECONDARY_ERROR_RULE GOMP_SECONDARY_ERROR, .on_match = parse_error

/* The first match decides, so specific substrings precede general ones. */
static const struct cause_pattern cause_patterns[] = {
    {"error directive encountered", CAUSE_OTHER}, /* the rest is the program's own text */

    {"target function wasn't mapped", CAUSE_WRONG_ARCHITECTURE},
    {"no kernel image is available", CAUSE_WRONG_ARCHITECTURE},
    {"GPU ISA", CAUSE_WRONG_ARCHITECTURE},
    {"GPU with ISA", CAUSE_WRONG_ARCHITECTURE},
    {"Unsupported ISA", CAUSE_WRONG_ARCHITECTURE},
    {"code object features do not match", CAUSE_WRONG_ARCHITECTURE},
    {"Unknown GCN agent architecture", CAUSE_WRONG_ARCHITECTURE},

    {"present clause", CAUSE_NOT_PRESENT},
    {"not mapped", CAUSE_NOT_PRESENT},
    {"wasn't mapped", CAUSE_NOT_PRESENT},
    {"is not a mapped block", CAUSE_NOT_PRESENT},
    {"Trying to map ", CAUSE_PARTLY_PRESENT},
    {"Trying to update ", CAUSE_PARTLY_PRESENT},
    {"outside mapped block", CAUSE_PARTLY_PRESENT},
    {"already mapped", CAUSE_PARTLY_PRESENT},
    {"] surrounds ", CAUSE_PARTLY_PRESENT},

    {"out of memory", CAUSE_OUT_OF_MEMORY},
    {"device memory allocation fail", CAUSE_OUT_OF_MEMORY},
    {"Could not allocate device memory", CAUSE_OUT_OF_MEMORY},
    {"Could not allocate memory for GCN", CAUSE_OUT_OF_MEMORY},

    /* After a fault, every CUDA call returns the fault's error. */
    {"illegal memory access", CAUSE_DEVICE_FAULT},
    {"illegal instruction", CAUSE_DEVICE_FAULT},
    {"misaligned address", CAUSE_DEVICE_FAULT},
    {"unspecified launch failure", CAUSE_DEVICE_FAULT},
    {"Synchronize error", CAUSE_DEVICE_FAULT},
    {"cuStreamQuery error", CAUSE_DEVICE_FAULT},
    {"cuda_callback_wrapper error", CAUSE_DEVICE_FAULT},
    {"Asynchronous queue error", CAUSE_DEVICE_FAULT},
    {"kernel exit value corruption", CAUSE_DEVICE_FAULT},

    {"cuLaunchKernel ", CAUSE_LAUNCH_REJECTED},
    {"resources to launch", CAUSE_LAUNCH_REJECTED},

    {"device type ", CAUSE_NO_DEVICE},
    {"no device found", CAUSE_NO_DEVICE},
    {"no devices of type", CAUSE_NO_DEVICE},
    {"is set to MANDATORY", CAUSE_NO_DEVICE},
    {"omp_invalid_device", CAUSE_NO_DEVICE},
    {"cuInit error", CAUSE_NO_DEVICE},
    {"non-existent GCN device", CAUSE_NO_DEVICE},
    {"Run-time could not be", CAUSE_NO_DEVICE},
    {"devices could not be enumerated", CAUSE_NO_DEVICE},
    {"host fallback has been suppressed", CAUSE_NO_DEVICE},
    {0},
};

static const struct error_detail_rule detail_rules[] = {
    {"present clause: *({?addr: }{host_address}, {?size: }{bytes} (...", DETAIL_REQUESTED},
    {"present clause: * device at {host_address} with size {bytes}", DETAIL_REQUESTED},
    {"Trying to * [{host_address}..{host_end}) ...", DETAIL_REQUESTED},
    {"Trying to * when {?only }[{host_address}..{host_end}) ...", DETAIL_CONFLICTING},
    {"{?host address }[{host_address},{? }{?+}{bytes}] ...", DETAIL_REQUESTED},
    {"* outside mapped block [{host_address},+{bytes}]", DETAIL_CONFLICTING},
    {"* resources to launch '{name}' ...", DETAIL_KERNEL},
    {0},
};

/* Parses an error whose message starts at `parser->body`. */
static bool parse_error(struct parser *parser)
{
    struct string_view message = {parser->body, parser->line.end};
    set_record_error(parser, message, find_failure_cause(message, cause_patterns, CAUSE_OTHER));
    parse_error_details(parser, message, detail_rules);
    return true;
}

/* Parses an error about an invalid device number, whose text has no substring for
 * `cause_patterns`. */
static bool parse_device_number_error(struct parser *parser)
{
    parse_error(parser);
    parser->record.event.cause = CAUSE_NO_DEVICE;
    return true;
}

/* Warnings and fatal errors have the same format, so only their text distinguishes them. */
static const struct rule message_rules[] = {
    /* gomp_error(), and the plugin errors whose callers continue. */
    {"Invalid value for ...", WARNING_RULE},
    {"Invalid environment variable ...", WARNING_RULE},
    {"Invalid device number in ...", WARNING_RULE},
    {"Unknown value for ...", WARNING_RULE},
    {"Missing value at the end of ...", WARNING_RULE},
    {"Allocator of environment variable ...", WARNING_RULE},
    {"Out of memory while trying to parse ...", WARNING_RULE},
    {"Error parsing ...", WARNING_RULE},
    {"Stack size ...", WARNING_RULE},
    {"Affinity not supported ...", WARNING_RULE},
    {"All places have been removed...", WARNING_RULE},
    {"Could not get CPU affinity set...", WARNING_RULE},
    {"Error reading core/socket topology...", WARNING_RULE},
    {"Logical CPU ...", WARNING_RULE},
    {"None of the places contain ...", WARNING_RULE},
    {"Number of places reduced ...", WARNING_RULE},
    {"Out of memory trying to allocate places list...", WARNING_RULE},
    {"Trying to remove a non-existing place ...", WARNING_RULE},
    {"error directive encountered...", WARNING_RULE}, /* severity(warning) */
    {"while loading ...", WARNING_RULE},
    {"missing function was ...", WARNING_RULE},
    {"failed to pin ...", WARNING_RULE},
    {"HSA_AMD_SYSTEM_INFO_~ failed...", WARNING_RULE},

    /* Plugin errors that an API routine such as omp_target_alloc() returns to the program. */
    {"GCN fatal error: Could not allocate device memory...", GOMP_GCN_ALLOCATION_ERROR,
     .on_match = parse_error},
    {"GCN fatal error: Could not assign data memory ...", GOMP_GCN_ALLOCATION_ERROR,
     .on_match = parse_error},
    {"GCN fatal error: Run-time could not be initialized...", RECOVERABLE_ERROR_RULE},
    {"GCN fatal error: GCN GPU devices could not be enumerated...", RECOVERABLE_ERROR_RULE},
    {"nvptx_alloc error: ...", RECOVERABLE_ERROR_RULE},
    {"cuMemHostAlloc error: ...", RECOVERABLE_ERROR_RULE},
    {"invalid {?host or }device address...", RECOVERABLE_ERROR_RULE},
    {"invalid host address...", RECOVERABLE_ERROR_RULE},
    {"invalid size...", RECOVERABLE_ERROR_RULE},
    {"memory ~ failed...", RECOVERABLE_ERROR_RULE},

    /* The errors that libgomp adds after a plugin's error. */
    {"device memory allocation fail...", SECONDARY_ERROR_RULE},
    {"device initialization failed...", SECONDARY_ERROR_RULE},
    {"device finalization failed...", SECONDARY_ERROR_RULE},
    {"Cannot map target functions or variables ...", SECONDARY_ERROR_RULE},
    {"Copying of ...", SECONDARY_ERROR_RULE},
    {"error in freeing ...", SECONDARY_ERROR_RULE},
    {"image unload fail...", SECONDARY_ERROR_RULE},
    {"wait * failed...", SECONDARY_ERROR_RULE},
    {"omp_target_~ failed...", SECONDARY_ERROR_RULE},
    {"cuLink* error: ...", SECONDARY_ERROR_RULE}, /* after `Link error log` */

    {"cuLaunchKernel error...", GOMP_LAUNCH_ERROR, .on_match = parse_error},
    {"cu~Synchronize error...", GOMP_FATAL_ERROR, .on_match = parse_error},
    {"cu~ error...", GOMP_DRIVER_ERROR, .on_match = parse_error},
    {"device {?-}# out of range...", GOMP_FATAL_ERROR, .on_match = parse_device_number_error},
    {"device {?-}# not found...", GOMP_FATAL_ERROR, .on_match = parse_device_number_error},

    /* The prefix and the text are separate writes, and another process wrote between them. */
    {"", RECORD_UNRECOGNIZED},

    /* gomp_fatal() and GOMP_PLUGIN_fatal(), and any message of a later release. */
    {"...", GOMP_FATAL_ERROR, .on_match = parse_error},
    {0},
};

bool gomp_parse_message(struct parser *parser)
{
    const char *body = parser->body;
    parser->body = parser->remaining.start;
    bool is_match = match_rules(parser, message_rules);
    parser->body = body;
    return is_match;
}

bool gomp_parse_kernel_signal(struct parser *parser)
{
    parse_error(parser);
    parser->record.event.cause = CAUSE_DEVICE_FAULT;
    return true;
}

bool gomp_parse_kernel_exit(struct parser *parser)
{
    forbid_caching(parser); /* the record depends on the value of the status */
    if (consume_number(&parser->remaining) != 0)
        return parse_error(parser);
    parser->record.type = RECORD_IGNORED;
    return true;
}

bool gomp_parse_gcn_warning(struct parser *parser)
{
    static const struct rule warning_rules[] = {
        /* The plugin calls abort() after a `GCN Kernel` warning. */
        {"GCN Kernel ...", GOMP_FATAL_ERROR, .on_match = gomp_parse_kernel_signal},
        {"GCN target cannot be launched, *", RECORD_NOTE, .on_match = gomp_set_host_fallback_note},
        {"Run-time could not be dynamically opened", GOMP_GCN_UNAVAILABLE},
        {"...", WARNING_RULE},
        {0},
    };
    return match_rules(parser, warning_rules);
}
