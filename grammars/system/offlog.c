/* Lines that offlog itself writes. */
#include "grammars/system/crash.h"
#include "grammars/system/signals.h"

/* Parses the trailer of a run log. The event is an error, with a count of 1, unless the exit code
 * is 0. */
static bool parse_run_end(struct parser *parser)
{
    uint64_t signal = parse_number_after(get_matched_text(parser), "signal");
    if (signal == UNKNOWN)
        parse_exit_code(parser);
    else
        record_crash(parser, get_signal_cause(signal));
    parser->record.event.count = parser->record.type != RECORD_PROGRAM_OUTPUT;
    parser->record.type = RECORD_RUN_END;
    return true;
}

static bool record_embedded_summary(struct parser *parser)
{
    return set_record_note(parser, NOTE_EMBEDDED_SUMMARY);
}

const struct rule offlog_rules[] = {
    {"offlog run: format *", RECORD_RUN_START},
    {"offlog run: ended with {?exit code}{?signal} #", RECORD_RUN_END, .on_match = parse_run_end},

    /* A saved summary that was not recognized by its start. */
    {"\"unrecognized_lines\":*", RECORD_NOTE, .flags = RULE_ANYWHERE | RULE_INCLUDES_LEADING_TEXT,
     .on_match = record_embedded_summary},
    {0},
};
