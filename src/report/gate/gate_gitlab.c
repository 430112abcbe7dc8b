/* The result of a gate as a GitLab code quality report: one issue for each violation site. */
#include <inttypes.h>

#include "report/gate/gate_messages.h"
#include "report/gate/gate_report.h"
#include "util/alloc.h"
#include "util/hash_map.h"
#include "util/json.h"
#include "util/message.h"

/* The number that stands for the kind of a site in a fingerprint. GitLab compares fingerprints
 * between pipelines, so these never change. Kinds that cannot be the kind of a site are omitted. */
static const int fingerprint_numbers[EVENT_KIND_COUNT] = {
    [EVENT_LAUNCH] = 0,       [EVENT_H2D] = 1,           [EVENT_D2H] = 2,
    [EVENT_ALLOC] = 3,        [EVENT_FREE] = 4,          [EVENT_WAIT] = 5,
    [EVENT_REGION_BEGIN] = 6, [EVENT_REGION_END] = 7,    [EVENT_RUNTIME_LAUNCH] = 8,
    [EVENT_RESOURCES] = 9,    [EVENT_ERROR] = 10,        [EVENT_PROVISIONAL_LAUNCH] = 11,
    [EVENT_EMPTY_MAP] = 12,   [EVENT_EMPTY_UPDATE] = 13,
};

struct gitlab_report {
    const struct gate_config *config;
    cJSON *issues;
    struct hash_map identity_counts; /* the number of issues so far, by the hash of an identity */
};

/* Returns a fingerprint that is unique in `report` and stable between pipelines. GitLab merges
 * issues with equal fingerprints, and reports an unseen fingerprint as a new issue. So a
 * fingerprint excludes values and line numbers, and issues with an equal identity are numbered
 * through the seed of the hash. */
static const char *make_fingerprint(struct gitlab_report *report, const char *check_name,
                                    const char *path, const struct occurrence *occurrence)
{
    const char *name = occurrence->kind == EVENT_LAUNCH ? occurrence->function : occurrence->name;
    const char *identity = format_message("%s|%s|%d|%s", check_name, path,
                                          fingerprint_numbers[occurrence->kind], name ? name : "");
    size_t length = strlen(identity);
    size_t *count = hash_map_find_or_insert(&report->identity_counts,
                                            (struct hash_key){{XXH3_64bits(identity, length)}});
    return format_message("%016" PRIx64,
                          (uint64_t)XXH3_64bits_withSeed(identity, length, (*count)++));
}

static void add_issue(struct gitlab_report *report, const struct check_result *check,
                      const struct violation_site *site)
{
    const struct occurrence *occurrence = &site->occurrence;
    /* GitLab requires a path and a line. */
    const char *path =
        occurrence->file ? map_repository_path(report->config, occurrence->file) : ".gitlab-ci.yml";
    uint64_t line = has_annotatable_line(occurrence) ? occurrence->line : 1;

    cJSON *issue = json_add(report->issues, NULL, cJSON_CreateObject());
    json_add_string(issue, "description",
                    format_message("%s: %s%s%s", check->name, check->message,
                                   site->message ? "; " : "", site->message ? site->message : ""));
    json_add_string(issue, "check_name", check->name);
    json_add_string(issue, "fingerprint", make_fingerprint(report, check->name, path, occurrence));
    json_add_string(issue, "severity", check->status == CHECK_STATUS_FAILED ? "major" : "blocker");
    cJSON *location = json_add(issue, "location", cJSON_CreateObject());
    json_add_string(location, "path", path);
    json_add_number(json_add(location, "lines", cJSON_CreateObject()), "begin", line);
}

void write_gate_gitlab(FILE *out, const struct gate_result *result,
                       const struct render_options *options)
{
    /* For a check without sites. Its kind is part of the fingerprint. */
    static const struct violation_site placeholder_site = {.occurrence.kind = EVENT_LAUNCH};
    (void)options;
    struct gitlab_report report = {result->input->config, check_allocation(cJSON_CreateArray())};
    hash_map_init(&report.identity_counts, sizeof(size_t));
    for (size_t i = 0; i < result->checks.count; i++) {
        const struct check_result *check = &result->checks.items[i];
        if (check->status != CHECK_STATUS_PASSED && check->site_count == 0)
            add_issue(&report, check, &placeholder_site);
        for (size_t j = 0; j < check->site_count; j++)
            add_issue(&report, check, &check->sites[j]);
    }
    hash_map_release(&report.identity_counts);
    json_write(out, report.issues);
}
