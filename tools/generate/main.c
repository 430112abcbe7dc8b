/* generate-log: writes the log of a simulated MPI job to stdout, for tests and benchmarks. The
 * output depends only on the options. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/options.h"
#include "expected_totals.h"
#include "launcher.h"
#include "log_format.h"
#include "offlog/error.h"
#include "util/alloc.h"
#include "util/string_buffer.h"

/* The values of --style. */
static const struct log_style {
    const char *name;
    const struct log_format *format;
    int variant;
} log_styles[] = {
    {"cray", &cray_log_format, VARIANT_OPENACC},
    {"nvhpc-acc", &nvhpc_log_format, VARIANT_OPENACC},
    {"nvhpc-omp", &nvhpc_log_format, VARIANT_OPENMP},
    {"llvm14", &llvm_log_format, 14},
    {"llvm19", &llvm_log_format, 19},
    {"llvm22", &llvm_log_format, 22},
    {"gomp-acc", &gomp_log_format, VARIANT_OPENACC},
    {"gomp-omp", &gomp_log_format, VARIANT_OPENMP},
};

/* The values of --labels. */
static const char *const label_names[] = {
    [LABELS_NONE] = "none",         [LABELS_SRUN] = "srun",   [LABELS_OPENMPI5] = "openmpi5",
    [LABELS_OPENMPI4] = "openmpi4", [LABELS_HYDRA] = "hydra",
};

static struct {
    const char *style, *level, *steps, *megabytes, *ranks, *labels, *timestamps, *vary, *noise,
        *seed, *expected, *help;
    size_t style_index;  /* in log_styles */
    size_t label_format; /* enum label_format */
} raw_options = {.label_format = LABELS_NONE};

static const struct option_spec option_specs[] = {
    {"style", 0, "NAME", "{choices}", &raw_options.style, .choices = KEY_LIST_INIT(log_styles),
     .choice_index = &raw_options.style_index},
    {"level", 0, "N", "logging level or bit mask (default: the maximum)", &raw_options.level},
    {"steps", 0, "N", "time steps per rank (default 1)", &raw_options.steps},
    {"megabytes", 0, "N", "add time steps until the log has N MB", &raw_options.megabytes},
    {"ranks", 0, "N", "number of interleaved ranks (default 1)", &raw_options.ranks},
    {"labels", 0, "NAME", "{choices} (default none)", &raw_options.labels,
     .choices = KEY_LIST_INIT(label_names), .choice_index = &raw_options.label_format},
    {"timestamps", 0, NULL, "prefix each line with a timestamp", &raw_options.timestamps},
    {"vary", 0, NULL, "randomize sizes and addresses in every step", &raw_options.vary},
    {"noise", 0, "N", "lines of program output after each construct", &raw_options.noise},
    {"seed", 0, "N", "seed for the program and the interleaving (default 1)", &raw_options.seed},
    {"expected", 0, "FILE", "write the expected totals to FILE, as JSON", &raw_options.expected},
    {"help", 'h', NULL, "show this help", &raw_options.help},
    {0},
};

struct simulated_rank {
    size_t id;
    struct program_cursor cursor;
    struct string_buffer output; /* the lines of the latest construct */
    size_t forwarded_bytes;      /* the length of `output` that the launcher has written */
    uint64_t live_bytes;
};

struct simulated_job {
    struct program program;
    const struct log_style *style;
    size_t level, min_step_count, min_megabytes, noise_line_count, seed;
    struct simulated_launcher launcher;
    struct expected_totals expected;
};

/* Writes `line_count` lines that imitate the program's own output. */
static void write_noise(const struct log_writer *writer, struct program_cursor *cursor,
                        size_t line_count)
{
    static const char *const solvers[] = {"pressure", "momentum", "energy", "turbulence"};
    for (size_t i = 0; i < line_count; i++)
        write_line(writer,
                   " step %6" PRIu64 "  %s iteration %zu: residual = %" PRIu64 ".%06" PRIu64
                   "E-%02" PRIu64,
                   cursor->step_count, solvers[i / 8 % COUNT_OF(solvers)], i, 1 + i % 9,
                   get_random_below(&cursor->random_state, 1000000), 1 + i % 12);
}

/* Executes the next construct of `rank`, and appends its lines to `rank->output`. */
static void run_construct(struct simulated_job *job, struct simulated_rank *rank)
{
    struct log_writer writer = {&rank->output, &job->program, (unsigned)job->level,
                                job->style->variant};
    const struct log_format *format = job->style->format;
    if (rank->cursor.phase == PHASE_SETUP && rank->cursor.index == 0 && format->write_preamble)
        format->write_preamble(&writer);

    bool is_last_step = rank->cursor.step_count + 1 >= job->min_step_count &&
                        job->launcher.bytes_written >= (uint64_t)job->min_megabytes * 1000000;
    struct program_construct construct =
        program_get_next_construct(&job->program, &rank->cursor, raw_options.vary, is_last_step);
    expected_totals_add(&job->expected, &construct, &rank->live_bytes);
    format->write_construct(&writer, &construct);
    write_noise(&writer, &rank->cursor, job->noise_line_count);
}

/* Schedules the ranks in random order until all have finished. */
static void run_job(struct simulated_job *job)
{
    size_t running_count = job->launcher.rank_count;
    struct simulated_rank *ranks = xcalloc(running_count, sizeof *ranks);
    for (size_t i = 0; i < running_count; i++)
        ranks[i] = (struct simulated_rank){.id = i, .cursor.random_state = job->seed << 32 | i};

    while (running_count > 0) {
        struct simulated_rank *rank =
            &ranks[get_random_below(&job->launcher.random_state, running_count)];
        if (rank->forwarded_bytes < rank->output.length) {
            struct string_view pending = buffer_get_view(&rank->output);
            pending.start += rank->forwarded_bytes;
            rank->forwarded_bytes += launcher_forward(&job->launcher, rank->id, pending);
        } else if (rank->cursor.phase != PHASE_FINISHED) {
            rank->forwarded_bytes = rank->output.length = 0;
            run_construct(job, rank);
        } else {
            buffer_release(&rank->output);
            *rank = ranks[--running_count];
        }
    }
    free(ranks);
}

/* Initializes `job` from raw_options. Reports each invalid value and then returns false. */
static bool configure_job(struct simulated_job *job)
{
    job->min_step_count = job->seed = job->launcher.rank_count = 1;
    job->style = &log_styles[raw_options.style_index];
    job->level = job->style->format->max_level;
    bool is_valid = parse_count("level", raw_options.level, job->level, &job->level);
    is_valid &= parse_count("steps", raw_options.steps, UINT32_MAX, &job->min_step_count);
    is_valid &= parse_count("megabytes", raw_options.megabytes, UINT32_MAX, &job->min_megabytes);
    is_valid &= parse_count("noise", raw_options.noise, UINT16_MAX, &job->noise_line_count);
    is_valid &= parse_count("seed", raw_options.seed, UINT32_MAX, &job->seed);
    is_valid &= parse_count("ranks", raw_options.ranks, UINT16_MAX, &job->launcher.rank_count);
    job->launcher.labels = (enum label_format)raw_options.label_format;
    job->launcher.has_timestamps = raw_options.timestamps;
    job->launcher.random_state = ~(uint64_t)job->seed;
    program_generate(&job->program, job->seed);
    return is_valid;
}

static bool write_expected_totals(const struct simulated_job *job, const char *path)
{
    /* Without labels, offlog cannot tell the ranks apart. */
    size_t rank_count = job->launcher.labels == LABELS_NONE ? 1 : job->launcher.rank_count;
    return expected_totals_write(&job->expected, job->style->format, (unsigned)job->level,
                                 rank_count, path);
}

static void print_error(const char *message)
{
    fprintf(stderr, "generate-log: %s\n", message);
}

static _Noreturn void exit_with_error(const char *message)
{
    print_error(message);
    _Exit(EXIT_ERROR);
}

int main(int argc, char **argv)
{
    set_error_handlers((struct error_handlers){print_error, exit_with_error});
    static struct simulated_job job;
    struct operands operands;
    if (!parse_options(argc, argv, option_specs, &operands) || !configure_job(&job))
        return EXIT_ERROR;
    if (raw_options.help || operands.count > 0) {
        puts("usage: generate-log [OPTION...] > LOG\n");
        print_options(option_specs);
        return raw_options.help ? EXIT_OK : EXIT_ERROR;
    }
    run_job(&job);
    if (fclose(stdout) != 0) {
        report_error("cannot write to stdout: %s", strerror(errno));
        return EXIT_ERROR;
    }
    if (raw_options.expected && !write_expected_totals(&job, raw_options.expected)) {
        report_error("cannot write '%s': %s", raw_options.expected, strerror(errno));
        return EXIT_ERROR;
    }
    return EXIT_OK;
}
