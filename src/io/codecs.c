/* The codecs for gzip and zstd. */
#include "io/codecs.h"

#include <stdlib.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "offlog/error.h"
#include "util/alloc.h"

/* Adding 16 makes zlib expect the gzip format. */
enum { GZIP_WINDOW_BITS = MAX_WBITS + 16 };

static void advance_buffers(struct codec_buffers *buffers, size_t consumed_length,
                            size_t produced_length)
{
    *buffers = (struct codec_buffers){
        buffers->input + consumed_length, buffers->input_length - consumed_length,
        buffers->output + produced_length, buffers->output_capacity - produced_length};
}

static void *gzip_new_state(void)
{
    z_stream *zlib = xcalloc(1, sizeof *zlib);
    if (inflateInit2(zlib, GZIP_WINDOW_BITS) != Z_OK)
        die("out of memory");
    return zlib;
}

static struct codec_result gzip_decompress(void *state, struct codec_buffers *buffers)
{
    z_stream *zlib = state;
    zlib->next_in = (Bytef *)buffers->input;
    zlib->avail_in = (uInt)buffers->input_length;
    zlib->next_out = (Bytef *)buffers->output;
    zlib->avail_out = (uInt)buffers->output_capacity;
    int result = inflate(zlib, Z_NO_FLUSH);
    advance_buffers(buffers, buffers->input_length - zlib->avail_in,
                    buffers->output_capacity - zlib->avail_out);

    if (result == Z_MEM_ERROR)
        die("out of memory");
    if (result == Z_STREAM_END)
        inflateReset(zlib);
    bool is_valid = result == Z_OK || result == Z_STREAM_END || result == Z_BUF_ERROR;
    return (struct codec_result){result == Z_STREAM_END,
                                 is_valid ? NULL : "the gzip data is corrupt"};
}

static void gzip_free_state(void *state)
{
    inflateEnd(state);
    free(state);
}

const struct codec gzip_codec = {"the gzip data is truncated", gzip_new_state, gzip_decompress,
                                 gzip_free_state};

static void *zstd_new_state(void)
{
    return check_allocation(ZSTD_createDStream());
}

static struct codec_result zstd_decompress(void *state, struct codec_buffers *buffers)
{
    ZSTD_inBuffer input = {buffers->input, buffers->input_length, 0};
    ZSTD_outBuffer output = {buffers->output, buffers->output_capacity, 0};
    size_t result = ZSTD_decompressStream(state, &output, &input);
    advance_buffers(buffers, input.pos, output.pos);

    switch (ZSTD_getErrorCode(result)) {
    case ZSTD_error_no_error:
        return (struct codec_result){result == 0, NULL};
    case ZSTD_error_memory_allocation:
        die("out of memory");
    case ZSTD_error_frameParameter_windowTooLarge:
        return (struct codec_result){
            false, "its zstd window exceeds 128 MiB; decompress it with: zstd -dc --long=31"};
    default:
        return (struct codec_result){false, "the zstd data is corrupt"};
    }
}

static void zstd_free_state(void *state)
{
    ZSTD_freeDStream(state);
}

const struct codec zstd_codec = {"the zstd data is truncated", zstd_new_state, zstd_decompress,
                                 zstd_free_state};
