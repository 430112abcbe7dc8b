/* Describes what a diff did not compare, and why. */
#pragma once

#include "offlog/diff.h"
#include "util/vector.h"

struct exclusion_message {
    const char *subject; /* such as "variable names" */
    const char *reason;
    bool is_unrecorded; /* `subject` is a metric that a log does not record */
};

DEFINE_VECTOR(exclusion_message_list, struct exclusion_message);

/* Returns the unrecorded metrics, and then `diff->exclusions`. The caller releases the list. */
struct exclusion_message_list collect_exclusion_messages(const struct diff *diff);

/* Returns the subject of `message` for use without its reason, with "(not recorded)" appended if
 * `message->is_unrecorded`. */
const char *format_exclusion_label(const struct exclusion_message *message);
