/* The interface for writing a construct in one runtime's log format. The implementations share no
 * code with grammars/, so that the generated logs test the grammars independently. */
#pragma once

#include "program.h"
#include "util/string_buffer.h"
#include "util/string_view.h"

enum { VARIANT_OPENACC, VARIANT_OPENMP };

struct log_writer {
    struct string_buffer *output;
    const struct program *program;
    unsigned level; /* the value of the runtime's logging variable: a level or a bit mask */
    int variant;    /* VARIANT_OPENACC or VARIANT_OPENMP; for LLVM, the major version */
};

/* Appends the formatted text and a newline to `writer->output`. */
void write_line(const struct log_writer *writer, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* The groups of metrics that a log can record. */
enum {
    LOGS_LAUNCHES = 1 << 0,
    LOGS_TRANSFER_BYTES = 1 << 1,
    LOGS_TRANSFER_COUNTS = 1 << 2,
    LOGS_ALLOCATIONS = 1 << 3,
};

struct log_format {
    const char *runtime_key; /* the name in a summary's "runtimes" */
    unsigned max_level;      /* the level that logs everything */
    /* Returns the LOGS_* bits of the metrics that are recorded at `level`. */
    unsigned (*get_logged_metrics)(unsigned level);
    /* Writes the lines that precede a rank's first construct. May be NULL. */
    void (*write_preamble)(const struct log_writer *writer);
    void (*write_construct)(const struct log_writer *writer,
                            const struct program_construct *construct);
};

extern const struct log_format cray_log_format, gomp_log_format, llvm_log_format, nvhpc_log_format;
