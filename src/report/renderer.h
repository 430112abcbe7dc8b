/* The interface between the document model and an output syntax. */
#pragma once

#include "report/document.h"

enum block_kind {
    BLOCK_HEADING,
    BLOCK_VERDICT, /* a heading that must stay on one line */
    BLOCK_PARAGRAPH,
    BLOCK_DETAIL, /* a paragraph that is indented under the preceding one */
    BLOCK_LIST_ITEM,
    BLOCK_KIND_COUNT,
};

struct text_block {
    enum block_kind kind;
    enum text_style style;
    const char *text;
    bool has_code_spans; /* backticks in `text` delimit code */
};

/* Each function writes to `document->out`, and escapes text so that it cannot act as markup. */
struct renderer {
    void (*write_block)(const struct document *document, const struct text_block *block);
    /* Omits each column whose width in `layout` is 0. */
    void (*write_table)(const struct document *document, const struct table *table,
                        const struct table_layout *layout);
    void (*write_memory_plot)(const struct document *document, const struct memory_usage *memory);
};

extern const struct renderer text_renderer;
extern const struct renderer markdown_renderer;
extern const struct renderer html_renderer;

static inline bool is_heading_block(enum block_kind kind)
{
    return kind == BLOCK_HEADING || kind == BLOCK_VERDICT;
}
