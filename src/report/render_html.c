/* Renders a document as the body of html/report.html. html/report.css and html/report.js depend on
 * the class names and data attributes. */
#include "report/render_html.h"

#include <inttypes.h>

#include "messages/labels.h"
#include "report/renderer.h"
#include "report/xml.h"
#include "util/format_number.h"

enum { MAX_CELL_BYTES = 400, MAX_BLOCK_BYTES = 3000, MAX_CALL_DEPTH = 100 };

/* A heading closes the open <section> and opens the next. The template opens the first section and
 * closes the last. */
static void write_block(const struct document *document, const struct text_block *block)
{
    static const char *const style_classes[STYLE_COUNT] = {
        [STYLE_PLAIN] = "plain",     [STYLE_BOLD] = "bold",   [STYLE_DIM] = "dim",
        [STYLE_WARNING] = "warning", [STYLE_ERROR] = "error",
    };
    static const char *const kind_classes[BLOCK_KIND_COUNT] = {
        [BLOCK_PARAGRAPH] = "", [BLOCK_DETAIL] = " detail", [BLOCK_LIST_ITEM] = " item"};
    FILE *out = document->out;
    bool is_heading = is_heading_block(block->kind);
    if (is_heading)
        fprintf(out, "</section>\n<section class=\"%s\">\n<h2>", style_classes[block->style]);
    else
        fprintf(out, "<p class=\"%s%s%s\">", style_classes[block->style], kind_classes[block->kind],
                block->has_code_spans ? " has-code" : "");
    xml_write_escaped(out, truncate_utf8(block->text, MAX_BLOCK_BYTES));
    fputs(is_heading ? "</h2>\n" : "</p>\n", out);
}

/* Writes one table row. The size of the page is limited, so cells have one-letter classes ("n" for
 * a number and "c" for code), unquoted attributes and no end tags. */
static void write_row(FILE *out, const struct column *columns, const struct table_layout *layout,
                      const struct table_cell *cells, bool is_header)
{
    static const char *const class_attributes[] = {[COLUMN_NUMBER] = " class=n",
                                                   [COLUMN_WORD] = "",
                                                   [COLUMN_NAME] = " class=c",
                                                   [COLUMN_PATH] = " class=c"};
    static const char *const bar_attributes[] = {[BAR_NONE] = "",
                                                 [BAR_PRIMARY] = " data-bar=primary",
                                                 [BAR_SECONDARY] = " data-bar=secondary"};
    fputs("<tr>", out);
    for (size_t i = 0; i < layout->column_count; i++) {
        if (layout->widths[i] == 0)
            continue;
        fprintf(out, "<%s%s", is_header ? "th" : "td", class_attributes[columns[i].kind]);
        if (is_header)
            fputs(bar_attributes[columns[i].bar_color], out);
        else if (cells[i].value != UNKNOWN)
            fprintf(out, " data-value=%" PRIu64, cells[i].value);
        fputc('>', out);
        xml_write_escaped(out, truncate_utf8(cells[i].text, MAX_CELL_BYTES));
    }
    fputc('\n', out);
}

static void write_table(const struct document *document, const struct table *table,
                        const struct table_layout *layout)
{
    FILE *out = document->out;
    fputs("<div class=\"table\"><table>\n", out);
    if (layout->has_header) {
        fputs("<thead>", out);
        write_row(out, table->columns, layout, layout->header, true);
    }
    fputs("<tbody>\n", out);
    for (size_t i = 0; i < table->cells.count; i += layout->column_count)
        write_row(out, table->columns, layout, &table->cells.items[i], false);
    fputs("</table></div>\n", out);
}

/* Draws an SVG path that is one unit wide for each sample, and 100 units high at the peak. */
static void write_memory_plot(const struct document *document, const struct memory_usage *memory)
{
    FILE *out = document->out;
    fprintf(out,
            "<figure class=\"plot\"><div class=\"y\"><span>%s</span><span>0</span></div>\n"
            "<svg role=\"img\" aria-label=\"Device memory over the run\" viewBox=\"0 0 %zu 100\" "
            "preserveAspectRatio=\"none\"><path d=\"M0 100",
            format_bytes(memory->totals.peak_bytes).text, memory->column_count);
    for (size_t i = 0; i < memory->column_count; i++) {
        double fraction =
            memory->plot[i] ? (double)memory->plot[i] / (double)memory->totals.peak_bytes : 0;
        fprintf(out, "V%.1fh1", 100 - 100 * fraction);
    }
    fprintf(out,
            "V100\"/></svg>\n<figcaption><span>log line %s</span><span>%s</span></figcaption>"
            "</figure>\n",
            format_count(memory->first_log_line).text, format_count(memory->last_log_line).text);
}

const struct renderer html_renderer = {
    .write_block = write_block,
    .write_table = write_table,
    .write_memory_plot = write_memory_plot,
};

/* Writes one row of the call tree, with a bar for its fraction of `root_time_ns`. */
static void write_call_path(FILE *out, const struct call_path *call, uint64_t root_time_ns,
                            bool shows_rank)
{
    double fraction =
        root_time_ns && call->time_ns != UNKNOWN ? (double)call->time_ns / (double)root_time_ns : 0;
    fprintf(
        out,
        "<span class=\"time\" style=\"--share:%.0f%%\">%s</span><span class=\"calls\">%s</span> ",
        fraction < 1 ? 100 * fraction : 100, format_duration(call->time_ns).text,
        call->call_count == UNKNOWN ? "" : format_count_noun(call->call_count, "call"));
    xml_write_escaped(out, truncate_utf8(call->name, MAX_CELL_BYTES));
    if (shows_rank)
        fprintf(out, " (rank %" PRIu64 ")", call->rank);
}

void html_write_call_tree(FILE *out, const struct summary *summary, size_t row_count)
{
    const struct call_path *calls = summary->call_tree.items;
    uint64_t open_depths[MAX_CALL_DEPTH]; /* the stack of rows whose <details> is not yet closed */
    size_t open_count = 0;
    uint64_t root_time_ns = 0;
    fputs("<div class=\"tree\">\n", out);
    for (size_t i = 0; i < row_count; i++) {
        for (; open_count > 0 && open_depths[open_count - 1] >= calls[i].depth; open_count--)
            fputs("</details>", out);
        bool is_root = open_count == 0;
        if (is_root)
            root_time_ns = calls[i].time_ns;
        bool is_parent =
            i + 1 < row_count && calls[i + 1].depth > calls[i].depth && open_count < MAX_CALL_DEPTH;
        bool is_collapsed = is_root && i > 0;
        if (is_parent)
            fprintf(out, "<details%s><summary", is_collapsed ? "" : " open");
        else
            fputs("<div", out);
        fprintf(out, " style=\"--depth:%zu\">", open_count);
        write_call_path(out, &calls[i], root_time_ns, is_root && summary->rank_count > 1);
        fputs(is_parent ? "</summary>\n" : "</div>\n", out);
        if (is_parent)
            open_depths[open_count++] = calls[i].depth;
    }
    for (; open_count > 0; open_count--)
        fputs("</details>", out);
    fputs("</div>\n", out);
}
