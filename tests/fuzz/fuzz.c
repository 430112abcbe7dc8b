#include "fuzz.h"

#include <locale.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "io/source.h"
#include "offlog/diff.h"
#include "offlog/export.h"
#include "offlog/gate.h"
#include "offlog/report.h"
#include "storage/summary_json.h"
#include "util/alloc.h"
#include "util/message.h"

static const struct render_options render_options = {.width = 60, .max_rows = 5};
static FILE *null_stream;

/* The state of fuzz_log() between the two passes. */
struct trace_context {
    struct chrome_trace *trace;
    uint64_t first_pass_totals[METRIC_COUNT];
};

// NOLINTNEXTLINE(readability-non-const-parameter): libFuzzer defines the signature
int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc, (void)argv;
    setlocale(LC_CTYPE, "C.UTF-8");
    null_stream = check_allocation(fopen("/dev/null", "we"));
    return 0;
}

struct memory_file create_memory_file(const uint8_t *bytes, size_t size)
{
    struct memory_file file = {memfd_create("input", MFD_CLOEXEC)};
    snprintf(file.path, sizeof file.path, "/proc/self/fd/%d", file.descriptor);
    if (pwrite(file.descriptor, bytes, size, 0) != (ssize_t)size)
        abort();
    return file;
}

static void write_all_formats(const struct summary *summary, const struct diff *diff,
                              const struct gate_result *gate_result)
{
    size_t format_count = report_get_format_keys(REPORT_SUMMARY).count;
    for (size_t i = 0; i < format_count; i++) {
        const struct report_format *format = &report_formats[i];
        if (format->write_summary)
            report_write_summary(null_stream, format, summary, &render_options);
        if (format->write_diff)
            report_write_diff(null_stream, format, diff, &render_options);
        if (format->write_gate)
            report_write_gate(null_stream, format, gate_result, &render_options);
    }
    report_write_explanation(null_stream, summary, NULL, NULL, &render_options);
}

/* Compares and gates `result`, which has an operation log, against itself, and writes all
 * reports. */
static void fuzz_reports(const struct pipeline_result *result)
{
    const struct summary *summary = &result->summary;
    const struct operation_log *log = result->operation_log;
    struct diff diff = compute_diff((const struct summary *[]){summary, summary},
                                    (const struct operation_log *[]){log, log}, 0);
    if (diff.differs)
        abort();

    struct gate_config config = {.baseline_path = ""};
    gate_config_deny(&config, "warnings");
    gate_config_add_threshold(&config, true, "h2d_bytes", "1");
    gate_config_add_threshold(&config, true, "launches/step", "0");
    const struct gate_input gate_input = {.config = &config,
                                          .summary = summary,
                                          .operation_log = log,
                                          .last_step = UNKNOWN,
                                          .baseline = summary};
    struct gate_result gate_result;
    evaluate_gate(&gate_input, &gate_result);

    write_all_formats(summary, &diff, &gate_result);
    gate_result_release(&gate_result);
    gate_config_release(&config);
    diff_release(&diff);
}

/* Returns a pipeline for `paths`. Aborts if `options` is invalid. */
static struct pipeline *create_pipeline(char *const *paths, size_t path_count,
                                        const struct pipeline_options *options)
{
    bool is_valid = true;
    struct pipeline *pipeline = pipeline_new(paths, path_count, options, &is_valid);
    if (!is_valid)
        abort();
    return pipeline;
}

void fuzz_files(char *const *paths, size_t path_count)
{
    struct pipeline *pipeline = create_pipeline(paths, path_count, &(struct pipeline_options){0});
    struct pipeline_result result;
    const struct pipeline_request request = {.operation_log = OPERATION_LOG_ALL_STEPS};
    if (pipeline_run(pipeline, &request, &(struct pipeline_io){.thread_count = 1}, &result))
        fuzz_reports(&result);
    pipeline_result_release(&result);
    pipeline_free(pipeline);
    release_messages();
}

/* Aborts unless the JSON of `summary` is accepted as a saved summary. */
static void check_json_round_trip(const struct summary *summary)
{
    char *json;
    size_t json_length;
    FILE *stream = check_allocation(open_memstream(&json, &json_length));
    summary_write_json(stream, summary);
    fclose(stream);
    struct summary saved;
    const char *error = summary_read_json((struct string_view){json, json + json_length}, &saved);
    if (error) {
        puts(error);
        fflush(stdout);
        abort();
    }
    summary_release(&saved);
    free(json);
}

static struct source *open_memory_file(void *context, struct spool *spool)
{
    const struct memory_file *file = context;
    return source_open(file->path, (struct tee_targets){.spool = spool});
}

static struct event_observer create_trace_observer(void *context,
                                                   const struct pipeline_result *first_pass)
{
    struct trace_context *trace_context = context;
    memcpy(trace_context->first_pass_totals, first_pass->summary.totals,
           sizeof trace_context->first_pass_totals);
    trace_context->trace =
        chrome_trace_new((struct export_stream){null_stream}, &first_pass->summary,
                         first_pass->operation_log, first_pass->steps, true);
    return chrome_trace_get_observer(trace_context->trace);
}

static void discard_note(const char *note)
{
    (void)note;
}

void fuzz_log(const uint8_t *bytes, size_t size, const struct pipeline_options *options)
{
    struct memory_file file = create_memory_file(bytes, size);
    struct trace_context trace_context = {0};
    const struct pipeline_request request = {
        .operation_log = OPERATION_LOG_ALL_STEPS,
        .create_observer = create_trace_observer,
        .observer_context = &trace_context,
        .needs_first_pass = true,
    };
    const struct pipeline_io io = {
        .thread_count = 1,
        .open_stdin = open_memory_file,
        .open_stdin_context = &file,
        .echo_stream = null_stream,
    };
    struct pipeline *pipeline = create_pipeline(NULL, 0, options);
    struct pipeline_result result;
    if (!pipeline_run(pipeline, &request, &io, &result))
        abort();
    chrome_trace_finish(trace_context.trace, &result.summary, discard_note);

    /* The first pass parsed each distinct line, and the second matched it in the template cache. */
    if (memcmp(result.summary.totals, trace_context.first_pass_totals,
               sizeof trace_context.first_pass_totals) != 0)
        abort();
    check_json_round_trip(&result.summary);
    fuzz_reports(&result);

    pipeline_result_release(&result);
    pipeline_free(pipeline);
    close(file.descriptor);
    release_messages();
}
