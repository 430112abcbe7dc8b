/* Finds the failures and findings that only one run has. The keys that match them exclude line
 * numbers and directories, which an edit or another build changes. */
#include "diff/stages.h"
#include "util/hash_map.h"

/* Identifies a failure by its cause, and by its file and function unless the logs interleave. */
static struct hash_key make_failure_key(const struct diff *diff, const struct failure *failure)
{
    if (diff->is_interleaved)
        return (struct hash_key){{failure->first_report.cause}};
    const struct source_location *location = failure->first_report.location;
    return (struct hash_key){{failure->first_report.cause,
                              (uintptr_t)intern_basename(location ? location->file : NULL),
                              (uintptr_t)failure->function}};
}

/* Identifies a finding by its id, and by its function or variable if those are comparable. */
static struct hash_key make_finding_key(const struct diff *diff, const struct finding *finding)
{
    const struct occurrence *occurrence = &finding->occurrence;
    const char *name = NULL;
    if (finding->id == FINDING_HOST_FALLBACK)
        return (struct hash_key){{finding->id}};
    if (occurrence->kind == EVENT_LAUNCH)
        name = diff->compares_geometry ? occurrence->function : NULL;
    else if (!diff_has_exclusion(diff, EXCLUDE_VARIABLE_NAMES))
        name = get_variable_name(occurrence->name);
    return (struct hash_key){{finding->id, (uintptr_t)name}};
}

static void find_unmatched_failures(struct diff *diff, enum side side)
{
    const struct summary *summary = diff->summaries[side];
    const struct summary *other = diff->summaries[get_other_side(side)];
    struct hash_map other_keys;
    hash_map_init(&other_keys, 0);
    for (size_t i = 0; i < other->failures.count; i++)
        hash_map_find_or_insert(&other_keys, make_failure_key(diff, &other->failures.items[i]));
    for (size_t i = 0; i < summary->failures.count; i++) {
        if (!hash_map_find(&other_keys, make_failure_key(diff, &summary->failures.items[i])))
            *VECTOR_APPEND(&diff->unmatched_failures[side]) = i;
    }
    hash_map_release(&other_keys);
}

/* Skips a finding that the other log could not have shown, or that depends on the interleaving. */
static void find_unmatched_findings(struct diff *diff, enum side side)
{
    const struct summary *summary = diff->summaries[side];
    const struct summary *other = diff->summaries[get_other_side(side)];
    struct hash_map other_keys;
    hash_map_init(&other_keys, 0);
    for (size_t i = 0; i < other->findings.count; i++)
        hash_map_find_or_insert(&other_keys, make_finding_key(diff, &other->findings.items[i]));
    for (size_t i = 0; i < summary->findings.count; i++) {
        const struct finding *finding = &summary->findings.items[i];
        bool is_comparable = other->checked_findings & FINDING_BIT(finding->id) &&
                             (!diff->is_interleaved || finding->id == FINDING_HOST_FALLBACK);
        if (is_comparable && !hash_map_find(&other_keys, make_finding_key(diff, finding)))
            *VECTOR_APPEND(&diff->unmatched_findings[side]) = i;
    }
    hash_map_release(&other_keys);
}

void diff_find_unmatched_items(struct diff *diff)
{
    for (enum side side = GOOD; side < SIDE_COUNT; side++) {
        find_unmatched_failures(diff, side);
        find_unmatched_findings(diff, side);
    }
}
