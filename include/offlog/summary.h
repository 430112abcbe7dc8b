/* The result of analyzing a set of logs. Nothing in a finished summary depends on the order of a
 * hash table. As in events, a number may be UNKNOWN and a name may be NULL. */
#pragma once

#include "model/demangle.h"
#include "model/diagnosis.h"
#include "model/finding.h"
#include "model/log_metadata.h"
#include "model/memory_usage.h"
#include "model/site.h"
#include "model/time_loop.h"
#include "offlog/filter.h"
#include "util/vector.h"

/* The value of rank_totals.input for a labeled rank, whose lines may be in several inputs. */
#define ANY_INPUT SIZE_MAX

struct rank_totals {
    /* The rank's label. An input without labels is one rank, numbered from 0 among such inputs.
     * UNKNOWN stands for the unlabeled lines of an input that has labels, which are not a rank. */
    uint64_t rank;
    size_t input; /* an index into summary.inputs, or ANY_INPUT */
    uint64_t totals[METRIC_COUNT];
    struct memory_totals memory;
    struct occurrence last_operation;
};

/* One failure, however many ranks report it. */
struct failure {
    struct event first_report; /* the earliest report */
    size_t input;              /* the index of the input with the earliest report */
    const char *function;      /* demangled */
    uint64_t count;            /* of reports */
    /* NULL for a launcher's report, and for the failures after the first hundred. */
    struct diagnosis *diagnosis;
    struct stored_message stored_message; /* each line of its text ends in a newline */
};

struct input_summary {
    const char *name;
    uint64_t line_count;
    const char *error_message; /* why it was not read to its end, or NULL */
    const char *summary_path;  /* the saved summary that was read in its place, or NULL */
};

/* A row of a profiler's call tree. Rows are in preorder. */
struct call_path {
    const char *name;
    uint64_t rank;
    uint64_t depth;
    uint64_t call_count;
    uint64_t time_ns;
};

/* The rows of summary.call_tree after this many are dropped. */
enum { MAX_CALL_PATHS = 100000 };

/* A line of one of the inputs. */
struct log_reference {
    const char *text; /* NULL if there is no line */
    size_t input;
    uint64_t log_line;
};

struct summary {
    VECTOR(struct input_summary) inputs;
    const struct filter *filter;
    /* By enum filter_kind: the expression applied now or before saving, or NULL. */
    const char *filter_expressions[FILTER_STEPS + 1];
    const char *step_expression; /* the argument of --step, or NULL */
    bool has_filtered_launches;  /* the filters excluded some launch */
    bool is_complete;            /* every input was read to its end, and no sum overflowed */

    /* Each logged_metrics includes the metrics declared with --recorded. */
    struct coverage coverage[RUNTIME_COUNT];

    /* Sets of enum metric. The total of a metric that is not known holds the known part. */
    unsigned known_metrics;
    unsigned indeterminate_metrics; /* a filter tests a field that some operations lack */
    unsigned overflowed_metrics;
    unsigned overcounted_metrics; /* their totals may be too high, so are not lower bounds */
    unsigned rounded_metrics;     /* a profiler gave them to three significant digits */

    uint64_t totals[METRIC_COUNT];
    /* The sums of the durations that the log gives. */
    uint64_t time_ns[COUNTED_KIND_COUNT][TIME_KIND_COUNT];

    struct site_list kernels;         /* sorted by count */
    struct site_list transfers;       /* sorted by bytes */
    struct site_list allocations;     /* sorted by bytes */
    struct site_list runtime_kernels; /* the runtime's own, which do not count as launches */
    /* An interned array with the names of the sites that are in the run but in no site list. */
    const struct site_name *unlisted_names;
    size_t unlisted_name_count;

    uint64_t job_rank_count;    /* as the launcher gave it to offlog run; 0 if unknown */
    const char *rank_error;     /* why the ranks are not those of one whole job, or NULL */
    bool has_several_jobs;      /* the inputs give different values for job_rank_count */
    bool is_only_missing_ranks; /* merging the missing ranks would make the summary complete */
    bool has_arrival_times;     /* offlog run added the timestamps, as the lines arrived */
    uint64_t rank_count;        /* the entries of `ranks` with a known rank, which sort first */
    VECTOR(struct rank_totals) ranks;

    VECTOR(struct failure) failures; /* in log order */

    VECTOR(struct call_path) call_tree;

    struct memory_usage memory;
    struct time_loop loop;
    struct finding_list findings;
    unsigned checked_findings; /* the findings that the log can reveal, as a set of FINDING_BIT() */
    unsigned models;           /* the programming models in the log, as a set of enum event_flag */

    unsigned note_flags;                         /* a set of enum note_flag */
    struct log_reference note_lines[NOTE_COUNT]; /* the first line to cause each note */
    struct unrecognized_lines unrecognized;
    size_t unrecognized_input;    /* the index of the input with the first unrecognized line */
    uint64_t overlong_line_count; /* UNKNOWN if a saved summary had some but did not count them */
};

/* Returns whether every metric in the set `metrics` is known. */
static inline bool summary_has_known_metrics(const struct summary *summary, unsigned metrics)
{
    return (summary->known_metrics & metrics) == metrics;
}

/* Returns `totals[metric]`, or UNKNOWN if `summary` does not know `metric`. `totals` belongs to
 * `summary` or to one of its ranks. */
static inline uint64_t get_known_total(const struct summary *summary, const uint64_t *totals,
                                       enum metric metric)
{
    return summary->known_metrics & METRIC_BIT(metric) ? totals[metric] : UNKNOWN;
}

/* Returns the value of `total`, an enum metric or enum memory_total, or UNKNOWN. */
uint64_t summary_get_total(const struct summary *summary, unsigned total);

/* Returns the set of metrics that every primary runtime has logged without gaps. */
unsigned summary_get_logged_metrics(const struct summary *summary);

/* Returns the sums over the kernel, transfer and allocation sites of `summary`. */
struct metric_totals sum_listed_sites(const struct summary *summary);

/* Clears the location, geometry and times of `site` where `summary->coverage` shows that
 * interleaving may have corrupted them. Interleaving is detected only after it has begun, so this
 * also applies to the operations before that point. */
void clear_unreliable_location(struct site *site, const struct summary *summary);

/* Returns whether any input has lines of an offload runtime. */
bool summary_has_runtime(const struct summary *summary);

/* Returns whether any input was read from a saved summary. */
bool summary_has_saved_input(const struct summary *summary);

/* Returns whether any filter or --steps was applied, now or before saving. */
bool summary_is_filtered(const struct summary *summary);

/* Records that an input is from a job of `job_rank_count` ranks, which is 0 if unknown. */
void summary_add_job(struct summary *summary, uint64_t job_rank_count);

/* Sets `rank_error` and marks `summary` incomplete if it mixes jobs, or if `expects_all_ranks` and
 * some rank of the job is missing. */
void summary_check_ranks(struct summary *summary, bool expects_all_ranks);

/* Copies the input errors of `first_pass` to the `summary` of a second pass over the same inputs.
 * The second pass reads the spooled copy of a pipe, which ends without reporting the error. */
void summary_inherit_input_errors(struct summary *summary, const struct summary *first_pass);

/* Completes a `summary` of the steps in `range` with the failures and the loop of `full_summary`,
 * which it releases. */
void summary_apply_step_range(struct summary *summary, struct summary *full_summary,
                              struct step_range range);

/* Frees all that `summary` owns. */
void summary_release(struct summary *summary);
