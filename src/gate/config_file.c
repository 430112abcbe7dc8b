/* --rules: reads a gate configuration from JSON. An unknown, duplicate or mistyped member is an
 * error, because ignoring a rule would let a run pass. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "offlog/error.h"
#include "offlog/gate_config.h"
#include "util/alloc.h"
#include "util/json.h"
#include "util/key_list.h"
#include "util/message.h"

enum { RULE_FILE_VERSION = 1, MAX_RULE_FILE_BYTES = 1024 * 1024 };

static const char VERSION_KEY[] = "format_version";

struct rule_file {
    const char *path;
    struct gate_config *config; /* receives the rules */
};

/* Returns `is_valid`. If it is false, reports that `member` must be `expected`. */
static bool validate_member(const struct rule_file *file, const cJSON *member, bool is_valid,
                            const char *expected)
{
    if (!is_valid)
        report_error("\"%s\" in '%s' must be %s", member->string, file->path, expected);
    return is_valid;
}

/* Returns a copy of `string` that outlives the JSON document. */
static const char *intern_string(const char *string)
{
    return intern_bytes(string, strlen(string));
}

/* Returns a JSON string or number as text that outlives the document, and NULL for other types. */
static const char *read_scalar_text(const cJSON *item)
{
    if (cJSON_IsString(item))
        return intern_string(item->valuestring);
    uint64_t number;
    if (json_read_number(item, &number))
        return format_message("%" PRIu64, number);
    return cJSON_IsNumber(item) ? format_message("%g", item->valuedouble) : NULL;
}

static bool read_version(const struct rule_file *file, const cJSON *member)
{
    return validate_member(file, member, cJSON_GetNumberValue(member) == RULE_FILE_VERSION,
                           "1; a higher version needs a newer offlog");
}

static bool read_thresholds(const struct rule_file *file, const cJSON *member, bool is_max)
{
    if (!validate_member(file, member, cJSON_IsObject(member),
                         "an object, such as {\"h2d_bytes\": \"1GiB\"}"))
        return false;
    bool is_valid = true;
    for (const cJSON *item = member->child; item; item = item->next) {
        const char *limit = read_scalar_text(item);
        is_valid &=
            validate_member(file, item, limit, "a number or a string") &&
            gate_config_add_threshold(file->config, is_max, intern_string(item->string), limit);
    }
    return is_valid;
}

static bool read_maximums(const struct rule_file *file, const cJSON *member)
{
    return read_thresholds(file, member, true);
}

static bool read_minimums(const struct rule_file *file, const cJSON *member)
{
    return read_thresholds(file, member, false);
}

/* Calls `add_name` for each string in the array `member`, and stops at the first invalid one. */
static bool read_names(const struct rule_file *file, const cJSON *member,
                       bool (*add_name)(struct gate_config *, const char *))
{
    const char *expected = "an array of names";
    bool is_valid = validate_member(file, member, cJSON_IsArray(member), expected);
    for (const cJSON *item = member->child; item && is_valid; item = item->next)
        is_valid = validate_member(file, member, cJSON_IsString(item), expected) &&
                   add_name(file->config, item->valuestring);
    return is_valid;
}

static bool read_denied_findings(const struct rule_file *file, const cJSON *member)
{
    return read_names(file, member, gate_config_deny);
}

static bool read_allowed_checks(const struct rule_file *file, const cJSON *member)
{
    return read_names(file, member, gate_config_allow);
}

/* Resolves a relative baseline path against the directory of the rule file, so that the file does
 * not depend on the working directory. */
static bool read_baseline_path(const struct rule_file *file, const cJSON *member)
{
    if (!validate_member(file, member, cJSON_IsString(member), "a string"))
        return false;
    const char *path = member->valuestring;
    int directory_length = *path == '/' ? 0 : (int)(basename(file->path) - file->path);
    char *resolved_path = xasprintf("%.*s%s", directory_length, file->path, path);
    file->config->baseline_path = intern_string(resolved_path);
    free(resolved_path);
    return true;
}

static bool read_tolerance(const struct rule_file *file, const cJSON *member)
{
    const char *percentage = read_scalar_text(member);
    return validate_member(file, member, percentage, "a string such as \"5%\"") &&
           gate_config_set_tolerance(file->config, percentage);
}

static bool read_step_expression(const struct rule_file *file, const cJSON *member)
{
    if (!validate_member(file, member, cJSON_IsString(member), "a string"))
        return false;
    file->config->step_expression = intern_string(member->valuestring);
    return true;
}

/* The members of the top-level object. */
static const struct rule_file_member {
    const char *key;
    bool (*read)(const struct rule_file *file, const cJSON *member);
} rule_file_members[] = {
    {VERSION_KEY, read_version},    {"max", read_maximums},
    {"min", read_minimums},         {"deny", read_denied_findings},
    {"allow", read_allowed_checks}, {"baseline", read_baseline_path},
    {"tolerance", read_tolerance},  {"step", read_step_expression},
};

static bool read_members(const struct rule_file *file, const cJSON *root)
{
    /* The version is read first, so that a newer file gives one error and not one per new key. */
    const cJSON *version = cJSON_GetObjectItemCaseSensitive(root, VERSION_KEY);
    if (version && !read_version(file, version))
        return false;
    bool is_valid = true;
    bool was_seen[COUNT_OF(rule_file_members)] = {false};
    for (const cJSON *member = root->child; member; member = member->next) {
        size_t index = key_list_find(KEY_LIST(rule_file_members), member->string);
        if (index == SIZE_MAX) {
            report_error("unknown key \"%s\" in '%s': expected %s", member->string, file->path,
                         key_list_format(KEY_LIST(rule_file_members)));
            is_valid = false;
            continue;
        }
        is_valid &= validate_member(file, member, !was_seen[index], "given only once") &&
                    rule_file_members[index].read(file, member);
        was_seen[index] = true;
    }
    return is_valid;
}

static bool parse_rule_file(const struct rule_file *file, struct string_view text)
{
    struct json_document document;
    json_parse(&document, text);
    bool is_valid = cJSON_IsObject(document.root) && read_members(file, document.root);
    if (!document.root)
        report_error("line %" PRIu64 " of '%s' is not valid JSON in UTF-8", document.error_line,
                     file->path);
    else if (!is_valid)
        report_error("'%s' is not a valid JSON object of rules", file->path);
    json_release(&document);
    return is_valid;
}

bool gate_config_load(struct gate_config *config, const char *path)
{
    char *bytes = xcalloc(MAX_RULE_FILE_BYTES + 1, 1);
    FILE *stream = fopen(path, "re");
    size_t length = stream ? fread(bytes, 1, MAX_RULE_FILE_BYTES + 1, stream) : 0;
    bool is_valid = false;
    if (!stream || ferror(stream))
        report_error("cannot read '%s': %s", path, strerror(errno));
    else if (length > MAX_RULE_FILE_BYTES)
        report_error("the rule file '%s' is larger than 1 MiB", path);
    else
        is_valid = parse_rule_file(&(struct rule_file){path, config},
                                   (struct string_view){bytes, bytes + length});
    if (stream)
        fclose(stream);
    free(bytes);
    return is_valid;
}
