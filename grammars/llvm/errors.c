/* Groups error lines into failures, and selects the line that describes each. */
#include "grammars/llvm/errors.h"

#include "grammars/common/error_details.h"

void error_sequence_end(struct error_sequence *sequence, const struct emitter *out)
{
    bool has_emitted_failure = sequence->has_emitted_failure;
    if (sequence->first_error.is_pending && sequence->is_confirmed) {
        bool is_fatal = sequence->is_fatal || !(sequence->execution_continued ||
                                                sequence->first_effects & EFFECT_RECOVERABLE);
        if (is_fatal)
            emit_event(out, &sequence->first_error.event);
        else
            *out->note_flags |= NOTE_NONFATAL_ERROR;
        has_emitted_failure |= is_fatal;
    }
    *sequence = (struct error_sequence){.has_emitted_failure = has_emitted_failure};
}

/* Returns whether the error `line`, which has `effects`, cannot belong to `sequence`. */
static bool starts_new_failure(const struct error_sequence *sequence, const struct event *line,
                               unsigned effects, bool is_interleaved)
{
    if (!sequence->first_error.is_pending)
        return false;
    if (sequence->first_effects & EFFECT_RECOVERABLE && !sequence->is_fatal)
        return true;
    if (!is_interleaved)
        return sequence->execution_continued && !sequence->is_fatal;
    enum failure_cause cause = sequence->first_error.event.cause;
    return !(effects & EFFECT_CONSEQUENCE) && cause != CAUSE_OTHER && line->cause != CAUSE_OTHER &&
           line->cause != cause;
}

void error_sequence_add_line(struct error_sequence *sequence, const struct record *record,
                             unsigned effects, bool is_interleaved, const struct emitter *out)
{
    const struct event *line = &record->event;
    bool is_consequence = effects & EFFECT_CONSEQUENCE;
    if (starts_new_failure(sequence, line, effects, is_interleaved)) {
        sequence->execution_continued &= !is_interleaved;
        error_sequence_end(sequence, out);
    }
    /* Another rank's fatal error has already ended the sequence that this line belongs to. */
    if (!sequence->first_error.is_pending && is_consequence && is_interleaved &&
        sequence->has_emitted_failure)
        return;

    /* The sequence is reported as its first line that is not a consequence of another. */
    struct event *first_error = &sequence->first_error.event;
    if (!sequence->first_error.is_pending ||
        (sequence->first_effects & EFFECT_CONSEQUENCE && !is_consequence)) {
        const struct error_details *earlier_details = first_error->details;
        sequence->first_error = (struct pending_event){true, *line};
        sequence->first_effects = effects;
        merge_error_details(first_error, earlier_details);
    } else if (first_error->cause == CAUSE_OTHER &&
               !(is_consequence && sequence->first_effects & EFFECT_STOPS_KERNEL)) {
        first_error->cause = line->cause;
    }
    merge_error_details(first_error, line->details);
    sequence->execution_continued = false;
    sequence->is_confirmed |= !(record->flags & RECORD_AMBIGUOUS);
    sequence->is_fatal |= record->type == LLVM_FATAL_ERROR || effects & EFFECT_FATAL;
    if (record->type == LLVM_FATAL_ERROR) {
        first_error->location = line->location;
        error_sequence_end(sequence, out);
    }
}
