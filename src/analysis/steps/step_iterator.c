/* Runs the step splitter over the streams of an operation log. */
#include "analysis/steps/step_iterator.h"

#include <stdlib.h>

#include "util/alloc.h"

/* Passes `entry` to the splitter. Returns whether it begins a step. */
static bool split_at_entry(struct step_iterator *iterator, const struct oplog_entry *entry)
{
    const struct step_source *source = iterator->source;
    const struct event *prototype = &source->log->sites.items[entry->site].prototype;
    struct step_splitter *splitter = &iterator->splitter;
    if (prototype->kind == EVENT_STEP_MARKER)
        return step_splitter_add_marker_line(splitter, &source->loop, entry->log_line);
    if (prototype->count == 0 || !is_counted_kind(prototype->kind))
        return false;
    if (prototype->kind == EVENT_LAUNCH)
        return step_splitter_add_launch(splitter, &source->loop, source->roles_by_site[entry->site],
                                        entry->log_line);
    step_splitter_add_data_operation(splitter, prototype->kind, entry->log_line);
    return false;
}

/* Advances the splitter until a step begins. Returns false at the end of the stream, where the
 * splitter's `loop_last_line` is final. */
static bool find_next_step(struct step_iterator *iterator)
{
    struct step_splitter *splitter = &iterator->splitter;
    if (!iterator->source->roles_by_site)
        return false;
    if (iterator->loop_first_line && splitter->step == 0) {
        step_splitter_begin_step(splitter, iterator->loop_first_line);
        return true;
    }
    for (struct oplog_entry entry; oplog_cursor_next(&iterator->boundary_cursor, &entry);) {
        if (split_at_entry(iterator, &entry))
            return true;
    }
    if (iterator->loop_last_line)
        splitter->loop_last_line = iterator->loop_last_line;
    return false;
}

/* Returns the item of `source->shared_loop_first_lines` for `input`. */
static uint64_t find_shared_loop_first_line(const struct step_source *source, size_t input)
{
    const struct oplog_stream *marker_stream = oplog_find_marker_stream(source->log, input);
    if (!marker_stream)
        return 0;
    struct step_iterator iterator;
    step_iterator_init(&iterator, source, input, marker_stream->label);
    find_next_step(&iterator);
    return iterator.splitter.marker_line_count == 0 ? iterator.splitter.step_first_line : 0;
}

void step_source_init(struct step_source *source, const struct operation_log *log,
                      const struct time_loop *loop)
{
    *source = (struct step_source){.log = log, .loop = *loop};
    if (!loop_has_step_boundaries(loop))
        return;
    source->roles_by_site = xcalloc(log->sites.count, sizeof *source->roles_by_site);
    for (size_t site = 1; site < log->sites.count; site++)
        source->roles_by_site[site] =
            (uint8_t)get_kernel_roles(loop, &log->sites.items[site].prototype);
    if (loop->marker_kind != MARKER_END_LINE)
        return;
    source->shared_loop_first_lines = xcalloc(log->inputs.count, sizeof(uint64_t));
    for (size_t input = 0; input < log->inputs.count; input++)
        source->shared_loop_first_lines[input] = find_shared_loop_first_line(source, input);
}

void step_source_release(struct step_source *source)
{
    free(source->roles_by_site);
    free(source->shared_loop_first_lines);
}

/* Finds the two ends of the loop in the rank's own stream, which has no marker lines, and then
 * restarts the splitter on `marker_stream`. If no kernel of the rank begins the loop, it begins
 * where it does in the rank that prints the markers. */
static void share_marker_lines(struct step_iterator *iterator,
                               const struct oplog_stream *marker_stream)
{
    struct step_splitter *splitter = &iterator->splitter;
    const uint64_t *shared_first_lines = iterator->source->shared_loop_first_lines;
    uint64_t first_line = shared_first_lines ? shared_first_lines[marker_stream->input] : 0;
    while (find_next_step(iterator))
        first_line = splitter->step_first_line;
    iterator->loop_first_line = first_line;
    iterator->loop_last_line = splitter->loop_last_line ? splitter->loop_last_line : UNKNOWN;
    *splitter = (struct step_splitter){0};
    oplog_cursor_init(&iterator->boundary_cursor, iterator->source->log, marker_stream);
}

void step_iterator_init(struct step_iterator *iterator, const struct step_source *source,
                        size_t input, uint64_t label)
{
    const struct oplog_stream *stream = oplog_find_stream(source->log, input, label);
    *iterator = (struct step_iterator){.source = source};
    oplog_cursor_init(&iterator->boundary_cursor, source->log, stream);
    oplog_cursor_init(&iterator->entry_cursor, source->log, stream);
    oplog_cursor_next(&iterator->entry_cursor, &iterator->next_entry);

    const struct oplog_stream *marker_stream = oplog_find_marker_stream(source->log, input);
    bool prints_markers = stream && stream->has_step_markers;
    if (marker_stream && !prints_markers && !is_kernel_marker(source->loop.marker_kind))
        share_marker_lines(iterator, marker_stream);
}

/* Makes `step` the current segment, from the end of the previous one to `last_line`. It is empty
 * if `last_line` is earlier, as when a rank runs ahead of the rank that prints its markers. */
static void set_segment(struct step_iterator *iterator, uint64_t step, uint64_t last_line)
{
    uint64_t previous_line = iterator->segment.lines.last;
    iterator->segment =
        (struct step_segment){step, {previous_line + 1, max_u64(last_line, previous_line)}};
}

bool step_iterator_next_segment(struct step_iterator *iterator)
{
    const struct step_splitter *splitter = &iterator->splitter;
    if (iterator->segment.lines.last == UNKNOWN)
        return false;
    if (find_next_step(iterator)) {
        set_segment(iterator, splitter->step - 1, splitter->step_first_line - 1);
        return true;
    }
    bool has_marker =
        splitter->has_marker_launch || iterator->source->loop.marker_kind == MARKER_START_LINE;
    if (has_marker && iterator->segment.step < splitter->step)
        set_segment(iterator, splitter->step, splitter->loop_last_line);
    else
        set_segment(iterator, 0, UNKNOWN);
    return true;
}

bool step_iterator_has_seen_marker(const struct step_iterator *iterator)
{
    const struct step_splitter *splitter = &iterator->splitter;
    return is_kernel_marker(iterator->source->loop.marker_kind)
               ? splitter->step > 1 || splitter->has_marker_launch
               : splitter->marker_line_count > 0;
}

struct line_range step_iterator_find_lines(struct step_iterator *iterator, struct step_range steps)
{
    const struct step_splitter *splitter = &iterator->splitter;
    uint64_t first_line = 0;
    while (find_next_step(iterator)) {
        /* The splitter skips a first step that consists of its end marker line only. */
        if (first_line == 0 && splitter->step >= steps.first)
            first_line = splitter->step_first_line - (splitter->step > steps.first);
        if (splitter->step > steps.last)
            return (struct line_range){first_line, splitter->step_first_line - 1};
    }
    bool has_steps = is_kernel_marker(iterator->source->loop.marker_kind)
                         ? splitter->step > 0
                         : splitter->marker_line_count > 0;
    if (!has_steps)
        return (struct line_range){UNKNOWN, 0};
    return first_line ? (struct line_range){first_line, splitter->loop_last_line}
                      : (struct line_range){UNKNOWN - 1, 0};
}
