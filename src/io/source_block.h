/* The unit in which an input is read. Blocks are split anywhere, regardless of lines. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Each block costs a handoff between threads. Larger blocks are no faster. */
enum { SOURCE_BLOCK_SIZE = 512 * 1024 };

struct source_block {
    uint64_t sequence;    /* from 0 */
    size_t length;        /* in bytes, up to SOURCE_BLOCK_SIZE */
    uint64_t file_offset; /* of the end of the block, before decompression */
    bool is_idle;         /* the block is empty because the writer has paused */
    bool is_last;         /* any block with a higher `sequence` must be ignored */
};
