/* The decoder for the NVIDIA HPC SDK. It emits complete events, and passes each other record to the
 * allocation matcher, the error assembler or the timing table. */
#include "grammars/nvhpc/allocation_matcher.h"
#include "grammars/nvhpc/errors.h"
#include "grammars/nvhpc/timing_table.h"

struct nvhpc_state {
    struct timing_table table;
    struct error_assembler errors;
    struct allocation_matcher allocations;
};

/* The part of the decoder that consumes a record. */
enum record_group { GROUP_EVENT, GROUP_ALLOCATION, GROUP_ERROR, GROUP_TIMING_TABLE };

static const enum record_group record_groups[NVHPC_RECORD_TYPE_END] = {
    [NVHPC_EVENT] = GROUP_EVENT,

    [NVHPC_CREATE] = GROUP_ALLOCATION,
    [NVHPC_ALLOC] = GROUP_ALLOCATION,
    [NVHPC_DELETE] = GROUP_ALLOCATION,
    [NVHPC_FREE] = GROUP_ALLOCATION,

    [NVHPC_FAILING_THREAD] = GROUP_ERROR,
    [NVHPC_ERROR_PREAMBLE] = GROUP_ERROR,
    [NVHPC_ERROR_MESSAGE] = GROUP_ERROR,
    [NVHPC_REBUILD_ADVICE] = GROUP_ERROR,
    [NVHPC_LOCATION_AFTER_ERROR] = GROUP_ERROR,
    [NVHPC_LOCATION_BEFORE_ERROR] = GROUP_ERROR,
    [NVHPC_ERROR_DETAILS] = GROUP_ERROR,
    [NVHPC_PRESENT_TABLE_ROW] = GROUP_ERROR,

    [NVHPC_TABLE_TITLE] = GROUP_TIMING_TABLE,
    [NVHPC_SOURCE_FILE] = GROUP_TIMING_TABLE,
    [NVHPC_FUNCTION] = GROUP_TIMING_TABLE,
    [NVHPC_REGION] = GROUP_TIMING_TABLE,
    [NVHPC_ROW] = GROUP_TIMING_TABLE,
    [NVHPC_UNCOUNTED_ROW] = GROUP_TIMING_TABLE,
    [NVHPC_GEOMETRY] = GROUP_TIMING_TABLE,
    [NVHPC_DEVICE_TIME] = GROUP_TIMING_TABLE,
    [NVHPC_LEGACY_TIME] = GROUP_TIMING_TABLE,
    [NVHPC_ELAPSED_TIME] = GROUP_TIMING_TABLE,
};

/* Emits the `event` of an NVHPC_EVENT, and records what later lines need from it. */
static inline void handle_complete_event(struct nvhpc_state *state, struct event *event,
                                         const struct emitter *out)
{
    if (event->kind == EVENT_LAUNCH || is_transfer_kind(event->kind))
        timing_table_count_notify_line(&state->table, event);
    /* OpenMP launches number the threads from 0, and all other lines from 1. */
    if (event->flags & EVENT_FLAG_OPENMP)
        event->thread = add_or_unknown(event->thread, 1);
    if (event->kind == EVENT_D2H)
        state->allocations.last_d2h_name = event->name;
    emit_event(out, event);
}

/* Flushes the pending allocations, table or error that `record` ends, and then decodes it. */
static void consume_record(void *opaque, struct record *record, const struct emitter *out)
{
    struct nvhpc_state *state = opaque;
    enum record_group group = record_groups[record->type];
    if (state->allocations.has_pending && group != GROUP_ALLOCATION)
        allocation_matcher_flush(&state->allocations, group == GROUP_EVENT ? &record->event : NULL,
                                 out);
    if (group == GROUP_TIMING_TABLE) {
        timing_table_consume_record(&state->table, record, out);
        return;
    }
    if (state->table.is_open && !(record->flags & RECORD_AMBIGUOUS))
        timing_table_close(&state->table, out);
    if (group == GROUP_ERROR) {
        error_assembler_consume_record(&state->errors, record, out);
        return;
    }
    if (state->errors.pending.is_pending)
        error_assembler_flush_if_complete(&state->errors, record->event.log_line, out);
    if (group == GROUP_ALLOCATION)
        allocation_matcher_consume_record(&state->allocations, record, out);
    else
        handle_complete_event(state, &record->event, out);
}

/* If `system_event` is an error, first emits the runtime's own error, if that is complete. */
static void flush_before_error(void *opaque, struct event *system_event, const struct emitter *out)
{
    struct nvhpc_state *state = opaque;
    if (system_event->kind == EVENT_ERROR && state->errors.pending.is_pending)
        error_assembler_flush_if_complete(&state->errors, system_event->log_line, out);
}

static void finish_decoder(void *opaque, const struct emitter *out)
{
    struct nvhpc_state *state = opaque;
    allocation_matcher_flush(&state->allocations, NULL, out);
    timing_table_close(&state->table, out);
    timing_table_finish(&state->table, out);
    error_assembler_flush(&state->errors, out);
    allocation_matcher_release(&state->allocations);
}

static bool is_dumping(const void *opaque)
{
    const struct nvhpc_state *state = opaque;
    return state->table.is_open;
}

/* The only lines of a timing table that look like program output are the paths of source files. */
static bool is_dump_line(void *state, struct string_view line)
{
    (void)state;
    return nvhpc_has_source_extension(line) && !view_find(line, " ");
}

const struct grammar nvhpc_grammar = {
    .rules = nvhpc_rules,
    .fallback_rule = &nvhpc_fallback_rule,
    .state_size = sizeof(struct nvhpc_state),
    .consume = consume_record,
    .finish = finish_decoder,
    .flush_pending = flush_before_error,
    .is_dumping = is_dumping,
    .is_dump_line = is_dump_line,
};
