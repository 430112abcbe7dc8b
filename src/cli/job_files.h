/* Checks and prepares the files that are written when offlog starts a job. Any path or pattern may
 * be NULL. A pattern is a path in which the placeholder %r stands for the rank. */
#pragma once

#include "cli/launcher.h"

struct job_output {
    const char *option; /* with its dashes, for messages */
    const char *path;
};

bool has_rank_placeholder(const char *pattern);

/* Returns `pattern` with each %r replaced by `rank`, or by 0 if that is UNKNOWN. The result is
 * interned, or NULL if `pattern` is. */
const char *expand_rank_placeholder(const char *pattern, uint64_t rank);

/* Reports an error and returns false if several ranks would write to the file `pattern`. */
bool check_rank_placeholder(const char *pattern, struct rank_info rank_info);

/* Reports an error and returns false if `report`, `log` or the --profile file is named in
 * `job_argv` or open as a standard stream, or if two of them are the same. Call it before
 * job_create_pipe() replaces standard input. */
bool check_job_outputs(char *const *job_argv, struct rank_info rank_info, struct job_output report,
                       struct job_output log);

/* Creates the missing directories above `path`. An error is reported only when the file is
 * opened. */
void create_parent_directories(const char *path);

/* Removes the file at `path`, or empties it if `path` is a symbolic link. Other hard links keep
 * their contents. */
void remove_previous_output(const char *path);

/* Lets the runtime write the --profile file, if there is one, without truncating a hard link. */
void prepare_profile_file(struct rank_info rank_info);
