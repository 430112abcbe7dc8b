/* Renders a document as the Markdown of GitHub and GitLab. */
#include "report/renderer.h"
#include "report/text_plot.h"

static bool is_alphanumeric(char c)
{
    return is_letter(c) || is_digit(c);
}

/* True if `*character`, which is within `text`, could act as inline markup. That includes the
 * mentions, issue references, automatic links and emoji of GitHub and GitLab. */
static bool is_inline_markup(struct string_view text, const char *character)
{
    struct string_view before = {text.start, character};
    struct string_view after = {character + 1, text.end};
    if (*character == '_') /* an underscore inside a word is literal */
        return view_is_empty(before) || view_is_empty(after) || !is_alphanumeric(character[-1]) ||
               !is_alphanumeric(character[1]);
    if (*character == ':')
        return !view_is_empty(after) && (character[1] == '/' || is_letter(character[1]));
    if (*character == '.')
        return view_ends_with(before, "www");
    return strchr("\\`*[]<>|&~$#@!", *character) != NULL;
}

static void write_escaped(FILE *out, struct string_view text)
{
    for (const char *character = text.start; character < text.end; character++) {
        if (is_inline_markup(text, character))
            fputc('\\', out);
        fputc(*character, out);
    }
}

/* True if a line of `digits` and then `rest` could start a list or a horizontal rule. */
static bool is_block_markup(struct string_view digits, struct string_view rest)
{
    if (view_is_empty(rest))
        return false;
    if (view_is_empty(digits))
        return strchr("-+=", *rest.start) != NULL;
    return strchr(".)", *rest.start) && (view_length(rest) == 1 || !is_digit(rest.start[1]));
}

static void write_block(const struct document *document, const struct text_block *block)
{
    static const char *const prefixes[BLOCK_KIND_COUNT] = {
        [BLOCK_HEADING] = "### ", [BLOCK_VERDICT] = "### ",   [BLOCK_PARAGRAPH] = "\n",
        [BLOCK_DETAIL] = "\n> ",  [BLOCK_LIST_ITEM] = "\n- ",
    };
    FILE *out = document->out;
    fputs(prefixes[block->kind], out);
    struct string_view text = view_from_cstr(block->text);
    view_consume_while(&text, is_blank);
    struct string_view digits = view_consume_while(&text, is_digit);
    fwrite(digits.start, 1, view_length(digits), out);
    if (is_block_markup(digits, text))
        fputc('\\', out);
    write_escaped(out, text);
    fputc('\n', out);
}

static void write_row(FILE *out, const struct table_layout *layout, const struct table_cell *cells)
{
    for (size_t i = 0; i < layout->column_count; i++) {
        if (layout->widths[i] == 0)
            continue;
        fputs("| ", out);
        write_escaped(out, view_from_cstr(cells[i].text));
        fputc(' ', out);
    }
    fputs("|\n", out);
}

static void write_table(const struct document *document, const struct table *table,
                        const struct table_layout *layout)
{
    FILE *out = document->out;
    fputc('\n', out);
    write_row(out, layout, layout->header); /* Markdown requires a header, even an empty one */
    for (size_t i = 0; i < layout->column_count; i++) {
        if (layout->widths[i] > 0)
            fputs(table->columns[i].kind == COLUMN_NUMBER ? "|--:" : "|---", out);
    }
    fputs("|\n", out);
    for (size_t i = 0; i < table->cells.count; i += layout->column_count)
        write_row(out, layout, &table->cells.items[i]);
}

static void write_memory_plot(const struct document *document, const struct memory_usage *memory)
{
    fputs("\n```\n", document->out);
    write_text_plot(document->out, memory, SIZE_MAX);
    fputs("```\n", document->out);
}

const struct renderer markdown_renderer = {
    .write_block = write_block,
    .write_table = write_table,
    .write_memory_plot = write_memory_plot,
};
