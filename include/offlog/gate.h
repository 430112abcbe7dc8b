/* Evaluates a run against a gate configuration, to pass or fail a CI job. */
#pragma once

#include "analysis/operation_log.h"
#include "offlog/error.h"
#include "offlog/gate_config.h"
#include "util/vector.h"

struct gate_input {
    const struct gate_config *config;
    const struct summary *summary;
    const struct operation_log *operation_log; /* required if gate_config_needs_steps() */
    uint64_t last_step;             /* the last step that per-step thresholds cover, or UNKNOWN */
    const struct summary *baseline; /* NULL unless `config` names a baseline */
    const char *command;            /* the program that the gate ran, or NULL if it read a log */
    int wait_status;                /* of `command`, as from waitpid() */
    bool was_interrupted;           /* a signal stopped the reading of the log */
    bool has_write_error;           /* the --save file or the operation log could not be written */
};

enum check_status {
    CHECK_STATUS_PASSED,
    CHECK_STATUS_FAILED,
    CHECK_STATUS_INCONCLUSIVE, /* the log does not record enough to decide */
    CHECK_STATUS_COUNT,
};

struct check_status_info {
    const char *key;          /* in JSON and GitHub annotations; it never changes */
    const char *title;        /* in headings */
    const char *verdict;      /* the first word of the report of a gate with this status */
    enum exit_code exit_code; /* of a gate with this status */
};

/* Indexed by enum check_status. */
extern const struct check_status_info check_status_infos[CHECK_STATUS_COUNT];

/* A source location that contributes to a failed check. */
struct violation_site {
    struct occurrence occurrence;
    const char *message; /* what happened there */
};

enum { MAX_VIOLATION_SITES = 10 };

struct check_result {
    const char *name; /* such as "max h2d_bytes"; unique, and independent of `limit` and `value` */
    enum check_status status;
    const char *message;
    uint64_t limit; /* UNKNOWN for a check without a numeric limit */
    uint64_t value; /* what was compared with `limit`, or UNKNOWN */
    struct violation_site sites[MAX_VIOLATION_SITES]; /* largest first; only for a failed check */
    size_t site_count;
    size_t omitted_site_count; /* the sites that did not fit in `sites` */
};

struct gate_result {
    const struct gate_input *input;
    VECTOR(struct check_result) checks;      /* in the order of evaluation */
    size_t check_counts[CHECK_STATUS_COUNT]; /* the number of `checks` with each status */
    enum check_status status;                /* of the gate as a whole */
    enum exit_code exit_code;
};

/* Runs the default checks and every check in `input->config`, and initializes `*result`. `input`
 * and all that it points to must outlive `result`. */
void evaluate_gate(const struct gate_input *input, struct gate_result *result);

void gate_result_release(struct gate_result *result);
