/* Short text fragments that all reports share. Each result is a literal, one of the arguments, or
 * from format_message(). */
#pragma once

#include "offlog/summary.h"

#define NO_LAUNCH_MESSAGE "The log shows no kernel launch"

/* Returns `text`, or if it is longer than `max_bytes`, the whole characters that fit and "...". */
const char *truncate_utf8(const char *text, size_t max_bytes);

/* Returns `prefix` followed by `text`, or "" if `text` is NULL. */
const char *format_optional(const char *prefix, const char *text);

/* Returns "" if `count` is 1, and otherwise "s". */
const char *get_plural_suffix(uint64_t count);

/* Returns the regular English plural of `noun`: "launches", "summaries", "arrays". */
const char *format_plural(const char *noun);

/* Returns "1 launch" or "1,200 launches". `noun` is the singular. */
const char *format_count_noun(uint64_t count, const char *noun);

/* Returns "1.5 GiB" or "1,200". `total` is an enum metric or enum memory_total. */
const char *format_total(unsigned total, uint64_t value);

/* Returns "h2d_bytes overflows 64 bits". */
const char *format_overflow_message(enum metric metric);

/* "info" and "warning", indexed by finding.is_warning. */
extern const char *const severity_keys[2];

/* Returns the entry of severity_keys for `finding`. */
const char *get_severity_key(const struct finding *finding);

/* Returns "heat.c:13", "heat.c" or "line 13", without directories. NULL if both are unknown. */
const char *format_location(const char *file, uint64_t line);

/* Returns the source location of `occurrence`, or else its function, or else NULL. */
const char *format_occurrence_location(const struct occurrence *occurrence);

/* Returns " at heat.c:13", or "" if `occurrence` has no source location. */
const char *format_location_suffix(const struct occurrence *occurrence);

/* Returns a kernel's `name` from the log, or NULL if `function` and `line` are both known: they
 * identify the kernel, and are much shorter. */
const char *get_kernel_name_unless_located(const char *name, const char *function, uint64_t line);

/* Returns get_kernel_name_unless_located(), or else `function`, which may be NULL. */
const char *get_kernel_display_name(const char *name, const char *function, uint64_t line);

/* Returns "diffuse at heat.c:13". */
const char *format_kernel_label(const struct occurrence *kernel);

/* Returns the noun of `kind` for a table column, with transfers abbreviated to "H2D" and "D2H". */
const char *get_short_kind_noun(enum event_kind kind);

/* Returns "launch of diffuse at heat.c:13" or "allocation of u at heat.c:47". */
const char *format_operation_label(const struct occurrence *operation);

/* Returns the path of the input with index `input`, or a description such as "stdin". */
const char *get_input_title(const struct summary *summary, size_t input);

/* Returns "line 812 of run.log", or only "run.log" if `log_line` is UNKNOWN. */
const char *format_log_location(const struct summary *summary, size_t input, uint64_t log_line);

/* Returns format_log_location() of the input and log line in `occurrence`. */
const char *format_occurrence_log_location(const struct summary *summary,
                                           const struct occurrence *occurrence);

/* Returns " on rank 3". If `rank` is UNKNOWN, returns " in run.log", or "" for a single input. */
const char *format_rank_suffix(const struct summary *summary, uint64_t rank, size_t input);

/* Returns "0-3,7" for ascending `ranks`. A long list ends in ",...". */
const char *format_rank_list(const uint64_t *ranks, size_t rank_count);

/* Returns the text for the programming model in `models`, a set of enum event_flag. If the set has
 * both models or neither, returns both texts, labeled. */
const char *select_by_model(unsigned models, const char *openacc_text, const char *openmp_text);

/* Returns "--rank '3' matches nothing" for a nonzero summary_find_unmatched_filters(). */
const char *format_unmatched_filters(const struct summary *summary, unsigned filters);
