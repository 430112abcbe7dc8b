/* Formats the elements of a document, and passes them to its renderer. */
#include "report/document.h"

#include <stdarg.h>

#include "report/renderer.h"
#include "util/format_number.h"
#include "util/message.h"

static const struct renderer *get_renderer(const struct document *document)
{
    return document->options->renderer ? document->options->renderer : &text_renderer;
}

static void write_block(struct document *document, struct text_block block)
{
    if (is_heading_block(block.kind)) {
        if (document->has_heading) /* a blank line separates sections in every syntax */
            fputc('\n', document->out);
        document->has_heading = true;
    }
    get_renderer(document)->write_block(document, &block);
}

void document_write_heading(struct document *document, enum text_style style, const char *format,
                            ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_block(document,
                (struct text_block){BLOCK_HEADING, style, vformat_message(format, arguments)});
    va_end(arguments);
}

void document_write_verdict(struct document *document, enum text_style style, const char *text)
{
    write_block(document, (struct text_block){BLOCK_VERDICT, style, text});
}

void document_write_paragraph(struct document *document, enum text_style style, const char *format,
                              ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_block(document,
                (struct text_block){BLOCK_PARAGRAPH, style, vformat_message(format, arguments)});
    va_end(arguments);
}

void document_write_detail(struct document *document, enum text_style style, const char *format,
                           ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_block(document,
                (struct text_block){BLOCK_DETAIL, style, vformat_message(format, arguments)});
    va_end(arguments);
}

void document_write_list_item(struct document *document, enum text_style style, const char *format,
                              ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_block(document,
                (struct text_block){BLOCK_LIST_ITEM, style, vformat_message(format, arguments)});
    va_end(arguments);
}

void document_write_fix(struct document *document, const char *fix, bool is_detail)
{
    write_block(document, (struct text_block){.kind = is_detail ? BLOCK_DETAIL : BLOCK_PARAGRAPH,
                                              .style = is_detail ? STYLE_DIM : STYLE_PLAIN,
                                              .text = format_message("Fix: %s", fix),
                                              .has_code_spans = true});
}

void document_write_table(struct document *document, struct table *table)
{
    struct table_layout layout = table_compute_layout(table);
    get_renderer(document)->write_table(document, table, &layout);
    table_release(table);
}

void document_write_memory_plot(struct document *document, const struct memory_usage *memory)
{
    get_renderer(document)->write_memory_plot(document, memory);
}

size_t document_limit_rows(const struct document *document, size_t row_count)
{
    return min_u64(row_count, document->options->max_rows);
}

size_t document_write_list_heading(struct document *document, enum text_style style,
                                   const char *title, size_t row_count)
{
    size_t shown_count = document_limit_rows(document, row_count);
    if (shown_count < row_count)
        document_write_heading(document, style, "%s (%zu of %s)", title, shown_count,
                               format_count(row_count).text);
    else
        document_write_heading(document, style, "%s", title);
    return shown_count;
}
