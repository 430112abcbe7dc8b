#include "cli/common_options.h"

#include <stdlib.h>

#include "offlog/error.h"
#include "util/parse_number.h"

struct common_options common_options;

static const char *const color_modes[] = {
    [COLOR_AUTO] = "auto",
    [COLOR_ALWAYS] = "always",
    [COLOR_NEVER] = "never",
};

static const struct metric_group {
    const char *key;
    unsigned metrics;
} metric_groups[] = {
    {"launches", LAUNCH_METRICS},
    {"transfers", TRANSFER_METRICS},
    {"allocations", ALLOCATION_METRICS},
};

#define COMMON(member) (&common_options.member)

const struct option_spec help_option_specs[] = {
    {"help", 'h', NULL, "show this help", COMMON(help)},
    {0},
};

const struct option_spec style_option_specs[] = {
    {"top", 0, "N", "rows in each text table, or all (default: 10)", COMMON(top)},
    {"color", 0, "WHEN", "{choices} (default: auto)", COMMON(color),
     .choices = KEY_LIST_INIT(color_modes), .choice_index = COMMON(color_mode)},
    {0},
};

const struct option_spec report_option_specs[] = {
    {"output", 'o', "FILE", "write the report to FILE", COMMON(output), .value_kind = VALUE_PATH},
    {.include = style_option_specs},
    {"recorded", 0, "KINDS", "a list of what was logged: {choices}", COMMON(recorded),
     .choices = KEY_LIST_INIT(metric_groups), .choice_mask = COMMON(recorded_groups)},
    {0},
};

const struct option_spec name_filter_option_specs[] = {
    {"kernel", 0, "REGEX", "only launches of these kernels", COMMON(filters[FILTER_KERNEL])},
    {"variable", 0, "REGEX", "only transfers and allocations of these variables",
     COMMON(filters[FILTER_VARIABLE])},
    {0},
};

const struct option_spec filter_option_specs[] = {
    {"function", 0, "REGEX", "only operations in these functions",
     COMMON(filters[FILTER_FUNCTION])},
    {"file", 0, "REGEX", "only operations in these source files", COMMON(filters[FILTER_FILE])},
    {"rank", 0, "LIST", "only these ranks, such as 0,4-7", COMMON(filters[FILTER_RANK])},
    {"device", 0, "LIST", "only these devices", COMMON(filters[FILTER_DEVICE])},
    {"steps", 0, "A:B", "only these time steps, from 1; also N, A: and :B", COMMON(steps)},
    {"step", 0, "REGEX", "the kernel or line of output that marks a step", COMMON(step)},
    {0},
};

const struct option_spec input_option_specs[] = {
    {.help = "Input"},
    {"prefix", 0, "REGEX", "a line prefix, with optional groups rank and time", COMMON(prefix)},
    {"save", 0, "LOG", "save standard input to LOG (compressed for .gz, .zst)", COMMON(save),
     .value_kind = VALUE_PATH},
    {"quiet", 'q', NULL, "no program output and no progress bar on stderr", COMMON(quiet)},
    {"threads", 0, "N", "threads for a large input (default: cores, up to 4)", COMMON(threads)},
    {.include = help_option_specs},
    {0},
};

const char *get_output_path(void)
{
    const char *path = common_options.output;
    return path && strcmp(path, "-") == 0 ? NULL : path;
}

/* Parses "N", "A:B", "A:" or ":B". Without B, `range->last` is UNKNOWN. */
static bool parse_step_range(const char *value, struct step_range *range)
{
    struct string_view text = view_from_cstr(value);
    range->first = range->last = view_starts_with(text, ":") ? 1 : consume_number(&text);
    bool is_open_ended = view_equals(text, ":");
    if (view_skip_prefix(&text, ":"))
        range->last = consume_number(&text);
    if (view_is_empty(text) && range->first >= 1 && range->first <= range->last &&
        range->first != UNKNOWN && (range->last != UNKNOWN || is_open_ended))
        return true;
    report_error(
        "invalid value '%s' for --steps: expected steps from 1, such as 5, 2:10, 2: or :10", value);
    return false;
}

bool parse_pipeline_options(const struct common_options *options,
                            struct pipeline_options *pipeline_options)
{
    const char *scanner_name = getenv("OFFLOG_SIMD");
    *pipeline_options = (struct pipeline_options){
        .step_expression = options->step,
        .prefix_expression = options->prefix,
        .scanner_name = scanner_name && *scanner_name ? scanner_name : NULL,
    };
    for (enum filter_kind kind = 0; kind < FILTER_COUNT; kind++)
        pipeline_options->filter_expressions[kind] = options->filters[kind];
    for (size_t i = 0; i < COUNT_OF(metric_groups); i++) {
        if (options->recorded_groups & 1U << i)
            pipeline_options->declared_metrics |= metric_groups[i].metrics;
    }
    return !options->steps || parse_step_range(options->steps, &pipeline_options->steps);
}
