/* The checks that the libFuzzer targets share. tools/fuzz builds and runs the targets. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "offlog/pipeline.h"

// NOLINTBEGIN(readability-identifier-naming): libFuzzer defines these names
int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);
// NOLINTEND(readability-identifier-naming)

/* A file in memory. */
struct memory_file {
    int descriptor;
    char path[32];
};

/* Creates a file that contains `size` bytes. The caller closes the descriptor. */
struct memory_file create_memory_file(const uint8_t *bytes, size_t size);

/* Runs the pipeline on the files at `paths`, and writes every report in every format. Aborts if the
 * summary differs from itself. */
void fuzz_files(char *const *paths, size_t path_count);

/* Reads a log as if from a pipe, with `options`, exports it as a trace, and writes every report in
 * every format. Aborts if the two passes disagree, if the summary differs from itself, or if its
 * JSON cannot be read back. */
void fuzz_log(const uint8_t *bytes, size_t size, const struct pipeline_options *options);
