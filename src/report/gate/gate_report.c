/* The result of a gate as text or Markdown: the verdict, then the checks grouped by status. */
#include "report/gate/gate_report.h"

#include "report/common_sections.h"
#include "report/gate/gate_messages.h"

/* Writes a section with a heading in `style` for each check that has `status`. */
static void write_check_sections(struct document *document, const struct gate_result *result,
                                 enum check_status status, enum text_style style)
{
    for (size_t i = 0; i < result->checks.count; i++) {
        const struct check_result *check = &result->checks.items[i];
        if (check->status != status)
            continue;
        document_write_heading(document, style, "%s: %s", check_status_infos[status].title,
                               check->name);
        document_write_paragraph(document, STYLE_PLAIN, "%s", check->message);
        for (size_t j = 0; j < check->site_count; j++)
            document_write_list_item(document, STYLE_PLAIN, "%s",
                                     format_violation_site(result, &check->sites[j]));
        if (check->omitted_site_count > 0)
            document_write_paragraph(document, STYLE_DIM, "and %zu more",
                                     check->omitted_site_count);
    }
}

static void write_passed_checks(struct document *document, const struct gate_result *result)
{
    if (result->check_counts[CHECK_STATUS_PASSED] == 0)
        return;
    document_write_heading(document, STYLE_BOLD, "%s",
                           check_status_infos[CHECK_STATUS_PASSED].title);
    for (size_t i = 0; i < result->checks.count; i++) {
        const struct check_result *check = &result->checks.items[i];
        if (check->status == CHECK_STATUS_PASSED)
            document_write_list_item(document, STYLE_DIM, "%s: %s", check->name, check->message);
    }
}

void write_gate_document(FILE *out, const struct gate_result *result,
                         const struct render_options *options)
{
    const struct gate_input *input = result->input;
    struct document document = {out, options};
    document_write_verdict(&document,
                           result->status == CHECK_STATUS_PASSED ? STYLE_BOLD : STYLE_ERROR,
                           format_gate_verdict(result));
    document_write_paragraph(&document, STYLE_DIM, "%s", format_summary_title(input->summary));
    if (input->baseline)
        document_write_paragraph(&document, STYLE_DIM, "baseline: %s",
                                 format_summary_title(input->baseline));
    write_filters(&document, input->summary);
    write_check_sections(&document, result, CHECK_STATUS_FAILED, STYLE_ERROR);
    write_check_sections(&document, result, CHECK_STATUS_INCONCLUSIVE, STYLE_WARNING);
    write_passed_checks(&document, result);
}
