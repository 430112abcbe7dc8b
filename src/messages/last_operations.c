/* Groups the ranks by their last operation, and describes each group. */
#include "messages/last_operations.h"

#include <inttypes.h>

#include "messages/labels.h"
#include "util/format_number.h"
#include "util/message.h"
#include "util/ordered_map.h"

enum { MAX_LISTED_GROUPS = 20 };

/* Ranks that stopped at the same operation. */
struct stopped_rank_group {
    const struct rank_totals *first;
    const struct rank_totals *slowest; /* the first with the fewest launches */
    uint64_t max_launch_count;
    VECTOR(uint64_t) ranks;
};

static struct hash_key make_operation_key(const struct occurrence *operation)
{
    enum { KIND_BITS = 7 };
    static_assert(EVENT_KIND_COUNT <= 1 << KIND_BITS, "an event kind fits in KIND_BITS");
    bool is_logged = operation->count > 0;
    return (struct hash_key){{(uintptr_t)operation->name, (uintptr_t)operation->file,
                              (operation->line << KIND_BITS | operation->kind) << 1 | is_logged}};
}

static void add_rank_to_group(struct stopped_rank_group *group, const struct rank_totals *rank)
{
    uint64_t launch_count = rank->totals[METRIC_LAUNCHES];
    *VECTOR_APPEND(&group->ranks) = rank->rank;
    if (launch_count < group->slowest->totals[METRIC_LAUNCHES])
        group->slowest = rank;
    group->max_launch_count = max_u64(group->max_launch_count, launch_count);
}

/* Orders by the number of ranks, ascending, and then by the first rank. */
static int compare_groups(const void *left, const void *right)
{
    const struct stopped_rank_group *a = left;
    const struct stopped_rank_group *b = right;
    if (a->ranks.count != b->ranks.count)
        return compare_u64(a->ranks.count, b->ranks.count);
    return (a->first > b->first) - (a->first < b->first);
}

/* Returns ", with 12 launches in total", or "" if launches are unknown. */
static const char *format_launch_progress(const struct summary *summary,
                                          const struct stopped_rank_group *group)
{
    uint64_t min_launch_count = group->slowest->totals[METRIC_LAUNCHES];
    if (!(summary->known_metrics & LAUNCH_METRICS))
        return "";
    if (min_launch_count == group->max_launch_count)
        return format_message(", with %s in total", format_count_noun(min_launch_count, "launch"));
    return format_message(", with %s to %s in total; rank %" PRIu64 " has the fewest",
                          format_count(min_launch_count).text,
                          format_count_noun(group->max_launch_count, "launch"),
                          group->slowest->rank);
}

static void explain_group(struct explanation *explanation, const struct summary *summary,
                          const struct stopped_rank_group *group)
{
    const char *subject = "The last operation";
    if (summary->rank_count > 1 || group->first->input == ANY_INPUT)
        subject = format_message("%s of rank%s %s", subject, get_plural_suffix(group->ranks.count),
                                 format_rank_list(group->ranks.items, group->ranks.count));
    const struct occurrence *operation = &group->slowest->last_operation;
    if (operation->count == 0)
        explanation_add_line(explanation, "%s is not in the log.", subject);
    else
        explanation_add_line(explanation, "%s is the %s (%s)%s.", subject,
                             format_operation_label(operation),
                             format_occurrence_log_location(summary, operation),
                             format_launch_progress(summary, group));
}

void explain_last_operations(struct explanation *explanation, const struct summary *summary)
{
    ORDERED_MAP(struct stopped_rank_group) groups = {0};
    bool has_operation = false;
    for (size_t i = 0; i < summary->rank_count; i++) {
        const struct rank_totals *rank = &summary->ranks.items[i];
        bool is_new;
        struct stopped_rank_group *group =
            ORDERED_MAP_FIND_OR_APPEND(&groups, make_operation_key(&rank->last_operation), &is_new);
        if (is_new)
            *group = (struct stopped_rank_group){.first = rank, .slowest = rank};
        add_rank_to_group(group, rank);
        has_operation |= rank->last_operation.count > 0;
    }
    VECTOR_SORT(&groups, compare_groups);

    /* The largest group is always listed, as the reference for the others. */
    for (size_t i = 0; i < groups.count && (has_operation || groups.count > 1); i++) {
        if (i + 1 < MAX_LISTED_GROUPS || i + 1 == groups.count)
            explain_group(explanation, summary, &groups.items[i]);
        else if (i + 1 == MAX_LISTED_GROUPS)
            explanation_add_line(explanation, "%s of ranks stopped elsewhere.",
                                 format_count_noun(groups.count - MAX_LISTED_GROUPS, "more group"));
    }
    for (size_t i = 0; i < groups.count; i++)
        VECTOR_RELEASE(&groups.items[i].ranks);
    ORDERED_MAP_RELEASE(&groups);
}
