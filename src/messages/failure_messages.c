/* Selects the explanation of a failure by its cause. */
#include "messages/failure_messages.h"

#include "messages/kernel_failures.h"
#include "messages/last_operations.h"
#include "messages/mapping_failures.h"

/* For the causes that a runtime reports. */
static void (*const explainers[CAUSE_COUNT])(const struct failure_context *context) = {
    [CAUSE_OTHER] = add_preceding_operation,
    [CAUSE_NOT_PRESENT] = explain_not_present,
    [CAUSE_PARTLY_PRESENT] = explain_partly_present,
    [CAUSE_OUT_OF_MEMORY] = explain_out_of_memory,
    [CAUSE_DEVICE_FAULT] = explain_device_fault,
    [CAUSE_LAUNCH_REJECTED] = explain_rejected_launch,
    [CAUSE_NO_DEVICE] = explain_unusable_device,
    [CAUSE_WRONG_ARCHITECTURE] = explain_unusable_device,
};

/* Returns the fix for a `cause` that a launcher reports, or NULL if there is no general one. */
static const char *get_launcher_fix(enum failure_cause cause)
{
    switch (cause) {
    case CAUSE_SEGMENTATION_FAULT:
        return "The fault is on the host, after that operation. Look for a device pointer used "
               "there, as in an MPI call that is not GPU-aware.";
    case CAUSE_TIME_LIMIT:
        return "If one rank stopped at a different operation, the others were probably waiting for "
               "it. If all were still launching, the job needs more time.";
    case CAUSE_HOST_OUT_OF_MEMORY:
        return "Host memory ran out, not GPU memory. Request more, or run fewer ranks per node.";
    default:
        return NULL;
    }
}

static struct explanation explain_launcher_failure(const struct summary *summary,
                                                   enum failure_cause cause)
{
    struct explanation explanation = {.fix = get_launcher_fix(cause)};
    explain_last_operations(&explanation, summary);
    if (explanation.lines.count == 0)
        explanation_add_line(&explanation,
                             "The log has no device operation that shows how far the run got.");
    return explanation;
}

/* Returns the runtime that reported `error`. For a driver's error, returns the first runtime in the
 * log that is not a profiler, or NULL. */
static const struct runtime_info *find_error_runtime(const struct summary *summary,
                                                     const struct event *error)
{
    if (error->runtime != RUNTIME_NONE)
        return runtime_infos[error->runtime];
    for (enum runtime runtime = 0; runtime < RUNTIME_COUNT; runtime++) {
        if (summary->coverage[runtime].is_present && !runtime_infos[runtime]->is_profiler)
            return runtime_infos[runtime];
    }
    return NULL;
}

/* Returns the fix that `runtime` suggests for `error_message`, or NULL. Either may be NULL. */
static const char *find_suggested_fix(const struct runtime_info *runtime, const char *error_message)
{
    const struct fix_suggestion *suggestion = runtime ? runtime->fix_suggestions : NULL;
    for (; error_message && suggestion && suggestion->substring; suggestion++) {
        if (strstr(error_message, suggestion->substring))
            return suggestion->fix;
    }
    return NULL;
}

struct explanation explain_failure(const struct summary *summary, const struct failure *failure)
{
    const struct event *error = &failure->first_report;
    if (is_launcher_cause(error->cause))
        return explain_launcher_failure(summary, error->cause);
    if (failure->stored_message.text)
        return parse_stored_explanation(failure->stored_message);

    const struct runtime_info *runtime = find_error_runtime(summary, error);
    unsigned flags = summary->models | error->flags | (runtime ? runtime->model : 0);
    struct explanation explanation = {0};
    if (failure->diagnosis && explainers[error->cause])
        explainers[error->cause](&(struct failure_context){
            .summary = summary,
            .error = error,
            .diagnosis = failure->diagnosis,
            .runtime = runtime,
            .models = flags & PROGRAMMING_MODELS,
            .explanation = &explanation,
        });
    const char *suggested_fix = find_suggested_fix(runtime, error->name);
    if (suggested_fix)
        explanation.fix = suggested_fix;
    return explanation;
}
