/* A diff as text or Markdown: the verdict, the totals, the changed sites, the first divergences,
 * and what was not compared. */
#include "report/diff/diff_report.h"

#include <inttypes.h>
#include <math.h>

#include "messages/labels.h"
#include "report/common_sections.h"
#include "report/diff/diff_messages.h"
#include "report/diff/exclusion_messages.h"
#include "util/format_number.h"
#include "util/message.h"

static const struct column comparison_columns[] = {
    {"", COLUMN_WORD},
    {"good", COLUMN_NUMBER},
    {"bad", COLUMN_NUMBER},
    {"change", COLUMN_NUMBER},
    {0},
};

/* format_count() or format_bytes(). */
typedef struct number_string (*number_formatter)(uint64_t value);

/* Adds a row of comparison_columns, unless both values are unknown. */
static void add_total_row(struct table *table, const char *title, number_formatter format_value,
                          uint64_t good, uint64_t bad, bool was_compared)
{
    if (good == UNKNOWN && bad == UNKNOWN)
        return;
    table_add_cell(table, title);
    table_add_cell(table, good == UNKNOWN ? "not recorded" : format_value(good).text);
    table_add_cell(table, bad == UNKNOWN ? "not recorded" : format_value(bad).text);
    if (!was_compared)
        table_add_cell(table, "not compared");
    else if (good == bad)
        table_add_cell(table, "");
    else
        table_add_cell(table,
                       format_message("%c%s", bad > good ? '+' : '-',
                                      format_value(bad > good ? bad - good : good - bad).text));
}

static void write_totals_section(struct document *document, const struct diff *diff)
{
    const struct summary *good = diff->summaries[GOOD];
    const struct summary *bad = diff->summaries[BAD];
    struct table table = {comparison_columns};
    if (good->rank_count > 1 || bad->rank_count > 1)
        add_total_row(&table, "Ranks", format_count, good->rank_count, bad->rank_count,
                      !diff_has_exclusion(diff, EXCLUDE_RANKS));
    if (good->loop.step_count != UNKNOWN && bad->loop.step_count != UNKNOWN)
        add_total_row(&table, "Time steps", format_count, good->loop.step_count,
                      bad->loop.step_count, diff->compares_steps);
    for (unsigned total = 0; total < TOTAL_COUNT; total++)
        add_total_row(&table, metric_infos[total].title,
                      is_byte_total(total) ? format_bytes : format_count, diff->totals[GOOD][total],
                      diff->totals[BAD][total], diff_compares_total(diff, total));
    if (table.cells.count == 0)
        return;
    document_write_heading(document, STYLE_BOLD, "Totals");
    document_write_table(document, &table);
    if (diff->unequal_rank_count > 0 && good->rank_count > 1)
        document_write_paragraph(
            document, STYLE_PLAIN, "The totals differ on %s, starting with rank %" PRIu64 ".",
            format_count_noun(diff->unequal_rank_count, "rank"), diff->first_unequal_rank);
}

static const char *format_average(enum metric metric, double average)
{
    return is_byte_total(metric) ? format_total(metric, (uint64_t)(average + 0.5))
                                 : format_message("%.4g", average);
}

/* Writes the averages per step, if unequal step counts make the totals hard to compare. */
static void write_step_average_section(struct document *document, const struct diff *diff)
{
    if (!diff_has_unequal_step_counts(diff))
        return;
    struct table table = {comparison_columns};
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        double good = compute_average_per_step(diff->summaries[GOOD], metric);
        double bad = compute_average_per_step(diff->summaries[BAD], metric);
        if (isnan(good) || isnan(bad) || !diff_compares_total(diff, metric))
            continue;
        table_add_cell(&table, metric_infos[metric].title);
        table_add_cell(&table, format_average(metric, good));
        table_add_cell(&table, format_average(metric, bad));
        table_add_cell(&table, good == bad ? ""
                               : good == 0 ? "new"
                                           : format_message("%+.3g%%", 100 * (bad - good) / good));
    }
    if (table.cells.count == 0)
        return;
    document_write_heading(document, STYLE_BOLD, "Average per step");
    document_write_table(document, &table);
}

/* Returns "GOOD -> BAD". If either is NULL, returns the other. */
static const char *format_transition(const char *good, const char *bad)
{
    return join_messages(good, " -> ", bad);
}

/* Formats the values `good` and `bad` that `pair` has for `metric`. */
static const char *format_value_change(const struct site_pair *pair, enum metric metric,
                                       uint64_t good, uint64_t bad)
{
    if (pair->change == CHANGE_ADDED || good == bad)
        return format_total(metric, bad);
    if (pair->change == CHANGE_REMOVED)
        return format_total(metric, good);
    /* Exact sizes, if rounding would print the same text for unequal values. */
    if (is_byte_total(metric) && strcmp(format_bytes(good).text, format_bytes(bad).text) == 0)
        return format_message("%s -> %s B", format_count(good).text, format_count(bad).text);
    return format_transition(format_total(metric, good), format_total(metric, bad));
}

static const char *format_range(struct range range)
{
    return range.min == range.max ? format_message("%" PRIu64, range.min)
                                  : format_message("%" PRIu64 "-%" PRIu64, range.min, range.max);
}

/* Returns "NAME GOOD -> BAD", or NULL unless both ranges are known and they differ. */
static const char *format_range_change(const char *name, struct range good, struct range bad)
{
    if (good.min == UNKNOWN || bad.min == UNKNOWN || (good.min == bad.min && good.max == bad.max))
        return NULL;
    return format_message("%s %s", name, format_transition(format_range(good), format_range(bad)));
}

/* Lists the changes in the grid, block and resources of a kernel, or returns NULL. */
static const char *format_geometry_changes(const struct site *good, const struct site *bad)
{
    const char *changes = join_messages(format_range_change("grid", good->grid, bad->grid), ", ",
                                        format_range_change("block", good->block, bad->block));
    for (size_t i = 0; i < RESOURCE_COUNT; i++) {
        struct range good_value = {good->resources.values[i], good->resources.values[i]};
        struct range bad_value = {bad->resources.values[i], bad->resources.values[i]};
        changes = join_messages(changes, ", ",
                                format_range_change(resource_keys[i], good_value, bad_value));
    }
    return changes;
}

static void add_change_row(struct table *table, const struct diff *diff,
                           const struct site_pair *pair)
{
    const struct site *good = &pair->sites[GOOD];
    const struct site *bad = &pair->sites[BAD];
    enum event_kind kind = bad->kind;
    bool is_kernel = kind == EVENT_LAUNCH;
    const char *previous_location =
        pair->has_moved ? format_location(good->file, good->line) : NULL;
    table_add_cell(table, change_class_infos[pair->change].key);
    table_add_cell(table, get_short_kind_noun(kind));
    table_add_cell(table, is_kernel ? get_kernel_display_name(bad->name, bad->function, bad->line)
                                    : bad->name);
    table_add_cell(table,
                   format_transition(previous_location, format_location(bad->file, bad->line)));
    table_add_cell(table,
                   diff_compares_count(diff, kind)
                       ? format_value_change(pair, get_count_metric(kind), good->count, bad->count)
                       : NULL);
    table_add_cell(table,
                   diff_compares_bytes(diff, kind)
                       ? format_value_change(pair, get_bytes_metric(kind), good->bytes, bad->bytes)
                       : NULL);
    table_add_cell(
        table, is_kernel && diff->compares_geometry
                   ? format_geometry_changes(good, bad)
                   : format_transition(pair->changed_sections[GOOD], pair->changed_sections[BAD]));
}

/* Writes how many of the `site_count` sites with `change` exceed the row limit, if any do. */
static void write_omitted_change_count(struct document *document, enum change_class change,
                                       size_t site_count)
{
    size_t max_rows = document->options->max_rows;
    if (site_count > max_rows)
        document_write_paragraph(document, STYLE_DIM, "%s %s; --top all lists them.",
                                 format_count_noun(site_count - max_rows, "more site"),
                                 change_class_infos[change].key);
}

/* Lists every added or removed site, however small, and up to `max_rows` of each other class.
 * Changes in proportion to the steps are only counted, unless all rows are requested. */
static void write_change_section(struct document *document, const struct diff *diff)
{
    static const struct column columns[] = {
        {"", COLUMN_WORD},        {"Operation", COLUMN_WORD},
        {"Name", COLUMN_NAME},    {"Location", COLUMN_PATH},
        {"Count", COLUMN_NUMBER}, {"Bytes", COLUMN_NUMBER},
        {"Details", COLUMN_NAME}, {0},
    };
    if (diff->changes.count == 0)
        return;
    struct table table = {columns};
    size_t site_counts[CHANGE_CLASS_COUNT] = {0};
    size_t proportional_count = 0;
    size_t max_rows = document->options->max_rows;
    for (size_t i = 0; i < diff->changes.count; i++) {
        const struct site_pair *pair = &diff->changes.items[i];
        if (pair->is_proportional && max_rows != SIZE_MAX)
            proportional_count++;
        else if (site_counts[pair->change]++ < max_rows ||
                 change_class_infos[pair->change].is_one_sided)
            add_change_row(&table, diff, pair);
    }
    document_write_heading(document, STYLE_BOLD, "Changes, largest first");
    if (table.cells.count > 0)
        document_write_table(document, &table);
    if (proportional_count > 0)
        document_write_paragraph(document, STYLE_DIM, "%s changed only in proportion to the steps.",
                                 format_count_noun(proportional_count, "site"));
    write_omitted_change_count(document, CHANGE_MODIFIED, site_counts[CHANGE_MODIFIED]);
    write_omitted_change_count(document, CHANGE_MOVED, site_counts[CHANGE_MOVED]);
}

/* Returns the log line of `operations[side]`, after the name of its input if the run has several.
 * Returns "" for the end of a sequence. */
static const char *format_operation_line(const struct diff *diff,
                                         const struct diff_operation operations[SIDE_COUNT],
                                         enum side side)
{
    if (is_end_of_sequence(&operations[side]))
        return "";
    const struct summary *summary = diff->summaries[side];
    const struct occurrence *occurrence = &operations[side].occurrence;
    const char *input =
        summary->inputs.count > 1 ? get_input_title(summary, occurrence->input) : NULL;
    return join_messages(input, ":", format_message("%" PRIu64, occurrence->log_line));
}

/* Returns the end of the heading of `divergence`, such as " on ranks 1-3", or "". */
static const char *format_divergence_ranks(const struct diff *diff,
                                           const struct divergence *divergence)
{
    if (divergence->ranks.items[0] == UNKNOWN)
        return " in the lines without a rank label";
    if (diff->summaries[GOOD]->rank_count <= 1 && diff->summaries[BAD]->rank_count <= 1)
        return "";
    return format_message(" on rank%s %s", get_plural_suffix(divergence->ranks.count),
                          format_rank_list(divergence->ranks.items, divergence->ranks.count));
}

static void write_divergence_section(struct document *document, const struct diff *diff,
                                     const struct divergence *divergence)
{
    static const struct column columns[] = {
        {"good line", COLUMN_NUMBER},
        {"bad line", COLUMN_NUMBER},
        {"", COLUMN_WORD},
        {"", COLUMN_NAME},
        {0},
    };
    document_write_heading(document, STYLE_BOLD, "First divergence%s",
                           format_divergence_ranks(diff, divergence));
    const char *thread_suffix = divergence->thread == UNKNOWN
                                    ? ""
                                    : format_message(" of thread %" PRIu64, divergence->thread);
    const char *rank_suffix = divergence->ranks.count > 1
                                  ? format_message(" on rank %" PRIu64, divergence->ranks.items[0])
                                  : "";
    document_write_paragraph(document, STYLE_DIM, "After %s%s%s:",
                             format_count_noun(divergence->equal_count, "equal operation"),
                             thread_suffix, rank_suffix);

    struct table table = {columns};
    for (size_t i = 0; i < divergence->context_count; i++) {
        const struct diff_operation *context = divergence->context[i];
        table_add_cell(&table, format_operation_line(diff, context, GOOD));
        table_add_cell(&table, format_operation_line(diff, context, BAD));
        table_add_cell(&table, "both");
        table_add_cell(&table, format_diff_operation(&context[BAD], DIVERGENCE_OPERATION));
    }
    for (enum side side = GOOD; side < SIDE_COUNT; side++) {
        const struct diff_operation *operation = &divergence->operations[side];
        const char *line = format_operation_line(diff, divergence->operations, side);
        table_add_cell(&table, side == GOOD ? line : "");
        table_add_cell(&table, side == BAD ? line : "");
        table_add_cell(&table, side_keys[side]);
        table_add_cell(&table, is_end_of_sequence(operation)
                                   ? "ends here, and so is a prefix of the other"
                                   : format_diff_operation(operation, divergence->kind));
    }
    document_write_table(document, &table);
}

static void write_divergence_sections(struct document *document, const struct diff *diff)
{
    size_t shown_count = document_limit_rows(document, diff->divergences.count);
    for (size_t i = 0; i < shown_count; i++)
        write_divergence_section(document, diff, &diff->divergences.items[i]);
    size_t omitted_count = diff->divergences.count - shown_count;
    if (omitted_count > 0)
        document_write_heading(document, STYLE_BOLD, "%s of ranks diverge%s elsewhere",
                               format_count_noun(omitted_count, "more group"),
                               omitted_count == 1 ? "s" : "");
}

/* Writes the failures and findings that only the run `side` has. */
static void write_unmatched_sections(struct document *document, const struct diff *diff,
                                     enum side side)
{
    const struct summary *summary = diff->summaries[side];
    const struct index_list *failures = &diff->unmatched_failures[side];
    const struct index_list *findings = &diff->unmatched_findings[side];
    const char *heading_prefix = format_message("Only the %s run ", side_keys[side]);
    for (size_t i = 0; i < document_limit_rows(document, failures->count); i++)
        write_failure(document, summary, &summary->failures.items[failures->items[i]],
                      heading_prefix, false);
    if (findings->count > 0)
        document_write_heading(document, STYLE_BOLD, "Findings only in the %s run",
                               side_keys[side]);
    unsigned written_fixes = 0;
    for (size_t i = 0; i < findings->count; i++)
        write_finding(document, summary, &summary->findings.items[findings->items[i]],
                      &written_fixes);
}

static void write_exclusion_section(struct document *document, const struct diff *diff)
{
    struct exclusion_message_list messages = collect_exclusion_messages(diff);
    if (messages.count > 0)
        document_write_heading(document, STYLE_WARNING, "Not compared");
    for (size_t i = 0; i < messages.count; i++)
        document_write_list_item(document, STYLE_PLAIN, "%s: %s.", messages.items[i].subject,
                                 messages.items[i].reason);
    VECTOR_RELEASE(&messages);
}

void write_diff_document(FILE *out, const struct diff *diff, const struct render_options *options)
{
    struct document document = {out, options};
    document_write_verdict(&document, diff->result == DIFF_SAME ? STYLE_BOLD : STYLE_ERROR,
                           format_diff_verdict(diff));
    for (enum side side = GOOD; side < SIDE_COUNT; side++)
        document_write_paragraph(&document, STYLE_DIM, "%s: %s", side_keys[side],
                                 format_summary_title(diff->summaries[side]));
    write_filters(&document, diff->summaries[BAD]);
    if (diff->compares_devices)
        document_write_paragraph(&document, STYLE_DIM, "Device numbers and queues were compared.");
    write_totals_section(&document, diff);
    write_step_average_section(&document, diff);
    write_change_section(&document, diff);
    write_divergence_sections(&document, diff);
    write_unmatched_sections(&document, diff, BAD);
    write_unmatched_sections(&document, diff, GOOD);
    write_exclusion_section(&document, diff);
    if (diff->result == DIFF_SAME) {
        document_write_heading(&document, STYLE_BOLD, "What these logs cannot show");
        document_write_paragraph(&document, STYLE_PLAIN,
                                 "The values of the data, the code within kernels and on the host, "
                                 "timing, libraries' kernels, and the traffic of unified memory.");
    }
}
