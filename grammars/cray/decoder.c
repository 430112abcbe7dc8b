/* The decoder for Cray CCE: devices, launches and errors. Transfer blocks have their own file. */
#include "grammars/common/error_details.h"
#include "grammars/cray/transfer_blocks.h"

struct cray_state {
    bool has_device;
    uint64_t device; /* UNKNOWN if interleaved ranks use different devices */
    struct transfer_blocks blocks;

    /* Level 3 logs a launch on the lines from `Start kernel` to `End kernel`. */
    size_t open_kernel_count;
    bool has_kernel_overlap; /* a geometry line may belong to any of the open kernels */
    struct pending_event launch;

    /* The location of the last transfer, or NULL if a launch or wait followed it. Below level 3, a
     * synchronous launch is logged only after its kernel ends, so this locates a kernel that
     * faults. */
    const struct source_location *last_transfer_location;
    unsigned seen_event_flags; /* the union of the flags of each CRAY_EVENT */

    size_t unrepeated_lookup_error_count; /* those whose CRAY_ERROR has not followed yet */
};

/* Emits an event for each nonzero direction of a level-1 line, whose number of transfers is
 * unknown. */
NOINLINE static void handle_transfer_totals(struct event *event, const struct emitter *out)
{
    uint64_t d2h_bytes = event->d2h_bytes;
    event->host_address = UNKNOWN;
    event->count = UNKNOWN;
    out->coverage->incomplete_metrics |= TRANSFER_COUNT_METRICS | ALLOCATION_METRICS;
    if (event->bytes > 0)
        emit_event_as(out, event, EVENT_H2D);
    event->bytes = d2h_bytes;
    if (event->bytes > 0)
        emit_event_as(out, event, EVENT_D2H);
}

/* Decodes one line of a level-3 launch. */
NOINLINE static void handle_kernel_record(struct cray_state *state, const struct record *record,
                                          const struct emitter *out)
{
    struct event *launch = &state->launch.event;
    if (record->type == CRAY_START_KERNEL) {
        state->has_kernel_overlap |= state->open_kernel_count++ > 0;
        set_pending_event(out, &state->launch, &record->event);
    } else if (record->type == CRAY_END_KERNEL) {
        flush_pending_event(out, &state->launch);
        if (state->open_kernel_count > 0 && --state->open_kernel_count == 0)
            state->has_kernel_overlap = false;
    } else if (!state->has_kernel_overlap) {
        if (record->event.grid != UNKNOWN)
            launch->grid = record->event.grid;
        if (record->event.block != UNKNOWN)
            launch->block = record->event.block;
    }
}

/* Decodes a CRAY_GET_DEVICE, which starts a new run unless ranks are interleaved. */
NOINLINE static void handle_process_start(struct cray_state *state, struct event *event,
                                          const struct emitter *out)
{
    bool is_ambiguous =
        state->blocks.is_interleaved && state->has_device && state->device != event->device;
    state->device = is_ambiguous ? UNKNOWN : event->device;
    state->has_device = true;
    transfer_blocks_handle_process_start(&state->blocks);
    if (!state->blocks.is_interleaved) {
        state->open_kernel_count = 0;
        state->has_kernel_overlap = false;
        emit_event_as(out, event, EVENT_PROCESS_START);
    }
}

/* If `event` is an error, emits the pending launch, and adds the operation that may have failed to
 * the error's details. */
static void flush_before_error(void *opaque, struct event *event, const struct emitter *out)
{
    struct cray_state *state = opaque;
    if (event->kind != EVENT_ERROR)
        return;
    flush_pending_event(out, &state->launch);
    struct error_details details = make_empty_error_details();
    if (!(state->seen_event_flags & EVENT_FLAG_ASYNC) && !state->blocks.has_item_headers)
        details.unlogged_launch = state->last_transfer_location;
    if (event->cause == CAUSE_OUT_OF_MEMORY && state->blocks.allocation.is_pending)
        details.requested =
            (struct memory_range){state->blocks.item.name, UNKNOWN, state->blocks.item.bytes};
    merge_error_details(event, &details);
}

/* Emits the error of `record`, unless it repeats a CRAY_LOOKUP_ERROR. */
NOINLINE static void handle_error(struct cray_state *state, struct record *record,
                                  const struct emitter *out)
{
    if (record->type == CRAY_LOOKUP_ERROR) {
        state->unrepeated_lookup_error_count++;
    } else if (record->event.cause == CAUSE_NOT_PRESENT &&
               state->unrepeated_lookup_error_count > 0) {
        state->unrepeated_lookup_error_count--;
        return;
    }
    flush_before_error(state, &record->event, out);
    emit_event(out, &record->event);
}

static void consume_record(void *opaque, struct record *record, const struct emitter *out)
{
    struct cray_state *state = opaque;
    struct event *event = &record->event;
    if (record->type != CRAY_GET_DEVICE && state->has_device)
        event->device = state->device;

    switch (record->type) {
    case CRAY_EVENT:
        state->last_transfer_location = NULL;
        state->seen_event_flags |= event->flags;
        emit_event(out, event);
        break;
    case CRAY_DATA_REFERENCE:
        if (out->log->emit_data_references)
            transfer_blocks_emit_reference(&state->blocks, event, out);
        break;
    case CRAY_GET_DEVICE:
        handle_process_start(state, event, out);
        break;
    case CRAY_START_TRANSFER:
        state->last_transfer_location = event->location;
        transfer_blocks_consume_record(&state->blocks, record, out);
        break;
    case CRAY_TRANSFER_TOTALS:
        state->last_transfer_location = event->location;
        handle_transfer_totals(event, out);
        break;
    case CRAY_START_KERNEL:
    case CRAY_KERNEL_GEOMETRY:
    case CRAY_END_KERNEL:
        handle_kernel_record(state, record, out);
        break;
    case CRAY_LOOKUP_ERROR:
    case CRAY_ERROR:
        handle_error(state, record, out);
        break;
    default:
        transfer_blocks_consume_record(&state->blocks, record, out);
        break;
    }
}

static void finish_decoder(void *opaque, const struct emitter *out)
{
    struct cray_state *state = opaque;
    transfer_blocks_finish(&state->blocks, out);
    flush_pending_event(out, &state->launch);
}

const struct grammar cray_grammar = {
    .rules = cray_rules,
    .state_size = sizeof(struct cray_state),
    .consume = consume_record,
    .finish = finish_decoder,
    .flush_pending = flush_before_error,
};
