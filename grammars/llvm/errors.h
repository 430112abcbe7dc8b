/* Combines error lines into one event. The runtime reports a failure as a sequence of lines from
 * cause to consequence, of which the first is the most informative. */
#pragma once

#include "grammars/llvm/messages.h"

/* Starts zeroed. */
struct error_sequence {
    struct pending_event first_error;
    unsigned first_effects;   /* the set of enum error_effect of `first_error` */
    bool is_confirmed;        /* it has a line that is not RECORD_AMBIGUOUS */
    bool is_fatal;            /* it has a fatal error, or a line that one always follows */
    bool execution_continued; /* a construct has begun since its last line */
    bool has_emitted_failure; /* for an earlier sequence */
};

/* Adds `record`, an LLVM_ERROR or LLVM_FATAL_ERROR whose set of enum error_effect is `effects`.
 * Ends the previous sequence if `record` cannot belong to it. A fatal error ends its own. */
void error_sequence_add_line(struct error_sequence *sequence, const struct record *record,
                             unsigned effects, bool is_interleaved, const struct emitter *out);

/* Returns whether the runtime's current output is part of an error report. */
static inline bool error_sequence_is_open(const struct error_sequence *sequence)
{
    return sequence->first_error.is_pending && !sequence->execution_continued;
}

/* Emits the error of a confirmed `sequence`, or sets NOTE_NONFATAL_ERROR if the program continued
 * or could have. Then resets `sequence`. */
void error_sequence_end(struct error_sequence *sequence, const struct emitter *out);
