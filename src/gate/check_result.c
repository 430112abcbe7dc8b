/* Appends check results, and selects the sites that each one lists. */
#include "gate/check_result.h"

#include <stdlib.h>

#include "messages/finding_messages.h"
#include "messages/labels.h"
#include "messages/unknown_reasons.h"
#include "util/format_number.h"
#include "util/message.h"

/* format_bytes() is exact below this size. */
enum { MIN_ROUNDED_BYTES = 1024 };

const struct check_status_info check_status_infos[CHECK_STATUS_COUNT] = {
    [CHECK_STATUS_PASSED] = {"passed", "Passed", "PASSED", EXIT_OK},
    [CHECK_STATUS_FAILED] = {"failed", "Failed", "FAILED", EXIT_CHECK_FAILED},
    [CHECK_STATUS_INCONCLUSIVE] = {"unsettled", "Unsettled", "UNSETTLED", EXIT_ERROR},
};

struct check_result *add_check_result(struct gate_result *result, const char *name,
                                      enum check_status status, const char *message)
{
    struct check_result *check = VECTOR_APPEND(&result->checks);
    *check = (struct check_result){name, status, message, .limit = UNKNOWN, .value = UNKNOWN};
    result->check_counts[status]++;
    return check;
}

struct check_result *add_default_check(struct gate_result *result, enum check_id id,
                                       enum check_status violation_status,
                                       const char *violation_message)
{
    const struct check_info *info = &check_infos[id];
    assert(!info->needs_baseline || result->input->baseline);
    if (!violation_message)
        return add_check_result(result, info->key, CHECK_STATUS_PASSED, "none");
    if (gate_config_allows(result->input->config, id))
        return add_check_result(result, info->key, CHECK_STATUS_PASSED,
                                format_message("allowed: %s", violation_message));
    return add_check_result(result, info->key, violation_status, violation_message);
}

void add_violation_site(struct check_result *check, struct occurrence occurrence,
                        const char *message)
{
    if (check->status != CHECK_STATUS_FAILED)
        return;
    if (check->site_count < MAX_VIOLATION_SITES)
        check->sites[check->site_count++] = (struct violation_site){occurrence, message};
    else
        check->omitted_site_count++;
}

/* Returns what `site` adds to `total`, or 0 if that is unknown. */
static uint64_t get_contribution(const struct occurrence *site, unsigned total)
{
    uint64_t value = is_byte_total(total) ? site->bytes : site->count;
    return value == UNKNOWN ? 0 : value;
}

/* Orders occurrences by descending contribution to the total `*context`, then by log line. */
static int compare_contributions(const void *left, const void *right, void *context)
{
    const struct occurrence *a = left;
    const struct occurrence *b = right;
    unsigned total = *(const unsigned *)context;
    int order = compare_u64(get_contribution(b, total), get_contribution(a, total));
    return order ? order : compare_u64(a->log_line, b->log_line);
}

void add_largest_violation_sites(struct check_result *check, unsigned total,
                                 struct occurrence_list sites, const char *sign)
{
    if (sites.count > 0)
        qsort_r(sites.items, sites.count, sizeof *sites.items, compare_contributions, &total);
    for (size_t i = 0; i < sites.count && get_contribution(&sites.items[i], total) > 0; i++) {
        const struct occurrence *site = &sites.items[i];
        const char *message = NULL; /* an omitted site is only counted */
        if (i < MAX_VIOLATION_SITES)
            message = format_message("%s: %s%s", format_operation_label(site), sign,
                                     format_total(total, get_contribution(site, total)));
        add_violation_site(check, *site, message);
    }
    VECTOR_RELEASE(&sites);
}

void add_finding_violation_sites(struct check_result *check, const struct summary *summary,
                                 unsigned denial)
{
    for (size_t i = 0; i < summary->findings.count; i++) {
        const struct finding *finding = &summary->findings.items[i];
        if (!is_finding_denied(finding, denial))
            continue;
        struct finding_message text = format_finding_message(summary, finding);
        add_violation_site(
            check, finding->occurrence,
            format_message("%s: %s %s", finding_infos[finding->id].key, text.message, text.fix));
    }
}

struct occurrence_list collect_contributing_sites(const struct summary *summary, unsigned total,
                                                  const struct filter *name_filter,
                                                  bool *has_unnamed_sites)
{
    struct occurrence_list occurrences = {0};
    if (!is_summed_total(total)) {
        const struct occurrence_list *mappings =
            total == TOTAL_PEAK_BYTES ? &summary->memory.at_peak : &summary->memory.at_end;
        for (size_t i = 0; i < mappings->count; i++)
            *VECTOR_APPEND(&occurrences) = mappings->items[i];
        return occurrences;
    }
    bool is_transfer_total = METRIC_BIT(total) & TRANSFER_METRICS;
    const struct site_list *sites = is_transfer_total          ? &summary->transfers
                                    : total == METRIC_LAUNCHES ? &summary->kernels
                                                               : &summary->allocations;
    for (size_t i = 0; i < sites->count; i++) {
        const struct site *site = &sites->items[i];
        if (is_transfer_total && !(get_kind_metrics(site->kind) & METRIC_BIT(total)))
            continue;
        enum filter_result match =
            name_filter ? filter_match_site(name_filter, site, NULL) : FILTER_MATCH;
        if (match == FILTER_MATCH)
            *VECTOR_APPEND(&occurrences) = make_site_occurrence(site);
        else if (match == FILTER_UNKNOWN)
            *has_unnamed_sites = true;
    }
    return occurrences;
}

const char *format_exact_total(unsigned total, uint64_t value)
{
    const char *text = format_total(total, value);
    if (!is_byte_total(total) || value < MIN_ROUNDED_BYTES)
        return text;
    return format_message("%s (%s B)", text, format_count(value).text);
}

const char *format_unknown_total(const struct summary *summary, unsigned total)
{
    return format_message("%s is not known: %s", metric_infos[total].key,
                          explain_unknown_total(summary, total));
}
