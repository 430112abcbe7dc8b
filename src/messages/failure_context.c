/* Fragments and lines that the explanations of several failure causes contain. */
#include "messages/failure_context.h"

#include <inttypes.h>

#include "messages/labels.h"
#include "util/message.h"

const char *format_memory_range(struct memory_range range)
{
    const char *name = range.name ? range.name : "unnamed data";
    if (range.address == UNKNOWN && range.bytes == UNKNOWN)
        return name;
    if (range.bytes == UNKNOWN)
        return format_message("%s (0x%" PRIx64 ")", name, range.address);
    const char *size = format_count_noun(range.bytes, "byte");
    if (range.address == UNKNOWN)
        return format_message("%s (%s)", name, size);
    return format_message("%s (%s, 0x%" PRIx64 " to 0x%" PRIx64 ")", name, size, range.address,
                          range.address + range.bytes);
}

struct memory_range get_mapping_range(const struct diagnosis *diagnosis)
{
    return (struct memory_range){diagnosis->mapping.name, diagnosis->mapping_address,
                                 diagnosis->mapping.bytes};
}

const char *format_matched_mapping(const struct failure_context *context)
{
    const struct occurrence *mapping = &context->diagnosis->mapping;
    const char *range = format_memory_range(get_mapping_range(context->diagnosis));
    const char *location_suffix = format_location_suffix(mapping);
    const char *log_location = format_occurrence_log_location(context->summary, mapping);
    if (!context->diagnosis->is_from_table)
        return format_message("%s, mapped%s on %s", range, location_suffix, log_location);
    if (!*location_suffix)
        return format_message("%s, listed in the table on %s", range, log_location);
    /* A table row with a file locates the declaration; one with only a line, the directive. */
    return format_message("%s, %s%s and listed in the table on %s", range,
                          mapping->file ? "declared" : "mapped", location_suffix, log_location);
}

void add_logging_advice(const struct failure_context *context, enum metric metric,
                        const char *purpose)
{
    if (!context->runtime)
        return;
    const char *setting = runtime_get_setting(context->runtime, metric);
    if (!setting)
        explanation_add_line(context->explanation, "The log cannot show %s: %s.", purpose,
                             context->runtime->unsupported_message);
    else if (!(context->summary->known_metrics & METRIC_BIT(metric)))
        explanation_add_line(context->explanation, "To see %s, run again with %s.", purpose,
                             setting);
}

void add_preceding_operation(const struct failure_context *context)
{
    const struct occurrence *operation = &context->diagnosis->last_operation;
    if (operation->count > 0)
        explanation_add_line(context->explanation, "The last operation before it is the %s (%s).",
                             format_operation_label(operation),
                             format_occurrence_log_location(context->summary, operation));
    else if (context->error->cause == CAUSE_OTHER &&
             !(context->summary->known_metrics & LAUNCH_METRICS))
        add_logging_advice(context, METRIC_LAUNCHES, "what preceded it");
}
