/* Turns physical lines into logical lines, for the record splitter.
 *
 * Open MPI 4 and Hydra label each chunk that they read. So a label can interrupt another rank's
 * line, and the end of that line comes later, after its own label. srun and GitLab break long
 * lines. */
#pragma once

#include "parser/cache/template_cache.h"
#include "parser/record_splitter.h"

/* The longest line that is buffered. Only the end of a longer one is parsed. */
enum { MAX_LINE_LENGTH = 1024 * 1024 };

struct line_reassembler {
    struct dispatcher *dispatcher;
    struct record_splitter splitter;
    struct template_cache *cache;  /* of the thread that is sequencing the current block */
    struct hash_map partial_lines; /* from a rank and label style to a struct partial_line */
    uint64_t next_partial_line_id;
    /* A label with LABEL_NO_SPACE has been seen, so a space after a label is part of the text. */
    bool has_no_space_labels;
    /* The last line with a GitLab prefix, which the next line may continue. */
    struct {
        struct string_buffer text;
        uint64_t log_line;
    } gitlab_line;
    struct string_buffer unescaped; /* scratch space for unescape_line() */
    struct string_buffer candidate; /* scratch space for a tentatively reassembled line */
};

/* `dispatcher` must outlive `reassembler`. */
void reassembler_init(struct line_reassembler *reassembler, struct dispatcher *dispatcher);

/* Dispatches the buffered lines, and frees the buffers. */
void reassembler_finish(struct line_reassembler *reassembler);

/* Parses a physical line, `raw`, and dispatches the logical lines that it completes. `raw` does not
 * include the newline, and `is_truncated` means that it had none. */
void reassembler_add_line(struct line_reassembler *reassembler, struct string_view raw,
                          uint64_t log_line, bool is_truncated);

/* Like reassembler_add_line(), for a line whose cached `record` has RECORD_HAS_LEADING_TEXT. */
void reassembler_add_line_with_leading_text(struct line_reassembler *reassembler,
                                            struct record *record, struct string_view raw);

/* Returns whether a partial line is buffered for the label of `record`. */
bool reassembler_has_partial_line(const struct line_reassembler *reassembler,
                                  const struct record *record);

static inline bool reassembler_has_any_partial_line(const struct line_reassembler *reassembler)
{
    return reassembler->partial_lines.count > 0;
}

/* Returns whether the line of a labeled `record` continues a partial line. Call it for every
 * labeled record, since it also learns the style of the labels. */
static inline bool reassembler_check_continuation(struct line_reassembler *reassembler,
                                                  const struct record *record)
{
    reassembler->has_no_space_labels |= (record->label_style & LABEL_NO_SPACE) != 0;
    return reassembler_has_any_partial_line(reassembler) &&
           reassembler_has_partial_line(reassembler, record);
}

static inline bool reassembler_has_gitlab_line(const struct line_reassembler *reassembler)
{
    return reassembler->gitlab_line.text.length > 0;
}

/* Processes the buffered GitLab line, if there is one. Call it once the next line is known not to
 * be its continuation. */
void reassembler_flush_gitlab_line(struct line_reassembler *reassembler, bool is_truncated);

/* Calls `visit` with each buffered line. None of them has been echoed, and they may be empty. */
void reassembler_visit_buffered_lines(const struct line_reassembler *reassembler,
                                      void (*visit)(void *context, struct string_view line),
                                      void *context);
