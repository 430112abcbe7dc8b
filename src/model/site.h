/* A site is all operations of one kind, on one kernel or variable, at one source location. */
#pragma once

#include "model/occurrence.h"
#include "offlog/filter.h"
#include "util/vector.h"

/* The size above which data counts as an array. Anything up to it is taken to be a scalar, a
 * descriptor or a small struct. */
enum { MAX_SCALAR_BYTES = 256 };

/* An inclusive range. `min` is UNKNOWN if it has no value; in a finished summary, `max` is too. */
struct range {
    uint64_t min;
    uint64_t max;
};

/* Extends `range` to include `value`, unless that is UNKNOWN. An empty range is {UNKNOWN, 0}. */
static inline void widen_range(struct range *range, uint64_t value)
{
    if (UNLIKELY(value < range->min))
        range->min = value;
    if (UNLIKELY(value > range->max && value != UNKNOWN))
        range->max = value;
}

struct site {
    uint64_t count;
    uint64_t bytes;
    struct range grid;
    struct range block;
    uint64_t time_ns[TIME_KIND_COUNT]; /* the sum of the durations that the log gives */
    unsigned rounded;                  /* a set of enum rounding_flag */
    struct resources resources;        /* the maximum over all kernels with this name */
    enum event_kind kind;
    enum transfer_role role;
    enum runtime runtime;
    const char *name;     /* as in the log */
    const char *function; /* demangled, or decoded from the kernel's name */
    const char *file;
    uint64_t line;
    unsigned flags;    /* the enum event_flag bits of the first operation */
    size_t input;      /* the index of the input with the first operation */
    uint64_t log_line; /* of the first operation */
};

DEFINE_VECTOR(site_list, struct site);

/* Returns the function and line of `event`: from its location, or else from its kernel's name. */
struct kernel_origin get_event_origin(const struct event *event);

/* Returns the site of `event`, with no operation counted yet. */
struct site make_site(const struct event *event);

/* Adds the operations of `other` to `site`, which keeps the earlier of their first log lines. */
void merge_site(struct site *site, const struct site *other);

/* Returns the mean bytes per operation, or 0 if that is unknown. */
uint64_t site_get_mean_bytes(const struct site *site);

/* Returns the programming models of `site`, as a set of enum event_flag, which may be empty. */
unsigned site_get_models(const struct site *site);

/* Adds the count and bytes of `site` to `totals`, where they are known. It ignores a site that is
 * not of launches, transfers or allocations. */
void add_site_totals(struct metric_totals *totals, const struct site *site);

/* Returns whether a summary lists the sites of `kind` and sums them in its totals. */
static inline bool is_listed_kind(enum event_kind kind)
{
    return kind == EVENT_LAUNCH || is_sized_kind(kind);
}

/* Returns an occurrence with all operations of `site`. */
struct occurrence make_site_occurrence(const struct site *site);

/* Returns an occurrence of one operation of `bytes` at `site`. */
struct occurrence make_occurrence_at_site(const struct site *site, size_t input, uint64_t log_line,
                                          uint64_t bytes);

/* Returns an occurrence of one operation, at the site of `event`. */
struct occurrence make_event_occurrence(const struct event *event, size_t input);

/* Returns what --kernel or --variable is matched against. */
struct site_name get_site_name(const struct site *site);

/* Applies --kernel, --variable, --function and --file to `site`. `symbol` is the linker name of its
 * function, or NULL. */
enum filter_result filter_match_site(const struct filter *filter, const struct site *site,
                                     const char *symbol);

enum site_order { SORT_BY_BYTES, SORT_BY_COUNT, SORT_BY_TIME, SORT_BY_NAME, SORT_BY_LOCATION };

/* Sorts by `order`, with numbers descending and unknown values last. The other keys break ties. */
void sort_sites(struct site_list *sites, enum site_order order);

/* Orders names naturally (u2 before u10), with NULL last. */
static inline int compare_names(const char *a, const char *b)
{
    return a && b ? strverscmp(a, b) : (a == NULL) - (b == NULL);
}
