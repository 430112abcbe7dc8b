/* The keys of the summary JSON, in the order in which they are written. */
#include "storage/summary_fields.h"

#include "messages/labels.h"

static_assert(sizeof(enum failure_cause) == sizeof(unsigned) &&
                  sizeof(enum event_kind) == sizeof(unsigned) &&
                  sizeof(enum transfer_role) == sizeof(unsigned),
              "a SCHEMA_CHOICE member is accessed as an unsigned");

/* The offset of `member` in RECORD, which each schema defines. */
#define MEMBER(member) offsetof(RECORD, member)

/* The keys of enum metric, without the memory totals. */
#define METRIC_KEYS                                                                                \
    {                                                                                              \
        metric_infos, sizeof metric_infos[0], METRIC_COUNT                                         \
    }

/* clang-format off */

/* The source and log location of a struct occurrence at offset `base`. */
#define LOCATION_FIELDS(base)                                                                      \
    {"function", (base) + offsetof(struct occurrence, function), SCHEMA_STRING},                   \
    {"file", (base) + offsetof(struct occurrence, file), SCHEMA_STRING},                           \
    {"line", (base) + offsetof(struct occurrence, line), SCHEMA_NUMBER},                           \
    {"input", (base) + offsetof(struct occurrence, input), SCHEMA_INPUT},                          \
    {"log_line", (base) + offsetof(struct occurrence, log_line), SCHEMA_NUMBER}

/* A uint64_t[TIME_KIND_COUNT] at offset `base`. */
#define TIME_FIELDS(base)                                                                          \
    {"device_time_ns", (base) + TIME_DEVICE * sizeof(uint64_t), SCHEMA_NUMBER},                    \
    {"host_time_ns", (base) + TIME_HOST * sizeof(uint64_t), SCHEMA_NUMBER}

/* The source location of a struct site. */
#define SITE_LOCATION_FIELDS                                                                       \
    {"function", offsetof(struct site, function), SCHEMA_STRING},                                  \
    {"file", offsetof(struct site, file), SCHEMA_STRING},                                          \
    {"line", offsetof(struct site, line), SCHEMA_NUMBER}

/* clang-format on */

#define RECORD struct stored_summary
const struct schema_field summary_schema[] = {
    {"format_version", MEMBER(format_version), SCHEMA_NUMBER, SCHEMA_ON_DEMAND},
    {"complete", MEMBER(is_complete), SCHEMA_BOOL},
    {"runtimes", MEMBER(runtimes), SCHEMA_ARRAY, SCHEMA_WRITE_ONLY},
    {"ranks", MEMBER(rank_count), SCHEMA_NUMBER, SCHEMA_WRITE_ONLY},
    {"job_ranks", MEMBER(job_rank_count), SCHEMA_NUMBER, SCHEMA_OPTIONAL},
    {"only_lacks_ranks", MEMBER(is_only_missing_ranks), SCHEMA_BOOL, SCHEMA_UNCHECKED},
    {"totals", MEMBER(totals), SCHEMA_OBJECT},
    {"times", MEMBER(times), SCHEMA_OBJECT},
    {"not_recorded", MEMBER(unknown_reasons), SCHEMA_OBJECT, SCHEMA_WRITE_ONLY},
    {"approximate", MEMBER(rounded_totals), SCHEMA_OBJECT, SCHEMA_UNCHECKED},
    {"coverage", MEMBER(coverage), SCHEMA_OBJECT},
    {"errors", MEMBER(errors), SCHEMA_ARRAY},
    {"findings_checked", MEMBER(checked_findings), SCHEMA_SET, SCHEMA_UNCHECKED,
     KEY_LIST_INIT(finding_infos)},
    {"findings", MEMBER(findings), SCHEMA_ARRAY, SCHEMA_UNCHECKED},
    {"steps", MEMBER(step_count), SCHEMA_NUMBER, SCHEMA_OPTIONAL},
    {"time_loop", MEMBER(time_loop), SCHEMA_OBJECT, SCHEMA_ON_DEMAND},
    {"memory", MEMBER(memory), SCHEMA_OBJECT, SCHEMA_UNCHECKED},
    {"kernels", MEMBER(kernels), SCHEMA_ARRAY},
    {"transfers", MEMBER(transfers), SCHEMA_ARRAY},
    {"allocations", MEMBER(allocations), SCHEMA_ARRAY},
    {"runtime_kernels", MEMBER(runtime_kernels), SCHEMA_ARRAY},
    {"per_rank", MEMBER(ranks), SCHEMA_ARRAY},
    {"unrecognized_lines", MEMBER(unrecognized_line_count), SCHEMA_NUMBER},
    {"unrecognized_digest", MEMBER(unrecognized_digest), SCHEMA_NUMBER, SCHEMA_OPTIONAL},
    {"overlong_lines", MEMBER(overlong_line_count), SCHEMA_NUMBER,
     SCHEMA_OPTIONAL | SCHEMA_ON_DEMAND},
    {"notes", MEMBER(notes), SCHEMA_ARRAY},
    {"filters", MEMBER(filters), SCHEMA_OBJECT},
    {"inputs", MEMBER(inputs), SCHEMA_ARRAY},
    {0},
};
#undef RECORD

#define RECORD struct stored_coverage
const struct schema_field coverage_schema[] = {
    {"logged", MEMBER(coverage.logged_metrics), SCHEMA_SET, .keys = METRIC_KEYS},
    {"with_gaps", MEMBER(coverage.incomplete_metrics), SCHEMA_SET, .keys = METRIC_KEYS},
    {"with_unread_lines", MEMBER(coverage.undercounted_metrics), SCHEMA_SET, SCHEMA_UNCHECKED,
     METRIC_KEYS},
    {"may_be_overcounted", MEMBER(coverage.overcounted_metrics), SCHEMA_SET, SCHEMA_UNCHECKED,
     METRIC_KEYS},
    {"only_repeats_others", MEMBER(is_secondary_source), SCHEMA_BOOL, SCHEMA_UNCHECKED},
    {"places_dropped", MEMBER(coverage.locations_unreliable), SCHEMA_BOOL, SCHEMA_UNCHECKED},
    {"tables_interleaved", MEMBER(coverage.tables_interleaved), SCHEMA_BOOL, SCHEMA_UNCHECKED},
    {0},
};
#undef RECORD

#define RECORD struct stored_error
const struct schema_field error_schema[] = {
    {"origin", MEMBER(origin), SCHEMA_STRING, SCHEMA_UNCHECKED},
    {"kind", MEMBER(cause), SCHEMA_CHOICE, .keys = KEY_LIST_INIT(failure_cause_infos)},
    {"message", MEMBER(occurrence.name), SCHEMA_STRING},
    LOCATION_FIELDS(MEMBER(occurrence)),
    {"time_ns", MEMBER(time_ns), SCHEMA_NUMBER},
    {"rank", MEMBER(rank), SCHEMA_NUMBER},
    {"count", MEMBER(occurrence.count), SCHEMA_NUMBER, SCHEMA_DEFAULT_ONE},
    {"explanation", MEMBER(explanation), SCHEMA_ARRAY, SCHEMA_UNCHECKED},
    {"fix", MEMBER(fix), SCHEMA_STRING, SCHEMA_UNCHECKED},
    {0},
};
#undef RECORD

const char *get_error_origin(enum failure_cause cause)
{
    return is_launcher_cause(cause) ? "launcher" : "runtime";
}

#define RECORD struct stored_finding
const struct schema_field finding_schema[] = {
    {"id", MEMBER(key), SCHEMA_STRING},
    {"severity", MEMBER(is_warning), SCHEMA_CHOICE, .keys = KEY_LIST_INIT(severity_keys)},
    {"message", MEMBER(message.text), SCHEMA_STRING},
    {"fix", MEMBER(message.fix), SCHEMA_STRING},
    {"name", MEMBER(occurrence.name), SCHEMA_STRING},
    LOCATION_FIELDS(MEMBER(occurrence)),
    {"count", MEMBER(occurrence.count), SCHEMA_NUMBER, SCHEMA_DEFAULT_ONE},
    {"bytes", MEMBER(occurrence.bytes), SCHEMA_NUMBER, SCHEMA_OPTIONAL},
    {"rank", MEMBER(outlier_rank), SCHEMA_NUMBER, SCHEMA_WRITE_ONLY},
    {"parameters", MEMBER(parameters), SCHEMA_OBJECT, SCHEMA_UNCHECKED | SCHEMA_OMIT_IF_NULL},
    {0},
};
#undef RECORD

#define RECORD struct stored_parameters
const struct schema_field parameters_schema[] = {
    {"operation", MEMBER(operation), SCHEMA_STRING},
    {"locations", MEMBER(location_count), SCHEMA_NUMBER},
    {"openacc", MEMBER(is_openacc), SCHEMA_BOOL, SCHEMA_UNCHECKED},
    {"openmp", MEMBER(is_openmp), SCHEMA_BOOL, SCHEMA_UNCHECKED},
    {0},
};
#undef RECORD

#define RECORD struct finding
const struct schema_field *const extra_parameter_schemas[FINDING_COUNT] = {
    [FINDING_HOST_FALLBACK] =
        (const struct schema_field[]){{"log_text", MEMBER(occurrence.name), SCHEMA_STRING}, {0}},
    [FINDING_REPEATED_TRANSFER] =
        (const struct schema_field[]){{"mappings", MEMBER(mapping_count), SCHEMA_NUMBER}, {0}},
    [FINDING_SERIAL_KERNEL] =
        (const struct schema_field[]){{"block", MEMBER(block), SCHEMA_NUMBER}, {0}},
    [FINDING_REGISTER_SPILL] =
        (const struct schema_field[]){{"resources", MEMBER(resources), SCHEMA_RESOURCES}, {0}},
};
#undef RECORD

#define RECORD struct stored_operation
const struct schema_field operation_schema[] = {
    {"kind", MEMBER(kind), SCHEMA_STRING},
    {"name", MEMBER(occurrence.name), SCHEMA_STRING},
    LOCATION_FIELDS(MEMBER(occurrence)),
    {0},
};
#undef RECORD

#define RECORD struct stored_time_loop
const struct schema_field time_loop_schema[] = {
    {"pattern", MEMBER(pattern), SCHEMA_STRING},
    {"marker", MEMBER(marker), SCHEMA_OBJECT},
    {"rank", MEMBER(rank), SCHEMA_NUMBER},
    {"first_step", MEMBER(first_step), SCHEMA_NUMBER},
    {"setup", MEMBER(setup), SCHEMA_OBJECT, SCHEMA_UNCHECKED},
    {"loop", MEMBER(loop), SCHEMA_OBJECT, SCHEMA_UNCHECKED},
    {"teardown", MEMBER(teardown), SCHEMA_OBJECT, SCHEMA_UNCHECKED},
    {0},
};
#undef RECORD

#define RECORD struct stored_memory
const struct schema_field memory_schema[] = {
    {"peak_mapped_bytes", MEMBER(totals.peak_bytes), SCHEMA_NUMBER, SCHEMA_ON_DEMAND},
    {"still_mapped_bytes", MEMBER(totals.live_bytes), SCHEMA_NUMBER, SCHEMA_ON_DEMAND},
    {"peak", MEMBER(peak), SCHEMA_OBJECT, SCHEMA_UNCHECKED},
    {"still_mapped", MEMBER(live_mappings), SCHEMA_ARRAY, SCHEMA_UNCHECKED},
    {0},
};
#undef RECORD

#define RECORD struct stored_peak
const struct schema_field peak_schema[] = {
    {"rank", MEMBER(rank), SCHEMA_NUMBER},
    {"device", MEMBER(device), SCHEMA_NUMBER},
    {"input", MEMBER(input), SCHEMA_INPUT},
    {"log_line", MEMBER(log_line), SCHEMA_NUMBER},
    {"holders", MEMBER(mappings), SCHEMA_ARRAY},
    {"first_log_line", MEMBER(first_log_line), SCHEMA_NUMBER},
    {"last_log_line", MEMBER(last_log_line), SCHEMA_NUMBER},
    {"plot", MEMBER(plot), SCHEMA_ARRAY},
    {0},
};
#undef RECORD

#define RECORD struct occurrence
const struct schema_field mapping_schema[] = {
    {"variable", MEMBER(name), SCHEMA_STRING},
    LOCATION_FIELDS(0),
    {"count", MEMBER(count), SCHEMA_NUMBER, SCHEMA_DEFAULT_ONE},
    {"bytes", MEMBER(bytes), SCHEMA_NUMBER, SCHEMA_OPTIONAL},
    {0},
};
#undef RECORD

#define RECORD struct site
static const struct schema_field kernel_schema[] = {
    {"name", MEMBER(name), SCHEMA_STRING},
    SITE_LOCATION_FIELDS,
    {"launches", MEMBER(count), SCHEMA_NUMBER},
    {"grid", MEMBER(grid), SCHEMA_RANGE},
    {"block", MEMBER(block), SCHEMA_RANGE},
    {"resources", MEMBER(resources), SCHEMA_RESOURCES},
    TIME_FIELDS(MEMBER(time_ns)),
    {"runtime", MEMBER(runtime), SCHEMA_RUNTIME},
    {0},
};

static const struct schema_field transfer_schema[] = {
    {"variable", MEMBER(name), SCHEMA_STRING},
    {"direction", MEMBER(kind), SCHEMA_CHOICE, .keys = KEY_LIST_INIT(event_kind_infos)},
    {"role", MEMBER(role), SCHEMA_CHOICE, .keys = KEY_LIST_INIT(role_keys)},
    SITE_LOCATION_FIELDS,
    {"count", MEMBER(count), SCHEMA_NUMBER},
    {"bytes", MEMBER(bytes), SCHEMA_NUMBER},
    TIME_FIELDS(MEMBER(time_ns)),
    {"runtime", MEMBER(runtime), SCHEMA_RUNTIME},
    {0},
};

static const struct schema_field allocation_schema[] = {
    {"variable", MEMBER(name), SCHEMA_STRING},
    SITE_LOCATION_FIELDS,
    {"count", MEMBER(count), SCHEMA_NUMBER},
    {"bytes", MEMBER(bytes), SCHEMA_NUMBER},
    TIME_FIELDS(MEMBER(time_ns)),
    {"runtime", MEMBER(runtime), SCHEMA_RUNTIME},
    {0},
};
#undef RECORD

const struct schema_field *get_site_schema(enum event_kind kind)
{
    if (kind == EVENT_LAUNCH || kind == EVENT_RUNTIME_LAUNCH)
        return kernel_schema;
    return is_transfer_kind(kind) ? transfer_schema : allocation_schema;
}

const struct schema_field times_schema[] = {TIME_FIELDS(0), {0}};

#define RECORD struct stored_rank
const struct schema_field rank_schema[] = {
    {"rank", MEMBER(rank), SCHEMA_NUMBER},
    {"input_index", MEMBER(input), SCHEMA_NUMBER},
    {"totals", MEMBER(totals), SCHEMA_OBJECT},
    {"last_operation", MEMBER(last_operation), SCHEMA_OBJECT, SCHEMA_UNCHECKED},
    {0},
};
#undef RECORD

#define RECORD struct stored_note
const struct schema_field note_schema[] = {
    {"id", MEMBER(key), SCHEMA_STRING},
    {"message", MEMBER(message), SCHEMA_STRING, SCHEMA_OPTIONAL},
    {"first_line", MEMBER(first_line), SCHEMA_OBJECT, SCHEMA_UNCHECKED | SCHEMA_OMIT_IF_NULL},
    {0},
};
#undef RECORD

#define RECORD struct log_reference
const struct schema_field log_reference_schema[] = {
    {"input", MEMBER(input), SCHEMA_INPUT},
    {"log_line", MEMBER(log_line), SCHEMA_NUMBER},
    {"text", MEMBER(text), SCHEMA_STRING},
    {0},
};
#undef RECORD

#define RECORD struct input_summary
const struct schema_field input_schema[] = {
    {"name", MEMBER(name), SCHEMA_STRING},
    {"lines", MEMBER(line_count), SCHEMA_NUMBER},
    {"problem", MEMBER(error_message), SCHEMA_STRING},
    {0},
};
#undef RECORD
