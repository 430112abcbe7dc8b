/* Variables are inherited, so those of several launchers may be set. The launcher that started this
 * process is the one whose variables were set by the nearest ancestor. */
#include "cli/launcher.h"

#include <assert.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "util/alloc.h"
#include "util/checked_math.h"
#include "util/parse_number.h"
#include "util/string_buffer.h"

enum { MAX_RANK_NUMBER = 9999999, MAX_ANCESTOR_COUNT = 64, MAX_DAEMON_COUNT = 4 };

/* If the ancestors do not decide between launchers, the earlier row wins. MPI launchers come first,
 * because they may run under a scheduler. */
static const struct launcher {
    const char *rank_variable;
    const char *size_variable;
    const char *daemons[MAX_DAEMON_COUNT + 1]; /* name prefixes of the processes that fork ranks */
    bool is_slurm;
} launchers[] = {
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", {"orte", "prte", "mpirun", "mpiexec"}},
    {"PALS_RANKID", "PMI_SIZE", {"palsd"}},
    {"PMI_RANK", "PMI_SIZE", {"hydra_", "pmi_proxy"}},
    {"FLUX_TASK_RANK", "FLUX_JOB_SIZE", {"flux-shell"}},
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", {"slurmstepd"}, .is_slurm = true},
};

/* A set of launchers is an unsigned with one bit for each row. */
static_assert(COUNT_OF(launchers) <= sizeof(unsigned) * CHAR_BIT, "a launcher set fits");

/* Returns the value of the environment variable `name`, or UNKNOWN unless it is a number up to
 * MAX_RANK_NUMBER. */
static uint64_t get_number_variable(const char *name)
{
    const char *value = getenv(name);
    struct string_view text = view_from_cstr(value ? value : "");
    uint64_t number = consume_number(&text);
    return view_is_empty(text) && number <= MAX_RANK_NUMBER ? number : UNKNOWN;
}

/* Returns `info` as Slurm's other variables correct it. A batch script and the shell of salloc have
 * SLURM_PROCID=0 too, but are not ranks. */
static struct rank_info adjust_slurm_rank(struct rank_info info, bool is_rank_expected)
{
    const struct rank_info no_rank = {UNKNOWN, UNKNOWN};
    if (getenv("SLURM_STEP_ID") && get_number_variable("SLURM_STEP_ID") == UNKNOWN)
        return no_rank; /* a batch script or salloc shell has a step ID just below 2^32 */
    if (info.job_rank_count != UNKNOWN)
        return info;
    if (info.rank > 0)
        return (struct rank_info){info.rank, get_number_variable("SLURM_NTASKS")};
    return is_rank_expected && !getenv("SLURM_JOB_ID") ? info : no_rank;
}

/* Returns the rank and job size that the variables of `launcher` give. */
static struct rank_info read_rank(const struct launcher *launcher, bool is_rank_expected)
{
    struct rank_info info = {get_number_variable(launcher->rank_variable),
                             get_number_variable(launcher->size_variable)};
    if (launcher->is_slurm)
        info = adjust_slurm_rank(info, is_rank_expected);
    if (info.rank >= info.job_rank_count) /* the size was inherited from another job */
        info.job_rank_count = UNKNOWN;
    return info;
}

/* Reads /proc/PID/NAME into `contents`, which is left empty on failure. */
static void read_process_file(pid_t pid, const char *name, struct string_buffer *contents)
{
    char *path = xasprintf("/proc/%ld/%s", (long)pid, name);
    FILE *file = fopen(path, "re");
    free(path);
    contents->length = 0;
    if (!file)
        return;
    char bytes[4096];
    for (size_t length; (length = fread(bytes, 1, sizeof bytes, file)) > 0;)
        buffer_append(contents, (struct string_view){bytes, bytes + length});
    fclose(file);
}

/* Returns whether variable `name` has this process's value in `environment`, or is unset in
 * both. */
static bool has_same_value(struct string_view environment, const char *name)
{
    const char *value = getenv(name);
    while (!view_is_empty(environment)) {
        size_t length = strnlen(environment.start, view_length(environment));
        struct string_view entry = {environment.start, environment.start + length};
        environment.start = entry.end + (entry.end < environment.end);
        if (view_skip_prefix(&entry, name) && view_skip_prefix(&entry, "="))
            return value && view_equals(entry, value);
    }
    return !value;
}

/* Returns the set of launchers whose variables differ in `environment`. */
static unsigned find_changed_launchers(struct string_view environment)
{
    unsigned changed = 0;
    for (size_t i = 0; i < COUNT_OF(launchers); i++) {
        if (!has_same_value(environment, launchers[i].rank_variable) ||
            !has_same_value(environment, launchers[i].size_variable))
            changed |= 1U << i;
    }
    return changed;
}

/* Returns the set of launchers that have a daemon called `process_name`. */
static unsigned find_daemon_launchers(struct string_view process_name)
{
    unsigned matches = 0;
    for (size_t i = 0; i < COUNT_OF(launchers); i++) {
        for (const char *const *daemon = launchers[i].daemons; *daemon; daemon++)
            matches |= view_starts_with(process_name, *daemon) ? 1U << i : 0;
    }
    return matches;
}

/* Parses "PID (NAME) STATE PARENT_PID ...". Returns PARENT_PID, or 0 on failure. */
static pid_t parse_process_stat(struct string_view stat, struct string_view *name)
{
    const char *name_start = memchr(stat.start, '(', view_length(stat));
    const char *name_end = memrchr(stat.start, ')', view_length(stat));
    *name = view_from_cstr("");
    if (!name_start || !name_end || (size_t)(stat.end - name_end) <= strlen(") S "))
        return 0;
    *name = (struct string_view){name_start + 1, name_end};
    stat.start = name_end + strlen(") S ");
    return (pid_t)consume_number(&stat);
}

/* Returns the launchers in the set `candidates` whose variables the nearest ancestor set, or all
 * of `candidates` if no ancestor tells. */
static unsigned find_nearest_launchers(unsigned candidates)
{
    struct string_buffer contents = {0};
    unsigned nearest = 0;
    pid_t pid = getppid();
    for (size_t depth = 0; !nearest && pid > 0 && depth < MAX_ANCESTOR_COUNT; depth++) {
        struct string_view name;
        read_process_file(pid, "stat", &contents);
        pid_t parent_pid = parse_process_stat(buffer_get_view(&contents), &name);
        nearest = candidates & find_daemon_launchers(name);
        if (!nearest) {
            read_process_file(pid, "environ", &contents);
            nearest = candidates & find_changed_launchers(buffer_get_view(&contents));
        }
        pid = parent_pid;
    }
    buffer_release(&contents);
    return nearest ? nearest : candidates;
}

struct rank_info detect_rank(bool is_rank_expected)
{
    unsigned candidates = 0;
    for (size_t i = 0; i < COUNT_OF(launchers); i++)
        candidates |= get_number_variable(launchers[i].rank_variable) != UNKNOWN ? 1U << i : 0;
    if (__builtin_popcount(candidates) > 1)
        candidates = find_nearest_launchers(candidates);

    /* Among equally near launchers, one whose job has a single rank probably started the other. */
    struct rank_info best = {UNKNOWN, UNKNOWN};
    for (size_t i = 0; i < COUNT_OF(launchers); i++) {
        if (!(candidates & 1U << i))
            continue;
        struct rank_info info = read_rank(&launchers[i], is_rank_expected);
        if (best.rank == UNKNOWN || (best.job_rank_count == 1 && info.job_rank_count != UNKNOWN))
            best = info;
    }
    return best;
}

bool is_launcher_command(const char *program)
{
    static const char *const commands[] = {"mpirun", "mpiexec", "srun", "aprun", "jsrun", "flux"};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        struct string_view name = view_from_cstr(basename(program));
        if (view_skip_prefix(&name, commands[i]) &&
            (view_is_empty(name) || view_starts_with(name, ".")))
            return true;
    }
    return false;
}
