/* Writes a summary as one self-contained page, from the template in html/. */
#include <stdlib.h>

#include "messages/labels.h"
#include "report/common_sections.h"
#include "report/summary_report.h"
#include "report/xml.h"

enum {
    MAX_PAGE_BYTES = 1900 * 1000,
    MAX_TITLE_BYTES = 200,
    MAX_TABLE_ROWS = 5000,
    MAX_LIST_ROWS = 25,
};

static const unsigned char html_template[] = {
#include "src/report/html/report.html.h"
    0};
static const unsigned char style_sheet[] = {
#include "src/report/html/report.css.h"
    0};
static const unsigned char script[] = {
#include "src/report/html/report.js.h"
    0};

/* Writes the template, with the value of each {{placeholder}}. A page that exceeds `max_bytes` may
 * be incomplete. */
static void expand_template(FILE *out, const struct summary *summary,
                            const struct render_options *options, size_t max_bytes)
{
    struct string_view remaining = view_from_cstr((const char *)html_template);
    for (const char *placeholder; (placeholder = view_find(remaining, "{{"));) {
        fwrite(remaining.start, 1, (size_t)(placeholder - remaining.start), out);
        remaining.start = placeholder + strlen("{{");
        struct string_view name = view_consume_while(&remaining, is_letter);
        view_skip_prefix(&remaining, "}}");
        if (view_equals(name, "title"))
            xml_write_escaped(out, truncate_utf8(format_summary_title(summary), MAX_TITLE_BYTES));
        else if (view_equals(name, "body"))
            write_summary_sections(out, summary, options, LAYOUT_HTML,
                                   min_u64(options->max_rows, MAX_LIST_ROWS), max_bytes);
        else if (view_equals(name, "style"))
            fputs((const char *)style_sheet, out);
        else if (view_equals(name, "script"))
            fputs((const char *)script, out);
    }
    fputs(remaining.start, out);
}

void write_summary_html(FILE *out, const struct summary *summary,
                        const struct render_options *options)
{
    struct render_options page_options = *options;
    char *page = NULL;
    size_t page_bytes = SIZE_MAX;
    /* Halves the row limit until the page fits. An attempt stops as soon as it is too large, except
     * for the last, with one row, which is written at any size. */
    for (size_t max_rows = MAX_TABLE_ROWS; page_bytes > MAX_PAGE_BYTES && max_rows > 0;
         max_rows /= 2) {
        free(page);
        page_options.max_rows = max_rows;
        FILE *memory_stream = check_allocation(open_memstream(&page, &page_bytes));
        expand_template(memory_stream, summary, &page_options,
                        max_rows > 1 ? MAX_PAGE_BYTES : SIZE_MAX);
        fclose(memory_stream);
    }
    fwrite(check_allocation(page), 1, page_bytes, out);
    free(page);
}
