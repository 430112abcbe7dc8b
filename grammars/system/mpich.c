/* MPICH and its launcher Hydra, and the derived Intel MPI and Cray MPICH. */
#include "grammars/system/crash.h"
#include "grammars/system/signals.h"

static bool parse_signal_number(struct parser *parser)
{
    struct string_view text = get_matched_text(parser);
    const char *key = view_find(text, "SIGNAL:") ? "SIGNAL:" : "(signal";
    return record_crash(parser, get_signal_cause(parse_number_after(text, key)));
}

/* `Abort(CODE) on node N (rank N in comm C): MESSAGE`. The node is the rank in MPI_COMM_WORLD. */
static bool parse_abort_message(struct parser *parser)
{
    static const struct cause_pattern cause_patterns[] = {
        {"called MPI_Abort", CAUSE_ABORT},
        {": Internal error", CAUSE_ABORT}, /* follows the line of a failed assertion */
        {0},
    };
    set_reported_rank(parser, "[Rank");
    set_reported_rank(parser, ") on node");
    enum failure_cause cause =
        find_failure_cause(get_matched_text(parser), cause_patterns, CAUSE_LAUNCHER_OTHER);
    /* Cray MPICH repeats this part on a line of its own, so both lines must quote the same text. */
    const char *mpi_error = view_find(parser->remaining, "Fatal error in ");
    if (mpi_error)
        parser->body = mpi_error;
    parser->remaining.start = parser->remaining.end;
    return record_crash(parser, cause);
}

/* Hydra prints one line for each stack frame that an error passes through. */
static bool parse_hydra_error(struct parser *parser)
{
    static const char *const cleanup_substrings[] = {
        "(!closed)",     "terminated badly",     "returned error",        "error waiting for",
        "write error (", "unable to write data", "unable to send signal", NULL,
    };
    return view_contains_any(parser->remaining, cleanup_substrings) ? record_cleanup(parser)
                                                                    : record_other_failure(parser);
}

#define ABORT_ORIGIN "{? on node #}{? (rank # in comm #)}: ..."

const struct rule mpich_rules[] = {
    {"BAD TERMINATION OF ONE OF YOUR APPLICATION PROCESSES",
     CRASH_WITH_LEADING_TEXT(record_failed_exit)},
    {"KILLED BY SIGNAL: # (...", CRASH_WITH_LEADING_TEXT(parse_signal_number)},
    {"YOUR APPLICATION TERMINATED WITH THE EXIT STRING: ...", CRASH_ANYWHERE(parse_signal_number)},
    {"APPLICATION TIMED OUT...", CRASH_WITH_LEADING_TEXT(record_time_limit)},
    {"[mpiexec\\@~] ~ (~:#): ...", CRASH_ANYWHERE(parse_hydra_error)},
    {"[proxy:~\\@~] ~ (~:#): ...", CRASH_ANYWHERE(parse_hydra_error)},

    {"Abort({?-}#)" ABORT_ORIGIN, CRASH_ANYWHERE(parse_abort_message)},
    {"MPICH ERROR [Rank #] ...", CRASH_ANYWHERE(parse_abort_message)},
    {"MPICH Notice [Rank #] * Abort({?-}#)" ABORT_ORIGIN, CRASH_ANYWHERE(parse_abort_message)},
    {"application called MPI_Abort(...", CRASH_ANYWHERE(record_abort)},
    {"Fatal error in {?P}MPI_~: ...", CRASH_ANYWHERE(record_other_failure)},
    {"Fatal error in internal_~: ...", CRASH_ANYWHERE(record_other_failure)},
    {"Assertion failed in file ~ at line #: ...", CRASH_ANYWHERE(record_abort)},
    {"Attempting to use an MPI routine ...", CRASH_ANYWHERE(record_other_failure)},
    {0},
};
