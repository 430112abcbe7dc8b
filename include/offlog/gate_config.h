/* The configuration of a gate, from options or a rule file. A zeroed configuration has only the
 * default checks. It does not copy the strings that it is given, so they must outlive it.
 *
 * Each function that parses or validates calls report_error() for every invalid value and then
 * returns false. */
#pragma once

#include "offlog/summary.h"
#include "util/vector.h"

/* The default checks: each applies unless --allow names it. */
enum check_id {
    CHECK_RUNTIME_ERROR,
    CHECK_CRASH,
    CHECK_NO_LAUNCHES,
    CHECK_EXIT_STATUS,
    CHECK_TRUNCATED_LINE,
    CHECK_UNRECOGNIZED_LINES,
    CHECK_HOST_FALLBACK,
    CHECK_UNMATCHED_RULE,
    CHECK_UNMATCHED_FILTER,
    CHECK_KERNEL_REMOVED,
    CHECK_FEWER_LAUNCHES,
    CHECK_FEWER_RANKS,
    CHECK_IDLE_RANK,
    CHECK_ZERO_TOTAL,
    CHECK_COUNT,
};

struct check_info {
    const char *key;     /* in reports and for --allow; users store it, so it never changes */
    bool needs_baseline; /* the check runs only with --baseline */
};

/* Indexed by enum check_id. */
extern const struct check_info check_infos[CHECK_COUNT];

/* One --max or --min. */
struct threshold {
    const char *expression; /* METRIC[/step][@REGEX], as given */
    bool is_max;
    unsigned total; /* enum metric or enum memory_total */
    bool is_per_step;
    struct filter *name_filter; /* the kernels or variables that count; NULL for all */
    uint64_t limit;
};

/* Returns the kind of name that the @REGEX of `threshold` is matched against. */
static inline enum filter_kind get_name_filter_kind(const struct threshold *threshold)
{
    return threshold->total == METRIC_LAUNCHES ? FILTER_KERNEL : FILTER_VARIABLE;
}

/* A denial is what --deny names: an enum finding_id, or DENY_WARNINGS for any warning. */
enum { DENY_WARNINGS = FINDING_COUNT, DENIAL_COUNT };

/* The values of --deny, indexed by denial. */
extern const char *const denial_keys[DENIAL_COUNT];

static_assert(DENIAL_COUNT <= sizeof(unsigned) * CHAR_BIT, "a set of denials fits in an unsigned");
static_assert(CHECK_COUNT <= sizeof(unsigned) * CHAR_BIT, "a set of checks fits in an unsigned");

/* One --path-map. */
struct path_mapping {
    struct string_view build_directory;
    const char *repository_directory;
};

struct gate_config {
    VECTOR(struct threshold) thresholds;
    unsigned denials;            /* one bit for each denial */
    unsigned allowed_checks;     /* one bit for each enum check_id */
    const char *baseline_path;   /* a path, or NULL */
    const char *tolerance_text;  /* the tolerance as given, or NULL */
    uint64_t tolerance_ppm;      /* in parts per million of the baseline's value */
    const char *step_expression; /* the value of --step, or NULL */
    VECTOR(struct path_mapping) path_mappings;
};

/* Adds a maximum or minimum of `limit`, such as "1.5GiB", on `expression`, which has the form
 * METRIC[/step][@REGEX]. Of two thresholds on one expression, the stricter is kept. */
bool gate_config_add_threshold(struct gate_config *config, bool is_max, const char *expression,
                               const char *limit);

/* Adds a maximum or minimum from an `argument` of the form METRIC[/step][@REGEX]=LIMIT. */
bool gate_config_add_threshold_argument(struct gate_config *config, bool is_max,
                                        const char *argument);

/* Denies the comma-separated `names`, each the key of a finding or "warnings". */
bool gate_config_deny(struct gate_config *config, const char *names);

/* Allows the comma-separated `names`, each a key in check_infos. */
bool gate_config_allow(struct gate_config *config, const char *names);

/* Sets the tolerance of the baseline checks from a `percentage` such as "5%". */
bool gate_config_set_tolerance(struct gate_config *config, const char *percentage);

/* Adds a path mapping from an `argument` of the form FROM=TO. */
bool gate_config_add_path_mapping(struct gate_config *config, const char *argument);

/* Adds the rules of the JSON file at `path`. */
bool gate_config_load(struct gate_config *config, const char *path);

/* Checks that per-step thresholds come with a step marker, and a tolerance with a baseline. */
bool gate_config_validate(const struct gate_config *config);

/* Returns whether some threshold applies per step. */
bool gate_config_needs_steps(const struct gate_config *config);

/* Returns whether --allow names `check`. */
static inline bool gate_config_allows(const struct gate_config *config, enum check_id check)
{
    return config->allowed_checks & 1U << check;
}

void gate_config_release(struct gate_config *config);

/* Returns the source `path` from a log after the first path mapping that matches it, and without
 * any leading "./". Returns NULL if `path` is NULL. */
const char *map_repository_path(const struct gate_config *config, const char *path);
