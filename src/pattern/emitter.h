/* The output of a decoder: events, and what it learns about the completeness of the log. */
#pragma once

#include "pattern/record.h"

enum { KERNEL_LINE_SLOTS = 4096 };

/* The operations that libomptarget has logged, and that no profiler's table has repeated yet. */
struct unmatched_operations {
    uint64_t counts[COUNTED_KIND_COUNT];
    /* Whether a kernel was launched, indexed by its source line (or UNKNOWN) modulo the size. */
    bool kernel_lines[KERNEL_LINE_SLOTS];
};

/* The state that all decoders of one input share. */
struct log_context {
    /* For a RECORD_WITH_TEXT: the current line, without its line prefixes. */
    struct string_view line;
    /* Whether to emit EVENT_DATA_REFERENCE. If not, most records of that kind are elided, and a
     * decoder must ignore the rest. */
    bool emit_data_references;
    unsigned damage_kinds; /* bit N is set once a line has had enum line_damage N */
    struct unmatched_operations unmatched;
    /* The first line that explains a host fallback, for when a decoder sets NOTE_HOST_FALLBACK. */
    const char *fallback_text;
    uint64_t fallback_log_line;
    /* Set by confirm_runtime(), and cleared by the dispatcher. */
    bool is_runtime_confirmed;
    uint64_t confirmed_rank;
};

/* The destinations of one decoder's results. */
struct emitter {
    struct event_list *events;
    struct coverage *coverage; /* of the decoder's runtime */
    unsigned *note_flags;      /* a set of enum note_flag */
    /* A decoder decrements this count when it explains a RECORD_MAYBE_UNRECOGNIZED. */
    uint64_t *unrecognized_line_count;
    struct log_context *log;
};

/* Declares that the current RECORD_AMBIGUOUS, given its context, is the runtime's own line. This
 * proves that the runtime is present in `rank`. */
static inline void confirm_runtime(const struct emitter *out, uint64_t rank)
{
    out->log->is_runtime_confirmed = true;
    out->log->confirmed_rank = rank;
}

/* Records that the events lack operations of `metrics`, which were on a damaged line. */
static inline void mark_undercounted(const struct emitter *out, unsigned metrics)
{
    out->coverage->incomplete_metrics |= metrics;
    out->coverage->undercounted_metrics |= metrics;
}

/* Records that the events may include operations of `metrics` that did not happen, or
 * duplicates. */
static inline void coverage_mark_overcounted(struct coverage *coverage, unsigned metrics)
{
    coverage->incomplete_metrics |= metrics;
    coverage->overcounted_metrics |= metrics;
}

/* Calls coverage_mark_overcounted() for the decoder's runtime. */
static inline void mark_overcounted(const struct emitter *out, unsigned metrics)
{
    coverage_mark_overcounted(out->coverage, metrics);
}

/* Appends a copy of `event` to `out->events`. */
void emit_event(const struct emitter *out, const struct event *event);

/* Sets `event->kind` to `kind`, and emits `event`. */
static inline void emit_event_as(const struct emitter *out, struct event *event,
                                 enum event_kind kind)
{
    event->kind = (uint8_t)kind;
    emit_event(out, event);
}

/* Emits a copy of `event` that only adds `duration_ns` to operations that another event has
 * counted. Does nothing if `duration_ns` is UNKNOWN. */
static inline void emit_time(const struct emitter *out, struct event event, enum time_kind kind,
                             uint64_t duration_ns)
{
    event.count = event.bytes = 0;
    event.rounded = 0;
    event.time_kind = (uint8_t)kind;
    event.duration_ns = duration_ns;
    if (duration_ns != UNKNOWN)
        emit_event(out, &event);
}

/* An event that a later line may still complete or cancel. A zeroed one is empty. */
struct pending_event {
    bool is_pending;
    struct event event;
};

/* Emits the event in `pending`, if there is one, and leaves `pending` empty. */
static inline void flush_pending_event(const struct emitter *out, struct pending_event *pending)
{
    if (pending->is_pending)
        emit_event(out, &pending->event);
    pending->is_pending = false;
}

/* Flushes `pending`, and stores a copy of `event` in it. */
static inline void set_pending_event(const struct emitter *out, struct pending_event *pending,
                                     const struct event *event)
{
    flush_pending_event(out, pending);
    pending->event = *event;
    pending->is_pending = true;
}
