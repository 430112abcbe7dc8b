#include "util/path.h"

#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"

char *resolve_path(const char *path)
{
    char *resolved_path = realpath(path, NULL);
    if (resolved_path)
        return resolved_path;
    const char *name = basename(path);
    char *directory = xasprintf("%.*s.", (int)(name - path), path);
    char *resolved_directory = realpath(directory, NULL);
    resolved_path = xasprintf("%s/%s", resolved_directory ? resolved_directory : directory, name);
    free(resolved_directory);
    free(directory);
    return resolved_path;
}
