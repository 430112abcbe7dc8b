/* A rank is planned in two scans of its stream. The first classifies its steps by a hash of their
 * operations. The second keeps the steps at both ends of the loop and those that differ from the
 * most frequent class, and collapses the others. */
#include "export/collapse_plan.h"

#include <stdlib.h>

#include "analysis/steps/step_iterator.h"
#include "util/alloc.h"
#include "util/hash_map.h"
#include "util/vector.h"

enum {
    STEPS_AT_EACH_END = 3,
    MAX_STEP_CLASSES = 4096,
    /* A rank's budget is divided into equal parts: one each for the setup, the teardown and every
     * step at an end of the loop, and the others for the distinct steps in between. */
    BUDGET_PARTS = 12,
    DISTINCT_STEP_PARTS = BUDGET_PARTS - 2 - 2 * STEPS_AT_EACH_END,
    /* Durations form the axis only if one operation in this many has one. Otherwise a profiler's
     * table at the end of a long log would take up nearly the whole axis. */
    MAX_OPERATIONS_PER_DURATION = 8,
};

struct collapse_plan {
    struct step_source source;
    struct step_range selected_steps; /* zeros for the whole run */
};

struct rank_collapse_plan {
    struct step_iterator iterator;
    VECTOR(struct collapsed_range) ranges; /* in log order */
    size_t next_range_index;               /* the first that ends at or after the latest seek */
    uint64_t remaining_confirmed_launches;
};

/* The drawn operations of one segment. */
struct segment_digest {
    uint64_t operation_count;
    uint64_t hash; /* of their sites and payloads, in order */
};

/* The steps that have the same digest. */
struct step_class {
    uint64_t hash;
    uint64_t step_count;
    uint64_t slice_count; /* for all of those steps and their operations */
    bool is_drawn;        /* one of them, between the ends of the loop, is not collapsed */
};

/* The temporary state of rank_collapse_plan_new(). */
struct collapse_planner {
    const struct collapse_plan *plan;
    size_t input;
    uint64_t label;
    struct rank_collapse_plan *rank_plan;
    struct oplog_cursor truncation_cursor; /* never ahead of the current segment */

    /* The results of classify_steps(), for the selected segments. */
    struct hash_map classes; /* hash -> struct step_class */
    struct step_class most_frequent_class;
    uint64_t slice_count;      /* one for each operation and each segment */
    uint64_t loop_slice_count; /* the part of `slice_count` that is in steps */
    struct step_range steps;   /* zeros if there is none */
};

struct collapse_plan *collapse_plan_new(const struct operation_log *log,
                                        const struct time_loop *loop, struct step_range steps)
{
    struct collapse_plan *plan = xcalloc(1, sizeof *plan);
    step_source_init(&plan->source, log, loop);
    plan->selected_steps = steps;
    return plan;
}

void collapse_plan_free(struct collapse_plan *plan)
{
    step_source_release(&plan->source);
    free(plan);
}

enum trace_axis collapse_plan_choose_axis(const struct collapse_plan *plan, uint64_t *origin_ns)
{
    const struct operation_log *log = plan->source.log;
    uint64_t earliest_ns = UNKNOWN;
    size_t sites_with_timestamp = 0;
    size_t sites_without_timestamp = 0;
    for (size_t i = 1; i < log->sites.count; i++) {
        const struct event *prototype = &log->sites.items[i].prototype;
        earliest_ns = min_u64(earliest_ns, prototype->time_ns);
        if (prototype->kind == EVENT_STEP_MARKER)
            continue;
        sites_with_timestamp += prototype->time_ns != UNKNOWN;
        sites_without_timestamp += prototype->time_ns == UNKNOWN;
    }
    bool has_timestamps = sites_with_timestamp > sites_without_timestamp;
    *origin_ns = has_timestamps ? earliest_ns : log->earliest_timed_ns;
    if (has_timestamps || (sites_without_timestamp == 0 && *origin_ns != UNKNOWN))
        return AXIS_TIMESTAMPS;
    bool has_durations =
        log->timed_event_count > 0 &&
        MAX_OPERATIONS_PER_DURATION * log->timed_event_count >= oplog_count_words(log);
    return has_durations ? AXIS_DURATIONS : AXIS_ORDER;
}

/* Returns whether `entry` gets a slice unless it is collapsed. */
static bool is_drawable(const struct operation_log *log, const struct oplog_entry *entry)
{
    const struct oplog_site *site = &log->sites.items[entry->site];
    return site->matches_filter && site->prototype.kind != EVENT_STEP_MARKER;
}

static void rewind_iterator(const struct collapse_planner *planner)
{
    step_iterator_init(&planner->rank_plan->iterator, &planner->plan->source, planner->input,
                       planner->label);
}

/* Advances to the next selected segment and sets `*digest`. Returns false after the last. */
static bool read_next_segment(const struct collapse_planner *planner, struct segment_digest *digest)
{
    const struct collapse_plan *plan = planner->plan;
    struct step_iterator *iterator = &planner->rank_plan->iterator;
    while (step_iterator_next_segment(iterator)) {
        *digest = (struct segment_digest){0};
        for (struct oplog_entry entry; step_iterator_next_entry(iterator, &entry);) {
            if (!is_drawable(plan->source.log, &entry))
                continue;
            const uint64_t words[] = {digest->hash, entry.site,
                                      entry.has_default_payload ? UNKNOWN : entry.payload};
            digest->hash = XXH3_64bits(words, sizeof words);
            digest->operation_count++;
        }
        if (plan->selected_steps.first == 0 ||
            step_range_contains(plan->selected_steps, iterator->segment.step))
            return true;
    }
    return false;
}

/* Finds or adds the class with `hash`. Returns NULL for a new one beyond MAX_STEP_CLASSES. */
static struct step_class *get_step_class(struct collapse_planner *planner, uint64_t hash)
{
    struct hash_key key = {{hash}};
    return planner->classes.count < MAX_STEP_CLASSES
               ? hash_map_find_or_insert(&planner->classes, key)
               : hash_map_find(&planner->classes, key);
}

/* Counts the rank's slices, and groups its steps into classes. */
static void classify_steps(struct collapse_planner *planner)
{
    rewind_iterator(planner);
    for (struct segment_digest digest; read_next_segment(planner, &digest);) {
        uint64_t step = planner->rank_plan->iterator.segment.step;
        uint64_t slice_count = digest.operation_count + 1;
        planner->slice_count += slice_count;
        if (step == 0)
            continue;
        if (planner->steps.first == 0)
            planner->steps.first = step;
        planner->steps.last = step;
        planner->loop_slice_count += slice_count;
        struct step_class *step_class = get_step_class(planner, digest.hash);
        if (!step_class)
            continue;
        step_class->hash = digest.hash;
        step_class->slice_count += slice_count;
        if (++step_class->step_count > planner->most_frequent_class.step_count)
            planner->most_frequent_class = *step_class;
    }
}

/* If the segment at `lines` has more than `budget` operations, collapses its middle, so that half
 * of `budget` remains at each end. */
static void truncate_segment(struct collapse_planner *planner, struct line_range lines,
                             uint64_t operation_count, uint64_t budget)
{
    if (operation_count <= budget)
        return;
    struct collapsed_range range = {0};
    uint64_t index = 0;
    struct oplog_entry entry;
    while (index < operation_count - budget / 2 &&
           oplog_cursor_next(&planner->truncation_cursor, &entry)) {
        if (entry.log_line < lines.first || !is_drawable(planner->plan->source.log, &entry))
            continue;
        if (index++ == budget / 2)
            range.lines.first = entry.log_line;
        range.lines.last = entry.log_line;
    }
    *VECTOR_APPEND(&planner->rank_plan->ranges) = range;
}

/* Collapses the step in `segment`, into the last range if that ends with the previous step. */
static void collapse_step(struct rank_collapse_plan *rank_plan, struct step_segment segment)
{
    size_t range_count = rank_plan->ranges.count;
    struct collapsed_range *last = range_count ? &rank_plan->ranges.items[range_count - 1] : NULL;
    if (last && last->steps.first > 0 && last->steps.last + 1 == segment.step) {
        last->steps.last++;
        last->lines.last = segment.lines.last;
    } else {
        *VECTOR_APPEND(&rank_plan->ranges) =
            (struct collapsed_range){segment.lines, {segment.step, segment.step}};
    }
}

/* Fills the rank plan's `ranges`, so that at most `budget` operations remain. */
static void choose_collapsed_ranges(struct collapse_planner *planner, uint64_t budget)
{
    const struct step_class *most_frequent = &planner->most_frequent_class;
    uint64_t segment_budget = planner->steps.first ? budget / BUDGET_PARTS : budget;
    uint64_t remaining_budget = DISTINCT_STEP_PARTS * segment_budget;
    if (planner->slice_count <= budget)
        segment_budget = remaining_budget = budget;
    /* If the distinct steps do not all fit, one step of each class is the most informative. */
    bool all_distinct_steps_fit =
        planner->loop_slice_count - most_frequent->slice_count <= remaining_budget;

    const struct operation_log *log = planner->plan->source.log;
    rewind_iterator(planner);
    oplog_cursor_init(&planner->truncation_cursor, log,
                      oplog_find_stream(log, planner->input, planner->label));
    for (struct segment_digest digest; read_next_segment(planner, &digest);) {
        struct step_segment segment = planner->rank_plan->iterator.segment;
        if (segment.step < planner->steps.first + STEPS_AT_EACH_END ||
            segment.step + STEPS_AT_EACH_END > planner->steps.last) {
            truncate_segment(planner, segment.lines, digest.operation_count, segment_budget);
            continue;
        }
        struct step_class *step_class = get_step_class(planner, digest.hash);
        bool is_distinct = (digest.hash != most_frequent->hash || most_frequent->step_count == 1) &&
                           (all_distinct_steps_fit || !step_class || !step_class->is_drawn);
        if (!is_distinct || digest.operation_count >= remaining_budget) {
            collapse_step(planner->rank_plan, segment);
            continue;
        }
        remaining_budget -= digest.operation_count + 1;
        if (step_class)
            step_class->is_drawn = true;
    }
}

struct rank_collapse_plan *rank_collapse_plan_new(const struct collapse_plan *plan, size_t input,
                                                  uint64_t label, uint64_t operation_budget)
{
    struct rank_collapse_plan *rank_plan = xcalloc(1, sizeof *rank_plan);
    struct collapse_planner planner = {plan, input, label, rank_plan};
    if (operation_budget != UNKNOWN) {
        hash_map_init(&planner.classes, sizeof(struct step_class));
        classify_steps(&planner);
        choose_collapsed_ranges(&planner, operation_budget);
        hash_map_release(&planner.classes);
    }
    rewind_iterator(&planner);
    const struct oplog_stream *stream = oplog_find_stream(plan->source.log, input, label);
    rank_plan->remaining_confirmed_launches = stream ? stream->confirmed_launches : 0;
    return rank_plan;
}

void rank_collapse_plan_free(struct rank_collapse_plan *rank_plan)
{
    VECTOR_RELEASE(&rank_plan->ranges);
    free(rank_plan);
}

bool rank_collapse_plan_confirm_launch(struct rank_collapse_plan *rank_plan)
{
    bool is_confirmed = rank_plan->remaining_confirmed_launches > 0;
    rank_plan->remaining_confirmed_launches -= is_confirmed;
    return is_confirmed;
}

struct plan_position rank_collapse_plan_seek(struct rank_collapse_plan *rank_plan,
                                             uint64_t log_line)
{
    const struct step_segment *segment = &rank_plan->iterator.segment;
    while (log_line > segment->lines.last)
        step_iterator_next_segment(&rank_plan->iterator);
    while (rank_plan->next_range_index < rank_plan->ranges.count &&
           log_line > rank_plan->ranges.items[rank_plan->next_range_index].lines.last)
        rank_plan->next_range_index++;

    struct plan_position position = {segment->step, NULL, segment->lines.last};
    if (rank_plan->next_range_index == rank_plan->ranges.count)
        return position;
    const struct collapsed_range *range = &rank_plan->ranges.items[rank_plan->next_range_index];
    if (log_line >= range->lines.first)
        return (struct plan_position){range->steps.first ? 0 : segment->step, range,
                                      range->lines.last};
    position.last_line = min_u64(position.last_line, range->lines.first - 1);
    return position;
}
