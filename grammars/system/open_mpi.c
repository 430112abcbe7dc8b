/* Open MPI's library and its launchers, ORTE (version 4) and PRRTE (version 5). */
#include "grammars/system/crash.h"
#include "grammars/system/signals.h"

/* Version 5 wraps the sentence before the signal, so the next line gives the cause. */
static bool parse_signaled_rank(struct parser *parser)
{
    uint64_t signal = parse_number_after(parser->remaining, "exited on signal");
    set_reported_rank(parser, "process rank");
    return record_crash(parser, signal == UNKNOWN ? CAUSE_TERMINATED : get_signal_cause(signal));
}

/* Parses the second line of version 5's wrapped sentence, `signal 11 (Segmentation fault).` */
static bool parse_wrapped_signal(struct parser *parser)
{
    enum failure_cause cause = CAUSE_SIGNAL;
    return is_after_line_prefix(parser) &&
           (consume_signal_description(&parser->remaining, &cause) ||
            match_pattern(parser, "Broken pipe...")) &&
           match_pattern(parser, ").") && record_crash(parser, cause);
}

/* The launcher's message is the same for a call of MPI_Abort and for a missing MPI_Finalize. */
static bool parse_exited_rank(struct parser *parser)
{
    set_reported_rank(parser, "process rank");
    return record_failed_exit(parser);
}

/* Parses the text after the launcher's name. Its help texts have no severity marker. */
static bool parse_launcher_message(struct parser *parser)
{
    static const char *const warnings[] = {
        "was unable to cleanly terminate ...",
        "was unable to determine the status ...",
        "was unable to open a file to printout ...",
        "has exited before it received ...",
        NULL,
    };
    /* These have rules of their own, which do not depend on the launcher's name. */
    static const char *const known_reports[] = {
        "noticed that process rank # with PID # on node ...",
        "detected that one or more processes exited with non-zero status...",
        "has exited due to process rank # ...",
        NULL,
    };
    static const char *const fatal_verbs[] = {
        "noticed that ...", "detected that ...",     "has detected ...",
        "has exited ...",   "was unable to ...",     "could not ...",
        "encountered a...", "failed to receive ...", NULL,
    };
    if (match_any_pattern(parser, warnings))
        return record_warning(parser);
    return is_after_line_prefix(parser) && !match_any_pattern(parser, known_reports) &&
           match_any_pattern(parser, fatal_verbs) && record_other_failure(parser);
}

/* True after `[host:pid] `, which starts the lines that a rank prints through the library. */
static bool is_after_process_id(const struct parser *parser)
{
    struct string_view before = get_preceding_text(parser);
    if (!view_ends_with(before, "] "))
        return false;
    before.end -= strlen("] ");
    while (!view_is_empty(before) && is_digit(before.end[-1]))
        before.end--;
    return view_ends_with(before, ":");
}

/* Parses `[host:pid] Signal: DESCRIPTION (N)`, from the library's signal handler. */
static bool parse_handler_signal(struct parser *parser)
{
    enum failure_cause cause;
    return is_after_process_id(parser) && consume_signal_description(&parser->remaining, &cause) &&
           match_pattern(parser, " (#)") && record_crash(parser, cause);
}

static bool parse_fatal_mpi_error(struct parser *parser)
{
    return (match_pattern(parser, " in {?P}MPI_...") || is_after_process_id(parser)) &&
           record_other_failure(parser);
}

static bool parse_mpi_abort(struct parser *parser)
{
    if (match_pattern(parser, "MPI_COMM_WORLD..."))
        set_reported_rank(parser, "on rank");
    return record_abort(parser);
}

const struct rule open_mpi_rules[] = {
    {"noticed that process rank # with PID # on node ...",
     CRASH_WITH_LEADING_TEXT(parse_signaled_rank)},
    {"signal # (...", CRASH_ANYWHERE(parse_wrapped_signal)},
    {"detected that one or more processes exited with non-zero status...",
     CRASH_WITH_LEADING_TEXT(record_failed_exit)},
    {"has exited due to process rank # ...", CRASH_WITH_LEADING_TEXT(parse_exited_rank)},
    {"Primary job terminated normally, but # process...", CRASH_ANYWHERE(record_cleanup)},
    {"The user-provided time limit for job execution has been reached...",
     CRASH_ANYWHERE(record_time_limit)},
    {"A process exceeded memory limits:", CRASH_ANYWHERE(record_host_out_of_memory)},
    {"There are not enough slots available in the system ...",
     CRASH_ANYWHERE(record_other_failure)},
    {"A critical communication path was lost to:", CRASH_ANYWHERE(record_other_failure)},
    {"An internal error has occurred in ?RTE:", CRASH_ANYWHERE(record_other_failure)},
    {"RTE has lost communication with a remote daemon...",
     CRASH_WITH_LEADING_TEXT(record_other_failure)},
    {"RTE was unable to reliably start ...", CRASH_WITH_LEADING_TEXT(record_other_failure)},
    {"RTE was unable to initialize properly...", CRASH_WITH_LEADING_TEXT(record_other_failure)},
    {"RTE daemon has unexpectedly failed ...", CRASH_WITH_LEADING_TEXT(record_other_failure)},

    {"mpirun{?.~} ...", CRASH_ANYWHERE(parse_launcher_message)},
    {"mpiexec{?.~} ...", CRASH_ANYWHERE(parse_launcher_message)},
    {"orterun ...", CRASH_ANYWHERE(parse_launcher_message)},
    {"prterun ...", CRASH_ANYWHERE(parse_launcher_message)},
    {"prun ...", CRASH_ANYWHERE(parse_launcher_message)},

    {"Signal: ...", CRASH_WITH_LEADING_TEXT(parse_handler_signal)},
    {"MPI_ABORT was invoked on rank # in communicator ...", CRASH_ANYWHERE(parse_mpi_abort)},
    {"\\*\\*\\* An error occurred...", CRASH_WITH_LEADING_TEXT(parse_fatal_mpi_error)},
    {"\\*\\*\\* The MPI_~ function was called ...", CRASH_ANYWHERE(record_other_failure)},
    {"\\*\\*\\* An MPI function was called ...", CRASH_ANYWHERE(record_other_failure)},

    /* These trace an internal return code, and do not end the job. */
    {"ORTE_ERROR_LOG: ...", WARNING_WITH_LEADING_TEXT},
    {"PRTE ERROR: ...", WARNING_WITH_LEADING_TEXT},
    {"PMIX ERROR: ...", WARNING_WITH_LEADING_TEXT},
    {"OPAL ERROR: ...", WARNING_WITH_LEADING_TEXT},
    {0},
};
