/* Converts a summary to the records of storage/summary_fields.h, and writes them. */
#include "messages/failure_messages.h"
#include "messages/finding_messages.h"
#include "messages/labels.h"
#include "messages/notes.h"
#include "messages/unknown_reasons.h"
#include "storage/schema_writer.h"
#include "storage/summary_fields.h"
#include "storage/summary_json.h"
#include "util/message.h"

static cJSON *make_array(void)
{
    return check_allocation(cJSON_CreateArray());
}

static cJSON *make_object(void)
{
    return check_allocation(cJSON_CreateObject());
}

/* Returns the input index to store with `log_line`. Without a log line, the input is null. */
static size_t get_stored_input(size_t input, uint64_t log_line)
{
    return log_line == UNKNOWN ? ANY_INPUT : input;
}

static struct occurrence make_stored_occurrence(const struct occurrence *occurrence)
{
    struct occurrence stored = *occurrence;
    stored.input = get_stored_input(occurrence->input, occurrence->log_line);
    return stored;
}

/* Returns NULL if `occurrence` is empty. */
static cJSON *serialize_operation(const struct summary *summary,
                                  const struct occurrence *occurrence)
{
    if (occurrence->count == 0)
        return NULL;
    struct stored_operation stored = {
        occurrence->kind == EVENT_STEP_MARKER ? "line" : event_kind_infos[occurrence->kind].key,
        make_stored_occurrence(occurrence),
    };
    return schema_make_object(operation_schema, &stored, summary);
}

cJSON *json_add_occurrence(cJSON *parent, const char *key, const struct summary *summary,
                           const struct occurrence *occurrence)
{
    cJSON *object = serialize_operation(summary, occurrence);
    return json_add(parent, key, object ? object : cJSON_CreateNull());
}

void json_add_site(cJSON *parent, const char *key, const struct site *site)
{
    struct site stored = *site;
    if (site->rounded & ROUNDED_COUNT)
        stored.count = UNKNOWN;
    if (site->rounded & ROUNDED_BYTES)
        stored.bytes = UNKNOWN;
    json_add(parent, key, schema_make_object(get_site_schema(site->kind), &stored, NULL));
}

static cJSON *serialize_sites(const struct site_list *sites)
{
    cJSON *array = make_array();
    for (size_t i = 0; i < sites->count; i++)
        json_add_site(array, NULL, &sites->items[i]);
    return array;
}

void json_add_error(cJSON *array, const struct summary *summary, const struct failure *failure)
{
    const struct event *error = &failure->first_report;
    struct explanation explanation = explain_failure(summary, failure);
    struct stored_error stored = {
        .origin = get_error_origin(error->cause),
        .cause = error->cause,
        .occurrence = {.name = error->name ? error->name : "",
                       .function = failure->function,
                       .file = error->location ? error->location->file : NULL,
                       .line = error->location ? error->location->line : UNKNOWN,
                       .input = failure->input,
                       .log_line = error->log_line,
                       .count = failure->count},
        .time_ns = error->time_ns,
        .rank = error->rank,
        .explanation = make_array(),
        .fix = explanation.fix,
    };
    for (size_t i = 0; i < explanation.lines.count; i++)
        json_add_string(stored.explanation, NULL,
                        format_stored_explanation_line(explanation.lines.items[i]));
    explanation_release(&explanation);
    json_add(array, NULL, schema_make_object(error_schema, &stored, summary));
}

static cJSON *serialize_errors(const struct summary *summary)
{
    cJSON *array = make_array();
    for (size_t i = 0; i < summary->failures.count; i++)
        json_add_error(array, summary, &summary->failures.items[i]);
    return array;
}

static cJSON *serialize_parameters(const struct finding *finding)
{
    enum event_kind kind = finding->occurrence.kind;
    struct stored_parameters stored = {
        .operation = is_counted_kind(kind) ? event_kind_infos[kind].key : NULL,
        .location_count = finding->location_count,
        .is_openacc = finding->models & EVENT_FLAG_OPENACC,
        .is_openmp = finding->models & EVENT_FLAG_OPENMP,
    };
    cJSON *object = schema_make_object(parameters_schema, &stored, NULL);
    if (extra_parameter_schemas[finding->id])
        schema_add_fields(object, extra_parameter_schemas[finding->id], finding, NULL);
    return object;
}

void json_add_finding(cJSON *array, const struct summary *summary, const struct finding *finding)
{
    struct finding_message text = format_finding_message(summary, finding);
    struct stored_finding stored = {
        .key = finding_infos[finding->id].key,
        .is_warning = finding->is_warning,
        .message = {text.message, text.fix},
        .occurrence = make_stored_occurrence(&finding->occurrence),
        .outlier_rank = finding->id == FINDING_RANK_OUTLIER ? finding->outlier.rank : UNKNOWN,
        .parameters = finding->stored_message.text ? NULL : serialize_parameters(finding),
    };
    if (finding->id == FINDING_HOST_FALLBACK) /* its name is a log line, stored as a parameter */
        stored.occurrence.name = NULL;
    json_add(array, NULL, schema_make_object(finding_schema, &stored, summary));
}

static cJSON *serialize_findings(const struct summary *summary)
{
    cJSON *array = make_array();
    for (size_t i = 0; i < summary->findings.count; i++)
        json_add_finding(array, summary, &summary->findings.items[i]);
    return array;
}

/* `values` is indexed by enum metric. A metric outside `known_metrics` is null. */
static cJSON *serialize_metrics(const uint64_t *values, unsigned known_metrics)
{
    cJSON *object = make_object();
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        json_add_number(object, metric_infos[metric].key,
                        known_metrics & METRIC_BIT(metric) ? values[metric] : UNKNOWN);
    return object;
}

/* `values` and `memory` belong to `summary` or to one of its ranks. */
static cJSON *serialize_totals(const struct summary *summary, const uint64_t *values,
                               struct memory_totals memory)
{
    cJSON *object = serialize_metrics(values, summary->known_metrics);
    if (summary->note_flags & NOTE_UNLOGGED_ALLOCATIONS) /* `memory` is only a lower bound */
        memory = (struct memory_totals){UNKNOWN, UNKNOWN};
    json_add_number(object, metric_infos[TOTAL_PEAK_BYTES].key, memory.peak_bytes);
    json_add_number(object, metric_infos[TOTAL_LIVE_BYTES].key, memory.live_bytes);
    return object;
}

static cJSON *serialize_times(const struct summary *summary)
{
    cJSON *object = make_object();
    for (enum event_kind kind = 0; kind < COUNTED_KIND_COUNT; kind++)
        json_add(object, event_kind_infos[kind].key,
                 schema_make_object(times_schema, summary->time_ns[kind], NULL));
    return object;
}

static cJSON *serialize_unknown_reasons(const struct summary *summary)
{
    cJSON *object = make_object();
    for (unsigned total = 0; total < TOTAL_COUNT; total++) {
        if (summary_get_total(summary, total) == UNKNOWN)
            json_add_string(object, metric_infos[total].key, explain_unknown_total(summary, total));
    }
    return object;
}

static cJSON *serialize_rounded_totals(const struct summary *summary)
{
    cJSON *object = make_object();
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        if (summary->rounded_metrics & METRIC_BIT(metric))
            json_add_number(object, metric_infos[metric].key, summary->totals[metric]);
    }
    return object;
}

static cJSON *serialize_runtime_names(const struct summary *summary)
{
    cJSON *array = make_array();
    for (enum runtime runtime = 0; runtime < RUNTIME_COUNT; runtime++) {
        if (summary->coverage[runtime].is_present)
            json_add_string(array, NULL, runtime_infos[runtime]->name);
    }
    return array;
}

static cJSON *serialize_coverage(const struct summary *summary)
{
    cJSON *object = make_object();
    for (enum runtime runtime = 0; runtime < RUNTIME_COUNT; runtime++) {
        const struct coverage *coverage = &summary->coverage[runtime];
        struct stored_coverage stored = {*coverage, !coverage->is_primary_source};
        if (coverage->is_present)
            json_add(object, runtime_infos[runtime]->name,
                     schema_make_object(coverage_schema, &stored, NULL));
    }
    return object;
}

/* Returns NULL if `summary` has no time steps. */
static cJSON *serialize_time_loop(const struct summary *summary)
{
    const struct time_loop *loop = &summary->loop;
    if (loop->step_count == UNKNOWN)
        return NULL;
    unsigned known_metrics = loop->known_metrics & summary->known_metrics;
    struct stored_time_loop stored = {
        /* format_message() escapes the bytes that are not printable UTF-8. */
        .pattern = loop->pattern ? format_message("%s", loop->pattern) : NULL,
        .marker = serialize_operation(summary, &loop->marker),
        .rank = loop->rank,
        .first_step = loop->first_step,
        .setup = serialize_metrics(loop->setup.values, known_metrics),
        .loop = serialize_metrics(loop->loop.values, known_metrics),
        .teardown = serialize_metrics(loop->teardown.values, known_metrics),
    };
    return schema_make_object(time_loop_schema, &stored, summary);
}

static cJSON *serialize_mappings(const struct summary *summary,
                                 const struct occurrence_list *mappings)
{
    cJSON *array = make_array();
    for (size_t i = 0; i < mappings->count; i++) {
        struct occurrence stored = make_stored_occurrence(&mappings->items[i]);
        json_add(array, NULL, schema_make_object(mapping_schema, &stored, summary));
    }
    return array;
}

/* Returns NULL if `summary` has no peak of device memory. */
static cJSON *serialize_peak(const struct summary *summary)
{
    const struct memory_usage *memory = &summary->memory;
    if (memory->column_count == 0)
        return NULL;
    struct stored_peak stored = {
        .rank = memory->rank,
        .device = memory->device,
        .input = memory->input,
        .log_line = memory->peak_log_line,
        .mappings = serialize_mappings(summary, &memory->at_peak),
        .first_log_line = memory->first_log_line,
        .last_log_line = memory->last_log_line,
        .plot = make_array(),
    };
    for (size_t i = 0; i < memory->column_count; i++)
        json_add_number(stored.plot, NULL, memory->plot[i]);
    return schema_make_object(peak_schema, &stored, summary);
}

static cJSON *serialize_memory(const struct summary *summary)
{
    const struct memory_usage *memory = &summary->memory;
    struct stored_memory stored = {.totals = memory->totals, .peak = serialize_peak(summary)};
    if (memory->totals.live_bytes != UNKNOWN)
        stored.live_mappings = serialize_mappings(summary, &memory->at_end);
    return schema_make_object(memory_schema, &stored, summary);
}

static cJSON *serialize_ranks(const struct summary *summary)
{
    cJSON *array = make_array();
    for (size_t i = 0; i < summary->ranks.count; i++) {
        const struct rank_totals *rank = &summary->ranks.items[i];
        struct stored_rank stored = {
            .rank = rank->rank,
            .input = rank->input == ANY_INPUT ? UNKNOWN : rank->input,
            .totals = serialize_totals(summary, rank->totals, rank->memory),
            .last_operation = serialize_operation(summary, &rank->last_operation),
        };
        json_add(array, NULL, schema_make_object(rank_schema, &stored, summary));
    }
    return array;
}

static cJSON *serialize_notes(const struct summary *summary)
{
    cJSON *array = make_array();
    struct note_list notes = collect_notes(summary);
    for (size_t i = 0; i < notes.count; i++) {
        struct stored_note stored = {notes.items[i].key, notes.items[i].message};
        struct log_reference line = notes.items[i].first_line;
        line.input = get_stored_input(line.input, line.log_line);
        if (line.text)
            stored.first_line = schema_make_object(log_reference_schema, &line, summary);
        json_add(array, NULL, schema_make_object(note_schema, &stored, summary));
    }
    return array;
}

static cJSON *serialize_filters(const struct summary *summary)
{
    cJSON *object = make_object();
    for (enum filter_kind kind = 0; kind < COUNT_OF(summary->filter_expressions); kind++) {
        if (summary->filter_expressions[kind])
            json_add_string(object, get_filter_name(kind), summary->filter_expressions[kind]);
    }
    return object;
}

static cJSON *serialize_inputs(const struct summary *summary)
{
    cJSON *array = make_array();
    for (size_t i = 0; i < summary->inputs.count; i++)
        json_add(array, NULL, schema_make_object(input_schema, &summary->inputs.items[i], NULL));
    return array;
}

void summary_write_json(FILE *out, const struct summary *summary)
{
    struct stored_summary stored = {
        .format_version = SUMMARY_FORMAT_VERSION,
        .is_complete = summary->is_complete,
        .runtimes = serialize_runtime_names(summary),
        .rank_count = summary->rank_count,
        .job_rank_count = summary->job_rank_count ? summary->job_rank_count : UNKNOWN,
        .is_only_missing_ranks = summary->is_only_missing_ranks,
        .totals = serialize_totals(summary, summary->totals, summary->memory.totals),
        .times = serialize_times(summary),
        .unknown_reasons = serialize_unknown_reasons(summary),
        .rounded_totals = serialize_rounded_totals(summary),
        .coverage = serialize_coverage(summary),
        .errors = serialize_errors(summary),
        .checked_findings = summary->checked_findings,
        .findings = serialize_findings(summary),
        .step_count = summary->loop.step_count,
        .time_loop = serialize_time_loop(summary),
        .memory = serialize_memory(summary),
        .kernels = serialize_sites(&summary->kernels),
        .transfers = serialize_sites(&summary->transfers),
        .allocations = serialize_sites(&summary->allocations),
        .runtime_kernels = serialize_sites(&summary->runtime_kernels),
        .ranks = serialize_ranks(summary),
        .unrecognized_line_count = summary->unrecognized.count,
        .unrecognized_digest = summary->unrecognized.count ? summary->unrecognized.digest : UNKNOWN,
        .overlong_line_count = summary->overlong_line_count,
        .notes = serialize_notes(summary),
        .filters = serialize_filters(summary),
        .inputs = serialize_inputs(summary),
    };
    json_write(out, schema_make_object(summary_schema, &stored, summary));
}
