/* Feeds a stream to a codec. */
#include "io/decompressor.h"

#include <stdlib.h>

#include "util/alloc.h"

enum { INPUT_BUFFER_BYTES = 64 * 1024 };

struct decompressor {
    const struct codec *codec;
    void *state;
    struct stream *stream;
    struct codec_buffers buffers;
    struct codec_result last_result;
    char compressed[INPUT_BUFFER_BYTES];
};

/* Refills the input buffer if it is empty, and calls the codec once. Returns false at the end of
 * the data or on an error. */
static bool decompress_chunk(struct decompressor *decompressor)
{
    struct codec_buffers *buffers = &decompressor->buffers;
    if (buffers->input_length == 0) {
        buffers->input = decompressor->compressed;
        buffers->input_length =
            stream_read(decompressor->stream, decompressor->compressed, INPUT_BUFFER_BYTES);
    }
    if (decompressor->last_result.is_at_member_end) {
        /* Tapes and block devices pad with zeros. */
        for (; buffers->input_length > 0 && *buffers->input == '\0'; buffers->input_length--)
            buffers->input++;
        if (buffers->input_length == 0)
            return !decompressor->stream->is_at_end;
    }

    size_t initial_capacity = buffers->output_capacity;
    decompressor->last_result = decompressor->codec->decompress(decompressor->state, buffers);
    bool made_no_progress = decompressor->stream->is_at_end && buffers->input_length == 0 &&
                            buffers->output_capacity == initial_capacity;
    if (made_no_progress && !decompressor->last_result.is_at_member_end &&
        !decompressor->last_result.error_message)
        decompressor->last_result.error_message = decompressor->codec->truncated_message;
    return !decompressor->last_result.error_message;
}

struct decompressor *decompressor_new(const struct codec *codec, struct stream *stream)
{
    struct decompressor *decompressor = xcalloc(1, sizeof *decompressor);
    decompressor->codec = codec;
    decompressor->state = codec->new_state();
    decompressor->stream = stream;
    return decompressor;
}

struct source_block decompressor_read(struct decompressor *decompressor, char *bytes, size_t size)
{
    struct codec_buffers *buffers = &decompressor->buffers;
    buffers->output = bytes;
    buffers->output_capacity = size;
    bool has_more;
    /* For a pipe, return the data received so far instead of waiting for a full block. */
    do
        has_more = decompress_chunk(decompressor);
    while (has_more && buffers->output_capacity > 0 &&
           (buffers->input_length > 0 || !decompressor->stream->is_pipe));
    return (struct source_block){
        .length = size - buffers->output_capacity,
        .file_offset = decompressor->stream->output_offset,
        .is_last = !has_more,
    };
}

const char *decompressor_finish(struct decompressor *decompressor)
{
    const char *error_message = decompressor->last_result.error_message;
    decompressor->codec->free_state(decompressor->state);
    free(decompressor);
    return error_message;
}
