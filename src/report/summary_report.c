/* The order of the sections in a summary. The first screen must tell whether the program ran on the
 * GPU, and what it transferred. */
#include "report/summary_report.h"

#include "messages/labels.h"
#include "report/common_sections.h"
#include "report/render_html.h"
#include "report/summary_sections.h"
#include "util/message.h"

struct run_status {
    enum text_style style;
    const char *text;
};

/* Returns the most important fact about the run, in one line. */
static struct run_status format_run_status(const struct summary *summary)
{
    if (summary->failures.count > 0) {
        enum failure_cause cause = summary->failures.items[0].first_report.cause;
        const char *cause_key = is_unclassified_cause(cause) ? NULL : get_cause_key(cause);
        return (struct run_status){
            STYLE_ERROR, format_message("The run failed%s", format_optional(": ", cause_key))};
    }
    if (!summary->is_complete)
        return (struct run_status){STYLE_ERROR, "The log is incomplete"};
    if (!summary_has_runtime(summary))
        return (struct run_status){STYLE_WARNING, "The log has no offload lines"};
    uint64_t launch_count = summary_get_total(summary, METRIC_LAUNCHES);
    if (launch_count == 0 && !summary->has_filtered_launches)
        return (struct run_status){STYLE_WARNING, NO_LAUNCH_MESSAGE};

    size_t warning_count = 0;
    for (size_t i = 0; i < summary->findings.count; i++)
        warning_count += summary->findings.items[i].is_warning;
    const char *launches =
        launch_count == UNKNOWN
            ? ""
            : format_message("%s, ", format_count_noun(launch_count, "kernel launch"));
    const char *warnings =
        warning_count > 0 ? format_count_noun(warning_count, "warning") : "no warnings";
    return (struct run_status){warning_count > 0 ? STYLE_WARNING : STYLE_BOLD,
                               format_message("No failure in the log: %s%s", launches, warnings)};
}

static void write_status_section(struct document *document, const struct summary *summary)
{
    struct run_status status = format_run_status(summary);
    document_write_heading(document, status.style, "%s", status.text);
    document_write_paragraph(document, STYLE_DIM, "%s", format_summary_title(summary));
    write_filters(document, summary);
}

/* For LAYOUT_HTML only: no other renderer has collapsible elements. */
static void write_call_tree_section(struct document *document, const struct summary *summary)
{
    if (summary->call_tree.count == 0)
        return;
    document_write_heading(document, STYLE_BOLD, "Call tree");
    size_t shown_count = document_limit_rows(document, summary->call_tree.count);
    html_write_call_tree(document->out, summary, shown_count);
    if (shown_count < summary->call_tree.count)
        document_write_paragraph(document, STYLE_DIM,
                                 "Only the first %s are shown; select ranks with --rank.",
                                 format_count_noun(shown_count, "row"));
}

enum { ALL_LAYOUTS = LAYOUT_COMPACT | LAYOUT_HTML };

static const struct summary_section {
    void (*write)(struct document *document, const struct summary *summary);
    unsigned layouts;   /* a set of enum summary_layout */
    bool is_long_table; /* limited by options->max_rows, not by max_list_rows */
} summary_sections[] = {
    {write_title_section, LAYOUT_COMPACT},
    {write_status_section, LAYOUT_HTML},
    {write_input_error_section, ALL_LAYOUTS},
    {write_brief_failure_section, LAYOUT_COMPACT},
    {write_verbose_failure_section, LAYOUT_HTML},
    {write_finding_section, LAYOUT_HTML},
    {write_totals_section, ALL_LAYOUTS},
    {write_logging_help_section, ALL_LAYOUTS},
    {write_note_section, ALL_LAYOUTS},
    {write_finding_section, LAYOUT_COMPACT},
    {write_step_section, ALL_LAYOUTS},
    {write_memory_section, ALL_LAYOUTS},
    {write_variable_section, LAYOUT_HTML, .is_long_table = true},
    {write_kernel_section, ALL_LAYOUTS, .is_long_table = true},
    {write_transfer_section, ALL_LAYOUTS, .is_long_table = true},
    {write_rank_section, ALL_LAYOUTS, .is_long_table = true},
    {write_call_tree_section, LAYOUT_HTML, .is_long_table = true},
};

void write_summary_sections(FILE *out, const struct summary *summary,
                            const struct render_options *options, enum summary_layout layout,
                            size_t max_list_rows, size_t max_bytes)
{
    struct render_options section_options = *options;
    struct document document = {out, &section_options};
    for (size_t i = 0; i < COUNT_OF(summary_sections); i++) {
        if (max_bytes != SIZE_MAX && (size_t)ftell(out) > max_bytes)
            return;
        const struct summary_section *section = &summary_sections[i];
        section_options.max_rows = section->is_long_table ? options->max_rows : max_list_rows;
        if (section->layouts & layout)
            section->write(&document, summary);
    }
}

void write_summary_document(FILE *out, const struct summary *summary,
                            const struct render_options *options)
{
    write_summary_sections(out, summary, options, LAYOUT_COMPACT, options->max_rows, SIZE_MAX);
}
