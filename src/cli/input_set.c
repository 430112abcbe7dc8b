#include "cli/input_set.h"

#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include "cli/output_file.h"
#include "cli/progress_bar.h"
#include "cli/terminal.h"
#include "io/input_list.h"
#include "io/relay.h"
#include "io/source.h"
#include "io/stream.h"
#include "io/tee_writer.h"
#include "offlog/error.h"
#include "util/path.h"

/* Blocks are sequenced on one thread, so more threads gain little, and login nodes are shared. */
enum { MAX_DEFAULT_THREAD_COUNT = 4, MAX_THREAD_COUNT = 256 };

static size_t get_default_thread_count(void)
{
    cpu_set_t allowed_cpus;
    /* This fails if the machine has more CPUs than a cpu_set_t holds. */
    if (sched_getaffinity(0, sizeof allowed_cpus, &allowed_cpus) != 0)
        return MAX_DEFAULT_THREAD_COUNT;
    return min_u64((size_t)CPU_COUNT(&allowed_cpus), MAX_DEFAULT_THREAD_COUNT);
}

static bool contains_stdin(const struct input_list *list)
{
    for (size_t i = 0; i < list->count; i++) {
        if (is_stdin_operand(list->items[i].path))
            return true;
    }
    return false;
}

static bool contains_existing_file(const struct input_list *list)
{
    for (size_t i = 0; i < list->count; i++) {
        if (access(list->items[i].path, F_OK) == 0)
            return true;
    }
    return false;
}

/* Reports an error and returns false if -o or --save names a file in `list`. */
static bool check_overwrites(struct input_set *inputs, const struct input_list *list)
{
    bool is_valid = true;
    const char *save_path = inputs->options.save;
    if (save_path && input_list_contains(list, save_path)) {
        report_error("--save would overwrite the input '%s'", save_path);
        inputs->options.save = NULL;
        if (inputs->relay)
            relay_cancel_save(inputs->relay);
        is_valid = false;
    }
    const char *output_path = get_output_path();
    if (output_path && input_list_contains(list, output_path)) {
        report_error("-o would overwrite the input '%s'", output_path);
        is_valid = false;
    }
    return is_valid;
}

/* Reports an error and returns false if --save is given without standard input, or names the file
 * of -o. */
static bool check_save_path(const struct input_set *inputs)
{
    const char *path = inputs->options.save;
    if (path && !contains_stdin(pipeline_get_inputs(inputs->pipeline)))
        report_error("cannot --save to '%s': standard input is not among the inputs", path);
    else if (would_overwrite(get_output_path(), path))
        report_error("-o and --save both name '%s'", get_output_path());
    else
        return true;
    return false;
}

/* Starts the supervisor, with the members of `options` that `inputs` determines. */
static void supervise_stdin(struct input_set *inputs, struct supervisor_options options)
{
    options.pipeline = inputs->pipeline;
    options.save_path = inputs->options.save;
    options.should_echo = !inputs->options.quiet;
    options.job = inputs->job;
    inputs->relay = start_supervisor(options);
}

/* Sets `inputs->pipeline`, and returns whether `paths` and the options are valid. */
static bool create_pipeline(struct input_set *inputs, struct operands paths)
{
    struct pipeline_options options;
    bool is_valid = parse_pipeline_options(&inputs->options, &options);
    inputs->pipeline = pipeline_new(paths.items, paths.count, &options, &is_valid);
    return is_valid;
}

bool input_set_init(struct input_set *inputs, struct operands paths,
                    const struct common_options *options, struct job *job)
{
    *inputs = (struct input_set){
        .options = *options,
        .thread_count = get_default_thread_count(),
        .job = job,
        .needs_draining = !job,
    };
    if (job)
        job_create_pipe(job);
    bool is_valid = create_pipeline(inputs, paths);
    if (paths.count == 0 && isatty(STDIN_FILENO)) {
        report_error("no input: name a log, or pipe one in with ./app 2>&1 | offlog ...");
        is_valid = false;
    }
    const struct input_list *list = pipeline_get_inputs(inputs->pipeline);
    is_valid &= parse_count("threads", options->threads, MAX_THREAD_COUNT, &inputs->thread_count);
    is_valid &= check_overwrites(inputs, list);
    is_valid &= check_save_path(inputs);
    inputs->reads_pipe = contains_stdin(list) && stdin_is_pipe();
    if (inputs->reads_pipe && !job)
        supervise_stdin(inputs, (struct supervisor_options){0});
    return is_valid;
}

bool input_set_init_secondary(struct input_set *inputs, const struct input_set *primary,
                              const char *path)
{
    *inputs =
        (struct input_set){.options = primary->options, .thread_count = primary->thread_count};
    inputs->options.save = NULL;
    return create_pipeline(inputs, (struct operands){(char *[]){(char *)path}, 1});
}

bool input_set_protect_path(struct input_set *inputs, const char *path)
{
    if (!inputs->options.save && !get_output_path())
        return true;
    struct input_list list = {0};
    input_list_add(&list, path);
    bool is_valid = check_overwrites(inputs, &list);
    input_list_release(&list);
    return is_valid;
}

void input_set_supervise_job(struct input_set *inputs, const struct run_log_options *run_log,
                             void (*on_analysis_failure)(void))
{
    inputs->reads_run_log = run_log != NULL;
    supervise_stdin(inputs, (struct supervisor_options){
                                .run_log = run_log, .on_analysis_failure = on_analysis_failure});
}

static struct source *open_stdin(void *context, struct spool *spool)
{
    struct input_set *inputs = context;
    if (inputs->relay)
        return source_open_relay(inputs->relay, spool);
    if (inputs->options.save)
        inputs->save_writer = tee_writer_open(inputs->options.save);
    return source_open(STDIN_PATH,
                       (struct tee_targets){.save = inputs->save_writer, .spool = spool});
}

/* Returns the name that reports give standard input, or NULL for the default. */
static const char *get_stdin_name(const struct input_set *inputs)
{
    if (inputs->reads_run_log && inputs->options.save)
        return inputs->options.save;
    return inputs->job ? inputs->job->argv[0] : NULL;
}

bool input_set_run(struct input_set *inputs, const struct pipeline_request *request,
                   const struct progress_listener *progress)
{
    struct pipeline_io io = {
        .thread_count = inputs->thread_count,
        .stdin_name = get_stdin_name(inputs),
        .open_stdin = open_stdin,
        .open_stdin_context = inputs,
        .echo_stream = inputs->reads_pipe && !inputs->options.quiet ? stderr : NULL,
        .strip_echo_timestamps = inputs->reads_run_log,
    };
    struct progress_bar bar;
    if (progress)
        io.progress = *progress;
    else if (!inputs->reads_pipe && !inputs->options.quiet && is_ansi_terminal(stderr))
        io.progress = progress_bar_start(&bar);

    inputs->needs_draining = false;
    inputs->has_summary = pipeline_run(inputs->pipeline, request, &io, &inputs->result);

    if (inputs->relay) {
        const struct relay_metadata *metadata = relay_get_metadata(inputs->relay);
        inputs->save_failed = metadata->save_failed;
        if (inputs->job)
            job_set_status(inputs->job, metadata->job_wait_status);
    } else if (inputs->save_writer) {
        inputs->save_failed = !tee_writer_close(inputs->save_writer);
    }
    return inputs->has_summary;
}

struct background_run {
    struct input_set *inputs;
    const struct pipeline_request *request;
};

static void *run_without_progress(void *context)
{
    const struct background_run *run = context;
    input_set_run(run->inputs, run->request, &(struct progress_listener){0});
    return NULL;
}

void input_set_run_pair(struct input_set *first, struct input_set *second,
                        const struct pipeline_request *request)
{
    first->thread_count = (first->thread_count + 1) / 2;
    second->thread_count = (second->thread_count + 1) / 2;
    struct background_run run = {first, request};
    pthread_t thread;
    bool has_thread = pthread_create(&thread, NULL, run_without_progress, &run) == 0;
    input_set_run(second, request, NULL);
    if (has_thread)
        pthread_join(thread, NULL);
    else
        run_without_progress(&run);
}

bool input_set_is_complete(const struct input_set *inputs)
{
    return inputs->has_summary && pipeline_result_is_complete(&inputs->result) &&
           !inputs->save_failed;
}

bool input_set_was_interrupted(const struct input_set *inputs)
{
    return inputs->relay && relay_get_metadata(inputs->relay)->was_interrupted;
}

void input_set_release(struct input_set *inputs)
{
    /* A supervisor drains the pipe once this process exits. One is needed even if standard input is
     * not an input, when no path exists: each may be the value of a mistyped option. */
    if (inputs->needs_draining && !inputs->relay && stdin_is_pipe() &&
        !contains_existing_file(pipeline_get_inputs(inputs->pipeline)))
        supervise_stdin(inputs, (struct supervisor_options){0});
    pipeline_result_release(&inputs->result);
    pipeline_free(inputs->pipeline);
}

void drain_stdin(struct operands paths)
{
    if (!stdin_is_pipe())
        return;
    struct input_set inputs;
    input_set_init(&inputs, paths, &common_options, NULL);
    input_set_release(&inputs);
}
