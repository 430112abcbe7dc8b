/* Parses the values of --max, --min, --deny, --allow and --tolerance into a gate configuration. */
#include <stdlib.h>

#include "offlog/error.h"
#include "offlog/gate_config.h"
#include "util/alloc.h"
#include "util/key_list.h"
#include "util/parse_number.h"
#include "util/regex.h"

enum {
    MAX_FRACTION_DIGITS = 18, /* 10^18 fits in 63 bits */
    PPM_PER_PERCENT = 10000,

    /* The totals that a threshold can limit with /step, and with @REGEX. */
    PER_STEP_TOTALS = ALL_METRICS,
    PER_NAME_TOTALS = CORE_METRICS & ~METRIC_BIT(METRIC_FREE_COUNT),
};

const struct check_info check_infos[CHECK_COUNT] = {
    [CHECK_RUNTIME_ERROR] = {"runtime-error"},
    [CHECK_CRASH] = {"crash"},
    [CHECK_NO_LAUNCHES] = {"no-launches"},
    [CHECK_EXIT_STATUS] = {"exit-status"},
    [CHECK_TRUNCATED_LINE] = {"cut-line"},
    [CHECK_UNRECOGNIZED_LINES] = {"unrecognized-lines"},
    [CHECK_HOST_FALLBACK] = {"host-fallback"},
    [CHECK_UNMATCHED_RULE] = {"unmatched-rule"},
    [CHECK_UNMATCHED_FILTER] = {"unmatched-filter"},
    [CHECK_KERNEL_REMOVED] = {"kernel-gone", .needs_baseline = true},
    [CHECK_FEWER_LAUNCHES] = {"fewer-launches", .needs_baseline = true},
    [CHECK_FEWER_RANKS] = {"fewer-ranks", .needs_baseline = true},
    [CHECK_IDLE_RANK] = {"idle-rank", .needs_baseline = true},
    [CHECK_ZERO_TOTAL] = {"zero-total", .needs_baseline = true},
};

const char *const denial_keys[DENIAL_COUNT] = {
    [DENY_WARNINGS] = "warnings",
#define FINDING(id, name, key, ...) [id] = (key),
#include "model/findings.def"
#undef FINDING
};

/* Returns a decimal `number`, such as 12 or 1.5, times `scale`, or UNKNOWN if it is malformed or
 * overflows. The arithmetic is exact; a fractional result rounds down unless `rounds_up`. */
static uint64_t scale_decimal(struct string_view number, uint64_t scale, bool rounds_up)
{
    uint64_t integer_part = multiply_or_unknown(consume_number(&number), scale);
    if (view_is_empty(number))
        return integer_part;
    if (!view_skip_prefix(&number, ".") || view_length(number) > MAX_FRACTION_DIGITS)
        return UNKNOWN;
    uint64_t divisor = 1;
    for (size_t i = 0; i < view_length(number); i++)
        divisor *= 10;
    uint64_t fraction = consume_number(&number);
    if (fraction == UNKNOWN || !view_is_empty(number))
        return UNKNOWN;
    __uint128_t dividend = (__uint128_t)fraction * scale + (rounds_up ? divisor - 1 : 0);
    return add_or_unknown(integer_part, (uint64_t)(dividend / divisor));
}

static bool is_decimal_character(char c)
{
    return is_digit(c) || c == '.';
}

/* Returns the number of bytes in `unit`, or UNKNOWN. "KB" is rejected because it can mean 1000 or
 * 1024 bytes. */
static uint64_t get_unit_bytes(struct string_view unit)
{
    static const char *const decimal_units[] = {"B", "kB", "MB", "GB", "TB", "PB"};
    static const char *const binary_units[] = {"", "KiB", "MiB", "GiB", "TiB", "PiB"};
    uint64_t decimal_bytes = 1;
    for (size_t i = 0; i < COUNT_OF(decimal_units); i++, decimal_bytes *= 1000) {
        if (view_equals(unit, decimal_units[i]))
            return decimal_bytes;
        if (view_equals(unit, binary_units[i]))
            return UINT64_C(1) << 10 * i;
    }
    return UNKNOWN;
}

static const char *get_option_name(bool is_max)
{
    return is_max ? "--max" : "--min";
}

/* Sets `threshold->limit` from `text`: a size for a total in bytes, and otherwise an integer. A
 * fraction of a byte rounds to the stricter limit. */
static bool parse_limit(struct threshold *threshold, const char *text)
{
    struct string_view unit = view_from_cstr(text);
    struct string_view number = view_consume_while(&unit, is_decimal_character);
    view_consume_while(&unit, is_blank);
    bool is_size = is_byte_total(threshold->total);
    threshold->limit = is_size ? scale_decimal(number, get_unit_bytes(unit), !threshold->is_max)
                               : consume_number(&number);
    if (threshold->limit != UNKNOWN && (is_size || (view_is_empty(number) && view_is_empty(unit))))
        return true;
    report_error("invalid limit '%s' for %s %s: expected %s", text,
                 get_option_name(threshold->is_max), threshold->expression,
                 is_size ? "a size such as 4096, 1.5GiB or 20MB (with B, kB, MB, GB, TB, "
                           "KiB, MiB, GiB or TiB)"
                         : "a nonnegative integer");
    return false;
}

/* Sets `total`, `is_per_step` and `name_filter` from `threshold->expression`. */
static bool parse_expression(struct threshold *threshold)
{
    const char *option = get_option_name(threshold->is_max);
    const char *expression = threshold->expression;
    const char *at_sign = strchrnul(expression, '@');
    const char *pattern = *at_sign ? at_sign + 1 : NULL;
    struct string_view key = {expression, at_sign};
    threshold->is_per_step = view_ends_with(key, "/step");
    key.end -= threshold->is_per_step ? strlen("/step") : 0;

    size_t total = key_list_find(KEY_LIST(metric_infos), intern_name(key));
    if (total == SIZE_MAX) {
        report_error("unknown metric in '%s' for %s: expected %s, optionally followed by /step "
                     "and @REGEX",
                     expression, option, key_list_format(KEY_LIST(metric_infos)));
        return false;
    }
    threshold->total = (unsigned)total;
    if ((threshold->is_per_step && !(METRIC_BIT(total) & PER_STEP_TOTALS)) ||
        (pattern && !(METRIC_BIT(total) & PER_NAME_TOTALS))) {
        report_error("invalid value '%s' for %s: %s cannot be limited %s", expression, option,
                     metric_infos[total].key, pattern ? "by name" : "per step");
        return false;
    }
    if (!pattern)
        return true;
    if (!*pattern) {
        report_error("invalid value '%s' for %s: it needs a pattern after the @", expression,
                     option);
        return false;
    }
    /* Compiled here first, so that an error names this option and not --kernel or --variable. */
    struct regex *regex = regex_new(option + strlen("--"), pattern, PCRE2_UTF);
    if (!regex)
        return false;
    regex_free(regex);
    const char *patterns[FILTER_COUNT] = {NULL};
    patterns[get_name_filter_kind(threshold)] = pattern;
    threshold->name_filter = filter_new(patterns);
    return threshold->name_filter;
}

bool gate_config_add_threshold(struct gate_config *config, bool is_max, const char *expression,
                               const char *limit)
{
    struct threshold threshold = {expression, is_max};
    if (!parse_expression(&threshold) || !parse_limit(&threshold, limit)) {
        filter_free(threshold.name_filter);
        return false;
    }
    for (size_t i = 0; i < config->thresholds.count; i++) {
        struct threshold *existing = &config->thresholds.items[i];
        if (existing->is_max != is_max || strcmp(existing->expression, expression) != 0)
            continue;
        existing->limit = is_max ? min_u64(existing->limit, threshold.limit)
                                 : max_u64(existing->limit, threshold.limit);
        filter_free(threshold.name_filter);
        return true;
    }
    *VECTOR_APPEND(&config->thresholds) = threshold;
    return true;
}

bool gate_config_add_threshold_argument(struct gate_config *config, bool is_max,
                                        const char *argument)
{
    const char *equals_sign = strrchr(argument, '='); /* the REGEX may contain others */
    if (!equals_sign) {
        report_error("invalid value '%s' for %s: expected METRIC=LIMIT, such as h2d_bytes=1.5GiB",
                     argument, get_option_name(is_max));
        return false;
    }
    const char *expression = intern_bytes(argument, (size_t)(equals_sign - argument));
    return gate_config_add_threshold(config, is_max, expression, equals_sign + 1);
}

/* For each of the comma-separated `names`, sets the bit in `*set` that has the name's index in
 * `keys`. `option` is for error messages. */
static bool parse_name_set(unsigned *set, const char *names, struct key_list keys,
                           const char *option)
{
    char *copy = check_allocation(strdup(names));
    bool is_valid = true;
    for (char *remaining = copy; remaining;) {
        const char *name = strsep(&remaining, ",");
        size_t index = key_list_find(keys, name);
        if (index == SIZE_MAX) {
            report_error("unknown name '%s' for %s: expected %s", name, option,
                         key_list_format(keys));
            is_valid = false;
        } else {
            *set |= 1U << index;
        }
    }
    free(copy);
    return is_valid;
}

bool gate_config_deny(struct gate_config *config, const char *names)
{
    return parse_name_set(&config->denials, names, KEY_LIST(denial_keys), "--deny");
}

bool gate_config_allow(struct gate_config *config, const char *names)
{
    return parse_name_set(&config->allowed_checks, names, KEY_LIST(check_infos), "--allow");
}

bool gate_config_set_tolerance(struct gate_config *config, const char *percentage)
{
    struct string_view suffix = view_from_cstr(percentage);
    struct string_view number = view_consume_while(&suffix, is_decimal_character);
    config->tolerance_text = percentage;
    config->tolerance_ppm = scale_decimal(number, PPM_PER_PERCENT, false);
    /* The percent sign is required because a bare 0.5 could mean 50% or 0.5%. */
    if (config->tolerance_ppm != UNKNOWN &&
        (view_equals(suffix, "%") || strcmp(percentage, "0") == 0))
        return true;
    report_error("invalid value '%s' for --tolerance: expected a percentage, such as 5%%",
                 percentage);
    return false;
}

bool gate_config_needs_steps(const struct gate_config *config)
{
    for (size_t i = 0; i < config->thresholds.count; i++) {
        if (config->thresholds.items[i].is_per_step)
            return true;
    }
    return false;
}

bool gate_config_validate(const struct gate_config *config)
{
    if (gate_config_needs_steps(config) && !config->step_expression) {
        report_error("a /step limit needs --step, because a gate does not detect steps "
                     "automatically; offlog summarize suggests a kernel");
        return false;
    }
    if (config->tolerance_text && !config->baseline_path) {
        report_error("--tolerance '%s' needs a --baseline", config->tolerance_text);
        return false;
    }
    return true;
}

void gate_config_release(struct gate_config *config)
{
    for (size_t i = 0; i < config->thresholds.count; i++)
        filter_free(config->thresholds.items[i].name_filter);
    VECTOR_RELEASE(&config->thresholds);
    VECTOR_RELEASE(&config->path_mappings);
}
