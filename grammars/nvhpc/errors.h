/* Assembles the lines of one error into one event. Their order differs between releases. */
#pragma once

#include "grammars/nvhpc/nvhpc.h"

/* How informative a line is. The line with the greatest value provides an error's text. */
enum message_priority {
    PRIORITY_FAILING_THREAD,
    PRIORITY_PREAMBLE,
    PRIORITY_MESSAGE,
    PRIORITY_REBUILD_ADVICE,
};

/* Starts zeroed. */
struct error_assembler {
    struct pending_event pending;
    enum message_priority priority;  /* of the line that provided the text of `pending` */
    struct source_location location; /* the parts so far; `line` is 0 until it is known */
    uint64_t last_log_line;          /* of the last record that was accepted */
};

/* Decodes a `record` that is a line of an error; see enum nvhpc_record_type. */
void error_assembler_consume_record(struct error_assembler *assembler, const struct record *record,
                                    const struct emitter *out);

/* Handles an unrelated event at `log_line`, such as an operation of another run. Emits the pending
 * error if it has its message, and its source line is known or can no longer follow. */
void error_assembler_flush_if_complete(struct error_assembler *assembler, uint64_t log_line,
                                       const struct emitter *out);

/* Emits the pending error, if there is one, with the location collected so far. */
void error_assembler_flush(struct error_assembler *assembler, const struct emitter *out);
