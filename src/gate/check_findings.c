/* --deny: fails a run that has a denied finding, and is inconclusive if the log cannot show it. */
#include "gate/check_result.h"
#include "gate/checks.h"
#include "messages/labels.h"
#include "util/message.h"

/* Returns whether the log records enough to detect `denial`. Some runtimes cannot show every
 * finding with any setting, so DENY_WARNINGS requires only a log with full logging enabled. */
static bool is_detectable(const struct summary *summary, unsigned denial)
{
    if (denial != DENY_WARNINGS)
        return summary->checked_findings & FINDING_BIT(denial);
    return summary_has_known_metrics(summary, CORE_METRICS) &&
           summary->checked_findings & FINDING_BIT(FINDING_REPEATED_TRANSFER);
}

/* Returns why is_detectable() is false for `denial`. */
static const char *format_undetectable_reason(const struct summary *summary, unsigned denial)
{
    const char *subject = denial == DENY_WARNINGS ? "every warning" : "this finding";
    if (summary_has_known_metrics(summary, CORE_METRICS))
        return format_message("the log cannot show %s; docs/reference/findings.md lists what each "
                              "finding requires",
                              subject);
    unsigned first_unknown_metric = (unsigned)__builtin_ctz(~summary->known_metrics);
    return format_message("the log cannot show %s, because %s", subject,
                          format_unknown_total(summary, first_unknown_metric));
}

static void check_denial(struct gate_result *result, unsigned denial)
{
    const struct summary *summary = result->input->summary;
    uint64_t finding_count = 0;
    for (size_t i = 0; i < summary->findings.count; i++)
        finding_count += is_finding_denied(&summary->findings.items[i], denial);

    const char *name = format_message("deny %s", denial_keys[denial]);
    if (finding_count == 0 && !is_detectable(summary, denial)) {
        add_check_result(result, name, CHECK_STATUS_INCONCLUSIVE,
                         format_undetectable_reason(summary, denial));
        return;
    }
    struct check_result *check =
        add_check_result(result, name, finding_count ? CHECK_STATUS_FAILED : CHECK_STATUS_PASSED,
                         finding_count ? format_count_noun(finding_count, "finding") : "none");
    check->limit = 0;
    check->value = finding_count;
    add_finding_violation_sites(check, summary, denial);
}

void check_denied_findings(struct gate_result *result)
{
    for (unsigned denial = 0; denial < DENIAL_COUNT; denial++) {
        if (result->input->config->denials & 1U << denial)
            check_denial(result, denial);
    }
}
