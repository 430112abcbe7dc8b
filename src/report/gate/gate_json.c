/* The result of a gate in offlog's own JSON format. */
#include "report/gate/gate_messages.h"
#include "report/gate/gate_report.h"
#include "util/alloc.h"
#include "util/json.h"

static void json_add_violation_site(cJSON *array, const struct gate_config *config,
                                    const struct violation_site *site)
{
    const struct occurrence *occurrence = &site->occurrence;
    cJSON *object = json_add(array, NULL, cJSON_CreateObject());
    json_add_string(object, "message", site->message);
    json_add_string(object, "name", occurrence->name);
    json_add_string(object, "file", map_repository_path(config, occurrence->file));
    json_add_number(object, "line", occurrence->line);
    json_add_number(object, "log_line", occurrence->log_line ? occurrence->log_line : UNKNOWN);
}

static void json_add_check(cJSON *array, const struct gate_config *config,
                           const struct check_result *check)
{
    cJSON *object = json_add(array, NULL, cJSON_CreateObject());
    json_add_string(object, "rule", check->name);
    json_add_string(object, "result", check_status_infos[check->status].key);
    json_add_string(object, "message", check->message);
    json_add_number(object, "limit", check->limit);
    json_add_number(object, "value", check->value);
    cJSON *sites = json_add(object, "sites", cJSON_CreateArray());
    for (size_t i = 0; i < check->site_count; i++)
        json_add_violation_site(sites, config, &check->sites[i]);
    json_add_number(object, "more_sites", check->omitted_site_count);
}

void write_gate_json(FILE *out, const struct gate_result *result,
                     const struct render_options *options)
{
    (void)options;
    cJSON *root = check_allocation(cJSON_CreateObject());
    json_add_string(root, "result", check_status_infos[result->status].key);
    json_add_string(root, "verdict", format_gate_verdict(result));
    cJSON *checks = json_add(root, "rules", cJSON_CreateArray());
    for (size_t i = 0; i < result->checks.count; i++)
        json_add_check(checks, result->input->config, &result->checks.items[i]);
    json_write(out, root);
}
