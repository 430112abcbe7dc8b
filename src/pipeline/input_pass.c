/* Opens each input in turn, and delivers it to a consumer as events or as a saved summary. */
#include "pipeline/input_pass.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "io/input_list.h"
#include "io/source.h"
#include "io/spool.h"
#include "offlog/error.h"
#include "pipeline/rank_allocator.h"
#include "storage/summary_json.h"
#include "util/alloc.h"
#include "util/path.h"
#include "util/string_buffer.h"

/* The state of one pass. */
struct input_pass {
    struct input_reader *reader;
    struct consumer consumer;
    bool is_first;
    struct rank_allocator ranks;
    struct string_buffer summary_json; /* the current input, if it is a saved summary */
    size_t delivered_count;            /* of inputs */
};

static void update_progress(void *context, uint64_t file_offset)
{
    struct input_reader *reader = context;
    const struct progress_listener *listener = &reader->io->progress;
    reader->progress.read_bytes = reader->finished_bytes + file_offset;
    listener->update(listener->context, &reader->progress);
}

static void clear_progress(const struct input_reader *reader)
{
    const struct progress_listener *listener = &reader->io->progress;
    if (listener->clear)
        listener->clear(listener->context);
}

void input_reader_init(struct input_reader *reader, const struct pipeline *pipeline,
                       const struct pipeline_request *request, const struct pipeline_io *io,
                       bool has_two_passes)
{
    const struct input_list *inputs = &pipeline->inputs;
    *reader = (struct input_reader){
        .pipeline = pipeline,
        .io = io,
        .rejects_summaries = request->create_observer != NULL,
        .spools = has_two_passes ? xcalloc(inputs->count, sizeof(struct spool *)) : NULL,
    };
    reader->parser = reader_new((struct reader_options){
        .scanner = pipeline->scanner,
        .max_thread_count = io->thread_count,
        .prefix = pipeline->prefix,
        .step_marker = pipeline->step_marker,
        .emit_data_references = request->tracks_history,
        .skip_timestamps =
            request->operation_log == OPERATION_LOG_NONE && !request->create_observer,
        .strip_echo_timestamps = io->strip_echo_timestamps,
        .echo_stream = io->echo_stream,
        .on_progress = io->progress.update ? update_progress : NULL,
        .progress_context = reader,
    });
    for (size_t i = 0; i < inputs->count; i++)
        reader->progress.total_bytes += inputs->items[i].size;
}

void input_reader_release(struct input_reader *reader)
{
    for (size_t i = 0; reader->spools && i < reader->pipeline->inputs.count; i++)
        spool_free(reader->spools[i]);
    free(reader->spools);
    reader_free(reader->parser);
}

/* Returns whether opening `input` again gives the same result: it is a regular file, or missing. */
static bool can_reopen_input(const struct input *input)
{
    struct stat status;
    return !is_stdin_path(input->path) &&
           (stat(input->path, &status) != 0 || S_ISREG(status.st_mode));
}

/* Opens `input`. The first pass copies it to `spool` unless that is NULL, and the second pass then
 * opens `spool` instead. */
static struct source *open_input(const struct input_pass *pass, const struct input *input,
                                 struct spool *spool)
{
    const struct pipeline_io *io = pass->reader->io;
    if (spool && !pass->is_first)
        return source_open(spool_get_path(spool), (struct tee_targets){0});
    if (is_stdin_path(input->path))
        return io->open_stdin(io->open_stdin_context, spool);
    return source_open(input->path, (struct tee_targets){.spool = spool});
}

/* Returns one more than the highest number of a rank in `saved` that has no label, or 0. */
static uint64_t get_unlabeled_rank_span(const struct summary *saved)
{
    uint64_t span = 0;
    for (size_t i = 0; i < saved->ranks.count; i++) {
        const struct rank_totals *rank = &saved->ranks.items[i];
        if (rank->input != ANY_INPUT && rank->rank != UNKNOWN && rank->rank >= span)
            span = rank->rank + 1;
    }
    return span;
}

/* Delivers `pass->summary_json`. Returns NULL, or an error message. */
static const char *deliver_saved_summary(struct input_pass *pass, const struct input *input)
{
    struct summary saved;
    const char *error = summary_read_json(buffer_get_view(&pass->summary_json), &saved);
    if (!error) {
        uint64_t span = get_unlabeled_rank_span(&saved);
        uint64_t first_rank = rank_allocator_propose(&pass->ranks, input, span);
        rank_allocator_commit(&pass->ranks, first_rank, span);
        error = pass->consumer.add_saved(pass->consumer.context, &saved, input->path, first_rank);
    }
    if (!error && !saved.is_complete)
        report_error("the summary '%s' is incomplete: its logs could not be read to the end",
                     input->path);
    summary_release(&saved);
    return error;
}

/* Delivers the log or saved summary in `source` to the consumer, and closes `source`. */
static void deliver_input(struct input_pass *pass, const struct input *input, struct source *source)
{
    struct input_reader *reader = pass->reader;
    const struct consumer *consumer = &pass->consumer;
    const char *stdin_name = reader->io->stdin_name;
    const char *name = is_stdin_path(input->path) && stdin_name ? stdin_name : input->path;
    bool should_echo = is_stdin_path(input->path) && pass->is_first && reader->io->echo_stream;
    uint64_t rank = rank_allocator_propose(&pass->ranks, input, 1);
    struct log_metadata metadata = {0};
    const char *summary_error = NULL;

    pass->summary_json.length = 0;
    bool is_summary = source_read_summary(source, &pass->summary_json);
    if (!is_summary)
        metadata = reader_read(reader->parser, source,
                               consumer->begin_input(consumer->context, name, rank), should_echo);
    else if (reader->rejects_summaries)
        source_set_error(source, "it is a summary, which contains no operations; give its log");
    else if (!source_get_error(source) && (summary_error = deliver_saved_summary(pass, input)))
        source_set_error(source, summary_error);

    if (metadata.error_message && !source_get_error(source))
        source_set_error(source, metadata.error_message);
    if (source_get_error(source))
        clear_progress(reader);
    char *error = source_close(source, pass->is_first);
    /* A summary that was not added is listed as an empty input with an error. */
    if (is_summary && error)
        consumer->begin_input(consumer->context, name, rank);
    if (!is_summary || error)
        consumer->end_input(consumer->context, &metadata, error);

    rank_allocator_commit(&pass->ranks, rank, is_one_unlabeled_rank(&metadata));
    reader->finished_bytes += input->size;
    pass->delivered_count++;
    log_metadata_release(&metadata);
    free(error);
}

/* Delivers input `index`, unless it is a binary file from a directory. If `defers_profile` is set
 * and the input is a runtime's profile, delivers nothing and returns false. */
static bool read_input(struct input_pass *pass, size_t index, bool defers_profile)
{
    struct input_reader *reader = pass->reader;
    const struct input *input = &reader->pipeline->inputs.items[index];
    if (pass->is_first && reader->spools && !can_reopen_input(input))
        reader->spools[index] = spool_new();
    struct source *source = open_input(pass, input, reader->spools ? reader->spools[index] : NULL);

    bool is_deferred =
        defers_profile && is_profile_start(source_get_head(source)) && can_reopen_input(input);
    bool is_skipped = input->is_from_directory && source_is_binary(source);
    if (is_skipped && !reader->first_binary_path)
        reader->first_binary_path = input->path;
    if (is_deferred || is_skipped)
        free(source_close(source, false));
    else
        deliver_input(pass, input, source);
    return !is_deferred;
}

/* Delivers all inputs. Profiles come last, so that each can be matched with the log of its run. */
static void read_all_inputs(struct input_pass *pass)
{
    const struct input_list *inputs = &pass->reader->pipeline->inputs;
    bool *is_deferred = xcalloc(inputs->count, sizeof *is_deferred);
    for (size_t i = 0; i < inputs->count; i++)
        is_deferred[i] = !read_input(pass, i, inputs->count > 1);
    for (size_t i = 0; i < inputs->count; i++) {
        if (is_deferred[i])
            read_input(pass, i, false);
    }
    free(is_deferred);

    /* Skipping every input must not look like an empty run. */
    if (pass->delivered_count == 0 && inputs->count > 0) {
        struct source *source = open_input(pass, &inputs->items[0], NULL);
        source_set_error(source, "it is a binary file, and its directory contains no text file");
        deliver_input(pass, &inputs->items[0], source);
    }
}

void input_reader_run_pass(struct input_reader *reader, struct consumer consumer,
                           const struct summarizer *summarizer)
{
    struct input_pass pass = {reader, consumer, .is_first = !reader->has_finished_pass};
    reader->finished_bytes = 0;
    reader->progress.summarizer = summarizer;
    rank_allocator_init(&pass.ranks, reader->pipeline->first_free_rank);
    read_all_inputs(&pass);
    rank_allocator_release(&pass.ranks);
    buffer_release(&pass.summary_json);
    clear_progress(reader);
    reader->has_finished_pass = true;
}

bool input_reader_can_repeat(const struct input_reader *reader)
{
    for (size_t i = 0; i < reader->pipeline->inputs.count; i++) {
        if (reader->spools[i] && !spool_get_path(reader->spools[i]))
            return false;
    }
    return true;
}

/* Adds `note` about the file at `path`, unless `path` is NULL. */
static void add_file_note(struct summary *summary, enum note_flag note, const char *path)
{
    if (!path)
        return;
    summary->note_flags |= note;
    summary->note_lines[get_note_index(note)] =
        (struct log_reference){intern_name(view_from_cstr(path)), .log_line = UNKNOWN};
}

void input_reader_add_notes(const struct input_reader *reader, struct summary *summary)
{
    add_file_note(summary, NOTE_BINARY_FILE, reader->first_binary_path);
    add_file_note(summary, NOTE_DUPLICATE_FILE, reader->pipeline->inputs.first_duplicate);
}
