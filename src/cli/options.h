/* Command-line options. One table drives parsing, validation, help and shell completion. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "util/key_list.h"
#include "util/vector.h"

DEFINE_VECTOR(option_values, const char *);

/* What a shell completes for the value of an option that has no choices. */
enum option_value_kind {
    VALUE_TEXT, /* nothing */
    VALUE_PATH, /* files and directories */
};

/* A row of an option table: an option, a heading, or an included table. A zeroed row ends it. */
// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): rows initialize by position
struct option_spec {
    const char *name;       /* without "--"; NULL for a heading, whose text is `help` */
    char short_name;        /* or 0 */
    const char *value_name; /* as the help shows it; NULL for a flag */
    const char *help;       /* "{choices}" in it expands to "a, b or c" */
    const char **value;     /* receives the argument, or `name` for a flag */
    /* Replaces `value` for an option that may be repeated, and receives each argument. */
    struct option_values *values;
    enum option_value_kind value_kind;

    struct key_list choices;
    struct key_list (*get_choices)(void); /* replaces `choices` if they are not a constant */
    /* If not NULL, the argument must be one of the choices, and this receives its index. */
    size_t *choice_index;
    /* If not NULL, the argument must be a comma-separated list of choices, and bit N of this mask
     * is set for the choice with index N. */
    unsigned *choice_mask;

    const struct option_spec *include; /* a table that replaces this row; set nothing else */
};

DEFINE_VECTOR(option_list, const struct option_spec *);

/* The arguments that are not options. */
struct operands {
    char **items;
    size_t count;
};

/* Stores the options in `argv` as `table` directs. Reports each invalid option and returns false,
 * but still stores the valid ones: even then, a running job's output is echoed and saved. */
bool parse_options(int argc, char **argv, const struct option_spec *table,
                   struct operands *operands);

/* Prints the help for `table` on standard output. */
void print_options(const struct option_spec *table);

/* Appends the options and headings in `table`, and in the tables that it includes, to `list`. */
void list_options(struct option_list *list, const struct option_spec *table);

/* Returns the valid values of `option`; the count is 0 if they cannot be listed. */
struct key_list option_get_choices(const struct option_spec *option);

/* Returns `option->help` with "{choices}" expanded. */
const char *option_format_help(const struct option_spec *option);

/* Parses `value` of --`option_name` as a number from 1 to `max_count`, or reports an error and
 * returns false. A NULL `value` is valid, and leaves `*count` unchanged. */
bool parse_count(const char *option_name, const char *value, size_t max_count, size_t *count);
