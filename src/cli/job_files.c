#include "cli/job_files.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/child_environment.h"
#include "cli/child_process.h"
#include "cli/output_file.h"
#include "io/file_writer.h"
#include "offlog/error.h"
#include "util/alloc.h"
#include "util/checked_math.h"
#include "util/intern.h"
#include "util/string_buffer.h"

#define RANK_PLACEHOLDER "%r"

/* The characters that delimit a file name within an argument, as in --input=a,b or sh -c './app
 * <a'. */
static const char name_separators[] = " \t\n=,:;&|<>()'\"`@";

/* A file that would be written. */
struct target_file {
    const char *path;
    bool exists;
    struct stat status; /* valid if `exists` */
};

bool has_rank_placeholder(const char *pattern)
{
    return pattern && strstr(pattern, RANK_PLACEHOLDER);
}

const char *expand_rank_placeholder(const char *pattern, uint64_t rank)
{
    if (!pattern)
        return NULL;
    struct string_buffer path = {0};
    for (const char *match; (match = strstr(pattern, RANK_PLACEHOLDER));) {
        buffer_printf(&path, "%.*s%" PRIu64, (int)(match - pattern), pattern,
                      rank == UNKNOWN ? 0 : rank);
        pattern = match + strlen(RANK_PLACEHOLDER);
    }
    buffer_append(&path, view_from_cstr(pattern));
    const char *interned_path = intern_bytes(buffer_get_view(&path).start, path.length);
    buffer_release(&path);
    return interned_path;
}

bool check_rank_placeholder(const char *pattern, struct rank_info rank_info)
{
    bool has_several_ranks = rank_info.job_rank_count != UNKNOWN
                                 ? rank_info.job_rank_count > 1
                                 : rank_info.rank != UNKNOWN && rank_info.rank > 0;
    if (!has_several_ranks || !pattern || has_rank_placeholder(pattern) ||
        is_written_in_place(pattern))
        return true;
    report_error("every rank would write to '%s'; put %%r in the name", pattern);
    return false;
}

static bool has_same_inode(const struct target_file *file, const struct stat *status)
{
    return file->exists && file->status.st_dev == status->st_dev &&
           file->status.st_ino == status->st_ino;
}

/* Returns whether `path`, which need not exist, is `file`. */
static bool matches_path(const struct target_file *file, const char *path)
{
    struct stat status;
    if (stat(path, &status) == 0)
        return has_same_inode(file, &status);
    return strcmp(basename(path), basename(file->path)) == 0 && would_overwrite(file->path, path);
}

/* Returns whether a search of PATH for `name` finds `file`. */
static bool matches_program(const struct target_file *file, const char *name)
{
    if (!file->exists || !(file->status.st_mode & (S_IXUSR | S_IXGRP | S_IXOTH)) ||
        strchr(name, '/'))
        return false;
    char *path = find_in_path(name);
    bool matches = path && matches_path(file, path);
    free(path);
    return matches;
}

/* Returns whether `name` is `file` as a path, a program in PATH, or the value of a short option. */
static bool matches_name(const struct target_file *file, const char *name)
{
    return matches_path(file, name) || matches_program(file, name) ||
           (name[0] == '-' && is_letter(name[1]) && file->exists && matches_path(file, name + 2));
}

/* Returns whether `argument`, or a part of it between `name_separators`, names `file`. */
static bool matches_argument(const struct target_file *file, const char *argument)
{
    const char *equals_sign = strchr(argument, '=');
    bool matches =
        matches_name(file, argument) || (equals_sign && matches_path(file, equals_sign + 1));
    char *copy = check_allocation(strdup(argument));
    for (char *remaining = strpbrk(copy, name_separators) ? copy : NULL; remaining && !matches;)
        matches = matches_name(file, strsep(&remaining, name_separators));
    free(copy);
    return matches;
}

static bool matches_command(const struct target_file *file, char *const *argv)
{
    bool matches =
        strchr(argv[0], '/') ? matches_path(file, argv[0]) : matches_program(file, argv[0]);
    while (!matches && *++argv)
        matches = matches_argument(file, *argv);
    return matches;
}

static bool matches_standard_stream(const struct target_file *file)
{
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++) {
        struct stat status;
        if (fstat(descriptor, &status) == 0 && has_same_inode(file, &status))
            return true;
    }
    return false;
}

/* Reports an error and returns false if `output` is named in `job_argv`, or is a standard
 * stream. */
static bool check_job_output(char *const *job_argv, struct job_output output)
{
    if (!output.path || is_written_in_place(output.path))
        return true;
    struct target_file file = {.path = output.path};
    file.exists = stat(file.path, &file.status) == 0;
    if (matches_command(&file, job_argv))
        report_error("%s would overwrite '%s', which the command names", output.option, file.path);
    else if (matches_standard_stream(&file))
        report_error("%s would overwrite '%s', which a standard stream is redirected to",
                     output.option, file.path);
    else
        return true;
    return false;
}

bool check_job_outputs(char *const *job_argv, struct rank_info rank_info, struct job_output report,
                       struct job_output log)
{
    const char *profile_pattern = get_profile_pattern();
    const struct job_output outputs[] = {
        report, log, {"--profile", expand_rank_placeholder(profile_pattern, rank_info.rank)}};
    for (size_t i = 0; i < COUNT_OF(outputs); i++) {
        if (!check_job_output(job_argv, outputs[i]))
            return false;
        for (size_t j = 0; j < i; j++) {
            if (would_overwrite(outputs[j].path, outputs[i].path)) {
                report_error("%s and %s both name '%s'", outputs[j].option, outputs[i].option,
                             outputs[i].path);
                return false;
            }
        }
    }
    if (profile_pattern && is_launcher_command(job_argv[0]))
        report_error(
            "warning: all ranks of '%s' write to one --profile file; put the launcher before "
            "offlog, and %%r in the name",
            job_argv[0]);
    return check_rank_placeholder(profile_pattern, rank_info);
}

void create_parent_directories(const char *path)
{
    char *copy = path ? check_allocation(strdup(path)) : NULL;
    for (char *slash = copy; slash && *slash && (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(copy, ACCESSPERMS);
    }
    free(copy);
}

void remove_previous_output(const char *path)
{
    struct stat status;
    if (!path || is_written_in_place(path) || lstat(path, &status) != 0)
        return;
    if (S_ISREG(status.st_mode))
        unlink(path);
    else if (detach_hard_link(path))
        (void)!truncate(path, 0);
}

void prepare_profile_file(struct rank_info rank_info)
{
    const char *path = expand_rank_placeholder(get_profile_pattern(), rank_info.rank);
    create_parent_directories(path);
    if (path && !detach_hard_link(path))
        report_error("cannot replace the hard link '%s': %s", path, strerror(errno));
}
