/* The rules and the decoder for the messages of LIBOMPTARGET_DEBUG. */
#include <stdlib.h>

#include "grammars/llvm/state.h"
#include "util/alloc.h"

enum { RECENT_TRANSFER_SLOTS = 64 };

/* The name of the map entry with some address offset. A `Moving` line has no name of its own. */
struct entry_name {
    const char *name;
    uint64_t count; /* of live entries; unlabeled ranks may have the same addresses */
};

static bool set_pointer_role(struct parser *parser)
{
    parser->record.event.bytes = POINTER_BYTES;
    parser->record.event.role = ROLE_POINTER;
    return true;
}

/* The debug messages that are recognized only after a prefix. llvm_rules has the others. */
static const struct rule debug_rules[] = {
    {"Entering target region with entry point @ and device Id {device}", LLVM_ENTER_KERNEL,
     .logged_metrics = CORE_METRICS},
    {"Entering target region for device {device} with *", LLVM_ENTER_KERNEL,
     .logged_metrics = CORE_METRICS},
    {"Entering target region *", LLVM_ENTER_KERNEL}, /* on the default device */
    {"Loading RTLs*", LLVM_RUNTIME_INIT},
    {"Deinit ~ library!", LLVM_RUNTIME_EXIT},
    {"Entering * for device {device} with *", LLVM_SELECT_DEVICE, .logged_metrics = CORE_METRICS},
    {"Use default device id {device}", LLVM_SELECT_DEVICE, .logged_metrics = CORE_METRICS},
    {"Update pointer ({device_address}) -> [@]", LLVM_DEBUG_TRANSFER, EVENT_H2D,
     .on_match = set_pointer_role},
    {"Call to omp_target_memcpy, dst device {?-#}{?{destination_device}}, "
     "src device {?-#}{?{source_device}}, *, "
     "length {bytes}",
     LLVM_API_REQUEST, EVENT_H2D},
    {"copy from device to device", LLVM_API_OTHER_COPY},
    {"copy from host to host", LLVM_API_OTHER_COPY},
    {"copy from host to device", LLVM_API_RESULT, EVENT_H2D, TRANSFER_METRICS},
    {"copy from device to host", LLVM_API_RESULT, EVENT_D2H, TRANSFER_METRICS},
    {"Call to omp_target_alloc for device # requesting {bytes} bytes", LLVM_API_REQUEST,
     EVENT_ALLOC, ALLOCATION_METRICS},
    {"omp_target_alloc returns device ptr {device_address}", LLVM_API_RESULT, EVENT_ALLOC,
     ALLOCATION_METRICS},
    {"Call to omp_target_free for device # and address {device_address}", LLVM_API_REQUEST,
     EVENT_FREE},
    {"omp_target_free deallocated device ptr", LLVM_API_RESULT, EVENT_FREE, ALLOCATION_METRICS},
    {"Creating new map entry: HstBase=@, HstBegin={host_address}, HstEnd={host_end}, "
     "TgtBegin={device_address}",
     LLVM_LEGACY_CREATE_ENTRY, EVENT_ALLOC, ALLOCATION_METRICS},

    {"hst data:{host_address} not found, becomes a noop", LLVM_INFO_LINE, EVENT_EMPTY_UPDATE},

    /* Intel's plugin. */
    {"Group sizes = \\{{block}, {block}, {block}\\}", LLVM_GEOMETRY},
    {"Group counts = \\{{grid}, {grid}, {grid}\\}", LLVM_GEOMETRY},

    /* API calls that cause no operation on a device. */
    {"Call to omp_target_alloc for device -# requesting # bytes"},
    {"omp_target_alloc returns host ptr @"},
    {"omp_target_alloc returns NULL ptr"},
    {"omp_target_free deallocated host ptr"},

    /* The start of an operation's message that other output has split. */
    {"Call to omp_target_alloc f...", RECORD_UNRECOGNIZED},
    {"Call to omp_target_memcpy,...", RECORD_UNRECOGNIZED},
    {"omp_target_alloc r...", RECORD_UNRECOGNIZED},
    {"omp_target_free deal...", RECORD_UNRECOGNIZED},
    {"copy from ...", RECORD_UNRECOGNIZED},
    {"Moving # ...", RECORD_UNRECOGNIZED},
    {"Launching target execution ...", RECORD_UNRECOGNIZED},
    {0},
};

bool llvm_parse_debug_message(struct parser *parser)
{
    struct record *record = &parser->record;
    parser->body = parser->remaining.start;
    struct parser checkpoint = *parser;
    bool is_matched = match_rules(parser, llvm_rules) && record->type != RECORD_UNRECOGNIZED;
    if (!is_matched) {
        *parser = checkpoint;
        is_matched = match_rules(parser, debug_rules) ||
                     match_rules(parser, llvm_debug_error_rules) ||
                     match_rules(parser, llvm_plugin_rules) || match_rules(parser, llvm_rules);
    }
    /* Unknown messages are ignored: many say `failed` or `Unable` in a successful run. */
    if (!is_matched) {
        record->type = RECORD_IGNORED;
        match_pattern(parser, "*");
    }
    record->flags &= (uint8_t)~RECORD_AMBIGUOUS;
    llvm_classify_info_line(record);
    if (record_has_grammar_type(record) && record->type != LLVM_DATA_DETAIL &&
        record->event.kind != EVENT_ERROR)
        record->type |= LLVM_HAS_DEBUG_PREFIX;
    return true;
}

static struct hash_key make_offset_key(const struct event *event)
{
    return (struct hash_key){{get_address_offset(event)}};
}

static struct transfer_key make_transfer_key(const struct event *transfer)
{
    return (struct transfer_key){transfer->host_address, transfer->device_address, transfer->bytes};
}

/* Counts the pending launch or transfer, if there is one. A transfer gets the name of its map
 * entry. */
static void flush_pending_operation(struct llvm_state *state, const struct emitter *out)
{
    struct debug_trace *debug = &state->debug;
    struct event *event = &debug->pending_operation.event;
    if (!debug->pending_operation.is_pending)
        return;
    debug->pending_operation.is_pending = false;
    if (event->kind == EVENT_LAUNCH) {
        llvm_handle_launch(state, event, out);
        return;
    }
    if (!debug->recent_transfers)
        debug->recent_transfers = xcalloc(RECENT_TRANSFER_SLOTS, sizeof *debug->recent_transfers);
    debug->recent_transfers[debug->transfer_count++ % RECENT_TRANSFER_SLOTS] =
        make_transfer_key(event);
    const struct entry_name *entry =
        debug->names_by_offset.slots
            ? hash_map_find(&debug->names_by_offset, make_offset_key(event))
            : NULL;
    event->name = entry && event->role == ROLE_DATA ? entry->name : NULL;
    llvm_handle_data_operation(state, event, out);
}

static bool is_same_transfer(struct transfer_key key, const struct event *transfer)
{
    return key.bytes == transfer->bytes &&
           (key.device_address == UNKNOWN || key.device_address == transfer->device_address) &&
           (key.host_address == UNKNOWN || key.host_address == transfer->host_address);
}

/* Deduplicates `transfer`, a `Copying data` line. It has more detail than the debug line that it
 * repeats, so it replaces that line if it is still pending. Returns whether `transfer` must be
 * counted. */
static bool filter_info_transfer(struct llvm_state *state, const struct event *transfer,
                                 const struct emitter *out)
{
    struct debug_trace *debug = &state->debug;
    const struct event *pending = &debug->pending_operation.event;
    if (transfer->bytes == UNKNOWN) /* the line is truncated, so the debug line is better */
        return false;
    debug->has_info_transfers = true;
    if (debug->pending_operation.is_pending && pending->kind == transfer->kind &&
        is_same_transfer(make_transfer_key(pending), transfer)) {
        debug->pending_operation.is_pending = false;
        return true;
    }
    flush_pending_operation(state, out);
    for (size_t i = 0; i < RECENT_TRANSFER_SLOTS && i < debug->transfer_count; i++) {
        if (is_same_transfer(debug->recent_transfers[i], transfer)) {
            debug->recent_transfers[i].bytes = UNKNOWN;
            return false;
        }
    }
    return true;
}

/* Decodes a `Launching kernel` or LLVM_GEOMETRY line. `Launching target execution` has already
 * logged the launch, so `geometry` adds only the grid and block sizes. */
static void handle_geometry(struct llvm_state *state, struct event *geometry,
                            const struct emitter *out)
{
    struct debug_trace *debug = &state->debug;
    struct event *launch = &debug->pending_operation.event;
    if (debug->pending_operation.is_pending && launch->kind == EVENT_LAUNCH &&
        (geometry->name ? geometry->name == launch->name : !state->is_interleaved)) {
        launch->grid = geometry->grid == UNKNOWN ? launch->grid : geometry->grid;
        launch->block = geometry->block == UNKNOWN ? launch->block : geometry->block;
    } else if (geometry->name) {
        geometry->count = 0;
        llvm_locate_kernel(state, geometry);
        emit_event(out, geometry);
    }
}

/* Updates `debug->names_by_offset` for `entry`, the creation or removal of a map entry. */
static void update_entry_name(struct debug_trace *debug, const struct event *entry)
{
    if (!debug->names_by_offset.slots)
        hash_map_init(&debug->names_by_offset, sizeof(struct entry_name));
    struct entry_name *entry_name =
        hash_map_find_or_insert(&debug->names_by_offset, make_offset_key(entry));
    if (entry->kind == EVENT_ALLOC)
        *entry_name = (struct entry_name){entry->name, entry_name->count + 1};
    else if (entry_name->count-- <= 1)
        hash_map_remove(&debug->names_by_offset, entry_name);
}

/* Makes `transfer` pending, because a `Copying data` line may repeat it. */
static void set_pending_transfer(struct llvm_state *state, const struct event *transfer)
{
    /* The lines of interleaved ranks cannot be paired reliably. All ranks have the same settings,
     * so if one prints `Copying data`, only those lines are counted. */
    if (!(state->is_interleaved && state->debug.has_info_transfers))
        state->debug.pending_operation = (struct pending_event){true, *transfer};
}

/* Makes `launch` pending. A second launch in one kernel construct shows interleaving. */
static void handle_debug_launch(struct llvm_state *state, const struct event *launch,
                                const struct emitter *out)
{
    struct debug_trace *debug = &state->debug;
    debug->pending_operation = (struct pending_event){true, *launch};
    /* Up to LLVM 17, global constructors and destructors are launched without a construct. */
    struct string_view name = view_from_cstr(launch->name ? launch->name : "");
    if (debug->kernel_phase == KERNEL_UNSEEN || view_ends_with(name, "_ctor") ||
        view_ends_with(name, "_dtor"))
        return;
    if (debug->kernel_phase == KERNEL_LAUNCHED)
        llvm_report_interleaving(state, out);
    debug->kernel_phase = KERNEL_LAUNCHED;
}

/* Handles the start of a process. A start during another's initialization shows interleaving. */
static void handle_runtime_init(struct llvm_state *state, const struct emitter *out)
{
    struct debug_trace *debug = &state->debug;
    if (debug->is_initializing)
        llvm_report_interleaving(state, out);
    debug->is_initializing = true;
    if (!state->is_interleaved)
        plugin_selection_finish(&debug->plugins, state->errors.has_emitted_failure, out);
}

/* Completes `result`, an LLVM_API_RESULT or LLVM_API_OTHER_COPY, from its request. */
static void complete_api_result(struct llvm_state *state, struct record *result,
                                const struct emitter *out)
{
    if (api_calls_is_out_of_order(&state->debug.api_calls, result))
        llvm_report_interleaving(state, out);
    api_calls_complete_result(&state->debug.api_calls, result, state->is_interleaved);
}

/* Decodes `record` while debug output is active. Returns whether the caller must decode it too. */
static bool handle_debug_record(struct llvm_state *state, struct record *record,
                                const struct emitter *out)
{
    struct debug_trace *debug = &state->debug;
    struct event *event = &record->event;
    switch (record->type) {
    case LLVM_SELECT_DEVICE:
    case LLVM_RUNTIME_EXIT:
        debug->is_initializing = false;
        return false;
    case LLVM_ENTER_KERNEL:
        debug->is_initializing = false;
        debug->kernel_phase = KERNEL_ENTERED;
        return false;
    case LLVM_RUNTIME_INIT:
        handle_runtime_init(state, out);
        return false;
    case LLVM_IMAGE_ACCEPTED:
        debug->plugins.gpu_accepted_image = true;
        return false;
    case LLVM_IMAGE_REJECTED:
        debug->plugins.gpu_rejected_image = true;
        return false;
    case LLVM_API_REQUEST:
        api_calls_add_request(&debug->api_calls, event);
        return false;
    case LLVM_API_OTHER_COPY:
        complete_api_result(state, record, out);
        /* Its request may be paired with the result of another rank's transfer. */
        if (state->is_interleaved && !debug->has_info_transfers)
            out->coverage->incomplete_metrics |= TRANSFER_BYTE_METRICS;
        return false;
    case LLVM_API_RESULT:
        state->construct.location = NULL;
        complete_api_result(state, record, out);
        if (is_transfer_kind(event->kind))
            set_pending_transfer(state, event);
        else if (event->device_address != 0)
            llvm_handle_data_operation(state, event, out);
        return false;
    case LLVM_DEBUG_LAUNCH:
        handle_debug_launch(state, event, out);
        return false;
    case LLVM_DEBUG_TRANSFER:
        set_pending_transfer(state, event);
        return false;
    case LLVM_LEGACY_CREATE_ENTRY: /* the releases with this format do not log frees */
        event->bytes = draft_get_host_range_bytes(event);
        out->coverage->incomplete_metrics |= METRIC_BIT(METRIC_FREE_COUNT);
        llvm_handle_data_operation(state, event, out);
        return false;
    case LLVM_CREATE_ENTRY:
    case LLVM_REMOVE_ENTRY:
        update_entry_name(debug, event);
        return true;
    default:
        debug->is_initializing &= record->type != LLVM_FATAL_ERROR;
        return true;
    }
}

bool debug_trace_filter_record(struct llvm_state *state, struct record *record,
                               const struct emitter *out)
{
    struct debug_trace *debug = &state->debug;
    struct event *event = &record->event;
    bool has_debug_prefix = record->type & LLVM_HAS_DEBUG_PREFIX;
    record->type &= (uint8_t)~LLVM_HAS_DEBUG_PREFIX;
    if (has_debug_prefix || record->type == LLVM_DEBUG_LAUNCH ||
        record->type == LLVM_DEBUG_TRANSFER)
        debug->is_active = true;
    else if (event->device != UNKNOWN && !is_trace_record(record))
        debug->is_active = false; /* this line is from another run, which has only INFO */

    if ((record->type == LLVM_SELECT_DEVICE || record->type == LLVM_ENTER_KERNEL) &&
        event->device != UNKNOWN) {
        debug->has_device = true;
        debug->device = event->device;
    }
    if (debug->is_active && event->device == UNKNOWN && debug->has_device && !state->is_interleaved)
        event->device = debug->device;

    if (debug->is_active && record->type == LLVM_TRANSFER)
        return filter_info_transfer(state, event, out);
    if (debug->is_active && (record->type == LLVM_LAUNCH || record->type == LLVM_GEOMETRY)) {
        handle_geometry(state, event, out);
        return false;
    }
    flush_pending_operation(state, out);
    return !debug->is_active || handle_debug_record(state, record, out);
}

void debug_trace_finish(struct llvm_state *state, const struct emitter *out)
{
    flush_pending_operation(state, out);
    bool has_failed = state->errors.has_emitted_failure || error_sequence_is_open(&state->errors);
    plugin_selection_finish(&state->debug.plugins, has_failed, out);
    hash_map_release(&state->debug.names_by_offset);
    VECTOR_RELEASE(&state->debug.api_calls);
    free(state->debug.recent_transfers);
}
