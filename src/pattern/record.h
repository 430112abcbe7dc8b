/* A record: the result of parsing one line, without any context from other lines. */
#pragma once

#include <assert.h>
#include <limits.h>

#include "offlog/event.h"

/* The record types that the parser handles itself. Each grammar numbers its own types from
 * RECORD_FIRST_GRAMMAR_TYPE, and its decoder receives only those. */
enum record_type {
    RECORD_IGNORED,        /* a runtime's line that causes no event */
    RECORD_PROGRAM_OUTPUT, /* a line that no rule matches */
    RECORD_UNRECOGNIZED,   /* a runtime's prefix, with a body that no rule matches */
    RECORD_FRAGMENTED,     /* may contain fragments of several lines, and needs reassembly */
    RECORD_CRASH,          /* a system line whose `event` is a complete EVENT_ERROR */
    RECORD_NOTE,           /* adds the note record_get_note() to the log's metadata */
    RECORD_TEST_START,     /* ctest starts the test record_get_test_number() */
    RECORD_TEST_END,       /* ctest reports the result of the test record_get_test_number() */
    RECORD_RUN_START,      /* the header that `offlog run` writes */
    RECORD_RUN_END,        /* the trailer of `offlog run`; an error event if event.count is 1 */
    RECORD_FIRST_GRAMMAR_TYPE,
    MAX_RECORD_TYPE = UINT8_MAX,
};

enum record_flag {
    /* A program could print this line too, so it does not prove that its runtime is present. The
     * decoder may store it, but must not emit an event from it alone. */
    RECORD_AMBIGUOUS = 1 << 0,
    /* The line is echoed when offlog reads from a running job, although it is a runtime's. */
    RECORD_ECHO = 1 << 1,
    /* The line was interleaved with another writer's output. */
    RECORD_INTERLEAVED = 1 << 2,
    /* The line counts as unrecognized, unless the decoder explains it from a later line. */
    RECORD_MAYBE_UNRECOGNIZED = 1 << 3,
    /* The decoder gets the line's text in log_context.line. This is slow, so it is for rare
     * lines. */
    RECORD_WITH_TEXT = 1 << 4,
    /* The runtime writes the line through stdout's buffer, so other output can split it
     * anywhere. */
    RECORD_BUFFERED = 1 << 5,
    /* The line has a GitLab prefix, so the next line may be its continuation. */
    RECORD_CONTINUABLE = 1 << 6,
    /* The match starts after `leading_text_length` bytes of an unknown prefix or program output. */
    RECORD_HAS_LEADING_TEXT = 1 << 7,

    ALL_RECORD_FLAGS = (1 << 8) - 1,
};

/* The format of a rank label, which tells how its launcher can fragment lines. */
enum label_style {
    LABEL_NONE,
    LABEL_SLURM, /* only at the start of a line, but srun breaks long lines */
    LABEL_HYDRA,
    LABEL_OPEN_MPI_STDOUT,
    LABEL_OPEN_MPI_STDERR,
    LABEL_STYLE_COUNT,

    /* A flag on Open MPI's styles: no space follows the label, which only version 4 allows. */
    LABEL_NO_SPACE = 1 << 3,
};

/* The width of an enum label_style, with its flag. */
enum { LABEL_BITS = 4 };
static_assert(LABEL_STYLE_COUNT <= LABEL_NO_SPACE, "no label style overlaps LABEL_NO_SPACE");
static_assert(LABEL_NO_SPACE < 1 << LABEL_BITS, "a label style fits in LABEL_BITS");

static inline enum label_style get_base_label_style(enum label_style style)
{
    return style & ~(unsigned)LABEL_NO_SPACE;
}

static inline bool is_open_mpi_label(enum label_style style)
{
    style = get_base_label_style(style);
    return style == LABEL_OPEN_MPI_STDOUT || style == LABEL_OPEN_MPI_STDERR;
}

/* Returns whether the launcher labels each chunk that it reads, and so also labels in mid-line. */
static inline bool is_chunk_label(enum label_style style)
{
    return style == LABEL_HYDRA || is_open_mpi_label(style);
}

/* The most digits in a rank label. */
enum { MAX_RANK_DIGITS = 7 };

/* The values of record.outer_label. */
enum {
    MAX_OUTER_LABEL = 59999, /* a larger label is stored as this */
    /* Component N of a Slurm heterogeneous job is stored as FIRST_JOB_COMPONENT + N. */
    FIRST_JOB_COMPONENT = 60000,
    MAX_JOB_COMPONENTS = 1000,
    /* event.rank is from the text of a message, so it is never a ctest or line number. */
    OUTER_LABEL_EXPLICIT_RANK = UINT16_MAX,
};
static_assert(MAX_OUTER_LABEL < FIRST_JOB_COMPONENT &&
                  FIRST_JOB_COMPONENT + MAX_JOB_COMPONENTS <= OUTER_LABEL_EXPLICIT_RANK,
              "the ranges of record.outer_label are disjoint");

enum { TIMESTAMP_OFFSET_BITS = 12, TIMESTAMP_FRACTION_LENGTH_BITS = 4 };

/* The members are packed so that a record is two cache lines, which the scanners copy for each
 * line. The dispatcher compares the members from `type` to `outer_label` as one word. */
struct record {
    struct event event;   /* a draft, which the decoder completes */
    uint32_t line_offset; /* of the line in its block */
    uint8_t type;         /* enum record_type, or one of the grammar's own */
    uint8_t flags;        /* a set of enum record_flag */
    uint8_t label_style;  /* enum label_style */
    /* The three timestamp_* members locate the text that the template cache converts to
     * event.time_ns after a scan. The length is 0 if there is none to convert. */
    uint8_t timestamp_seconds_length;
    /* The metrics that the line proves to be logged. If record_is_unrecognized(), the metrics that
     * the line may add to, beyond what `event` gives. */
    uint16_t logged_metrics;
    uint16_t outer_label; /* a label before the rank's, such as a ctest number, or 0 */
    uint16_t timestamp_offset : TIMESTAMP_OFFSET_BITS; /* in the line */
    uint16_t timestamp_fraction_length : TIMESTAMP_FRACTION_LENGTH_BITS;
    uint16_t leading_text_length; /* in the unescaped line; see RECORD_HAS_LEADING_TEXT */
};

/* The largest value of an unsigned member of struct record. */
#define RECORD_MEMBER_MAX(member)                                                                  \
    ((UINT64_C(1) << CHAR_BIT * sizeof((struct record *)0)->member) - 1)

static_assert(sizeof(struct record) == 2 * (size_t)CACHE_LINE, "a record is two cache lines");
static_assert(MAX_RECORD_TYPE <= RECORD_MEMBER_MAX(type), "a type fits in record.type");
static_assert(ALL_RECORD_FLAGS <= RECORD_MEMBER_MAX(flags), "the flags fit in record.flags");
static_assert((1 << LABEL_BITS) - 1 <= RECORD_MEMBER_MAX(label_style),
              "a label style fits in record.label_style");
static_assert(ALL_METRICS <= RECORD_MEMBER_MAX(logged_metrics),
              "a set of metrics fits in record.logged_metrics");

/* Returns whether the type of `record` is one of its grammar's own, which the decoder consumes. */
static inline bool record_has_grammar_type(const struct record *record)
{
    return record->type >= RECORD_FIRST_GRAMMAR_TYPE;
}

static inline bool record_is_unrecognized(const struct record *record)
{
    return record->type == RECORD_UNRECOGNIZED || record->flags & RECORD_MAYBE_UNRECOGNIZED;
}

/* A record has no space for the values that only a few lines have, so each of the following is
 * stored in a member of the draft event that its line does not use. Use only these functions to
 * access them. */

/* The members that store the captures of the pattern tokens with the same names. */
#define HOST_END_MEMBER bytes
#define ENTRY_POINT_MEMBER bytes
#define HOLD_COUNT_MEMBER thread
#define DESTINATION_DEVICE_MEMBER thread
#define SOURCE_DEVICE_MEMBER queue
#define TEST_NUMBER_MEMBER count

/* Returns the size of the range from {host_address} to {host_end}, or UNKNOWN if it is negative. */
static inline uint64_t draft_get_host_range_bytes(const struct event *draft)
{
    uint64_t host_end = draft->HOST_END_MEMBER;
    return host_end < draft->host_address ? UNKNOWN : host_end - draft->host_address;
}

/* Returns the capture of {entry_point}, and removes it so that `draft` can be emitted. */
static inline uint64_t draft_pop_entry_point(struct event *draft)
{
    uint64_t entry_point = draft->ENTRY_POINT_MEMBER;
    draft->ENTRY_POINT_MEMBER = UNKNOWN;
    return entry_point;
}

/* Returns the capture of {hold_count}, and removes it so that `draft` can be emitted. */
static inline uint64_t draft_pop_hold_count(struct event *draft)
{
    uint64_t hold_count = draft->HOLD_COUNT_MEMBER;
    draft->HOLD_COUNT_MEMBER = UNKNOWN;
    return hold_count;
}

static inline uint64_t draft_get_destination_device(const struct event *draft)
{
    return draft->DESTINATION_DEVICE_MEMBER;
}

static inline uint64_t draft_get_source_device(const struct event *draft)
{
    return draft->SOURCE_DEVICE_MEMBER;
}

/* Returns the ctest number of a RECORD_TEST_START or RECORD_TEST_END. */
static inline uint64_t record_get_test_number(const struct record *record)
{
    return record->event.TEST_NUMBER_MEMBER;
}

static inline void record_set_test_number(struct record *record, uint64_t test_number)
{
    record->event.TEST_NUMBER_MEMBER = test_number;
}

/* Returns the note of a RECORD_NOTE. */
static inline enum note_flag record_get_note(const struct record *record)
{
    return (enum note_flag)record->event.count;
}

static inline void record_set_note(struct record *record, enum note_flag note)
{
    record->event.count = note;
}

/* Why the line of an operation is incomplete. */
enum line_damage {
    DAMAGE_NONE,
    DAMAGE_SPLIT,   /* other output starts within the line */
    DAMAGE_WRAPPED, /* a newline was inserted into the line */
};

/* Returns the damage to the line of a `record` for which record_is_unrecognized() is true. */
static inline enum line_damage record_get_damage(const struct record *record)
{
    return record->event.cause;
}

static inline void record_set_damage(struct record *record, enum line_damage damage)
{
    record->event.cause = (uint8_t)damage;
}

/* Stores the length of an unrecognized line, without its line prefixes. */
static inline void record_set_body_length(struct record *record, size_t length)
{
    record->event.duration_ns = length;
}

/* Returns what record_set_body_length() stored, and removes it so that the event can be emitted. */
static inline size_t record_pop_body_length(struct record *record)
{
    size_t length = record->event.duration_ns;
    record->event.duration_ns = UNKNOWN;
    return length;
}
