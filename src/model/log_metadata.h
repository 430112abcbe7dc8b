/* What the parser learns about one input, besides its events. */
#pragma once

#include "offlog/event.h"

/* Lines with a runtime's prefix and an unknown body. */
struct unrecognized_lines {
    uint64_t count;
    uint64_t first_log_line;
    const char *first_text;      /* interned and truncated */
    const char *stored_location; /* from a saved summary, in place of the first line and its text */
    /* The sum of the hashes of the lines, without their prefixes and addresses. It is UNKNOWN if a
     * saved summary lacks it. */
    uint64_t digest;
};

/* Adds two digests modulo 2^53, so that a JSON number holds the sum exactly. UNKNOWN propagates. */
static inline uint64_t add_digests(uint64_t a, uint64_t b)
{
    return a == UNKNOWN || b == UNKNOWN ? UNKNOWN : (a + b) % (UINT64_C(1) << 53);
}

/* A line of the log, for quoting in a report. */
struct log_excerpt {
    const char *text; /* interned and truncated, or NULL if there is no line */
    uint64_t log_line;
};

/* The headers and trailers that offlog run has written around a log. */
struct run_metadata {
    uint64_t header_count;
    uint64_t trailer_count;
    uint64_t job_rank_count; /* 0 if no header gives it */
};

struct log_metadata {
    uint64_t line_count;
    struct coverage coverage[RUNTIME_COUNT];
    unsigned note_flags;                       /* a set of enum note_flag */
    struct log_excerpt note_lines[NOTE_COUNT]; /* the first line to cause each note */
    struct unrecognized_lines unrecognized;
    uint64_t overlong_line_count;
    struct run_metadata run;
    const char *error_message; /* why the input is not a complete log, or NULL */
    VECTOR(uint64_t) ranks;    /* the labels on runtime lines; UNKNOWN for lines without one */
};

static inline void log_metadata_release(struct log_metadata *metadata)
{
    VECTOR_RELEASE(&metadata->ranks);
}

/* Returns whether the input has runtime lines and none has a label. Such an input is one rank,
 * with the number that was passed to consumer.begin_input. */
static inline bool is_one_unlabeled_rank(const struct log_metadata *metadata)
{
    return metadata->ranks.count == 1 && metadata->ranks.items[0] == UNKNOWN;
}
