/* Runs the detector of every row of model/findings.def, and orders the results. */
#include "analysis/findings/detector.h"

/* A row without these two functions fails to link. */
static const struct finding_detector {
    bool (*can_detect)(const struct finding_context *context);
    void (*detect)(struct finding_context *context);
} detectors[FINDING_COUNT] = {
#define FINDING(id, name, key, flags) [id] = {can_detect_##name, detect_##name},
#include "model/findings.def"
#undef FINDING
};

static uint64_t estimate_finding_cost(const struct finding *finding)
{
    const struct occurrence *occurrence = &finding->occurrence;
    return estimate_operation_cost(occurrence->kind, occurrence->count, occurrence->bytes);
}

/* Returns the row of a finding that is reported before costs, and FINDING_COUNT for any other. */
static unsigned get_report_group(enum finding_id id)
{
    return has_finding_flag(id, FINDING_FLAG_BEFORE_COSTS) ? id : FINDING_COUNT;
}

/* Orders warnings first, and then by report group, descending cost, log position and row. */
static int compare_findings(const void *left, const void *right)
{
    const struct finding *a = left;
    const struct finding *b = right;
    int order = compare_u64(b->is_warning, a->is_warning);
    if (order == 0)
        order = compare_u64(get_report_group(a->id), get_report_group(b->id));
    if (order == 0)
        order = compare_u64(estimate_finding_cost(b), estimate_finding_cost(a));
    if (order == 0)
        order = compare_occurrence_positions(&a->occurrence, &b->occurrence);
    return order ? order : compare_u64(a->id, b->id);
}

/* Returns whether every input, whether a log or a saved summary, can reveal a finding of `id`. */
static bool is_checked(const struct finding_context *context, enum finding_id id)
{
    return detectors[id].can_detect(context) &&
           (has_finding_flag(id, FINDING_FLAG_RECOMPUTED) ||
            !(context->saved->unchecked_findings & FINDING_BIT(id)));
}

void detect_findings(struct summary *summary, const struct site_table *sites,
                     const struct execution_info *execution, const struct saved_findings *saved)
{
    struct finding_context context = {summary, sites, execution, saved};
    finding_context_collect_sites(&context);
    for (enum finding_id id = 0; id < FINDING_COUNT; id++) {
        detectors[id].detect(&context);
        if (is_checked(&context, id))
            summary->checked_findings |= FINDING_BIT(id);
    }

    struct finding_map *findings = &context.findings;
    for (size_t i = 0; i < saved->findings.count; i++)
        merge_finding(findings, &saved->findings.items[i]);
    summary->findings = (struct finding_list){findings->items, findings->count, findings->capacity};
    VECTOR_SORT(&summary->findings, compare_findings);
    finding_context_release(&context);
}
