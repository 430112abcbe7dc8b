/* Classifies each matched pair of sites, and sorts the changes by their cost. */
#include <stdlib.h>

#include "diff/stages.h"
#include "util/alloc.h"

static uint64_t get_absolute_difference(uint64_t a, uint64_t b)
{
    return a > b ? a - b : b - a;
}

/* Returns whether `good` and `bad` are both known and unequal. Adds `exclusion` if only one is
 * known. */
static bool detect_value_change(struct diff *diff, uint64_t good, uint64_t bad,
                                enum diff_exclusion exclusion)
{
    if ((good == UNKNOWN) != (bad == UNKNOWN))
        diff_add_exclusion(diff, exclusion);
    return good != bad && good != UNKNOWN && bad != UNKNOWN;
}

/* Returns whether the grid, block or resources of a kernel differ. Adds an exclusion for each that
 * cannot be compared. */
static bool detect_geometry_change(struct diff *diff, const struct site *good,
                                   const struct site *bad)
{
    if (!diff->compares_geometry) {
        diff_add_exclusion(diff, EXCLUDE_GEOMETRY);
        return false;
    }
    bool has_changed = detect_value_change(diff, good->grid.min, bad->grid.min, EXCLUDE_GEOMETRY);
    has_changed |= detect_value_change(diff, good->grid.max, bad->grid.max, EXCLUDE_GEOMETRY);
    has_changed |= detect_value_change(diff, good->block.min, bad->block.min, EXCLUDE_GEOMETRY);
    has_changed |= detect_value_change(diff, good->block.max, bad->block.max, EXCLUDE_GEOMETRY);
    for (size_t i = 0; i < RESOURCE_COUNT; i++)
        has_changed |= detect_value_change(diff, good->resources.values[i],
                                           bad->resources.values[i], EXCLUDE_RESOURCES);
    return has_changed;
}

/* Returns whether the values `good` and `bad` have the same ratio as the runs' step counts. */
static bool is_proportional_to_steps(const struct diff *diff, uint64_t good, uint64_t bad)
{
    uint64_t good_step_count = diff->summaries[GOOD]->loop.step_count;
    uint64_t bad_step_count = diff->summaries[BAD]->loop.step_count;
    uint64_t cross_product = multiply_or_unknown(good, bad_step_count);
    return diff->compares_steps && cross_product != UNKNOWN &&
           cross_product == multiply_or_unknown(bad, good_step_count);
}

/* Sets `pair->cost_delta`. For a site that both runs have, also sets `pair->change` and
 * `pair->is_proportional`. */
static void classify_pair(struct diff *diff, struct site_pair *pair)
{
    const struct site *good = &pair->sites[GOOD];
    const struct site *bad = &pair->sites[BAD];
    bool is_one_sided = change_class_infos[pair->change].is_one_sided;
    /* Another array section or geometry changes every operation of the site. */
    bool affects_all_operations =
        pair->changed_sections[GOOD] ||
        (!is_one_sided && good->kind == EVENT_LAUNCH && detect_geometry_change(diff, good, bad));
    uint64_t changed_count = get_absolute_difference(good->count, bad->count);
    if (affects_all_operations)
        changed_count = max_u64(changed_count, bad->count);
    pair->cost_delta = estimate_operation_cost(good->kind, changed_count,
                                               get_absolute_difference(good->bytes, bad->bytes));
    if (is_one_sided)
        return;
    if (pair->cost_delta > 0 || affects_all_operations)
        pair->change = CHANGE_MODIFIED;
    else if (pair->has_moved)
        pair->change = CHANGE_MOVED;
    pair->is_proportional = pair->cost_delta > 0 && !affects_all_operations &&
                            is_proportional_to_steps(diff, good->count, bad->count) &&
                            is_proportional_to_steps(diff, good->bytes, bad->bytes);
}

/* Orders indices into the array of pairs `context` by descending cost. Ties keep the order of the
 * array, which is by kind, name and location, so the result is deterministic. */
static int compare_pair_indices(const void *left, const void *right, void *context)
{
    const struct site_pair *pairs = context;
    size_t a = *(const size_t *)left;
    size_t b = *(const size_t *)right;
    int order = compare_u64(pairs[b].cost_delta, pairs[a].cost_delta);
    return order ? order : compare_u64(a, b);
}

void diff_collect_changes(struct diff *diff, struct site_pair_list *pairs)
{
    size_t *changed_indices = xcalloc(pairs->count, sizeof *changed_indices);
    size_t change_count = 0;
    for (size_t i = 0; i < pairs->count; i++) {
        classify_pair(diff, &pairs->items[i]);
        if (pairs->items[i].change != CHANGE_NONE)
            changed_indices[change_count++] = i;
    }
    qsort_r(changed_indices, change_count, sizeof *changed_indices, compare_pair_indices,
            pairs->items);
    for (size_t i = 0; i < change_count; i++)
        *VECTOR_APPEND(&diff->changes) = pairs->items[changed_indices[i]];
    free(changed_indices);
}
