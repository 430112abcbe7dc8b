/* Matches logs with saved summaries by path and line count. Contents cannot decide it, because the
 * ranks of a job can write identical logs. */
#include "pipeline/duplicate_inputs.h"

#include <stdlib.h>

#include "io/file_writer.h"
#include "offlog/error.h"
#include "util/alloc.h"
#include "util/hash_map.h"
#include "util/path.h"

/* Returns the key of a log with `line_count` lines, the base name of `name`, and the directory of
 * `sibling_path`. The key ignores extensions, except a numeric one: ".3" may be a rank. */
static struct hash_key make_log_key(const char *sibling_path, const char *name, uint64_t line_count)
{
    int directory_length = (int)(basename(sibling_path) - sibling_path);
    char *path = xasprintf("%.*s%s", directory_length, sibling_path, basename(name));
    char *resolved_path = resolve_path(path);
    struct string_view stem = view_from_cstr(resolved_path);
    stem.end -= get_compression_suffix_length(resolved_path);
    const char *dot = memrchr(stem.start, '.', view_length(stem));
    if (dot && dot > basename(resolved_path) && is_letter(dot[1]))
        stem.end = dot;
    XXH128_hash_t hash = XXH3_128bits(stem.start, view_length(stem));
    free(resolved_path);
    free(path);
    return (struct hash_key){{hash.low64, hash.high64, line_count}};
}

/* Returns the path in `log_paths` of the log that `saved` was made from, or NULL. */
static const char *find_source_log(const struct hash_map *log_paths,
                                   const struct input_summary *saved)
{
    const char **path;
    const char *summary_path = saved->summary_path;
    if (!saved->name || is_stdin_path(saved->name)) {
        /* The summary names no file, so look for a log with the summary's own name. */
        path =
            hash_map_find(log_paths, make_log_key(summary_path, summary_path, saved->line_count));
    } else {
        path = hash_map_find(log_paths, make_log_key(saved->name, saved->name, saved->line_count));
        if (!path) /* the log may have been moved together with its summary */
            path = hash_map_find(log_paths,
                                 make_log_key(summary_path, saved->name, saved->line_count));
    }
    return path ? *path : NULL;
}

bool check_duplicate_inputs(const struct summary *summary)
{
    if (!summary_has_saved_input(summary))
        return true;
    const struct input_summary *inputs = summary->inputs.items;
    struct hash_map log_paths;
    hash_map_init(&log_paths, sizeof(const char *));
    for (size_t i = 0; i < summary->inputs.count; i++) {
        const char *name = inputs[i].name;
        if (!inputs[i].summary_path && name && !inputs[i].error_message)
            *(const char **)hash_map_find_or_insert(
                &log_paths, make_log_key(name, name, inputs[i].line_count)) = name;
    }
    const char *log_path = NULL;
    for (size_t i = 0; i < summary->inputs.count && log_paths.count > 0 && !log_path; i++) {
        log_path = inputs[i].summary_path ? find_source_log(&log_paths, &inputs[i]) : NULL;
        if (log_path)
            report_error("'%s' is a summary of '%s'; give only one of them", inputs[i].summary_path,
                         log_path);
    }
    hash_map_release(&log_paths);
    return !log_path;
}
