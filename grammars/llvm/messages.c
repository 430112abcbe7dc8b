/* The rules for libomptarget's messages, and the cause and effects of each error. */
#include "grammars/llvm/messages.h"

#include "grammars/common/error_details.h"
#include "util/alloc.h"

/* The first match is used, so the driver's specific texts precede the runtime's general ones. */
static const struct cause_pattern cause_patterns[] = {
    {"explicit extension not allowed", CAUSE_PARTLY_PRESENT},
    {"required by 'present'", CAUSE_NOT_PRESENT},
    {"'present' map type modifier", CAUSE_NOT_PRESENT},
    {"was not present on the device", CAUSE_NOT_PRESENT},

    {"illegal memory access", CAUSE_DEVICE_FAULT},
    {"illegal instruction", CAUSE_DEVICE_FAULT},
    {"misaligned address", CAUSE_DEVICE_FAULT},
    {"unspecified launch failure", CAUSE_DEVICE_FAULT},
    {"device-side assert", CAUSE_DEVICE_FAULT},
    {"emory access fault", CAUSE_DEVICE_FAULT},
    {"HSA_STATUS_ERROR_MEMORY_", CAUSE_DEVICE_FAULT},
    {"HSA_STATUS_ERROR_EXCEPTION", CAUSE_DEVICE_FAULT},
    {"HSA_STATUS_ERROR_ILLEGAL_INSTRUCTION", CAUSE_DEVICE_FAULT},
    {"ERROR_DEVICE_LOST", CAUSE_DEVICE_FAULT},
    {"hardware trap", CAUSE_DEVICE_FAULT},

    {"to allocate device memory", CAUSE_OUT_OF_MEMORY},
    {"Failure to alloc memory", CAUSE_OUT_OF_MEMORY},
    {"out of memory", CAUSE_OUT_OF_MEMORY},
    {"HSA_STATUS_ERROR_OUT_OF_RESOURCES", CAUSE_OUT_OF_MEMORY},
    {"ERROR_OUT_OF_DEVICE_MEMORY", CAUSE_OUT_OF_MEMORY},

    {"No images found compatible", CAUSE_WRONG_ARCHITECTURE},
    {"no kernel image is available", CAUSE_WRONG_ARCHITECTURE},
    {"gpu arch mismatch", CAUSE_WRONG_ARCHITECTURE},

    {"Failure to synchronize", CAUSE_DEVICE_FAULT},
    {"Failure to query stream", CAUSE_DEVICE_FAULT},
    {"Failure to run target region", CAUSE_LAUNCH_REJECTED},
    {"from cuLaunchKernel", CAUSE_LAUNCH_REJECTED},

    {"out of range, only", CAUSE_NO_DEVICE},
    {"is not ready.", CAUSE_NO_DEVICE},
    {"to initialize device ", CAUSE_NO_DEVICE},

    /* An image that fails to link lacks a function, whatever the architecture. */
    {"link failed", CAUSE_OTHER},
    {"linker failure", CAUSE_OTHER},
    {"to load binary image", CAUSE_WRONG_ARCHITECTURE},
    {"to load image", CAUSE_WRONG_ARCHITECTURE},
    {0},
};

/* Common sets of enum error_effect. */
enum {
    PROPAGATED_ERROR = EFFECT_FATAL | EFFECT_CONSEQUENCE,
    ERROR_BEFORE_LAUNCH = EFFECT_FATAL | EFFECT_STOPS_KERNEL,
};

/* The first match is used. A message without a match is fatal unless the run continues after it. */
static const struct {
    const char *substring;
    unsigned effects;
} effect_patterns[] = {
    {"does not have a matching target pointer", ERROR_BEFORE_LAUNCH},
    {"to load binary image", ERROR_BEFORE_LAUNCH},
    {"Unable to generate entries table", PROPAGATED_ERROR},
    {"before launching the kernel", PROPAGATED_ERROR | EFFECT_STOPS_KERNEL},
    {"Executing target region abort", PROPAGATED_ERROR | EFFECT_STOPS_KERNEL},

    {"block memory size", 0}, /* checked before the launch line is printed */
    {"cuLaunchKernel", EFFECT_REJECTS_LAUNCH},
    {"Failure to run target region", EFFECT_REJECTS_LAUNCH},

    {"Kernel '", PROPAGATED_ERROR}, /* precedes the report of a trap */
    {"after launching the kernel", PROPAGATED_ERROR},
    {"failed, abort target", PROPAGATED_ERROR},
    {"for custom mapper failed", PROPAGATED_ERROR},
    {"Call to getTargetPointer returned null", PROPAGATED_ERROR},
    {"Copying data to device failed", PROPAGATED_ERROR},
    {"Copying data from device failed", PROPAGATED_ERROR},
    {"Failed to process ", PROPAGATED_ERROR},
    {"Failed to init globals", PROPAGATED_ERROR},
    {"ailed to load binary", PROPAGATED_ERROR},
    {"ailed to load images", PROPAGATED_ERROR},
    {"offloading is mandatory", PROPAGATED_ERROR},

    {"Call to omp_", EFFECT_RECOVERABLE},
    {"returns OFFLOAD_FAIL", EFFECT_RECOVERABLE},
    {"no association possible", EFFECT_RECOVERABLE},
    {"Association not found", EFFECT_RECOVERABLE},
    {"Not allowed to re-associate", EFFECT_RECOVERABLE},
    {"Trying to disassociate", EFFECT_RECOVERABLE},
    {"writing out the time trace", EFFECT_RECOVERABLE},
    {"global device memory pool", EFFECT_RECOVERABLE},
    {"for global memory pool", EFFECT_RECOVERABLE},
    {"Failure to print device", EFFECT_RECOVERABLE},
    {"invalid RPC opcode", EFFECT_RECOVERABLE},
};

unsigned llvm_get_error_effects(const struct event *error)
{
    for (size_t i = 0; error->name && i < COUNT_OF(effect_patterns); i++) {
        if (!strstr(error->name, effect_patterns[i].substring))
            continue;
        /* A plugin that waits for its kernel reports a fault as the result of the launch. */
        bool kernel_ran = error->cause == CAUSE_DEVICE_FAULT && !strstr(error->name, "cuLaunch");
        return effect_patterns[i].effects & (kernel_ran ? ~(unsigned)EFFECT_REJECTS_LAUNCH : ~0U);
    }
    return 0;
}

static const struct error_detail_rule detail_rules[] = {
    {"* host address {?specified is }{host_address} ({bytes} bytes)...", DETAIL_REQUESTED},
    {"* maps to host at {host_address} ({bytes} bytes)...", DETAIL_CONFLICTING},
    {"* at virtual address {host_address}. ...", DETAIL_REQUESTED},
    {"* cuLaunchKernel for '{name}'...", DETAIL_KERNEL},
    {"Kernel 'omp target in * \\@ # ({name})'", DETAIL_KERNEL},
    {0},
};

bool llvm_parse_error(struct parser *parser)
{
    set_record_error(parser, parser->remaining,
                     find_failure_cause(parser->remaining, cause_patterns, CAUSE_OTHER));
    parse_error_details(parser, parser->remaining, detail_rules);
    return true;
}

bool llvm_parse_fatal_error(struct parser *parser)
{
    llvm_parse_error(parser);
    parser->remaining = parser->leading_text;
    match_pattern(parser, "{file}:{line}:#: ");
    return llvm_clear_placeholders(parser);
}

bool llvm_parse_body_as_error(struct parser *parser)
{
    parser->remaining.start = parser->body;
    return llvm_parse_error(parser);
}

/* Rejects `CUDA warning:`, which libraries such as PyTorch print and LLVM's CUDA plugin does
 * not. */
static bool parse_component_warning(struct parser *parser)
{
    return !view_starts_with((struct string_view){parser->body, parser->line.end}, "CUDA") &&
           set_record_warning(parser);
}

/* Parses a `message:` line. The runtime's MESSAGE() macro returns to its caller, and a failure
 * follows only two of its messages. The others are warnings. */
static bool parse_message(struct parser *parser)
{
    bool is_error = view_starts_with(parser->remaining, "explicit extension not allowed") ||
                    view_starts_with(parser->remaining, "device mapping required by");
    return is_error ? llvm_parse_error(parser) : set_record_warning(parser);
}

#define WARNING RECORD_NOTE, .on_match = set_record_warning

const struct rule llvm_message_rules[] = {
    /* Advice that precedes every fatal error. As an error line, it would be reported as the cause
     * of a failure that has no other line. */
    {"error: Consult * for debugging options.", .flags = RECORD_ECHO},
    {"error: Run with *", .flags = RECORD_ECHO},
    {"error: LIBOMPTARGET_~=# to *", .flags = RECORD_ECHO},
    {"error: Source location information not present.*", .flags = RECORD_ECHO},

    {"error: WARNING ...", WARNING}, /* from record and replay */
    {"error: ...", LLVM_ERROR, .on_match = llvm_parse_error},
    {"message: ...", LLVM_ERROR, .on_match = parse_message},
    {"warning: ...", RECORD_NOTE, .on_match = parse_component_warning},
    {"fatal error {?-}#:{? }...", LLVM_FATAL_ERROR, .on_match = llvm_parse_fatal_error},
    {0},
};

const struct rule llvm_info_rules[] = {
    {"Warning: ...", WARNING},
    {"WARNING ...", WARNING},

    /* Record and replay. */
    {"Record Replay Initialized *", LLVM_INFO_LINE},
    {"Re~ initialized with starting address *", LLVM_INFO_LINE},
    {"Allocated # bytes at @ for replay.", LLVM_INFO_LINE},

    /* The Level Zero plugin. Its launch line repeats the common one. */
    {"Submitted kernel @ to device *", LLVM_INFO_LINE},
    {"Team sizes = *", LLVM_INFO_LINE},
    {"Number of teams = *", LLVM_INFO_LINE},
    {"Kernel depends on # data copying events.", LLVM_INFO_LINE},
    {"Cooperative kernel validated: *", LLVM_INFO_LINE},
    {"Device #: Loading binary from @", LLVM_INFO_LINE},
    {"Base ~ module compilation options: *", LLVM_INFO_LINE},

    /* ROCm's fork. */
    {"Memory pages for HstPtrBegin @ Size=# switched to *", LLVM_INFO_LINE},
    {"Prefaulted @ Size=# on GPU page table", LLVM_INFO_LINE},
    {"Using shared memory for descriptor allocation of size=#", LLVM_INFO_LINE},
    {"XNACK is ~", LLVM_INFO_LINE},
    {"Application configured to run in zero-copy *", LLVM_INFO_LINE},
    {"Requested pre-faulting of *", LLVM_INFO_LINE},
    {0},
};

#define DEBUG_ERROR LLVM_ERROR, .on_match = llvm_parse_body_as_error

/* There is no catch-all rule: many debug messages say `failed` or `Unable` in a successful run. */
const struct rule llvm_debug_error_rules[] = {
    {"Error: ~ failed with error code ...", DEBUG_ERROR}, /* Intel's plugin */
    {"Failure to allocate device memory: ...", DEBUG_ERROR},
    {"Failure to copy data from ...", DEBUG_ERROR},
    {"Faliure to copy data from ...", DEBUG_ERROR}, /* misspelled up to LLVM 19 */
    {"Failure to load binary image ...", DEBUG_ERROR},
    {"Failure to run target region ...", DEBUG_ERROR},
    {"Failure to synchronize ...", DEBUG_ERROR},
    {"Host ~ @ does not have a matching target pointer...", DEBUG_ERROR},
    {"Failed to process data before launching ...", DEBUG_ERROR},
    {"Executing target region abort ...", DEBUG_ERROR},
    {0},
};
