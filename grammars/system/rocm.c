/* ROCm: the HSA runtime, HIP's queue callback and the debug agent. */
#include "grammars/system/crash.h"

static bool parse_queue_error(struct parser *parser)
{
    static const struct cause_pattern statuses[] = {
        {"ERROR_MEMORY_APERTURE_VIOLATION", CAUSE_DEVICE_FAULT},
        {"ERROR_MEMORY_FAULT", CAUSE_DEVICE_FAULT},
        {"ERROR_EXCEPTION", CAUSE_DEVICE_FAULT},
        {"ERROR_ILLEGAL_INSTRUCTION", CAUSE_DEVICE_FAULT},
        {"ERROR_OUT_OF_RESOURCES", CAUSE_OUT_OF_MEMORY},
        {"ERROR_OUT_OF_REGISTERS", CAUSE_LAUNCH_REJECTED},
        {"ERROR_INVALID_ISA", CAUSE_WRONG_ARCHITECTURE},
        {0},
    };
    return record_crash(parser, find_failure_cause(parser->remaining, statuses, CAUSE_OTHER));
}

/* Parses a message that has no rule of its own, and is recognized by the agent handle after it. */
static bool parse_agent_error(struct parser *parser)
{
    return view_find(parser->leading_text, " node-") && record_crash(parser, CAUSE_OTHER);
}

/* `wave_N: pc=ADDRESS ... (stopped, reason: REASONS)`. A debugger's stops are not failures. */
static bool parse_stopped_wave(struct parser *parser)
{
    static const char *const fatal_reasons[] = {
        "VIOLATION", "ERROR", "ASSERT_TRAP", "ILLEGAL_", "FATAL_", "DIVIDE_BY_", "FP_", NULL,
    };
    if (!view_contains_any(parser->remaining, fatal_reasons) &&
        !view_starts_with(parser->remaining, "TRAP"))
        return false;
    /* Without its number, a wave's line is the same message on every rank. */
    parser->body = view_find(get_matched_text(parser), "pc=");
    return record_crash(parser, CAUSE_DEVICE_FAULT);
}

const struct rule rocm_rules[] = {
    {"Memory access fault by GPU node-# ...", CRASH_ANYWHERE(record_device_fault)},
    {"[GPU Memory Error] Addr: ...", CRASH_ANYWHERE(record_device_fault)},
    {"Memory Fault Error [...", CRASH_WITH_LEADING_TEXT(record_device_fault)},
    {"HW Exception by GPU node-# ...", CRASH_ANYWHERE(record_device_fault)},
    {"(Agent handle: @)...", CRASH_WITH_LEADING_TEXT(parse_agent_error)},
    {"Queue at @ inactivated due to async error:...", CRASH_ANYWHERE(parse_queue_error)},

    {"aborting with error : HSA_STATUS_...", CRASH_WITH_LEADING_TEXT(parse_queue_error)},
    {"Aborting with error : HSA_STATUS_...", CRASH_WITH_LEADING_TEXT(parse_queue_error)},

    {"Queue error (HSA_STATUS_...", CRASH_ANYWHERE(parse_queue_error)},
    {"System event (HSA_AMD_GPU_MEMORY_FAULT_EVENT...", CRASH_ANYWHERE(record_device_fault)},
    {"wave_#: pc=@ *(stopped, reason: ...", CRASH_ANYWHERE(parse_stopped_wave)},
    {0},
};
