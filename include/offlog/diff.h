/* Compares two runs on everything that both logs record, and lists what could not be compared. */
#pragma once

#include "analysis/operation_log.h"
#include "offlog/error.h"
#include "offlog/summary.h"
#include "util/vector.h"

/* The two runs, named like the operands of offlog diff. GOOD is the reference. */
enum side { GOOD, BAD, SIDE_COUNT };

static inline enum side get_other_side(enum side side)
{
    return side == GOOD ? BAD : GOOD;
}

/* What a diff did not compare, apart from the totals that a log does not record. Reports list
 * exclusions in this order. */
enum diff_exclusion {
    EXCLUDE_CHUNK_COUNTS, /* one side counts staging chunks instead of transfers */
    EXCLUDE_DRIVER_CALLS, /* one side logs merged and padded driver calls instead of mappings */
    EXCLUDE_INTERNAL_TRANSFERS,
    EXCLUDE_GEOMETRY,
    EXCLUDE_RESOURCES,
    EXCLUDE_VARIABLE_NAMES,
    EXCLUDE_SOURCE_LINES,
    EXCLUDE_KERNEL_NAMES,
    EXCLUDE_RANKS,
    EXCLUDE_WAITS,
    EXCLUDE_ORDER_NOT_SAVED,   /* all of the order: one side is a saved summary */
    EXCLUDE_ORDER_INTERLEAVED, /* all of the order: threads or processes share one rank */
    EXCLUDE_UNORDERED_KINDS, /* the order of the kinds that come from a table or a buffered trace */
    EXCLUDE_DATA_ORDER,      /* the order of transfers, allocations and frees */
    EXCLUDE_UNPARSED_LINES,
    EXCLUDE_INTERLEAVED_DETAILS,
    EXCLUDE_DEVICES,
    EXCLUDE_QUEUES,
    EXCLUSION_COUNT,
};

static_assert(EXCLUSION_COUNT <= sizeof(unsigned) * CHAR_BIT, "exclusions fit in an unsigned");

/* The values of diff --allow. A set of them is an unsigned with one bit for each. */
enum diff_allowance {
    DIFF_ALLOW_UNMATCHED_FILTER,
    DIFF_ALLOW_UNRECOGNIZED_LINES,
    DIFF_ALLOW_TRUNCATED_LINE,
    DIFF_ALLOW_DEVICE_NUMBERS,
    DIFF_ALLOWANCE_COUNT,
};

static_assert(DIFF_ALLOWANCE_COUNT <= sizeof(unsigned) * CHAR_BIT, "allowances fit in an unsigned");

/* Indexed by enum diff_allowance. */
extern const char *const diff_allowance_keys[DIFF_ALLOWANCE_COUNT];

static inline bool has_allowance(unsigned allowances, enum diff_allowance allowance)
{
    return allowances & 1U << allowance;
}

enum diff_result { DIFF_SAME, DIFF_DIFFERENT, DIFF_NOT_COMPARABLE, DIFF_RESULT_COUNT };

struct diff_result_info {
    const char *key;     /* in JSON; it never changes */
    const char *verdict; /* the start of the report */
    enum exit_code exit_code;
};

/* Indexed by enum diff_result. */
extern const struct diff_result_info diff_result_infos[DIFF_RESULT_COUNT];

/* Why the result is DIFF_NOT_COMPARABLE. */
enum incomparable_reason {
    INCOMPARABLE_NONE,
    INCOMPARABLE_UNMATCHED_FILTER,
    INCOMPARABLE_UNRELIABLE_STEPS,
    INCOMPARABLE_UNRECOGNIZED_LINES,
    INCOMPARABLE_TRUNCATED_LINE,
    INCOMPARABLE_UNEQUAL_LOWER_BOUNDS,
    INCOMPARABLE_NO_COMMON_METRICS,
};

/* How a site differs between the runs. */
enum change_class {
    CHANGE_NONE,
    CHANGE_MOVED,    /* only its source location differs */
    CHANGE_MODIFIED, /* its count, bytes, array section, geometry or resources differ */
    CHANGE_ADDED,
    CHANGE_REMOVED,
    CHANGE_CLASS_COUNT,
};

struct change_class_info {
    const char *key;    /* in JSON and reports; it never changes */
    bool is_difference; /* it makes the runs different */
    bool is_one_sided;  /* only one run has the site */
};

/* Indexed by enum change_class. */
extern const struct change_class_info change_class_infos[CHANGE_CLASS_COUNT];

/* The sites of the two runs that come from one construct in the source. */
struct site_pair {
    enum change_class change;
    bool has_moved;       /* its file or line differs, whatever else does */
    bool is_proportional; /* its count and bytes changed in proportion to the number of steps */
    /* A run without the site has a copy of the other's, with a count and bytes of 0. */
    struct site sites[SIDE_COUNT];
    /* If the counts and bytes are equal but the array sections are not, the first two names that
     * differ. Otherwise NULL. */
    const char *changed_sections[SIDE_COUNT];
    /* The size of the change, from estimate_operation_cost(). It is only for sorting. */
    uint64_t cost_delta;
};

DEFINE_VECTOR(site_pair_list, struct site_pair);

/* One operation in the sequence of a thread. Numbers that the log does not give are UNKNOWN. */
struct diff_operation {
    struct occurrence occurrence;
    uint64_t grid;
    uint64_t block;
    uint64_t queue;
    uint64_t device;
    bool is_async; /* set only for a launch, and only if the runtime logs it */
};

/* Returns whether `operation` stands for the end of its sequence, and so has no valid member. */
static inline bool is_end_of_sequence(const struct diff_operation *operation)
{
    return operation->occurrence.count == 0;
}

/* What differs between the two operations at a divergence. */
enum divergence_kind { DIVERGENCE_OPERATION, DIVERGENCE_DEVICE, DIVERGENCE_QUEUE };

enum { MAX_CONTEXT_OPERATIONS = 3 };

/* The first pair of unequal operations, for the group of ranks that have the same such pair. All
 * members but `ranks` describe the group's first rank. */
struct divergence {
    VECTOR(uint64_t) ranks; /* ascending */
    uint64_t thread;        /* UNKNOWN unless the rank has several threads */
    uint64_t equal_count;   /* the number of equal operations before it */
    enum divergence_kind kind;
    size_t context_count;
    /* The last equal operations, oldest first. */
    struct diff_operation context[MAX_CONTEXT_OPERATIONS][SIDE_COUNT];
    struct diff_operation operations[SIDE_COUNT];
};

DEFINE_VECTOR(index_list, size_t);

struct diff {
    const struct summary *summaries[SIDE_COUNT];
    unsigned allowances; /* a set of enum diff_allowance */

    /* Properties of the two logs. */
    bool is_same_runtime;
    bool has_same_units; /* the same runtime, and both count transfers or both count chunks */
    bool is_interleaved; /* in either log, so only what interleaving cannot alter is compared */
    bool has_interleaved_table; /* an interleaved timing table gives kernels only a source line */

    /* What was compared. */
    unsigned compared_totals; /* a set of enum metric and enum memory_total */
    unsigned exclusions;      /* one bit for each enum diff_exclusion */
    bool compares_geometry;
    bool compares_order;
    bool compares_steps;
    bool compares_devices;
    bool compares_queues;

    /* UNKNOWN if not recorded. With EXCLUDE_INTERNAL_TRANSFERS, those transfers are subtracted. */
    uint64_t totals[SIDE_COUNT][TOTAL_COUNT];
    struct site_pair_list changes; /* the pairs with a change, by descending `cost_delta` */
    uint64_t unequal_rank_count;   /* the ranks that have other totals or are in one run only */
    uint64_t first_unequal_rank;
    VECTOR(struct divergence) divergences;            /* the smallest group of ranks first */
    struct index_list unmatched_failures[SIDE_COUNT]; /* indices of the failures of one run only */
    struct index_list unmatched_findings[SIDE_COUNT]; /* indices of the findings of one run only */
    unsigned unmatched_filters[SIDE_COUNT];           /* from summary_find_unmatched_filters() */
    unsigned unequal_lower_bounds; /* the partly recorded metrics whose lower bounds differ */

    bool differs; /* something that was compared is unequal */
    enum diff_result result;
    enum incomparable_reason incomparable_reason;
};

/* Returns the name of the first filter option with unequal values in `summaries`, or NULL. Such
 * summaries cannot be compared. */
const char *find_unequal_filter(const struct summary *const summaries[SIDE_COUNT]);

/* Compares two runs. The result points to `summaries`. `operation_logs` must be recorded by thread,
 * or be NULL to ignore the order of operations. `allowances` is a set of enum diff_allowance. */
struct diff compute_diff(const struct summary *const summaries[SIDE_COUNT],
                         const struct operation_log *const operation_logs[SIDE_COUNT],
                         unsigned allowances);

void diff_release(struct diff *diff);

/* Returns whether some site was added, removed or modified. */
bool diff_has_site_difference(const struct diff *diff);

/* Returns the first finding that only the run `side` has and that makes the runs different, or
 * NULL. Findings without FINDING_FLAG_CHANGES_RESULT follow from the operations, which are compared
 * directly. */
const struct finding *diff_find_decisive_finding(const struct diff *diff, enum side side);

static inline enum exit_code diff_get_exit_code(const struct diff *diff)
{
    return diff_result_infos[diff->result].exit_code;
}

static inline bool diff_has_exclusion(const struct diff *diff, enum diff_exclusion exclusion)
{
    return diff->exclusions & 1U << exclusion;
}

/* Returns whether `total` was compared. It is an enum metric or enum memory_total, but not
 * METRIC_NONE. */
static inline bool diff_compares_total(const struct diff *diff, unsigned total)
{
    return diff->compared_totals & METRIC_BIT(total);
}

/* Returns whether the number of operations of `kind`, which is a counted kind, was compared. */
static inline bool diff_compares_count(const struct diff *diff, enum event_kind kind)
{
    return diff_compares_total(diff, get_count_metric(kind));
}

/* Returns whether operations of `kind` have a size, and their bytes were compared. */
static inline bool diff_compares_bytes(const struct diff *diff, enum event_kind kind)
{
    return is_sized_kind(kind) && diff_compares_total(diff, get_bytes_metric(kind));
}

/* Returns whether `total` was compared and is unequal. */
static inline bool diff_has_unequal_total(const struct diff *diff, unsigned total)
{
    return diff_compares_total(diff, total) &&
           diff->totals[GOOD][total] != diff->totals[BAD][total];
}
