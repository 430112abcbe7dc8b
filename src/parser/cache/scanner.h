/* A scanner is the set of loops that read every byte of the input. scanner_impl.h defines them
 * once, and each simd_*.c compiles them for one instruction set. They may read SCAN_STRIDE bytes
 * past the end of a line. */
#pragma once

#include "parser/cache/template_sequence.h"
#include "parser/reader.h"
#include "util/vector.h"

enum { RING_LENGTH = 1 << 16, MAX_BATCH_LINES = 256 };

/* The templates of the most recent lines, in order. A time-step loop repeats its output, so the
 * prediction for a line is the template that followed its predecessor last time. */
struct template_ring {
    uint32_t head;                   /* the position for the next line */
    uint32_t cursor;                 /* the position of the last prediction that failed */
    uint32_t templates[RING_LENGTH]; /* offsets in the arena; indexed modulo RING_LENGTH */
};

/* Only template_cache_scan() may grow this vector, since it aligns the items. */
DEFINE_VECTOR(record_list, struct record);

/* The state of scanning a range of complete lines. */
struct scan {
    const char *block; /* the base of record.line_offset */
    struct string_view remaining;
    uint32_t line_count;   /* of the lines consumed */
    uint64_t previous_key; /* the elision key after the previous line */
    struct record_list *records;
    struct template_index *index;
    struct template_ring *ring;
};

/* Lines that are looked up together, for when interleaved ranks or changing numbers defeat the
 * prediction. Each step of the lookup runs for all lines before the next step, so that no line
 * waits for a cache miss or a mispredicted branch of the line before it. */
struct line_batch {
    size_t count;
    size_t consumed_count;
    /* Offsets in the block, with one more for the end. find_lines() may overrun by a stride. */
    uint32_t line_starts[MAX_BATCH_LINES + SCAN_STRIDE + 1];
    uint32_t templates[MAX_BATCH_LINES]; /* the template that matches each line, or NO_TEMPLATE */
};

struct scanner {
    const char *name;
    bool (*is_supported)(void); /* NULL if every CPU of the architecture can run it */

    /* Consumes the next line, which `tmpl` matches, and then more lines while the predictions match
     * and `scan->records` has capacity. It needs capacity for MAX_SEQUENCE_LINES records. */
    void (*scan_predicted)(struct scan *scan, struct line_template *tmpl);

    /* Fills `batch` with the next lines and their templates, without consuming them. */
    void (*lookup_batch)(const struct scan *scan, struct line_batch *batch);

    /* Consumes the lines of `batch` up to the first without a template. `scan->records` must have
     * capacity for their records. */
    void (*consume_batch)(struct scan *scan, struct line_batch *batch);

    /* Returns whether the first `tmpl->length` bytes of `line` match `tmpl`. */
    bool (*matches_template)(const struct line_template *tmpl, const char *line);

    /* Hashes `line` so that its digits do not affect the result. `length` includes the newline. */
    uint32_t (*compute_layout_hash)(const char *line, size_t length);
    /* Hashes `line` without the bytes that are 0xff in `digit_mask`. `length` includes the
     * newline. */
    uint32_t (*compute_masked_hash)(const char *line, size_t length, const char *digit_mask);
};

extern const struct scanner scanner_avx2, scanner_sse2, scanner_neon, scanner_portable;
