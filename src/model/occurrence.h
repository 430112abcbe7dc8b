/* An occurrence is some operations at one source location, with a log line as evidence. */
#pragma once

#include <stddef.h>

#include "offlog/event.h"
#include "util/vector.h"

struct occurrence {
    enum event_kind kind;
    const char *name;
    const char *function;
    const char *file;
    uint64_t line;
    size_t input; /* the index of the input that has `log_line` */
    uint64_t log_line;
    uint64_t count; /* of operations; 0 means that there is no occurrence */
    uint64_t bytes;
};

DEFINE_VECTOR(occurrence_list, struct occurrence);

/* A message from a saved summary that lacks the parameters to format it again. */
struct stored_message {
    const char *text; /* NULL if there is no stored message */
    const char *fix;
};

/* Orders two log lines by the index of their input, and then by line number. */
static inline int compare_log_positions(size_t input_a, uint64_t log_line_a, size_t input_b,
                                        uint64_t log_line_b)
{
    return input_a != input_b ? compare_u64(input_a, input_b) : compare_u64(log_line_a, log_line_b);
}

/* Orders two occurrences by their position in the inputs. */
static inline int compare_occurrence_positions(const struct occurrence *a,
                                               const struct occurrence *b)
{
    return compare_log_positions(a->input, a->log_line, b->input, b->log_line);
}

/* Sorts by bytes, descending, and then in log order. */
void sort_occurrences(struct occurrence_list *list);

/* Returns the cost of `count` operations of `kind` that total `bytes`, as an equivalent number of
 * transferred bytes. It is only precise enough for ranking. */
uint64_t estimate_operation_cost(enum event_kind kind, uint64_t count, uint64_t bytes);
