/* Builds the result of one check: its status, its message and the sites that violate it. */
#pragma once

#include "offlog/gate.h"

/* Appends a check without a limit, a value or sites. The pointer is valid until the next append. */
struct check_result *add_check_result(struct gate_result *result, const char *name,
                                      enum check_status status, const char *message)
    __attribute__((returns_nonnull));

/* Appends the result of the default check `id`. It passes if `violation_message` is NULL or the
 * configuration allows `id`, and otherwise has `violation_status`. */
struct check_result *add_default_check(struct gate_result *result, enum check_id id,
                                       enum check_status violation_status,
                                       const char *violation_message)
    __attribute__((returns_nonnull));

/* Adds a site to `check`, if `check` has failed. */
void add_violation_site(struct check_result *check, struct occurrence occurrence,
                        const char *message);

/* Calls add_violation_site() for the `sites` that contribute to `total`, largest first, and frees
 * the list. Each message has `sign` before the value of its site. */
void add_largest_violation_sites(struct check_result *check, unsigned total,
                                 struct occurrence_list sites, const char *sign);

/* Calls add_violation_site() for each finding of `summary` that `denial` covers. */
void add_finding_violation_sites(struct check_result *check, const struct summary *summary,
                                 unsigned denial);

/* Returns whether `denial`, an enum finding_id or DENY_WARNINGS, covers `finding`. */
static inline bool is_finding_denied(const struct finding *finding, unsigned denial)
{
    return denial == DENY_WARNINGS ? finding->is_warning : finding->id == denial;
}

/* Returns whether `total` is an enum metric, which is a sum over sites, and not an enum
 * memory_total. */
static inline bool is_summed_total(unsigned total)
{
    return METRIC_BIT(total) & ALL_METRICS;
}

/* Returns the sites that contribute to `total`. The caller releases the list.
 *
 * With a `name_filter`, returns only those that match, and sets `*has_unnamed_sites` if some site
 * lacks the name to match. Without one, `has_unnamed_sites` may be NULL. */
struct occurrence_list collect_contributing_sites(const struct summary *summary, unsigned total,
                                                  const struct filter *name_filter,
                                                  bool *has_unnamed_sites);

/* Formats a `value` of `total` without losing digits: "1.5 KiB (1,536 B)" or "1,200". */
const char *format_exact_total(unsigned total, uint64_t value);

/* Returns why `summary` does not have `total`: "h2d_bytes is not known: set ...". */
const char *format_unknown_total(const struct summary *summary, unsigned total);
