/* Formats the verdict of a gate and its violation sites. */
#include "report/gate/gate_messages.h"

#include "messages/labels.h"
#include "util/message.h"

enum { MAX_VERDICT_CHECKS = 3 }; /* that a verdict names; it counts the others */

const char *format_gate_verdict(const struct gate_result *result)
{
    const char *verdict = format_message("%s:", check_status_infos[result->status].verdict);
    if (result->status == CHECK_STATUS_PASSED)
        return format_message("%s %s", verdict, format_count_noun(result->checks.count, "check"));
    size_t named_count = 0;
    for (size_t i = 0; i < result->checks.count && named_count < MAX_VERDICT_CHECKS; i++) {
        const struct check_result *check = &result->checks.items[i];
        if (check->status == result->status)
            verdict = format_message("%s%s %s", verdict, named_count++ ? "," : "", check->name);
    }
    size_t other_count = result->check_counts[result->status] - named_count;
    return other_count ? format_message("%s and %zu more", verdict, other_count) : verdict;
}

const char *format_violation_site(const struct gate_result *result,
                                  const struct violation_site *site)
{
    const struct occurrence *occurrence = &site->occurrence;
    if (occurrence->log_line == UNKNOWN || occurrence->log_line == 0)
        return site->message;
    return format_message("%s (%s)", site->message,
                          format_occurrence_log_location(result->input->summary, occurrence));
}
