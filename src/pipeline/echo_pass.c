/* A pass that only separates a program's own output from the debug lines of its runtime. */
#include "io/source.h"
#include "pipeline/pipeline_internal.h"

static void discard_events(void *context, const struct event *events, size_t count)
{
    (void)context, (void)events, (void)count;
}

void pipeline_echo(const struct pipeline *pipeline, const struct pipeline_io *io, bool uses_prefix)
{
    struct reader *reader = reader_new((struct reader_options){
        .scanner = pipeline->scanner,
        .max_thread_count = io->thread_count,
        .prefix = uses_prefix ? pipeline->prefix : NULL,
        .skip_timestamps = true,
        .strip_echo_timestamps = io->strip_echo_timestamps,
        .echo_stream = io->echo_stream,
    });
    struct source *source = io->open_stdin(io->open_stdin_context, NULL);
    struct log_metadata metadata =
        reader_read(reader, source, (struct event_sink){discard_events}, true);
    log_metadata_release(&metadata);
    free(source_close(source, false));
    reader_free(reader);
}
