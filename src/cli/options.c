/* Option tables over getopt_long(). tools/generate links this file, so it uses only src/util. */
#include "cli/options.h"

#include <assert.h>
#include <getopt.h>
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "offlog/error.h"
#include "util/message.h"
#include "util/string_buffer.h"

enum { FIRST_LONG_OPTION_CODE = UCHAR_MAX + 1, HELP_COLUMN = 26 };

void list_options(struct option_list *list, const struct option_spec *table)
{
    for (const struct option_spec *row = table; row->help || row->include; row++) {
        if (row->include)
            list_options(list, row->include);
        else
            *VECTOR_APPEND(list) = row;
    }
}

struct key_list option_get_choices(const struct option_spec *option)
{
    return option->get_choices ? option->get_choices() : option->choices;
}

const char *option_format_help(const struct option_spec *option)
{
    static const char placeholder[] = "{choices}";
    const char *match = strstr(option->help, placeholder);
    if (!match)
        return option->help;
    return format_message("%.*s%s%s", (int)(match - option->help), option->help,
                          key_list_format(option_get_choices(option)), match + strlen(placeholder));
}

/* Sets `*index` to that of `value` among the choices, or reports an error and returns false. */
static bool parse_choice(const struct option_spec *option, const char *value, size_t *index)
{
    struct key_list choices = option_get_choices(option);
    size_t found_index = key_list_find(choices, value);
    if (found_index == SIZE_MAX) {
        report_error("invalid value '%s' for --%s: expected %s", value, option->name,
                     key_list_format(choices));
        return false;
    }
    *index = found_index;
    return true;
}

/* Sets the bit in `*option->choice_mask` of each choice in the comma-separated `list`. */
static bool parse_choice_list(const struct option_spec *option, const char *list)
{
    assert(option_get_choices(option).count <= sizeof *option->choice_mask * CHAR_BIT);
    char *copy = check_allocation(strdup(list));
    bool is_valid = true;
    for (char *remaining = copy; remaining;) {
        size_t index;
        if (parse_choice(option, strsep(&remaining, ","), &index))
            *option->choice_mask |= 1U << index;
        else
            is_valid = false;
    }
    free(copy);
    return is_valid;
}

/* Stores and validates `argument`, which is NULL for a flag. */
static bool store_option(const struct option_spec *option, const char *argument)
{
    if (!option->value_name) {
        *option->value = option->name;
        return true;
    }
    if (option->values) {
        *VECTOR_APPEND(option->values) = argument;
    } else if (*option->value) {
        report_error("--%s is given twice: '%s' and '%s'", option->name, *option->value, argument);
        return false;
    } else {
        *option->value = argument;
    }
    if (option->choice_mask)
        return parse_choice_list(option, argument);
    return !option->choice_index || parse_choice(option, argument, option->choice_index);
}

/* Returns what getopt_long() returns for option `index` of `options`. */
static int get_option_code(const struct option_list *options, size_t index)
{
    char short_name = options->items[index]->short_name;
    return short_name ? short_name : FIRST_LONG_OPTION_CODE + (int)index;
}

/* Returns NULL if `code` is one of getopt_long()'s error codes. */
static const struct option_spec *find_option(const struct option_list *options, int code)
{
    for (size_t i = 0; i < options->count; i++) {
        if (get_option_code(options, i) == code)
            return options->items[i];
    }
    return NULL;
}

/* Reports the error `code` that getopt_long() returned for `argument`. */
static void report_getopt_error(int code, const char *argument)
{
    if (code == ':')
        report_error("'%s' needs a value", argument);
    else if (optopt > 0 && optopt < FIRST_LONG_OPTION_CODE &&
             !view_starts_with(view_from_cstr(argument), "--"))
        report_error("unknown option '-%c'; see --help", optopt);
    else
        report_error("unknown option '%s'; see --help", argument);
}

bool parse_options(int argc, char **argv, const struct option_spec *table,
                   struct operands *operands)
{
    struct option_list options = {0};
    list_options(&options, table);
    struct option *long_options = xcalloc(options.count + 1, sizeof *long_options);
    size_t long_option_count = 0;
    struct string_buffer short_options = {0};
    buffer_printf(&short_options, ":"); /* makes getopt_long() silent */
    for (size_t i = 0; i < options.count; i++) {
        const struct option_spec *option = options.items[i];
        if (option->name)
            long_options[long_option_count++] =
                (struct option){option->name, option->value_name ? required_argument : no_argument,
                                NULL, get_option_code(&options, i)};
        if (option->short_name)
            buffer_printf(&short_options, "%c%s", option->short_name,
                          option->value_name ? ":" : "");
    }

    bool is_valid = true;
    const char *option_string = buffer_get_cstr(&short_options);
    for (int code; (code = getopt_long(argc, argv, option_string, long_options, NULL)) != -1;) {
        const struct option_spec *option = find_option(&options, code);
        if (!option)
            report_getopt_error(code, argv[optind - 1]);
        is_valid &= option && store_option(option, optarg);
    }
    *operands = (struct operands){argv + optind, (size_t)(argc - optind)};
    buffer_release(&short_options);
    free(long_options);
    VECTOR_RELEASE(&options);
    return is_valid;
}

void print_options(const struct option_spec *table)
{
    struct option_list options = {0};
    list_options(&options, table);
    for (size_t i = 0; i < options.count; i++) {
        const struct option_spec *option = options.items[i];
        if (!option->name) {
            printf("\n%s\n", option->help);
            continue;
        }
        int column = option->short_name ? printf("  -%c, ", option->short_name) : printf("      ");
        column += printf("--%s %s", option->name, option->value_name ? option->value_name : "");
        printf("%*s%s\n", column < HELP_COLUMN ? HELP_COLUMN - column : 1, "",
               option_format_help(option));
    }
    VECTOR_RELEASE(&options);
}

bool parse_count(const char *option_name, const char *value, size_t max_count, size_t *count)
{
    if (!value)
        return true;
    char *end;
    unsigned long long number = strtoull(value, &end, 10);
    if (!is_digit(value[0]) || *end || number < 1 || number > max_count) {
        report_error("invalid value '%s' for --%s: expected a number from 1 to %zu", value,
                     option_name, max_count);
        return false;
    }
    *count = (size_t)number;
    return true;
}
