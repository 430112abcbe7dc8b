/* The default checks of the run itself: it ended without an error, and it used a GPU. */
#include <sys/wait.h>

#include "gate/check_result.h"
#include "gate/checks.h"
#include "messages/finding_messages.h"
#include "messages/labels.h"
#include "util/message.h"

static void check_exit_status(struct gate_result *result)
{
    const char *command = result->input->command;
    int status = result->input->wait_status;
    if (status == 0) {
        add_check_result(result, check_infos[CHECK_EXIT_STATUS].key, CHECK_STATUS_PASSED,
                         "exit status 0");
        return;
    }
    add_default_check(
        result, CHECK_EXIT_STATUS, CHECK_STATUS_FAILED,
        WIFSIGNALED(status)
            ? format_message("%s was terminated by signal %d (%s)", command, WTERMSIG(status),
                             strsignal(WTERMSIG(status)))
            : format_message("%s exited with status %d", command, WEXITSTATUS(status)));
}

static struct occurrence make_failure_occurrence(const struct failure *failure)
{
    const struct source_location *location = failure->first_report.location;
    return (struct occurrence){
        .kind = EVENT_ERROR,
        .function = failure->function,
        .file = location ? location->file : NULL,
        .line = location ? location->line : UNKNOWN,
        .input = failure->input,
        .log_line = failure->first_report.log_line,
        .count = failure->count,
        .bytes = UNKNOWN,
    };
}

/* Runs `id`: CHECK_CRASH covers the failures that a launcher reported, and CHECK_RUNTIME_ERROR
 * covers all others, including errors after which the run continued. */
static void check_failures(struct gate_result *result, enum check_id id)
{
    const struct summary *summary = result->input->summary;
    struct check_result *check = NULL;
    for (size_t i = 0; i < summary->failures.count; i++) {
        const struct failure *failure = &summary->failures.items[i];
        if (is_launcher_cause(failure->first_report.cause) != (id == CHECK_CRASH))
            continue;
        const char *cause = get_cause_key(failure->first_report.cause);
        if (!check)
            check = add_default_check(
                result, id, CHECK_STATUS_FAILED,
                format_message("the run failed with %s; for details, run offlog explain", cause));
        struct occurrence occurrence = make_failure_occurrence(failure);
        add_violation_site(
            check, occurrence,
            format_message(
                "%s%s%s", failure->first_report.name ? failure->first_report.name : cause,
                format_location_suffix(&occurrence),
                format_rank_suffix(summary, failure->first_report.rank, failure->input)));
    }
    if (check)
        return;
    bool has_nonfatal_error =
        id == CHECK_RUNTIME_ERROR && summary->note_flags & NOTE_NONFATAL_ERROR;
    add_default_check(result, id, CHECK_STATUS_FAILED,
                      has_nonfatal_error ? "the runtime printed an error, but the run continued"
                                         : NULL);
}

/* Checks that a kernel was launched. That is inconclusive for a log that has data operations but
 * may not record launches. */
static void check_launches(struct gate_result *result)
{
    const struct summary *summary = result->input->summary;
    if (summary->totals[METRIC_LAUNCHES] > 0 || summary->has_filtered_launches) {
        add_check_result(result, check_infos[CHECK_NO_LAUNCHES].key, CHECK_STATUS_PASSED,
                         "kernels were launched");
        return;
    }
    bool has_host_fallback = summary->note_flags & NOTE_HOST_FALLBACK;
    bool has_data_operations = summary->transfers.count > 0 || summary->allocations.count > 0;
    if (!(summary_get_logged_metrics(summary) & LAUNCH_METRICS) && has_data_operations &&
        !has_host_fallback) {
        add_default_check(result, CHECK_NO_LAUNCHES, CHECK_STATUS_INCONCLUSIVE,
                          format_unknown_total(summary, METRIC_LAUNCHES));
        return;
    }
    const char *cause = "";
    if (has_host_fallback)
        cause = ": the runtime fell back to the host";
    else if (!summary_has_runtime(summary))
        cause = ", and no offload line at all: the program ran on the host, logging is disabled, "
                "or stderr is not in the log";
    add_default_check(result, CHECK_NO_LAUNCHES, CHECK_STATUS_FAILED,
                      format_message("the log shows no kernel launch%s", cause));
}

/* Checks that no work ran on the host. It fails even if the baseline has the same fallback, because
 * the baseline may have been recorded without a GPU. */
static void check_host_fallback(struct gate_result *result)
{
    const struct summary *summary = result->input->summary;
    bool has_fallback = summary->note_flags & NOTE_HOST_FALLBACK || find_host_fallback(summary);
    struct check_result *check =
        add_default_check(result, CHECK_HOST_FALLBACK, CHECK_STATUS_FAILED,
                          has_fallback ? "some work ran on the host instead of a GPU" : NULL);
    add_finding_violation_sites(check, summary, FINDING_HOST_FALLBACK);
}

void check_run_status(struct gate_result *result)
{
    if (result->input->command)
        check_exit_status(result);
    check_failures(result, CHECK_RUNTIME_ERROR);
    check_failures(result, CHECK_CRASH);
    check_launches(result);
    check_host_fallback(result);
}
