/* Divides one rank's stream of the operation log into segments: the setup, each time step, and the
 * teardown. --steps, per-step gate rules and traces all get their step boundaries here.
 *
 * One cursor reads ahead to the next boundary while another yields the entries, so memory does not
 * grow with the number of steps.
 *
 * Often one rank prints the step marker line for all. A rank that prints none takes its boundaries
 * from the first rank of its input that does, but its own kernels begin and end its loop. */
#pragma once

#include "analysis/operation_log_cursor.h"
#include "analysis/steps/step_splitter.h"

/* An operation log and its loop: what the iterators over its streams share. */
struct step_source {
    const struct operation_log *log;
    struct time_loop loop;
    uint8_t *roles_by_site; /* sets of enum kernel_role; NULL if `loop` has no step boundaries */
    /* By input: the log line at which a kernel begins the loop in the rank whose marker lines are
     * shared, or 0. NULL unless the marker is a MARKER_END_LINE. */
    uint64_t *shared_loop_first_lines;
};

static_assert(ALL_KERNEL_ROLES <= UINT8_MAX, "`roles_by_site` holds every set of roles");

/* Copies `loop`. `log` must be of the whole run, must not be by thread, and must outlive `source`.
 * If `loop` has no step boundaries, each stream is one segment. */
void step_source_init(struct step_source *source, const struct operation_log *log,
                      const struct time_loop *loop);
void step_source_release(struct step_source *source);

struct step_segment {
    uint64_t step; /* from 1; 0 for the setup and the teardown */
    struct line_range lines;
};

struct step_iterator {
    struct step_segment segment; /* the current one */

    const struct step_source *source;
    struct step_splitter splitter;
    struct oplog_cursor boundary_cursor; /* feeds `splitter` */
    struct oplog_cursor entry_cursor;
    struct oplog_entry next_entry; /* from `entry_cursor`; its `site` is 0 at the end */

    /* For a rank that uses another rank's marker lines; otherwise 0. */
    uint64_t loop_first_line; /* also 0 if no kernel begins the loop */
    uint64_t loop_last_line;
};

/* Positions `iterator` before the first segment of the rank with `label` in `input`. The rank need
 * not have a stream. */
void step_iterator_init(struct step_iterator *iterator, const struct step_source *source,
                        size_t input, uint64_t label);

/* Sets `iterator->segment` to the next segment. Returns false after the last, which extends to the
 * end of the input. A step whose marker never occurs is part of the teardown. */
bool step_iterator_next_segment(struct step_iterator *iterator);

/* Reads the next entry of the current segment into `entry`. Returns false after its last. The
 * caller must read either all entries of every segment, or none. */
static inline bool step_iterator_next_entry(struct step_iterator *iterator,
                                            struct oplog_entry *entry)
{
    if (!iterator->next_entry.site || iterator->next_entry.log_line > iterator->segment.lines.last)
        return false;
    *entry = iterator->next_entry;
    if (!oplog_cursor_next(&iterator->entry_cursor, &iterator->next_entry))
        iterator->next_entry.site = 0;
    return true;
}

/* Returns whether the marker has occurred in the segments so far. */
bool step_iterator_has_seen_marker(const struct step_iterator *iterator);

/* Consumes a newly initialized `iterator`, and returns the log lines of `steps`. A step counts once
 * it has begun, even if the rank fails before the marker. If the rank has too few steps, the range
 * is empty; if it has none, `first` is also UNKNOWN. */
struct line_range step_iterator_find_lines(struct step_iterator *iterator, struct step_range steps);
