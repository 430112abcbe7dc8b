/* The schema of each object in the summary JSON. Where JSON differs from the model, the record is a
 * `stored_` struct, which summary_writer.c and summary_reader.c convert. Objects whose keys come
 * from a descriptor table (totals, times, filters) have no schema. */
#pragma once

#include <cjson/cJSON.h>

#include "offlog/summary.h"
#include "storage/schema.h"

/* The metrics of the first release. A stored summary that lacks one of them is corrupt; any other
 * total that it lacks is unknown. Never add to this set. */
enum {
    REQUIRED_METRICS = METRIC_BIT(METRIC_LAUNCHES) | METRIC_BIT(METRIC_H2D_COUNT) |
                       METRIC_BIT(METRIC_H2D_BYTES) | METRIC_BIT(METRIC_D2H_COUNT) |
                       METRIC_BIT(METRIC_D2H_BYTES) | METRIC_BIT(METRIC_ALLOC_COUNT) |
                       METRIC_BIT(METRIC_ALLOC_BYTES) | METRIC_BIT(METRIC_FREE_COUNT),
};

/* The root object. */
struct stored_summary {
    uint64_t format_version;
    bool is_complete;
    cJSON *runtimes;
    uint64_t rank_count;
    uint64_t job_rank_count; /* UNKNOWN where the model has 0 */
    bool is_only_missing_ranks;
    cJSON *totals;
    cJSON *times;
    cJSON *unknown_reasons;
    cJSON *rounded_totals;
    cJSON *coverage;
    cJSON *errors;
    unsigned checked_findings;
    cJSON *findings;
    uint64_t step_count;
    cJSON *time_loop;
    cJSON *memory;
    cJSON *kernels;
    cJSON *transfers;
    cJSON *allocations;
    cJSON *runtime_kernels;
    cJSON *ranks;
    uint64_t unrecognized_line_count;
    uint64_t unrecognized_digest;
    uint64_t overlong_line_count;
    cJSON *notes;
    cJSON *filters;
    cJSON *inputs;
};
extern const struct schema_field summary_schema[];

struct stored_coverage {
    struct coverage coverage;
    bool is_secondary_source; /* the negation of coverage.is_primary_source */
};
extern const struct schema_field coverage_schema[];

struct stored_error {
    const char *origin; /* from get_error_origin() */
    enum failure_cause cause;
    struct occurrence occurrence; /* its name is the error message */
    uint64_t time_ns;
    uint64_t rank;
    cJSON *explanation;
    const char *fix;
};
extern const struct schema_field error_schema[];

/* Returns "launcher" or "runtime". It distinguishes the two causes whose key is "other". */
const char *get_error_origin(enum failure_cause cause);

struct stored_finding {
    const char *key;     /* may be unknown to this release */
    unsigned is_warning; /* an index into severity_keys */
    struct stored_message message;
    struct occurrence occurrence;
    uint64_t outlier_rank;
    cJSON *parameters;
};
extern const struct schema_field finding_schema[];

/* The data from which a finding's message is built, besides its occurrence. */
struct stored_parameters {
    const char *operation; /* the key of a counted enum event_kind, or NULL */
    uint64_t location_count;
    bool is_openacc;
    bool is_openmp;
};
extern const struct schema_field parameters_schema[];

/* By enum finding_id: further keys of the parameters object, or NULL. The record is struct
 * finding. */
extern const struct schema_field *const extra_parameter_schemas[FINDING_COUNT];

/* A rank's last operation, or a step marker. */
struct stored_operation {
    const char *kind; /* the key of an enum event_kind, or "line" for a line of program output */
    struct occurrence occurrence;
};
extern const struct schema_field operation_schema[];

struct stored_time_loop {
    const char *pattern;
    cJSON *marker;
    uint64_t rank;
    uint64_t first_step;
    cJSON *setup;
    cJSON *loop;
    cJSON *teardown;
};
extern const struct schema_field time_loop_schema[];

struct stored_memory {
    struct memory_totals totals;
    cJSON *peak;
    cJSON *live_mappings;
};
extern const struct schema_field memory_schema[];

struct stored_peak {
    uint64_t rank;
    uint64_t device;
    size_t input;
    uint64_t log_line;
    cJSON *mappings;
    uint64_t first_log_line;
    uint64_t last_log_line;
    cJSON *plot;
};
extern const struct schema_field peak_schema[];

struct stored_rank {
    uint64_t rank;
    uint64_t input; /* UNKNOWN for ANY_INPUT */
    cJSON *totals;
    cJSON *last_operation;
};
extern const struct schema_field rank_schema[];

struct stored_note {
    const char *key; /* may be unknown to this release */
    const char *message;
    cJSON *first_line;
};
extern const struct schema_field note_schema[];

/* Returns the schema of a struct site of `kind`. */
const struct schema_field *get_site_schema(enum event_kind kind);

extern const struct schema_field input_schema[];         /* of struct input_summary */
extern const struct schema_field log_reference_schema[]; /* of struct log_reference */
extern const struct schema_field mapping_schema[];       /* of struct occurrence */
extern const struct schema_field times_schema[];         /* of uint64_t[TIME_KIND_COUNT] */
