/* --path-map: translates the source paths in a log to paths in the repository, for annotations. */
#include "offlog/error.h"
#include "offlog/gate_config.h"
#include "util/message.h"

bool gate_config_add_path_mapping(struct gate_config *config, const char *argument)
{
    const char *equals_sign = strchr(argument, '=');
    if (!equals_sign) {
        report_error("invalid value '%s' for --path-map: expected FROM=TO, such as /build/app=src",
                     argument);
        return false;
    }
    *VECTOR_APPEND(&config->path_mappings) =
        (struct path_mapping){{argument, equals_sign}, equals_sign + 1};
    return true;
}

/* Returns `path` relative to `directory`, or NULL if it is outside. An empty `directory` contains
 * every relative path. */
static const char *strip_directory(const char *path, struct string_view directory)
{
    size_t length = view_length(directory);
    if (length == 0)
        return *path == '/' ? NULL : path;
    if (strncmp(path, directory.start, length) != 0)
        return NULL;
    const char *suffix = path + length;
    bool is_at_separator = directory.end[-1] == '/' || *suffix == '/' || !*suffix;
    return is_at_separator ? suffix + strspn(suffix, "/") : NULL;
}

const char *map_repository_path(const struct gate_config *config, const char *path)
{
    if (!path)
        return NULL;
    for (size_t i = 0; i < config->path_mappings.count; i++) {
        const struct path_mapping *mapping = &config->path_mappings.items[i];
        const char *relative_path = strip_directory(path, mapping->build_directory);
        if (!relative_path)
            continue;
        const char *directory = mapping->repository_directory;
        bool needs_slash =
            *directory && *relative_path && !view_ends_with(view_from_cstr(directory), "/");
        path = format_message("%s%s%s", directory, needs_slash ? "/" : "", relative_path);
        break;
    }
    while (view_starts_with(view_from_cstr(path), "./"))
        path += strlen("./");
    return path;
}
