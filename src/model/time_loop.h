/* The time-step loop of a run, and ranges of steps and of log lines. */
#pragma once

#include "model/occurrence.h"
#include "util/hash_map.h"

/* What occurs once in each step, and so counts the steps. */
enum step_marker_kind {
    MARKER_AUTO_KERNEL,    /* a kernel that loop detection chose */
    MARKER_USER_KERNEL,    /* a kernel that matches --step */
    MARKER_START_LINE,     /* a line of program output that matches --step and begins a step */
    MARKER_END_LINE,       /* a line of program output that matches --step and ends a step */
    MARKER_SAVED_LINE,     /* a line, according to a saved summary, which does not say which end */
    MARKER_UNORDERED_LINE, /* a line that is out of order with the runtime's lines */
};

/* Returns whether `kind` is a kernel rather than a line of program output. */
static inline bool is_kernel_marker(enum step_marker_kind kind)
{
    return kind == MARKER_AUTO_KERNEL || kind == MARKER_USER_KERNEL;
}

/* Why a run has no time-step loop. */
enum no_loop_reason {
    NO_LOOP_NOT_DETECTED, /* no kernel recurs regularly enough */
    NO_LOOP_UNORDERED,    /* the log does not give the order of the launches */
    NO_LOOP_INTERLEAVED,  /* the lines of several threads or processes are mixed */
    NO_LOOP_NO_MARKER,    /* nothing matches --step */
    NO_LOOP_NOT_SAVED,    /* an input is a saved summary that has no loop for these options */
};

struct time_loop {
    uint64_t step_count; /* UNKNOWN if there is no loop; then only `no_loop_reason` is valid */
    enum no_loop_reason no_loop_reason;
    uint64_t first_step; /* 1, unless --steps selects a later step */
    enum step_marker_kind marker_kind;
    struct occurrence marker; /* the marker's first occurrence */
    const char *pattern;      /* the value of --step, or NULL */

    /* The totals of each phase in one rank, which has the median number of steps. */
    uint64_t rank;
    size_t input;
    unsigned known_metrics; /* those valid in the phase totals, if the summary knows them too */
    struct metric_totals setup;
    struct metric_totals loop;
    struct metric_totals teardown;

    /* What the step splitter needs to find the boundaries. The keys are from make_site_key(). */
    struct hash_key marker_key;       /* for a kernel marker */
    struct hash_key first_kernel_key; /* the first kernel of each step */
    struct hash_key last_kernel_key;  /* the last kernel of the last step */
    /* By kind, the operations of a step that precede its first kernel. */
    uint64_t prologue_counts[COUNTED_KIND_COUNT];
    /* By kind, the operations of a step that follow its last kernel. */
    uint64_t epilogue_counts[COUNTED_KIND_COUNT];
};

/* Returns whether the log line of an operation determines its step. */
static inline bool loop_has_step_boundaries(const struct time_loop *loop)
{
    return loop->step_count != UNKNOWN && loop->marker_kind != MARKER_UNORDERED_LINE;
}

/* An inclusive range of steps, which are numbered from 1. */
struct step_range {
    uint64_t first;
    uint64_t last;
};

/* Returns whether `step` is in `range`. */
static inline bool step_range_contains(struct step_range range, uint64_t step)
{
    return step >= range.first && step <= range.last;
}

/* An inclusive range of log lines. A `last` of UNKNOWN extends to the end of the input. */
struct line_range {
    uint64_t first;
    uint64_t last;
};
