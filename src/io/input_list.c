/* Expands directories, and detects paths that refer to the same file. */
#include "io/input_list.h"

#include <dirent.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/alloc.h"
#include "util/checked_math.h"
#include "util/hash_map.h"
#include "util/string_view.h"
#include "util/vector.h"

/* A directory on the path of the traversal. A symbolic link back to one is not followed. */
struct ancestor {
    struct stat status;
    const struct ancestor *parent;
};

static bool is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool stat_input(const char *path, struct stat *status)
{
    return (is_stdin_path(path) ? fstat(STDIN_FILENO, status) : stat(path, status)) == 0;
}

static int is_visible_entry(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

static void add_path(struct input_list *list, const char *path, const struct ancestor *parent);

/* Adds the visible entries of the directory at `path`. Returns false if it cannot be listed. */
static bool add_directory(struct input_list *list, const char *path,
                          const struct ancestor *directory)
{
    for (const struct ancestor *ancestor = directory->parent; ancestor;
         ancestor = ancestor->parent) {
        if (is_same_file(&ancestor->status, &directory->status))
            return true;
    }
    struct dirent **entries;
    int count = scandir(path, &entries, is_visible_entry, versionsort);
    if (count < 0)
        return false;
    const char *separator = view_ends_with(view_from_cstr(path), "/") ? "" : "/";
    for (int i = 0; i < count; i++) {
        char *child = xasprintf("%s%s%s", path, separator, entries[i]->d_name);
        add_path(list, child, directory);
        free(child);
        free(entries[i]);
    }
    free(entries);
    return true;
}

/* Adds the file at `path`, or the files below it. `parent` is NULL for a path from the command
 * line. */
static void add_path(struct input_list *list, const char *path, const struct ancestor *parent)
{
    struct ancestor current = {.parent = parent};
    struct input input = {.rank = UNKNOWN, .is_from_directory = parent != NULL};
    if (stat_input(path, &current.status)) {
        if (S_ISREG(current.status.st_mode)) {
            input.size = (uint64_t)current.status.st_size;
            input.device = current.status.st_dev;
            input.inode = current.status.st_ino;
        } else if (S_ISDIR(current.status.st_mode) ? add_directory(list, path, &current)
                                                   : parent != NULL) {
            return; /* a socket or FIFO in a directory is skipped, as it might never end */
        }
    }
    input.path = check_allocation(strdup(path));
    *VECTOR_APPEND(list) = input;
}

void input_list_add(struct input_list *list, const char *path)
{
    add_path(list, path, NULL);
}

static struct hash_key get_inode_key(const struct input *input)
{
    return (struct hash_key){{input->device, input->inode}};
}

static struct hash_key get_resolved_path_key(const struct input *input)
{
    char *resolved = realpath(input->path, NULL);
    const char *path = resolved ? resolved : input->path;
    XXH128_hash_t hash = XXH3_128bits(path, strlen(path));
    free(resolved);
    return (struct hash_key){{hash.low64, hash.high64}};
}

static bool is_symbolic_link(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && S_ISLNK(status.st_mode);
}

void input_list_remove_duplicates(struct input_list *list)
{
    struct hash_map path_counts; /* by inode; only paths that share one need realpath() */
    struct hash_map kept_indices;
    hash_map_init(&path_counts, sizeof(size_t));
    hash_map_init(&kept_indices, sizeof(size_t));
    for (size_t i = 0; i < list->count; i++)
        ++*(size_t *)hash_map_find_or_insert(&path_counts, get_inode_key(&list->items[i]));

    size_t kept_count = 0;
    for (size_t i = 0; i < list->count; i++) {
        struct input input = list->items[i];
        const size_t *path_count = hash_map_find_or_insert(&path_counts, get_inode_key(&input));
        bool is_stdin = is_stdin_path(input.path);
        if (!is_stdin && (input.inode == 0 || *path_count == 1)) {
            list->items[kept_count++] = input;
            continue;
        }
        struct hash_key key = is_stdin ? (struct hash_key){0} : get_resolved_path_key(&input);
        const size_t *kept_index = hash_map_find(&kept_indices, key);
        if (!kept_index) {
            *(size_t *)hash_map_insert(&kept_indices, key) = kept_count;
            list->items[kept_count++] = input;
            continue;
        }
        char *removed = input.path;
        if (is_symbolic_link(list->items[*kept_index].path) && !is_symbolic_link(input.path)) {
            removed = list->items[*kept_index].path;
            list->items[*kept_index] = input;
        }
        if (list->first_duplicate)
            free(removed);
        else
            list->first_duplicate = removed;
    }
    list->count = kept_count;
    hash_map_release(&path_counts);
    hash_map_release(&kept_indices);
}

void input_list_release(struct input_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i].path);
    VECTOR_RELEASE(list);
    free(list->first_duplicate);
    *list = (struct input_list){0};
}

bool input_list_contains(const struct input_list *list, const char *path)
{
    struct stat path_status;
    if (stat(path, &path_status) != 0 || !S_ISREG(path_status.st_mode))
        return false;
    for (size_t i = 0; i < list->count; i++) {
        struct stat status;
        if (stat_input(list->items[i].path, &status) && is_same_file(&status, &path_status))
            return true;
    }
    return false;
}
