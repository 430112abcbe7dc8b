/* Relates the range that a failed construct requested to the mappings in the log. */
#include "messages/mapping_failures.h"

#include "messages/labels.h"
#include "util/format_number.h"
#include "util/message.h"

enum { MAX_LISTED_MAPPINGS = 10 };

/* Appends how far the requested range extends outside `mapping`, if both are fully known. */
static void add_out_of_range_bytes(const struct failure_context *context,
                                   struct memory_range mapping)
{
    struct memory_range request = context->diagnosis->details.requested;
    if (request.address == UNKNOWN || request.bytes == UNKNOWN || mapping.address == UNKNOWN ||
        mapping.bytes == UNKNOWN)
        return;
    uint64_t request_end = request.address + request.bytes;
    uint64_t mapping_end = mapping.address + mapping.bytes;
    const char *before = "";
    const char *after = "";
    if (request.address < mapping.address)
        before = format_message("%s before its start",
                                format_count_noun(mapping.address - request.address, "byte"));
    if (request_end > mapping_end)
        after =
            format_message("%s past its end", format_count_noun(request_end - mapping_end, "byte"));
    if (*before || *after)
        explanation_add_line(context->explanation, "The request extends %s%s%s.", before,
                             *before && *after ? " and " : "", after);
}

/* Appends what the log shows about a conflicting mapping that was not found by its address. */
static void add_conflict_candidate(const struct failure_context *context)
{
    const struct diagnosis *diagnosis = context->diagnosis;
    struct explanation *explanation = context->explanation;
    if (diagnosis->match == MATCH_SAME_SIZE)
        explanation_add_line(explanation, "Matched by size, that is %s.",
                             format_matched_mapping(context));
    else if (diagnosis->match == MATCH_SAME_NAME)
        explanation_add_line(explanation, "A mapping with that name already exists: %s.",
                             format_matched_mapping(context));
    else if (diagnosis->table_row_count > 0)
        explanation_add_line(
            explanation, "None of the %s in the table overlaps it, so the table may be truncated.",
            format_count_noun(diagnosis->table_row_count, "row"));
    else
        add_logging_advice(context, METRIC_ALLOC_COUNT, "where that mapping was created");
}

void explain_partly_present(const struct failure_context *context)
{
    const struct diagnosis *diagnosis = context->diagnosis;
    struct explanation *explanation = context->explanation;
    explanation_add_line(explanation, "The request is for %s.",
                         format_memory_range(diagnosis->details.requested));
    if (diagnosis->match == MATCH_OVERLAPS) {
        explanation_add_line(explanation, "It overlaps %s.", format_matched_mapping(context));
        add_out_of_range_bytes(context, get_mapping_range(diagnosis));
    } else {
        struct memory_range conflicting = diagnosis->details.conflicting;
        if (conflicting.address != UNKNOWN)
            explanation_add_line(explanation, "It overlaps a mapping of %s.",
                                 format_memory_range(conflicting));
        add_out_of_range_bytes(context, conflicting);
        add_conflict_candidate(context);
    }
    explanation->fix = format_message(
        "Map the whole array once, before any section of it. If the older mapping is of memory "
        "that the host has since freed, remove it before the free with %s.",
        select_by_model(context->models, "`acc exit data delete`",
                        "`omp target exit data map(delete: ...)`"));
}

/* Appends that no mapping matches `request`, claiming only as much as the history proves. */
static void add_no_matching_mapping(const struct failure_context *context, const char *request)
{
    const struct diagnosis *diagnosis = context->diagnosis;
    struct explanation *explanation = context->explanation;
    const struct memory_range *requested = &diagnosis->details.requested;
    bool is_searchable = requested->name || requested->address != UNKNOWN;
    if (diagnosis->has_history && is_searchable && diagnosis->has_evicted_mappings) {
        explanation_add_line(explanation,
                             "The request is for %s, which is in no recent mapping. "
                             "offlog explain --variable or --address searches the whole run.",
                             request);
    } else if (diagnosis->is_history_complete) {
        explanation_add_line(explanation, "The request is for %s, which was never mapped.",
                             request);
    } else if (diagnosis->has_history && requested->name) {
        explanation_add_line(
            explanation, "The request is for %s, which was never mapped under that name.", request);
    } else {
        uint64_t row_count = diagnosis->table_row_count;
        explanation_add_line(
            explanation, "The request is for %s, which is not mapped%s.", request,
            format_optional(", nor in the table's ",
                            row_count > 0 ? format_count_noun(row_count, "row") : NULL));
        add_logging_advice(context, METRIC_ALLOC_COUNT, "whether it was mapped and removed");
    }
}

static void explain_removed_mapping(const struct failure_context *context)
{
    const struct occurrence *removal = &context->diagnosis->removal;
    struct explanation *explanation = context->explanation;
    explanation_add_line(explanation, "That was %s.", format_matched_mapping(context));
    explanation_add_line(explanation, "It was removed%s on %s.", format_location_suffix(removal),
                         format_occurrence_log_location(context->summary, removal));
    explanation->fix = format_message(
        "Move that %s after the last use. Note that %s removes a mapping regardless of its "
        "reference count.",
        select_by_model(context->models, "`acc exit data`", "`omp target exit data`"),
        select_by_model(context->models, "`finalize`", "`map(delete: ...)`"));
}

void explain_not_present(const struct failure_context *context)
{
    const struct diagnosis *diagnosis = context->diagnosis;
    struct explanation *explanation = context->explanation;
    const char *request = format_memory_range(diagnosis->details.requested);
    explanation->fix = format_message(
        "Map it before this construct with %s.",
        select_by_model(context->models, "`acc enter data copyin`", "`omp target enter data`"));
    if (diagnosis->match == MATCH_NONE) {
        add_no_matching_mapping(context, request);
        return;
    }
    explanation_add_line(explanation, "The request is for %s.", request);
    if (diagnosis->match == MATCH_REMOVED) {
        explain_removed_mapping(context);
    } else if (diagnosis->match == MATCH_SAME_NAME) {
        explanation_add_line(explanation,
                             "A mapping with that name exists: %s. The host may have reallocated "
                             "the array since, or this may be another section.",
                             format_matched_mapping(context));
    } else {
        explanation_add_line(explanation, "It overlaps %s.", format_matched_mapping(context));
        add_out_of_range_bytes(context, get_mapping_range(diagnosis));
        explanation_add_line(
            explanation, "So it is mapped only in part, or on another device, or by another rank.");
        explanation->fix =
            "Map all of it, and select the same device wherever it is mapped and used.";
    }
}

/* Appends the requested and the free bytes. A negative size also replaces the fix. */
static void add_request_size(const struct failure_context *context)
{
    const struct error_details *details = &context->diagnosis->details;
    struct explanation *explanation = context->explanation;
    const char *variable = format_optional(" for ", details->requested.name);
    uint64_t bytes = details->requested.bytes;
    if (bytes == UNKNOWN) {
        explanation_add_line(explanation, "The runtime does not give the size of the request.");
    } else if (bytes > INT64_MAX) {
        explanation_add_line(explanation, "The request%s has a negative size.", variable);
        explanation->fix = "Check the length in the clause: a section is [start:length] in C.";
    } else {
        explanation_add_line(explanation, "The request%s is %s (%s).", variable,
                             format_bytes(bytes).text, format_count_noun(bytes, "byte"));
    }
    if (details->free_bytes != UNKNOWN)
        explanation_add_line(explanation, "%s of the GPU's %s was free.",
                             format_bytes(details->free_bytes).text,
                             format_bytes(details->total_bytes).text);
}

static void add_mapping_item(const struct failure_context *context,
                             const struct occurrence *mapping)
{
    const char *count = mapping->count > 1 ? format_count_noun(mapping->count, "mapping") : NULL;
    explanation_add_list_item(
        context->explanation, "%s: %s%s%s (%s)", format_bytes(mapping->bytes).text,
        mapping->name ? mapping->name : "unnamed data", format_location_suffix(mapping),
        format_optional(", ", count), format_occurrence_log_location(context->summary, mapping));
}

void explain_out_of_memory(const struct failure_context *context)
{
    const struct occurrence_list *mappings = &context->diagnosis->largest_mappings;
    const struct error_details *details = &context->diagnosis->details;
    struct explanation *explanation = context->explanation;
    explanation->fix = "Map less at once, remove what is no longer needed, or distribute the "
                       "problem over more GPUs. Check that ranks do not share a GPU by mistake.";
    add_request_size(context);

    uint64_t mapping_count = 0;
    uint64_t mapped_bytes = 0;
    for (size_t i = 0; i < mappings->count; i++) {
        mapping_count += mappings->items[i].count;
        mapped_bytes = add_or_unknown(mapped_bytes, mappings->items[i].bytes);
    }
    if (mapping_count > 0)
        explanation_add_line(explanation, "%s was mapped, in %s. The largest mappings:",
                             format_bytes(mapped_bytes).text,
                             format_count_noun(mapping_count, "mapping"));
    else if (context->summary->known_metrics & ALLOCATION_METRICS)
        explanation_add_line(explanation, "Nothing was mapped.");
    else
        add_logging_advice(context, METRIC_ALLOC_COUNT, "what uses the memory");
    for (size_t i = 0; i < mappings->count && i < MAX_LISTED_MAPPINGS; i++)
        add_mapping_item(context, &mappings->items[i]);
    if (mapping_count > 0 && details->free_bytes < details->total_bytes &&
        mapped_bytes < (details->total_bytes - details->free_bytes) / 2)
        explanation_add_line(explanation,
                             "Most of the memory in use is not in that list. Libraries or other "
                             "processes allocated it, or the list is truncated.");
}
