/* Renders a document as plain text that fits a terminal, with optional ANSI colors. */
#include "report/display_width.h"
#include "report/renderer.h"
#include "report/text_plot.h"
#include "util/message.h"

/* All in terminal columns. */
enum { INDENT_WIDTH = 2, COLUMN_GAP_WIDTH = 2, MIN_TRUNCATED_WIDTH = 8, MAX_PARAGRAPH_WIDTH = 100 };

static const char ellipsis[] = "..";

static void write_view(const struct document *document, struct string_view text)
{
    fwrite(text.start, 1, view_length(text), document->out);
}

static void write_spaces(const struct document *document, size_t count)
{
    fprintf(document->out, "%*s", (int)count, "");
}

static void write_styled(const struct document *document, enum text_style style,
                         struct string_view text)
{
    static const char *const sgr_codes[STYLE_COUNT] = {
        [STYLE_BOLD] = "1", [STYLE_DIM] = "2", [STYLE_WARNING] = "33", [STYLE_ERROR] = "1;31"};
    bool is_colored = document->options->use_color && sgr_codes[style];
    if (is_colored)
        fprintf(document->out, "\033[%sm", sgr_codes[style]);
    write_view(document, text);
    if (is_colored)
        fputs("\033[0m", document->out);
}

/* Writes `block`, wrapped at spaces. Without a terminal it stays on one line, for grep. */
static void write_block(const struct document *document, const struct text_block *block)
{
    static const size_t indent_levels[BLOCK_KIND_COUNT] = {
        [BLOCK_PARAGRAPH] = 1, [BLOCK_LIST_ITEM] = 1, [BLOCK_DETAIL] = 2};
    size_t indent = indent_levels[block->kind] * INDENT_WIDTH;
    size_t width = block->kind == BLOCK_VERDICT ? SIZE_MAX : document->options->width;
    if (width != SIZE_MAX && width > MAX_PARAGRAPH_WIDTH)
        width = MAX_PARAGRAPH_WIDTH;

    struct string_view remaining = view_from_cstr(
        block->kind == BLOCK_LIST_ITEM ? format_message("- %s", block->text) : block->text);
    while (!view_is_empty(remaining)) {
        struct string_view line = get_prefix_within_width(remaining, width - indent);
        const char *last_space = memrchr(line.start, ' ', view_length(line));
        bool splits_word = line.end < remaining.end && *line.end != ' ';
        if (splits_word && last_space && last_space > line.start)
            line.end = last_space;
        write_spaces(document, indent);
        write_styled(document, block->style, line);
        fputc('\n', document->out);
        remaining.start = line.end;
        view_consume_while(&remaining, is_blank);
    }
}

/* Reduces `layout` to `max_width`: first narrows the widest truncatable columns, and then drops
 * columns from the right. */
static void fit_layout(struct table_layout *layout, const struct column *columns, size_t max_width)
{
    for (;;) {
        size_t total_width = INDENT_WIDTH;
        size_t *widest_truncatable = NULL;
        size_t *rightmost = NULL;
        for (size_t i = 0; i < layout->column_count; i++) {
            size_t *width = &layout->widths[i];
            if (*width == 0)
                continue;
            total_width += *width + (rightmost ? COLUMN_GAP_WIDTH : 0);
            rightmost = width;
            if (is_truncatable_column(columns[i].kind) && *width > MIN_TRUNCATED_WIDTH &&
                (!widest_truncatable || *width > *widest_truncatable))
                widest_truncatable = width;
        }
        if (total_width <= max_width || !rightmost)
            return;
        if (widest_truncatable)
            --*widest_truncatable;
        else
            *rightmost = 0;
    }
}

/* Writes `text`, truncated to `max_width` as `kind` specifies. Returns the width written. */
static size_t write_cell(const struct document *document, enum text_style style,
                         struct string_view text, enum column_kind kind, size_t max_width)
{
    size_t width = get_display_width(text);
    if (width <= max_width) {
        write_styled(document, style, text);
        return width;
    }
    size_t available_width = max_width - strlen(ellipsis);
    if (kind == COLUMN_PATH) {
        text = get_suffix_within_width(text, available_width);
        fputs(ellipsis, document->out);
        write_view(document, text);
    } else {
        text = get_prefix_within_width(text, available_width);
        write_view(document, text);
        fputs(ellipsis, document->out);
    }
    return get_display_width(text) + strlen(ellipsis);
}

static void write_row(const struct document *document, const struct column *columns,
                      const struct table_layout *layout, enum text_style style,
                      const struct table_cell *cells)
{
    size_t pending_spaces = INDENT_WIDTH; /* deferred, so that no line has trailing spaces */
    for (size_t i = 0; i < layout->column_count; i++) {
        size_t width = layout->widths[i];
        struct string_view text = view_from_cstr(cells[i].text);
        if (width == 0)
            continue;
        if (columns[i].kind == COLUMN_NUMBER) {
            size_t text_width = get_display_width(text);
            pending_spaces += width - text_width;
            width = text_width;
        }
        if (!view_is_empty(text)) {
            write_spaces(document, pending_spaces);
            pending_spaces = 0;
            width -= write_cell(document, style, text, columns[i].kind, width);
        }
        pending_spaces += width + COLUMN_GAP_WIDTH;
    }
    fputc('\n', document->out);
}

static void write_table(const struct document *document, const struct table *table,
                        const struct table_layout *full_layout)
{
    struct table_layout layout = *full_layout;
    fit_layout(&layout, table->columns, document->options->width);
    if (layout.has_header)
        write_row(document, table->columns, &layout, STYLE_DIM, layout.header);
    for (size_t i = 0; i < table->cells.count; i += layout.column_count)
        write_row(document, table->columns, &layout, STYLE_PLAIN, &table->cells.items[i]);
}

static void write_memory_plot(const struct document *document, const struct memory_usage *memory)
{
    write_text_plot(document->out, memory, document->options->width);
}

const struct renderer text_renderer = {
    .write_block = write_block,
    .write_table = write_table,
    .write_memory_plot = write_memory_plot,
};
