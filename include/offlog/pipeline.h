/* Runs the stages from paths to a summary: reads, parses and analyzes a set of inputs, in one pass
 * or two. Every command and fuzzer that reads logs does so through this interface.
 *
 * It does not depend on a terminal or a job: struct pipeline_io has callbacks for both. */
#pragma once

#include <stdio.h>

#include "analysis/event_observer.h"
#include "analysis/operation_log.h"
#include "io/input_list.h"
#include "io/source.h"
#include "io/spool.h"
#include "model/variable_history.h"
#include "offlog/summary.h"

/* Setup */

/* Any string may be NULL, and each must outlive the pipeline. */
struct pipeline_options {
    const char *filter_expressions[FILTER_COUNT];
    const char *step_expression;   /* --step */
    const char *prefix_expression; /* --prefix */
    const char *scanner_name;      /* OFFLOG_SIMD; NULL selects the fastest scanner */
    struct step_range steps;       /* `first` is 0 for the whole log; `last` may be UNKNOWN */
    unsigned declared_metrics;     /* the metrics that --recorded says were logged */
};

/* A list of inputs with compiled options. One thread at a time may use it. */
struct pipeline;

/* Lists the files in `paths`, or standard input if `path_count` is 0, and compiles `options`.
 * Reports each empty directory and invalid option, and then clears `*is_valid`. An invalid pipeline
 * supports everything but pipeline_run(). */
struct pipeline *pipeline_new(char *const *paths, size_t path_count,
                              const struct pipeline_options *options, bool *is_valid)
    __attribute__((returns_nonnull));

/* Frees `pipeline`, which may be NULL. Its results must have been released. */
void pipeline_free(struct pipeline *pipeline);

const struct input_list *pipeline_get_inputs(const struct pipeline *pipeline);

/* Returns whether `path`, as the user gave it, is STDIN_PATH or /dev/stdin. */
bool is_stdin_operand(const char *path);

/* Returns the name of the fastest scanner that this CPU supports, such as "avx2". */
const char *get_default_scanner_name(void);

/* Input and progress */

/* The state of a pass between two blocks of input. */
struct pipeline_progress {
    uint64_t read_bytes;  /* of all inputs, as stored */
    uint64_t total_bytes; /* of the inputs that are files */
    const struct summarizer *summarizer;
};

/* Returns the running totals of the current input, and sets `*last_operation`. */
struct metric_totals pipeline_get_running_totals(const struct pipeline_progress *progress,
                                                 struct occurrence *last_operation);

/* A progress indicator. A zeroed listener shows nothing. */
struct progress_listener {
    /* Called after each block, by any thread but by one at a time. */
    void (*update)(void *context, const struct pipeline_progress *progress);
    /* Called before a read error is reported, and at the end of each pass. */
    void (*clear)(void *context);
    void *context;
};

struct pipeline_io {
    size_t thread_count;    /* at least 1 */
    const char *stdin_name; /* the name of standard input in the summary, or NULL */
    /* Opens standard input, copying it to `spool` unless that is NULL. Called at most once, and
     * only if standard input is among the inputs. */
    struct source *(*open_stdin)(void *context, struct spool *spool);
    void *open_stdin_context;
    /* If not NULL, receives the lines of standard input that are not a runtime's debug lines. */
    FILE *echo_stream;
    bool strip_echo_timestamps; /* removes the timestamps that `offlog run` added from the echo */
    struct progress_listener progress;
};

/* Reads standard input and writes to `io->echo_stream` what pipeline_run() would, but analyzes
 * nothing. It ignores the --prefix expression unless `uses_prefix` is set. */
void pipeline_echo(const struct pipeline *pipeline, const struct pipeline_io *io, bool uses_prefix);

/* Requests and results */

enum operation_log_mode {
    OPERATION_LOG_NONE,
    OPERATION_LOG_ALL_STEPS,      /* by rank, with step markers; ignores `options.steps` */
    OPERATION_LOG_SELECTED_STEPS, /* by thread, with devices and queues */
};

/* Whether a summary is incomplete if it lacks ranks of a job whose size is known. */
enum missing_rank_policy {
    MISSING_RANKS_ALLOWED_IN_ONE_FILE, /* a single file that is named directly may be one rank's */
    MISSING_RANKS_ALLOWED,
    MISSING_RANKS_REJECTED,
};

struct pipeline_result {
    struct summary summary;
    struct step_range steps;             /* `options.steps`, limited to the steps of the run */
    struct operation_log *operation_log; /* NULL unless requested */
    struct variable_history history;     /* empty unless requested */
};

/* What to compute. A zeroed request gives only the summary. */
struct pipeline_request {
    enum operation_log_mode operation_log;
    enum missing_rank_policy missing_ranks;
    bool allows_unrecognized_lines; /* such lines then make no total a lower bound */
    bool allows_truncated_line;     /* a truncated last line then makes no total a lower bound */

    /* Tracks the variables that FILTER_VARIABLE matches, and the data at `history_address` unless
     * that is UNKNOWN. */
    bool tracks_history;
    uint64_t history_address;

    /* If not NULL, is called before the last pass, and returns an observer for the events of that
     * pass. A saved summary has no events, and is then an invalid input. `first_pass` has the
     * summary of all steps, valid during the call; it is NULL if there is only one pass. */
    struct event_observer (*create_observer)(void *context,
                                             const struct pipeline_result *first_pass);
    void *observer_context;
    bool needs_first_pass; /* forces two passes even if no steps are selected */
};

/* Reads the inputs, which can be done once for each pipeline. An input that cannot be read is
 * reported, and clears `result->summary.is_complete`.
 *
 * Reports an error and returns false if there is no summary at all: the selected steps do not
 * exist, a pipe could not be stored for the second pass, or a log is given with its own summary.
 * `result` must be released in either case. */
bool pipeline_run(struct pipeline *pipeline, const struct pipeline_request *request,
                  const struct pipeline_io *io, struct pipeline_result *result)
    __attribute__((warn_unused_result));

/* Returns whether the summary and the operation log, if there is one, cover all of the inputs. */
bool pipeline_result_is_complete(const struct pipeline_result *result);

/* Frees the members of `result`, which may be zeroed. */
void pipeline_result_release(struct pipeline_result *result);
