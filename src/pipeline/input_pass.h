/* Passes over the inputs of a pipeline: their order, their ranks, and the files that are
 * skipped. */
#pragma once

#include "model/consumer.h"
#include "pipeline/pipeline_internal.h"

/* The state that the passes of one pipeline_run() share. */
struct input_reader {
    const struct pipeline *pipeline;
    const struct pipeline_io *io;
    struct reader *parser; /* shared, so that the second pass reuses the cached line templates */
    bool rejects_summaries;
    /* For each input, the copy that the first pass makes if it is not a file, and otherwise NULL.
     * The array is NULL if there is only one pass. */
    struct spool **spools;
    bool has_finished_pass;
    const char *first_binary_path; /* of a file that was skipped, or NULL */
    uint64_t finished_bytes;       /* the size of the inputs before the current one */
    struct pipeline_progress progress;
};

/* Prepares to read the inputs as `request` needs. `reader` must not move afterwards. */
void input_reader_init(struct input_reader *reader, const struct pipeline *pipeline,
                       const struct pipeline_request *request, const struct pipeline_io *io,
                       bool has_two_passes);
void input_reader_release(struct input_reader *reader);

/* Delivers every input to `consumer`, which is also told of those that cannot be read. The progress
 * listener gets the running totals of `summarizer`. */
void input_reader_run_pass(struct input_reader *reader, struct consumer consumer,
                           const struct summarizer *summarizer);

/* After the first of two passes: returns whether every input that is not a file was copied. */
bool input_reader_can_repeat(const struct input_reader *reader);

/* Adds the notes on binary and duplicate files, which were skipped, to `summary`. */
void input_reader_add_notes(const struct input_reader *reader, struct summary *summary);
