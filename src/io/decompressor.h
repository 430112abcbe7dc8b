/* Decompresses a stream of any number of concatenated gzip members or zstd frames. */
#pragma once

#include "io/codecs.h"
#include "io/source_block.h"
#include "io/stream.h"

struct decompressor;

/* `stream` must outlive the result. */
struct decompressor *decompressor_new(const struct codec *codec, struct stream *stream);

/* Writes up to `size` decompressed bytes to `bytes`. Does not set the block's `sequence`. */
struct source_block decompressor_read(struct decompressor *decompressor, char *bytes, size_t size);

/* Frees `decompressor`, after the last block. Returns an error message about the data, or NULL. */
const char *decompressor_finish(struct decompressor *decompressor);
