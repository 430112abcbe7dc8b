/* Reads the records of storage/summary_fields.h, checks that they are consistent, and converts them
 * to a summary. */
#include <inttypes.h>

#include "messages/notes.h"
#include "storage/schema_reader.h"
#include "storage/summary_fields.h"
#include "storage/summary_json.h"
#include "util/json.h"
#include "util/message.h"
#include "util/string_buffer.h"

static const cJSON *get_first_child(const cJSON *container)
{
    return container ? container->child : NULL;
}

/* Iterates over an array or object. `container` may be NULL. */
#define FOR_EACH_IN(item, container)                                                               \
    for (const cJSON *(item) = get_first_child(container); (item); (item) = (item)->next)

/* The state of one summary_read_json() call. */
struct summary_reader {
    struct schema_reader schema;
    struct summary *summary; /* the output */
    const cJSON *root;       /* the object that `stored` is read from */
    struct stored_summary stored;
};

static void read_root_member(struct summary_reader *reader, void *member)
{
    schema_read_member(&reader->schema, summary_schema, reader->root, &reader->stored, member);
}

static void reject_root_member(struct summary_reader *reader, const void *member)
{
    schema_reject_member(&reader->schema, summary_schema, &reader->stored, member);
}

static void read_inputs(struct summary_reader *reader)
{
    struct summary *summary = reader->summary;
    FOR_EACH_IN (item, reader->stored.inputs) {
        struct input_summary input = {0};
        schema_read_fields(&reader->schema, input_schema, item, &input);
        schema_register_input(&reader->schema, input.name, summary->inputs.count);
        *VECTOR_APPEND(&summary->inputs) = input;
    }
    if (summary->inputs.count == 0)
        reject_root_member(reader, &reader->stored.inputs);
}

static void read_filters(struct summary_reader *reader)
{
    struct summary *summary = reader->summary;
    for (enum filter_kind kind = 0; kind < COUNT_OF(summary->filter_expressions); kind++) {
        const cJSON *item = json_find_member(reader->stored.filters, get_filter_name(kind));
        const char *expression = json_intern_string(item);
        /* An empty expression interns to NULL, but is still a filter. */
        summary->filter_expressions[kind] = item && !expression ? "" : expression;
    }
}

/* Returns the sentence of `message` that quotes the first unrecognized line, or NULL. Files written
 * before the unrecognized-lines note had a first_line object contain the line only there. This is
 * the only English that is parsed from a stored file, and its wording must never change. */
static const char *parse_legacy_unrecognized_message(const char *message)
{
    const char *sentence = message ? strstr(message, "The first is line ") : NULL;
    return sentence ? intern_name(view_from_cstr(sentence)) : NULL;
}

static void read_unrecognized_lines_note(struct summary_reader *reader,
                                         const struct stored_note *note)
{
    struct summary *summary = reader->summary;
    if (!cJSON_IsObject(note->first_line)) {
        summary->unrecognized.stored_location = parse_legacy_unrecognized_message(note->message);
        return;
    }
    struct log_reference line;
    schema_read_fields(&reader->schema, log_reference_schema, note->first_line, &line);
    summary->unrecognized.first_text = line.text;
    summary->unrecognized.first_log_line = line.log_line;
    summary->unrecognized_input = line.input;
}

/* Reads the notes and the counts of unparsed lines. Skips a note that only a later release
 * knows. */
static void read_notes(struct summary_reader *reader)
{
    struct summary *summary = reader->summary;
    summary->unrecognized.count = reader->stored.unrecognized_line_count;
    summary->unrecognized.digest = reader->stored.unrecognized_digest;
    FOR_EACH_IN (item, reader->stored.notes) {
        struct stored_note note;
        schema_read_fields(&reader->schema, note_schema, item, &note);
        if (note.key && strcmp(note.key, UNRECOGNIZED_LINES_NOTE_KEY) == 0)
            read_unrecognized_lines_note(reader, &note);
        size_t index = key_list_find(KEY_LIST(note_infos), note.key);
        if (index == SIZE_MAX)
            continue;
        summary->note_flags |= 1U << index;
        if (cJSON_IsObject(note.first_line))
            schema_read_fields(&reader->schema, log_reference_schema, note.first_line,
                               &summary->note_lines[index]);
    }
    if (summary->note_flags & NOTE_OVERLONG_LINE) {
        read_root_member(reader, &reader->stored.overlong_line_count);
        summary->overlong_line_count = reader->stored.overlong_line_count;
    }
}

static void read_coverage(struct summary_reader *reader)
{
    FOR_EACH_IN (item, reader->stored.coverage) {
        struct stored_coverage stored = {.coverage.is_present = true};
        enum runtime runtime = schema_parse_runtime(&reader->schema, item->string);
        schema_read_fields(&reader->schema, coverage_schema, item, &stored);
        stored.coverage.is_primary_source = !stored.is_secondary_source;
        reader->summary->coverage[runtime] = stored.coverage;
    }
}

/* Appends the sites in `array` to `sites`. For transfers, `kind` is either direction. */
static void read_sites(struct summary_reader *reader, const cJSON *array, enum event_kind kind,
                       struct site_list *sites)
{
    const struct schema_field *schema = get_site_schema(kind);
    const struct site empty_site = {.kind = kind,
                                    .grid = {UNKNOWN, 0},
                                    .block = {UNKNOWN, 0},
                                    .resources = make_unknown_resources(),
                                    .log_line = UNKNOWN};
    FOR_EACH_IN (item, array) {
        struct site *site = VECTOR_APPEND(sites);
        *site = empty_site;
        schema_read_fields(&reader->schema, schema, item, site);
        if (is_transfer_kind(kind) && !is_transfer_kind(site->kind))
            schema_reject_member(&reader->schema, schema, site, &site->kind);
    }
}

/* Returns the value of `total`, an enum metric or enum memory_total, in `object`. */
static uint64_t read_total(struct summary_reader *reader, const cJSON *object, unsigned total)
{
    return schema_read_number(&reader->schema, object, metric_infos[total].key,
                              METRIC_BIT(total) & REQUIRED_METRICS ? 0 : SCHEMA_OPTIONAL);
}

static struct memory_totals read_memory_totals(struct summary_reader *reader, const cJSON *object)
{
    struct memory_totals totals;
    totals.peak_bytes = read_total(reader, object, TOTAL_PEAK_BYTES);
    totals.live_bytes = read_total(reader, object, TOTAL_LIVE_BYTES);
    return totals;
}

/* Returns the metrics whose totals equal the sums over the site lists. */
static unsigned get_listed_metrics(void)
{
    unsigned metrics = 0;
    for (enum event_kind kind = 0; kind < COUNTED_KIND_COUNT; kind++)
        metrics |= is_listed_kind(kind) ? get_kind_metrics(kind) : 0;
    return metrics;
}

/* Reads the totals, after read_sites(). The sum of the sites must equal a known total, and is the
 * lower bound of a null one. */
static void read_totals(struct summary_reader *reader)
{
    struct summary *summary = reader->summary;
    struct metric_totals site_sums = sum_listed_sites(summary);
    unsigned listed_metrics = get_listed_metrics();
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        const char *key = metric_infos[metric].key;
        uint64_t exact = read_total(reader, reader->stored.totals, metric);
        uint64_t rounded = schema_read_number(&reader->schema, reader->stored.rounded_totals, key,
                                              SCHEMA_OPTIONAL);
        summary->totals[metric] = site_sums.values[metric];
        if (rounded != UNKNOWN) {
            summary->rounded_metrics |= METRIC_BIT(metric);
            summary->totals[metric] = rounded;
        }
        if (exact != UNKNOWN) {
            summary->known_metrics |= METRIC_BIT(metric);
            summary->totals[metric] = exact;
            if (listed_metrics & METRIC_BIT(metric) && exact != site_sums.values[metric])
                schema_reject_key(&reader->schema, key);
        }
    }
    summary->memory.totals = read_memory_totals(reader, reader->stored.totals);
}

static void read_times(struct summary_reader *reader)
{
    for (enum event_kind kind = 0; kind < COUNTED_KIND_COUNT; kind++) {
        uint64_t *time_ns = reader->summary->time_ns[kind];
        const cJSON *object = json_find_member(reader->stored.times, event_kind_infos[kind].key);
        if (object || get_kind_metrics(kind) & REQUIRED_METRICS)
            schema_read_fields(&reader->schema, times_schema, object, time_ns);
        else /* the kind is newer than the file */
            time_ns[TIME_DEVICE] = time_ns[TIME_HOST] = UNKNOWN;
    }
}

static struct stored_operation read_operation(struct summary_reader *reader, const cJSON *object)
{
    struct stored_operation operation = {.occurrence = {.count = 1, .bytes = UNKNOWN}};
    schema_read_fields(&reader->schema, operation_schema, object, &operation);
    return operation;
}

static struct occurrence read_last_operation(struct summary_reader *reader, const cJSON *object)
{
    struct stored_operation operation = read_operation(reader, object);
    size_t kind = key_list_find(KEY_LIST(event_kind_infos), operation.kind);
    if (kind == SIZE_MAX)
        schema_reject_member(&reader->schema, operation_schema, &operation, &operation.kind);
    else
        operation.occurrence.kind = (enum event_kind)kind;
    return operation.occurrence;
}

/* Reads the ranks, after read_totals(). A rank's null total reads as 0 if the lower bound for the
 * whole run is 0. */
static void read_ranks(struct summary_reader *reader)
{
    struct summary *summary = reader->summary;
    FOR_EACH_IN (item, reader->stored.ranks) {
        struct stored_rank stored;
        schema_read_fields(&reader->schema, rank_schema, item, &stored);
        bool has_input = stored.input != UNKNOWN;
        if (has_input ? stored.input >= summary->inputs.count : stored.rank == UNKNOWN)
            schema_reject_member(&reader->schema, rank_schema, &stored, &stored.input);

        struct rank_totals rank = {stored.rank, has_input ? stored.input : ANY_INPUT};
        for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
            uint64_t value = read_total(reader, stored.totals, metric);
            rank.totals[metric] = value == UNKNOWN && summary->totals[metric] == 0 ? 0 : value;
        }
        rank.memory = read_memory_totals(reader, stored.totals);
        if (cJSON_IsObject(stored.last_operation))
            rank.last_operation = read_last_operation(reader, stored.last_operation);
        *VECTOR_APPEND(&summary->ranks) = rank;
    }
}

/* Returns the strings in `array`, each followed by a newline, as one interned string. */
static const char *join_explanation_lines(const cJSON *array)
{
    struct string_buffer lines = {0};
    FOR_EACH_IN (item, array) {
        const char *line = json_intern_string(item);
        buffer_append(&lines, view_from_cstr(line ? line : ""));
        buffer_append(&lines, view_from_cstr("\n"));
    }
    const char *text = intern_bytes(buffer_get_view(&lines).start, lines.length);
    buffer_release(&lines);
    return text;
}

static struct failure read_failure(struct summary_reader *reader, const cJSON *object)
{
    struct stored_error stored;
    schema_read_fields(&reader->schema, error_schema, object, &stored);
    const struct occurrence *occurrence = &stored.occurrence;
    if (occurrence->count == 0)
        schema_reject_member(&reader->schema, error_schema, &stored, &occurrence->count);
    if (stored.cause == CAUSE_OTHER && stored.origin &&
        strcmp(stored.origin, get_error_origin(CAUSE_LAUNCHER_OTHER)) == 0)
        stored.cause = CAUSE_LAUNCHER_OTHER;

    struct source_location location = {occurrence->file, occurrence->function, occurrence->line};
    return (struct failure){
        .first_report = {.kind = EVENT_ERROR,
                         .runtime = RUNTIME_NONE,
                         .cause = (uint8_t)stored.cause,
                         .log_line = occurrence->log_line,
                         .rank = stored.rank,
                         .name = occurrence->name,
                         .location = intern_location(location),
                         .time_ns = stored.time_ns},
        .input = occurrence->input,
        .function = occurrence->function,
        .count = occurrence->count,
        .stored_message = {join_explanation_lines(stored.explanation), stored.fix},
    };
}

static void read_parameters(struct summary_reader *reader, const cJSON *object,
                            struct finding *finding)
{
    struct stored_parameters stored;
    schema_read_fields(&reader->schema, parameters_schema, object, &stored);
    size_t kind = key_list_find(KEY_LIST(event_kind_infos), stored.operation);
    /* Every kind that is not counted is stored as null, so any one of them can stand for it. */
    bool is_counted = kind != SIZE_MAX && is_counted_kind((enum event_kind)kind);
    finding->occurrence.kind = is_counted ? (enum event_kind)kind : EVENT_EMPTY_MAP;
    finding->location_count = stored.location_count;
    finding->models =
        (stored.is_openacc ? EVENT_FLAG_OPENACC : 0) | (stored.is_openmp ? EVENT_FLAG_OPENMP : 0);
    /* Sites do not store their models, which a finding needs if it is recomputed after a merge. */
    reader->summary->models |= finding->models;
    if (extra_parameter_schemas[finding->id])
        schema_read_fields(&reader->schema, extra_parameter_schemas[finding->id], object, finding);
}

/* Appends the finding in `object`, unless only a later release knows it. Its stored message is kept
 * only if it has no parameters to rebuild the message from. */
static void read_finding(struct summary_reader *reader, const cJSON *object)
{
    struct stored_finding stored = {0};
    schema_read_fields(&reader->schema, finding_schema, object, &stored);
    if (!stored.message.text || !stored.message.fix)
        schema_reject_member(&reader->schema, finding_schema, &stored, &stored.message.text);
    size_t id = key_list_find(KEY_LIST(finding_infos), stored.key);
    if (id == SIZE_MAX)
        return;

    struct finding finding = {
        .id = (enum finding_id)id,
        .is_warning = stored.is_warning,
        .occurrence = stored.occurrence,
    };
    if (cJSON_IsObject(stored.parameters)) {
        read_parameters(reader, stored.parameters, &finding);
        /* The message of tiny-transfers divides by the count. */
        if (finding.id == FINDING_TINY_TRANSFERS && stored.occurrence.count == 0)
            schema_reject_member(&reader->schema, finding_schema, &stored,
                                 &stored.occurrence.count);
    } else {
        finding.stored_message = stored.message;
    }
    *VECTOR_APPEND(&reader->summary->findings) = finding;
}

/* Returns the totals of one phase of the loop, and removes its null metrics from
 * `*known_metrics`. */
static struct metric_totals read_phase_totals(struct summary_reader *reader, const cJSON *object,
                                              unsigned *known_metrics)
{
    struct metric_totals totals;
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        totals.values[metric] = read_total(reader, object, metric);
        if (totals.values[metric] == UNKNOWN)
            *known_metrics &= ~METRIC_BIT(metric);
    }
    return totals;
}

static void read_time_loop(struct summary_reader *reader)
{
    struct time_loop *loop = &reader->summary->loop;
    loop->step_count = reader->stored.step_count;
    if (loop->step_count == UNKNOWN)
        return;
    if (loop->step_count == 0)
        reject_root_member(reader, &reader->stored.step_count);
    read_root_member(reader, &reader->stored.time_loop);
    struct stored_time_loop stored;
    schema_read_fields(&reader->schema, time_loop_schema, reader->stored.time_loop, &stored);

    struct stored_operation marker = read_operation(reader, stored.marker);
    loop->marker = marker.occurrence;
    if (key_list_find(KEY_LIST(event_kind_infos), marker.kind) == EVENT_LAUNCH) {
        loop->marker.kind = EVENT_LAUNCH;
        loop->marker_kind = stored.pattern ? MARKER_USER_KERNEL : MARKER_AUTO_KERNEL;
    } else {
        loop->marker.kind = EVENT_STEP_MARKER;
        loop->marker_kind = MARKER_SAVED_LINE;
    }
    reader->summary->step_expression = stored.pattern;
    loop->rank = stored.rank;
    loop->input = loop->marker.input;
    loop->first_step = stored.first_step;
    loop->known_metrics = ALL_METRICS;
    loop->setup = read_phase_totals(reader, stored.setup, &loop->known_metrics);
    loop->loop = read_phase_totals(reader, stored.loop, &loop->known_metrics);
    loop->teardown = read_phase_totals(reader, stored.teardown, &loop->known_metrics);
}

static void read_mappings(struct summary_reader *reader, const cJSON *array,
                          struct occurrence_list *mappings)
{
    FOR_EACH_IN (item, array) {
        struct occurrence mapping = {.kind = EVENT_ALLOC};
        schema_read_fields(&reader->schema, mapping_schema, item, &mapping);
        *VECTOR_APPEND(mappings) = mapping;
    }
}

static void read_peak(struct summary_reader *reader, const cJSON *object)
{
    struct memory_usage *memory = &reader->summary->memory;
    struct stored_peak stored;
    schema_read_fields(&reader->schema, peak_schema, object, &stored);
    memory->rank = stored.rank;
    memory->device = stored.device;
    memory->input = stored.input;
    memory->peak_log_line = stored.log_line;
    memory->first_log_line = stored.first_log_line;
    memory->last_log_line = stored.last_log_line;
    read_mappings(reader, stored.mappings, &memory->at_peak);
    FOR_EACH_IN (item, stored.plot) {
        uint64_t bytes;
        if (memory->column_count == MAX_PLOT_COLUMNS || !json_read_number(item, &bytes) ||
            bytes > memory->totals.peak_bytes)
            schema_reject_member(&reader->schema, peak_schema, &stored, &stored.plot);
        else
            memory->plot[memory->column_count++] = bytes;
    }
}

/* Reads the device memory, after read_notes() and read_totals(). */
static void read_memory(struct summary_reader *reader)
{
    struct memory_usage *memory = &reader->summary->memory;
    const cJSON *object = reader->stored.memory;
    struct stored_memory stored = {0};
    schema_read_fields(&reader->schema, memory_schema, object, &stored);
    if (reader->summary->note_flags & NOTE_UNLOGGED_ALLOCATIONS) {
        /* The totals object has null for these lower bounds. */
        schema_read_member(&reader->schema, memory_schema, object, &stored,
                           &stored.totals.peak_bytes);
        schema_read_member(&reader->schema, memory_schema, object, &stored,
                           &stored.totals.live_bytes);
        memory->totals = stored.totals;
    }
    read_mappings(reader, stored.live_mappings, &memory->at_end);
    if (cJSON_IsObject(stored.peak))
        read_peak(reader, stored.peak);
}

/* Reads all that follows the format version. */
static void read_contents(struct summary_reader *reader)
{
    struct summary *summary = reader->summary;
    struct stored_summary *stored = &reader->stored;
    schema_read_fields(&reader->schema, summary_schema, reader->root, stored);
    /* Missing ranks are checked again after merging, which may supply them. */
    summary->is_complete = stored->is_complete || stored->is_only_missing_ranks;
    summary->is_only_missing_ranks = stored->is_only_missing_ranks;
    summary->job_rank_count = stored->job_rank_count == UNKNOWN ? 0 : stored->job_rank_count;
    summary->checked_findings = stored->checked_findings;

    read_inputs(reader); /* first, since other objects refer to inputs by name */
    read_filters(reader);
    read_notes(reader);
    read_coverage(reader);
    read_sites(reader, stored->kernels, EVENT_LAUNCH, &summary->kernels);
    read_sites(reader, stored->transfers, EVENT_H2D, &summary->transfers);
    read_sites(reader, stored->allocations, EVENT_ALLOC, &summary->allocations);
    read_sites(reader, stored->runtime_kernels, EVENT_RUNTIME_LAUNCH, &summary->runtime_kernels);
    read_totals(reader);
    read_times(reader);
    read_ranks(reader);
    FOR_EACH_IN (item, stored->errors)
        *VECTOR_APPEND(&summary->failures) = read_failure(reader, item);
    FOR_EACH_IN (item, stored->findings)
        read_finding(reader, item);
    read_time_loop(reader);
    read_memory(reader);
}

/* Returns NULL, or why `reader->root` is rejected. */
static const char *read_summary(struct summary_reader *reader)
{
    uint64_t *version = &reader->stored.format_version;
    read_root_member(reader, version);
    if (*version != UNKNOWN && *version > SUMMARY_FORMAT_VERSION)
        return format_message("it is a summary of format version %" PRIu64
                              ", and this offlog reads up to %d; upgrade offlog",
                              *version, SUMMARY_FORMAT_VERSION);
    if (*version != SUMMARY_FORMAT_VERSION)
        reject_root_member(reader, version);
    read_contents(reader);
    if (!reader->schema.invalid_key)
        return NULL;
    return format_message("corrupt summary: key '%s' is missing or invalid",
                          reader->schema.invalid_key);
}

const char *summary_read_json(struct string_view json, struct summary *summary)
{
    *summary = (struct summary){0};
    struct json_document document;
    json_parse(&document, json);
    struct summary_reader reader = {.summary = summary, .root = document.root};
    schema_reader_init(&reader.schema);
    const char *error_message =
        document.root ? read_summary(&reader)
                      : format_message("corrupt summary: JSON syntax error at line %" PRIu64,
                                       document.error_line);
    schema_reader_release(&reader.schema);
    json_release(&document);
    return error_message;
}
