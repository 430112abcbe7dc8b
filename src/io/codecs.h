/* The decompression libraries, behind one interface. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* The unconsumed input and the unused output space. codec.decompress advances both. */
struct codec_buffers {
    char *input;
    size_t input_length;
    char *output;
    size_t output_capacity;
};

struct codec_result {
    bool is_at_member_end; /* a gzip member or zstd frame has ended, so the input may end here */
    const char *error_message; /* or NULL */
};

struct codec {
    const char *truncated_message; /* the error if the input ends within a member */
    void *(*new_state)(void);
    /* Decompresses until the input is consumed, the output is full or a member ends. */
    struct codec_result (*decompress)(void *state, struct codec_buffers *buffers);
    void (*free_state)(void *state);
};

extern const struct codec gzip_codec, zstd_codec;
