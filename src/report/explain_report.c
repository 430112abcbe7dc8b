/* The report of `offlog explain`: failures, or the reason for an idle GPU, or a variable's
 * history. */
#include "messages/finding_messages.h"
#include "messages/labels.h"
#include "messages/last_operations.h"
#include "messages/unknown_reasons.h"
#include "model/variable_history.h"
#include "report/common_sections.h"
#include "util/message.h"

/* True if every kernel ran with one thread, under a runtime that can use the host as a device. */
static bool is_run_on_host_device(const struct summary *summary)
{
    for (size_t i = 0; i < summary->kernels.count; i++) {
        const struct site *kernel = &summary->kernels.items[i];
        if (!runtime_infos[kernel->runtime]->has_host_device || kernel->block.max != 1)
            return false;
    }
    return summary->kernels.count > 0;
}

static void write_host_fallback(struct document *document, const struct summary *summary,
                                const struct finding *fallback)
{
    struct finding_message text = format_finding_message(summary, fallback);
    document_write_heading(document, STYLE_WARNING,
                           summary->totals[METRIC_LAUNCHES] > 0 ? "Part of the run was on the host"
                                                                : "Nothing ran on the device");
    document_write_paragraph(document, STYLE_PLAIN, "%s", text.message);
    if (fallback->occurrence.name)
        document_write_paragraph(document, STYLE_DIM, "%s",
                                 format_occurrence_log_location(summary, &fallback->occurrence));
    document_write_fix(document, text.fix, false);
}

static void write_no_launches(struct document *document, const struct summary *summary)
{
    document_write_heading(document, STYLE_WARNING, NO_LAUNCH_MESSAGE ", and gives no reason");
    if (!(summary->known_metrics & LAUNCH_METRICS))
        document_write_paragraph(document, STYLE_PLAIN, "Launches may not be logged: %s.",
                                 explain_unknown_total(summary, METRIC_LAUNCHES));
    document_write_paragraph(
        document, STYLE_PLAIN,
        "The program may have run on the host: check that it was built to offload, sees a GPU, and "
        "does not have %s. The kernels of libraries such as cuBLAS are never logged.",
        openmp_model_info.disable_offload_setting);
}

/* Writes the evidence, if there is any, that some or all kernels did not run on a GPU. */
static void write_idle_device_section(struct document *document, const struct summary *summary)
{
    const struct finding *fallback = find_host_fallback(summary);
    if (fallback) {
        write_host_fallback(document, summary, fallback);
    } else if (summary->totals[METRIC_LAUNCHES] == 0 && !summary_is_filtered(summary)) {
        write_no_launches(document, summary);
    } else if (is_run_on_host_device(summary)) {
        document_write_heading(document, STYLE_BOLD, "Every kernel ran as one thread");
        document_write_paragraph(document, STYLE_PLAIN,
                                 "This happens when the host is the offload device.");
    }
}

static void write_no_failure_section(struct document *document, const struct summary *summary)
{
    struct explanation explanation = {0};
    explain_last_operations(&explanation, summary);
    document_write_heading(document, STYLE_BOLD, "The log shows no failure");
    if (explanation.lines.count > 0)
        document_write_paragraph(document, STYLE_DIM,
                                 "If the job hung or was killed, this is where it stopped.");
    write_explanation(document, &explanation, true);
}

/* Returns what happened to the variable in `entry`. */
static const char *get_history_operation(const struct history_entry *entry)
{
    static const char *const operations[EVENT_KIND_COUNT] = {
        [EVENT_LAUNCH] = "mapped during",
        [EVENT_H2D] = "host-to-device",
        [EVENT_D2H] = "device-to-host",
        [EVENT_ALLOC] = "mapped",
        [EVENT_FREE] = "unmapped",
        [EVENT_EMPTY_MAP] = "mapped with 0 bytes",
        [EVENT_EMPTY_UPDATE] = "update skipped",
        [EVENT_TABLE_ROW] = "in mapping table",
    };
    if (entry->first_occurrence.kind == EVENT_LAUNCH && entry->is_kernel_argument)
        return "used by";
    return operations[entry->first_occurrence.kind] ? operations[entry->first_occurrence.kind]
                                                    : "referenced";
}

static void add_history_row(struct table *table, const struct summary *summary,
                            const struct history_entry *entry)
{
    const struct occurrence *first = &entry->first_occurrence;
    table_add_count(table, first->log_line);
    table_add_cell(table, get_history_operation(entry));
    table_add_cell(table, first->kind == EVENT_LAUNCH
                              ? get_kernel_display_name(first->name, first->function, first->line)
                              : first->name);
    table_add_cell(table, format_occurrence_location(first));
    table_add_count(table, first->count);
    table_add_bytes(table, first->kind == EVENT_DATA_REFERENCE ? UNKNOWN : first->bytes);
    table_add_count(table, entry->reference_count);
    table_add_count(table, first->count > 1 ? entry->last_log_line : UNKNOWN);
    const char *inputs = get_input_title(summary, first->input);
    if (entry->last_input != first->input)
        inputs = format_message("%s to %s", inputs, get_input_title(summary, entry->last_input));
    table_add_cell(table, summary->inputs.count > 1 ? inputs : NULL);
}

static void write_empty_history(struct document *document, const char *subject)
{
    document_write_heading(document, STYLE_WARNING, "The log shows no data %s", subject);
    document_write_paragraph(document, STYLE_PLAIN,
                             "A variable's history needs logged transfers or allocations.");
    for (enum runtime runtime = 0; runtime < RUNTIME_COUNT; runtime++) {
        const struct runtime_info *info = runtime_infos[runtime];
        if (info->history_advice)
            document_write_list_item(document, STYLE_PLAIN, "%s: %s.", info->title,
                                     info->history_advice);
    }
}

static void write_history_section(struct document *document, const struct summary *summary,
                                  const struct variable_history *history, const char *subject)
{
    static const struct column columns[] = {
        {"Log line", COLUMN_NUMBER},   {"Operation", COLUMN_WORD},
        {"Name", COLUMN_NAME},         {"Location", COLUMN_PATH},
        {"Count", COLUMN_NUMBER},      {"Bytes", COLUMN_NUMBER},
        {"References", COLUMN_NUMBER}, {"Last line", COLUMN_NUMBER},
        {"Input", COLUMN_PATH},        {0},
    };
    if (history->count == 0) {
        write_empty_history(document, subject);
        return;
    }
    document_write_heading(
        document, STYLE_BOLD, "History of the data %s%s", subject,
        history->rank_count > 1
            ? format_message(", summed over %s", format_count_noun(history->rank_count, "rank"))
            : "");
    struct table table = {columns};
    for (size_t i = 0; i < history->count; i++)
        add_history_row(&table, summary, &history->items[i]);
    document_write_table(document, &table);
    if (history->other_launch_count > 0)
        document_write_paragraph(
            document, STYLE_DIM,
            "%s of other kernels did not name it, but may access it through an alias.",
            format_count_noun(history->other_launch_count, "launch"));
    if (history->live_mapping_count == 0)
        document_write_paragraph(document, STYLE_PLAIN, "At the end it is not mapped.");
    else if (history->live_mapping_count != UNKNOWN)
        document_write_paragraph(document, STYLE_PLAIN, "At the end it is still mapped (%s).",
                                 format_count_noun(history->live_mapping_count, "mapping"));
}

void report_write_explanation(FILE *out, const struct summary *summary,
                              const struct variable_history *history, const char *subject,
                              const struct render_options *options)
{
    struct document document = {out, options};
    write_title_section(&document, summary);
    write_input_error_section(&document, summary);
    if (history)
        write_history_section(&document, summary, history, subject);
    write_verbose_failure_section(&document, summary);
    write_logging_help_section(&document, summary);
    if (summary->failures.count == 0 && summary_has_runtime(summary) && !history) {
        write_idle_device_section(&document, summary);
        write_no_failure_section(&document, summary);
    }
    write_note_section(&document, summary);
}
