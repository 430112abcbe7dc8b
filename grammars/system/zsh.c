/* What zsh prints when a signal ends a command. */
#include "grammars/system/crash.h"
#include "grammars/system/signals.h"

/* `STATUS  COMMAND`, with `(core dumped)` after the status if there is a core file. */
static bool parse_job_status(struct parser *parser)
{
    enum failure_cause cause = CAUSE_LAUNCHER_OTHER;
    if (consume_signal_description(&parser->remaining, &cause) &&
        (view_is_empty(parser->remaining) || is_blank(*parser->remaining.start)))
        return record_crash(parser, cause);
    return view_find(parser->remaining, " (core dumped)") && record_other_failure(parser);
}

/* `[1]    PID STATUS` or `[1]  + PID STATUS`, whose job number has been read as Hydra's label. */
static bool parse_numbered_job_status(struct parser *parser)
{
    if (parser->record.label_style != LABEL_HYDRA ||
        !view_ends_with(get_preceding_text(parser), "  "))
        return false;
    /* Two blanks precede the command, unlike in a rank's `12 killed particles`. */
    if (!view_find(parser->remaining, "  "))
        return false;
    parser->record.event.rank = UNKNOWN;
    return parse_job_status(parser);
}

const struct rule zsh_rules[] = {
    {"zsh: {?# }...", CRASH_ANYWHERE(parse_job_status)},
    {"# ...", CRASH(parse_numbered_job_status)},
    {"+ {?# }...", CRASH(parse_numbered_job_status)},
    {"- {?# }...", CRASH(parse_numbered_job_status)},
    {0},
};
