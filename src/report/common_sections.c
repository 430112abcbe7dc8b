/* Writes the title, input errors, logging help, notes, failures and findings of a summary. */
#include "report/common_sections.h"

#include <inttypes.h>

#include "messages/failure_messages.h"
#include "messages/finding_messages.h"
#include "messages/labels.h"
#include "messages/notes.h"
#include "model/reliability.h"
#include "util/format_number.h"
#include "util/message.h"

enum { MAX_BRIEF_EXPLANATION_LINES = 3 };

static const char *format_rank_count(const struct summary *summary)
{
    if (summary->job_rank_count > summary->rank_count)
        return format_message("%s of %s", format_count(summary->rank_count).text,
                              format_count_noun(summary->job_rank_count, "rank"));
    if (!summary_is_interleaved(summary) || !summary_has_unlabeled_rank(summary))
        return format_count_noun(summary->rank_count, "rank");
    return summary->rank_count > 1
               ? format_message("at least %s", format_count_noun(summary->rank_count, "rank"))
               : "unlabeled ranks or threads";
}

/* Returns the name of the only input, or the number of inputs. Adds the path of the stored summary
 * if the first and last inputs both came from it. */
static const char *format_input_names(const struct summary *summary)
{
    size_t input_count = summary->inputs.count;
    const char *names =
        input_count == 1 ? get_input_title(summary, 0) : format_count_noun(input_count, "input");
    const char *summary_path = summary->inputs.items[0].summary_path; /* interned */
    if (summary_path && summary_path == summary->inputs.items[input_count - 1].summary_path &&
        !strstr(names, summary_path))
        return format_message("%s (saved in %s)", names, summary_path);
    return names;
}

const char *format_summary_title(const struct summary *summary)
{
    uint64_t line_count = 0;
    for (size_t i = 0; i < summary->inputs.count; i++)
        line_count = add_or_unknown(line_count, summary->inputs.items[i].line_count);
    if (!summary_has_runtime(summary))
        return format_message("%s: no offload lines in %s", format_input_names(summary),
                              format_count_noun(line_count, "line"));

    const char *runtimes = "";
    for (enum runtime runtime = 0; runtime < RUNTIME_COUNT; runtime++) {
        if (summary->coverage[runtime].is_present)
            runtimes = format_message("%s%s, ", runtimes, runtime_infos[runtime]->title);
    }
    return format_message("%s: %s%s, %s", format_input_names(summary), runtimes,
                          format_rank_count(summary), format_count_noun(line_count, "line"));
}

void write_filters(struct document *document, const struct summary *summary)
{
    for (enum filter_kind kind = 0; kind < COUNT_OF(summary->filter_expressions); kind++) {
        if (summary->filter_expressions[kind])
            document_write_paragraph(document, STYLE_DIM, "only --%s '%s'", get_filter_name(kind),
                                     summary->filter_expressions[kind]);
    }
}

void write_title_section(struct document *document, const struct summary *summary)
{
    document_write_heading(document, summary_has_runtime(summary) ? STYLE_BOLD : STYLE_WARNING,
                           "%s", format_summary_title(summary));
    write_filters(document, summary);
}

void write_input_error_section(struct document *document, const struct summary *summary)
{
    if (summary->is_complete)
        return;
    document_write_heading(document, STYLE_ERROR,
                           "INCOMPLETE: the totals cover only what could be read");
    size_t max_rows = document->options->max_rows;
    size_t error_count = 0;
    for (size_t i = 0; i < summary->inputs.count; i++) {
        const char *error_message = summary->inputs.items[i].error_message;
        if (error_message && error_count++ < max_rows)
            document_write_paragraph(document, STYLE_PLAIN, "%s", error_message);
    }
    if (error_count > max_rows)
        document_write_paragraph(document, STYLE_DIM, "and %s",
                                 format_count_noun(error_count - max_rows, "more input"));
    if (summary->rank_error)
        document_write_paragraph(document, STYLE_PLAIN, "%s", summary->rank_error);
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        if (summary->overflowed_metrics & METRIC_BIT(metric))
            document_write_paragraph(document, STYLE_PLAIN, "%s", format_overflow_message(metric));
    }
}

void write_logging_help_section(struct document *document, const struct summary *summary)
{
    if (summary_has_runtime(summary) || !summary->is_complete || summary->failures.count > 0)
        return;
    document_write_heading(document, STYLE_BOLD, "Likely reasons");
    document_write_list_item(document, STYLE_PLAIN,
                             "The log goes to stderr: run ./app 2>&1 | offlog summarize");
    document_write_list_item(
        document, STYLE_PLAIN,
        "Logging is disabled, or the launcher did not forward the environment variable.");
    document_write_list_item(
        document, STYLE_PLAIN,
        "The program ran on the host: it was built without offloading, or found no GPU. "
        "For OpenMP, %s makes that an error.",
        openmp_model_info.require_device_setting);

    document_write_heading(document, STYLE_BOLD, "To enable logging");
    static const struct column columns[] = {{"", COLUMN_NAME}, {"", COLUMN_WORD}, {0}};
    struct table table = {columns};
    for (enum runtime runtime = 0; runtime < RUNTIME_COUNT; runtime++) {
        if (!runtime_infos[runtime]->full_setting)
            continue;
        table_add_cell(&table, runtime_infos[runtime]->title);
        table_add_cell(&table, runtime_infos[runtime]->full_setting);
    }
    document_write_table(document, &table);
}

void write_note_section(struct document *document, const struct summary *summary)
{
    struct note_list notes = collect_notes(summary);
    if (notes.count > 0)
        document_write_heading(document, STYLE_WARNING, "Notes");
    for (size_t i = 0; i < notes.count; i++)
        document_write_list_item(document, STYLE_PLAIN, "%s", notes.items[i].message);
}

void write_explanation(struct document *document, struct explanation *explanation, bool is_verbose)
{
    size_t max_lines = is_verbose ? SIZE_MAX : MAX_BRIEF_EXPLANATION_LINES;
    size_t shown_count = min_u64(explanation->lines.count, max_lines);
    for (size_t i = 0; i < shown_count; i++) {
        struct explanation_line line = explanation->lines.items[i];
        if (line.is_list_item)
            document_write_list_item(document, STYLE_PLAIN, "%s", line.text);
        else
            document_write_paragraph(document, STYLE_PLAIN, "%s", line.text);
    }
    if (explanation->fix && shown_count < max_lines)
        document_write_fix(document, explanation->fix, false);
    else if (explanation->fix || shown_count < explanation->lines.count)
        document_write_paragraph(document, STYLE_DIM, "For details, run offlog explain.");
    explanation_release(explanation);
}

void write_failure(struct document *document, const struct summary *summary,
                   const struct failure *failure, const char *heading_prefix, bool is_verbose)
{
    const struct event *error = &failure->first_report;
    const char *cause = is_unclassified_cause(error->cause) ? NULL : get_cause_key(error->cause);
    const char *location =
        error->location ? format_location(error->location->file, error->location->line) : NULL;
    document_write_heading(document, STYLE_ERROR, "%sFAILED%s%s%s", heading_prefix,
                           format_optional(": ", cause), format_optional(" in ", failure->function),
                           format_optional(" at ", location));
    document_write_paragraph(document, STYLE_PLAIN, "%s", error->name ? error->name : "");
    document_write_paragraph(
        document, STYLE_DIM, "%s%s%s",
        format_log_location(summary, failure->input, error->log_line),
        error->rank == UNKNOWN ? "" : format_message(", rank %" PRIu64, error->rank),
        failure->count > 1
            ? format_message("; %s in total", format_count_noun(failure->count, "time"))
            : "");
    struct explanation explanation = explain_failure(summary, failure);
    write_explanation(document, &explanation, is_verbose);
}

static void write_failures(struct document *document, const struct summary *summary,
                           bool is_verbose)
{
    size_t failure_count = summary->failures.count;
    size_t shown_count = document_limit_rows(document, failure_count);
    for (size_t i = 0; i < shown_count; i++)
        write_failure(document, summary, &summary->failures.items[i], "", is_verbose);
    if (shown_count < failure_count)
        document_write_heading(document, STYLE_ERROR, "%s",
                               format_count_noun(failure_count - shown_count, "more failure"));
}

void write_brief_failure_section(struct document *document, const struct summary *summary)
{
    write_failures(document, summary, false);
}

void write_verbose_failure_section(struct document *document, const struct summary *summary)
{
    write_failures(document, summary, true);
}

void write_finding(struct document *document, const struct summary *summary,
                   const struct finding *finding, unsigned *written_fixes)
{
    const struct occurrence *occurrence = &finding->occurrence;
    struct finding_message text = format_finding_message(summary, finding);
    document_write_paragraph(
        document, finding->is_warning ? STYLE_WARNING : STYLE_PLAIN, "%s: %s%s",
        get_severity_key(finding), finding_infos[finding->id].key,
        occurrence->log_line == UNKNOWN
            ? ""
            : format_message(" (%s)", format_occurrence_log_location(summary, occurrence)));
    document_write_detail(document, STYLE_PLAIN, "%s", text.message);
    if (!(*written_fixes & FINDING_BIT(finding->id)))
        document_write_fix(document, text.fix, true);
    *written_fixes |= FINDING_BIT(finding->id);
}

void write_finding_section(struct document *document, const struct summary *summary)
{
    const struct finding_list *findings = &summary->findings;
    if (document_limit_rows(document, findings->count) == 0)
        return;
    bool has_warning = findings->items[0].is_warning; /* warnings are sorted first */
    size_t shown_count = document_write_list_heading(
        document, has_warning ? STYLE_WARNING : STYLE_BOLD, "Findings", findings->count);
    unsigned written_fixes = 0;
    for (size_t i = 0; i < shown_count; i++)
        write_finding(document, summary, &findings->items[i], &written_fixes);
}
