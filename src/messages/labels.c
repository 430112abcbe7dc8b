/* Formats counts, locations, kernels, inputs and ranks. */
#include "messages/labels.h"

#include <inttypes.h>

#include "util/format_number.h"
#include "util/message.h"
#include "util/path.h"

enum { MAX_RANK_RANGES = 8 };

static bool is_utf8_continuation_byte(char byte)
{
    return ((unsigned char)byte & 0xc0) == 0x80;
}

const char *truncate_utf8(const char *text, size_t max_bytes)
{
    if (strnlen(text, max_bytes + 1) <= max_bytes)
        return text;
    size_t length = max_bytes;
    while (length > 0 && is_utf8_continuation_byte(text[length]))
        length--;
    return format_message("%.*s...", (int)length, text);
}

const char *format_optional(const char *prefix, const char *text)
{
    return text ? format_message("%s%s", prefix, text) : "";
}

const char *get_plural_suffix(uint64_t count)
{
    return count == 1 ? "" : "s";
}

const char *format_plural(const char *noun)
{
    struct string_view word = view_from_cstr(noun);
    if (view_ends_with(word, "ch"))
        return format_message("%ses", noun);
    if (view_ends_with(word, "y") && !view_ends_with(word, "ay"))
        return format_message("%.*sies", (int)view_length(word) - 1, noun);
    return format_message("%ss", noun);
}

const char *format_count_noun(uint64_t count, const char *noun)
{
    return format_message("%s %s", format_count(count).text,
                          count == 1 ? noun : format_plural(noun));
}

const char *format_total(unsigned total, uint64_t value)
{
    return format_message("%s", (is_byte_total(total) ? format_bytes : format_count)(value).text);
}

const char *format_overflow_message(enum metric metric)
{
    return format_message("%s overflows 64 bits", metric_infos[metric].key);
}

const char *const severity_keys[2] = {[false] = "info", [true] = "warning"};

const char *get_severity_key(const struct finding *finding)
{
    return severity_keys[finding->is_warning];
}

const char *format_location(const char *file, uint64_t line)
{
    if (!file)
        return line == UNKNOWN ? NULL : format_message("line %" PRIu64, line);
    const char *last_slash = strrchr(file, '/');
    const char *base_name = last_slash ? last_slash + 1 : file;
    return line == UNKNOWN ? base_name : format_message("%s:%" PRIu64, base_name, line);
}

const char *format_occurrence_location(const struct occurrence *occurrence)
{
    const char *location = format_location(occurrence->file, occurrence->line);
    return location ? location : occurrence->function;
}

const char *format_location_suffix(const struct occurrence *occurrence)
{
    /* Without a file, "source line 13" avoids confusion with a log line. */
    return format_optional(occurrence->file ? " at " : " at source ",
                           format_location(occurrence->file, occurrence->line));
}

const char *get_kernel_name_unless_located(const char *name, const char *function, uint64_t line)
{
    return function && line != UNKNOWN ? NULL : name;
}

const char *get_kernel_display_name(const char *name, const char *function, uint64_t line)
{
    const char *log_name = get_kernel_name_unless_located(name, function, line);
    return log_name ? log_name : function;
}

const char *format_kernel_label(const struct occurrence *kernel)
{
    const char *name = get_kernel_display_name(kernel->name, kernel->function, kernel->line);
    const char *location_suffix = format_location_suffix(kernel);
    if (!name && !*location_suffix)
        return "an unnamed kernel";
    return format_message("%s%s", name ? name : "the kernel", location_suffix);
}

const char *get_short_kind_noun(enum event_kind kind)
{
    if (is_transfer_kind(kind))
        return kind == EVENT_H2D ? "H2D" : "D2H";
    return event_kind_infos[kind].noun;
}

const char *format_operation_label(const struct occurrence *operation)
{
    const char *noun = event_kind_infos[operation->kind].noun;
    if (operation->kind == EVENT_LAUNCH)
        return format_message("%s of %s", noun, format_kernel_label(operation));
    return format_message("%s%s%s", noun, format_optional(" of ", operation->name),
                          format_location_suffix(operation));
}

static const char *get_path_title(const char *path)
{
    return is_stdin_path(path) ? "stdin" : path;
}

const char *get_input_title(const struct summary *summary, size_t input)
{
    const char *name = summary->inputs.items[input].name;
    const char *summary_path = summary->inputs.items[input].summary_path;
    if (summary_path && (!name || is_stdin_path(name)))
        return format_message("the log of %s", get_path_title(summary_path));
    return name ? get_path_title(name) : "''";
}

const char *format_log_location(const struct summary *summary, size_t input, uint64_t log_line)
{
    if (log_line == UNKNOWN)
        return get_input_title(summary, input);
    return format_message("line %" PRIu64 " of %s", log_line, get_input_title(summary, input));
}

const char *format_occurrence_log_location(const struct summary *summary,
                                           const struct occurrence *occurrence)
{
    return format_log_location(summary, occurrence->input, occurrence->log_line);
}

const char *format_rank_suffix(const struct summary *summary, uint64_t rank, size_t input)
{
    if (rank != UNKNOWN)
        return format_message(" on rank %" PRIu64, rank);
    return summary->inputs.count > 1 ? format_message(" in %s", get_input_title(summary, input))
                                     : "";
}

const char *format_rank_list(const uint64_t *ranks, size_t rank_count)
{
    const char *list = "";
    for (size_t i = 0, range_count = 0; i < rank_count; i++, range_count++) {
        if (range_count == MAX_RANK_RANGES)
            return format_message("%s,...", list);
        uint64_t first = ranks[i];
        while (i + 1 < rank_count && ranks[i + 1] == ranks[i] + 1)
            i++;
        list = format_message("%s%s%" PRIu64 "%s", list, *list ? "," : "", first,
                              ranks[i] > first ? format_message("-%" PRIu64, ranks[i]) : "");
    }
    return list;
}

const char *select_by_model(unsigned models, const char *openacc_text, const char *openmp_text)
{
    if (models == EVENT_FLAG_OPENACC)
        return openacc_text;
    if (models == EVENT_FLAG_OPENMP)
        return openmp_text;
    return format_message("%s (OpenACC) or %s (OpenMP)", openacc_text, openmp_text);
}

const char *format_unmatched_filters(const struct summary *summary, unsigned filters)
{
    const char *options = "";
    for (enum filter_kind kind = 0; kind < COUNT_OF(summary->filter_expressions); kind++) {
        if (filters & 1U << kind)
            options = format_message("%s%s--%s '%s'", options, *options ? " with " : "",
                                     get_filter_name(kind), summary->filter_expressions[kind]);
    }
    return format_message("%s matches nothing", options);
}
