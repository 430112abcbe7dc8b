/* Merges the message, details and source location of an NVHPC error, which are on separate
 * lines. */
#include "grammars/nvhpc/errors.h"

#include "grammars/common/error_details.h"

/* A program can print `File: ` or `line: ` too, so such a line is part of an error's location only
 * within this many log lines of the error's other lines. */
enum { MAX_LOCATION_DISTANCE_LINES = 8 };

static const enum message_priority message_priorities[NVHPC_RECORD_TYPE_END] = {
    [NVHPC_FAILING_THREAD] = PRIORITY_FAILING_THREAD,
    [NVHPC_ERROR_PREAMBLE] = PRIORITY_PREAMBLE,
    [NVHPC_ERROR_MESSAGE] = PRIORITY_MESSAGE,
    [NVHPC_REBUILD_ADVICE] = PRIORITY_REBUILD_ADVICE,
};

/* Returns whether the last error has its main message, and not only the lines that precede one. */
static bool has_main_message(const struct error_assembler *assembler)
{
    return assembler->priority >= PRIORITY_MESSAGE;
}

static bool is_near_last_line(const struct error_assembler *assembler, uint64_t log_line)
{
    return log_line - assembler->last_log_line <= MAX_LOCATION_DISTANCE_LINES;
}

void error_assembler_flush(struct error_assembler *assembler, const struct emitter *out)
{
    if (!assembler->pending.is_pending)
        return;
    if (assembler->location.line == 0)
        assembler->location.line = UNKNOWN;
    assembler->pending.event.location = intern_location(assembler->location);
    flush_pending_event(out, &assembler->pending);
    assembler->location = (struct source_location){0};
}

void error_assembler_flush_if_complete(struct error_assembler *assembler, uint64_t log_line,
                                       const struct emitter *out)
{
    if (has_main_message(assembler) &&
        (assembler->location.line != 0 || !is_near_last_line(assembler, log_line)))
        error_assembler_flush(assembler, out);
}

/* Sets each missing member of `location` from `part`, which may be NULL. */
static void merge_location(struct source_location *location, const struct source_location *part)
{
    if (!part)
        return;
    if (!location->file)
        location->file = part->file;
    if (!location->function)
        location->function = part->function;
    if (location->line == 0 && part->line != UNKNOWN)
        location->line = part->line;
}

/* Handles a `record` that has an entry in message_priorities[]. It starts a new error, or replaces
 * the text of the pending one, or is redundant. Old PGI releases print `Failing in Thread` after
 * the message, so that line never ends an error. */
static void handle_message(struct error_assembler *assembler, const struct record *record,
                           const struct emitter *out)
{
    enum message_priority priority = message_priorities[record->type];
    bool is_complete = assembler->pending.is_pending && has_main_message(assembler);
    if (is_complete && priority == PRIORITY_REBUILD_ADVICE &&
        assembler->priority == PRIORITY_MESSAGE)
        return;
    if (is_complete && priority != PRIORITY_FAILING_THREAD)
        error_assembler_flush(assembler, out);
    if (assembler->pending.is_pending && priority <= assembler->priority)
        return;

    struct event error = record->event;
    if (assembler->pending.is_pending) {
        error.log_line = assembler->pending.event.log_line;
        merge_error_details(&error, assembler->pending.event.details);
    }
    assembler->pending = (struct pending_event){true, error};
    assembler->priority = priority;
}

void error_assembler_consume_record(struct error_assembler *assembler, const struct record *record,
                                    const struct emitter *out)
{
    bool is_near = is_near_last_line(assembler, record->event.log_line);
    if (!is_near && !assembler->pending.is_pending)
        assembler->location = (struct source_location){0};

    if (record->type == NVHPC_PRESENT_TABLE_ROW) {
        /* A dump precedes its message, so a row after a message belongs to the next error. */
        if (has_main_message(assembler))
            error_assembler_flush(assembler, out);
        emit_event(out, &record->event);
    } else if (record->type == NVHPC_ERROR_DETAILS) {
        if (assembler->pending.is_pending)
            merge_error_details(&assembler->pending.event, record->event.details);
    } else if (record->type == NVHPC_LOCATION_AFTER_ERROR) {
        if (!is_near || !assembler->pending.is_pending)
            return;
        merge_location(&assembler->location, record->event.location);
    } else if (record->type == NVHPC_LOCATION_BEFORE_ERROR) {
        error_assembler_flush(assembler, out);
        merge_location(&assembler->location, record->event.location);
    } else {
        handle_message(assembler, record, out);
    }
    assembler->last_log_line = record->event.log_line;
}
