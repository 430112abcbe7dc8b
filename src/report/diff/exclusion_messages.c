/* The subject and reason of each enum diff_exclusion, and of the metrics that a log lacks. */
#include "report/diff/exclusion_messages.h"

#include "messages/unknown_reasons.h"
#include "report/diff/diff_messages.h"
#include "util/message.h"

/* Indexed by enum diff_exclusion. */
static const struct exclusion_message exclusion_messages[EXCLUSION_COUNT] = {
    [EXCLUDE_CHUNK_COUNTS] = {"the number of transfers",
                              "one log's timing table counts chunks of 16 MiB, not transfers"},
    [EXCLUDE_DRIVER_CALLS] = {"transfers and allocations",
                              "one runtime logs its driver calls, which are merged and padded"},
    [EXCLUDE_INTERNAL_TRANSFERS] = {"runtime-internal transfers and allocations",
                                    "each runtime has its own descriptors and pointers"},
    [EXCLUDE_GEOMETRY] = {"grids", "they are missing from one log, another compiler chose them, or "
                                   "their lines interleave"},
    [EXCLUDE_RESOURCES] = {"registers and scratch", "they are missing from one log"},
    [EXCLUDE_VARIABLE_NAMES] = {"variable names", "they are missing from one log"},
    [EXCLUDE_SOURCE_LINES] = {"source lines", "they are missing from one log"},
    [EXCLUDE_KERNEL_NAMES] = {"kernel names", "they are missing from one log"},
    [EXCLUDE_RANKS] = {"ranks and order", "one log has no rank labels"},
    [EXCLUDE_WAITS] = {"waits", "they are missing from one log, or the runtimes differ"},
    [EXCLUDE_ORDER_NOT_SAVED] = {"order", "a saved summary does not contain it"},
    [EXCLUDE_ORDER_INTERLEAVED] =
        {"order", "threads or unlabeled ranks interleave, or one rank has several processes"},
    [EXCLUDE_UNORDERED_KINDS] = {"the order of some operations",
                                 "a table or a buffered trace does not record it"},
    [EXCLUDE_DATA_ORDER] = {"the order of transfers and allocations",
                            "it is missing from one log, or the runtimes differ"},
    [EXCLUDE_UNPARSED_LINES] = {"some lines",
                                "they are truncated or unrecognized; offlog summarize shows which"},
    [EXCLUDE_INTERLEAVED_DETAILS] =
        {"details that depend on the interleaving",
         "locations of transfers, names and locations of allocations, functions in a timing table, "
         "steps, and findings other than host-fallback; label the ranks"},
    [EXCLUDE_DEVICES] = {"device numbers", "they need the order, one runtime that logs them on "
                                           "both sides, and no --allow device-numbers"},
    [EXCLUDE_QUEUES] = {"queues", "they need the order, and one runtime on both sides"},
};

/* Adds a message if either log does not record all of `metrics`, which measure `operations`. */
static void add_unrecorded_metrics(struct exclusion_message_list *messages, const struct diff *diff,
                                   const char *operations, unsigned metrics)
{
    unsigned missing[SIDE_COUNT];
    for (enum side side = GOOD; side < SIDE_COUNT; side++)
        missing[side] = metrics & ~diff->summaries[side]->known_metrics;
    unsigned missing_in_either = missing[GOOD] | missing[BAD];
    if (!missing_in_either)
        return;

    const char *subject = operations;
    if (missing_in_either != metrics) {
        bool is_size = is_byte_total((unsigned)__builtin_ctz(missing_in_either));
        subject = format_message("the %s of %s", is_size ? "sizes" : "number", operations);
    }
    enum side side = missing[GOOD] ? GOOD : BAD;
    const char *reason = format_message(
        "not recorded in %s log: %s",
        missing[GOOD] && missing[BAD] ? "either" : format_message("the %s", side_keys[side]),
        explain_unknown_total(diff->summaries[side], (unsigned)__builtin_ctz(missing[side])));
    *VECTOR_APPEND(messages) = (struct exclusion_message){subject, reason, .is_unrecorded = true};
}

struct exclusion_message_list collect_exclusion_messages(const struct diff *diff)
{
    struct exclusion_message_list messages = {0};
    add_unrecorded_metrics(&messages, diff, "launches", LAUNCH_METRICS);
    add_unrecorded_metrics(&messages, diff, "transfers", TRANSFER_METRICS);
    add_unrecorded_metrics(&messages, diff, "allocations", ALLOCATION_METRICS);
    if (diff->compared_totals & ALLOCATION_METRICS && !diff_compares_total(diff, TOTAL_PEAK_BYTES))
        *VECTOR_APPEND(&messages) =
            (struct exclusion_message){"peak memory", "it is unknown, or depends on timing"};
    for (enum diff_exclusion exclusion = 0; exclusion < EXCLUSION_COUNT; exclusion++) {
        /* These two have the same subject, and one reason for it is enough. */
        bool is_redundant = exclusion == EXCLUDE_ORDER_INTERLEAVED &&
                            diff_has_exclusion(diff, EXCLUDE_ORDER_NOT_SAVED);
        if (diff_has_exclusion(diff, exclusion) && !is_redundant)
            *VECTOR_APPEND(&messages) = exclusion_messages[exclusion];
    }
    return messages;
}

const char *format_exclusion_label(const struct exclusion_message *message)
{
    return message->is_unrecorded ? format_message("%s (not recorded)", message->subject)
                                  : message->subject;
}
