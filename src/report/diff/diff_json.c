/* A diff as JSON. */
#include <math.h>

#include "report/diff/diff_messages.h"
#include "report/diff/diff_report.h"
#include "report/diff/exclusion_messages.h"
#include "storage/summary_json.h"
#include "util/alloc.h"
#include "util/json.h"

static void add_totals(cJSON *root, const struct diff *diff)
{
    cJSON *totals = json_add(root, "totals", cJSON_CreateObject());
    for (unsigned total = 0; total < TOTAL_COUNT; total++) {
        cJSON *object = json_add(totals, metric_infos[total].key, cJSON_CreateObject());
        for (enum side side = GOOD; side < SIDE_COUNT; side++)
            json_add_number(object, side_keys[side], diff->totals[side][total]);
        json_add(object, "compared", cJSON_CreateBool(diff_compares_total(diff, total)));
    }
}

/* Adds the ranks and steps of the run `side`, and the failures and findings that only it has. */
static void add_run(cJSON *root, const struct diff *diff, enum side side)
{
    const struct summary *summary = diff->summaries[side];
    cJSON *object = json_add(root, side_keys[side], cJSON_CreateObject());
    json_add_number(object, "ranks", summary->rank_count);
    json_add_number(object, "steps", summary->loop.step_count);
    cJSON *averages = json_add(object, "per_step", cJSON_CreateObject());
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        double average = compute_average_per_step(summary, metric);
        json_add(averages, metric_infos[metric].key,
                 isnan(average) ? cJSON_CreateNull() : cJSON_CreateNumber(average));
    }
    const struct index_list *failure_indices = &diff->unmatched_failures[side];
    cJSON *errors = json_add(object, "own_errors", cJSON_CreateArray());
    for (size_t i = 0; i < failure_indices->count; i++)
        json_add_error(errors, summary, &summary->failures.items[failure_indices->items[i]]);
    const struct index_list *finding_indices = &diff->unmatched_findings[side];
    cJSON *findings = json_add(object, "own_findings", cJSON_CreateArray());
    for (size_t i = 0; i < finding_indices->count; i++)
        json_add_finding(findings, summary, &summary->findings.items[finding_indices->items[i]]);
}

/* Adds the site of `pair` in the run `side`, or null if that run does not have it. A count or size
 * that was not compared is null. */
static void add_paired_site(cJSON *object, const struct diff *diff, const struct site_pair *pair,
                            enum side side)
{
    if (pair->change == (side == GOOD ? CHANGE_ADDED : CHANGE_REMOVED)) {
        json_add(object, side_keys[side], cJSON_CreateNull());
        return;
    }
    struct site site = pair->sites[side];
    if (!diff_compares_count(diff, site.kind))
        site.count = UNKNOWN;
    if (is_sized_kind(site.kind) && !diff_compares_bytes(diff, site.kind))
        site.bytes = UNKNOWN;
    json_add_site(object, side_keys[side], &site);
}

static void add_change(cJSON *array, const struct diff *diff, const struct site_pair *pair)
{
    cJSON *object = json_add(array, NULL, cJSON_CreateObject());
    json_add_string(object, "change", change_class_infos[pair->change].key);
    json_add_string(object, "kind", event_kind_infos[pair->sites[BAD].kind].key);
    json_add(object, "moved", cJSON_CreateBool(pair->has_moved));
    json_add(object, "in_proportion", cJSON_CreateBool(pair->is_proportional));
    bool has_sections = pair->changed_sections[GOOD] != NULL;
    cJSON *sections =
        json_add(object, "sections", has_sections ? cJSON_CreateObject() : cJSON_CreateNull());
    for (enum side side = GOOD; side < SIDE_COUNT && has_sections; side++)
        json_add_string(sections, side_keys[side], pair->changed_sections[side]);
    for (enum side side = GOOD; side < SIDE_COUNT; side++)
        add_paired_site(object, diff, pair, side);
}

/* Adds one operation of each run to `object`. The end of a sequence is null. */
static void add_operations(cJSON *object, const struct diff *diff,
                           const struct diff_operation operations[SIDE_COUNT])
{
    for (enum side side = GOOD; side < SIDE_COUNT; side++) {
        const struct diff_operation *operation = &operations[side];
        cJSON *member = json_add_occurrence(object, side_keys[side], diff->summaries[side],
                                            &operation->occurrence);
        if (is_end_of_sequence(operation))
            continue;
        json_add_number(member, "bytes", operation->occurrence.bytes);
        json_add_number(member, "grid", operation->grid);
        json_add_number(member, "block", operation->block);
        json_add_number(member, "device", operation->device);
        json_add_number(member, "queue", operation->queue);
    }
}

static void add_divergence(cJSON *array, const struct diff *diff,
                           const struct divergence *divergence)
{
    cJSON *object = json_add(array, NULL, cJSON_CreateObject());
    cJSON *ranks = json_add(object, "ranks", cJSON_CreateArray());
    for (size_t i = 0; i < divergence->ranks.count; i++)
        json_add_number(ranks, NULL, divergence->ranks.items[i]);
    json_add_number(object, "thread", divergence->thread);
    json_add_number(object, "equal_operations", divergence->equal_count);
    cJSON *context = json_add(object, "before", cJSON_CreateArray());
    for (size_t i = 0; i < divergence->context_count; i++)
        add_operations(json_add(context, NULL, cJSON_CreateObject()), diff, divergence->context[i]);
    add_operations(object, diff, divergence->operations);
}

static void add_exclusions(cJSON *root, const struct diff *diff)
{
    cJSON *array = json_add(root, "not_compared", cJSON_CreateArray());
    struct exclusion_message_list messages = collect_exclusion_messages(diff);
    for (size_t i = 0; i < messages.count; i++) {
        cJSON *object = json_add(array, NULL, cJSON_CreateObject());
        json_add_string(object, "what", format_exclusion_label(&messages.items[i]));
        json_add_string(object, "why", messages.items[i].reason);
    }
    VECTOR_RELEASE(&messages);
}

void write_diff_json(FILE *out, const struct diff *diff, const struct render_options *options)
{
    (void)options;
    cJSON *root = check_allocation(cJSON_CreateObject());
    json_add_string(root, "result", diff_result_infos[diff->result].key);
    json_add_string(root, "verdict", format_diff_verdict(diff));
    json_add(root, "devices_compared", cJSON_CreateBool(diff->compares_devices));
    add_totals(root, diff);
    add_run(root, diff, GOOD);
    add_run(root, diff, BAD);

    cJSON *changes = json_add(root, "changes", cJSON_CreateArray());
    for (size_t i = 0; i < diff->changes.count; i++)
        add_change(changes, diff, &diff->changes.items[i]);
    json_add_number(root, "unequal_ranks",
                    diff_has_exclusion(diff, EXCLUDE_RANKS) ? UNKNOWN : diff->unequal_rank_count);
    cJSON *divergences = json_add(root, "first_differences",
                                  diff->compares_order ? cJSON_CreateArray() : cJSON_CreateNull());
    for (size_t i = 0; i < diff->divergences.count; i++)
        add_divergence(divergences, diff, &diff->divergences.items[i]);
    add_exclusions(root, diff);
    json_write(out, root);
}
