/* The decoder for libomptarget. It handles INFO's records itself, and passes the others to the
 * decoders of the traces and the profile. */
#include "grammars/common/error_details.h"
#include "grammars/llvm/state.h"

/* The most lines of program output that are expected between an INFO prefix and its message. */
enum { MAX_MESSAGE_DELAY_LINES = 1000 };

/* After this many launches with no sign of interleaving, one thread is probably running alone. */
enum { MIN_SERIAL_LAUNCHES = 6 };

void llvm_report_interleaving(struct llvm_state *state, const struct emitter *out)
{
    state->is_interleaved = true;
    state->launches_at_interleaving = state->logged_counts[EVENT_LAUNCH];
    state->construct.location = NULL;
    state->arguments.is_tracking_update = false;
    out->coverage->locations_unreliable = true;
    *out->note_flags |= NOTE_INTERLEAVED;
}

/* Handles a `record` whose prefix is missing or repeated. Program output can come between a prefix
 * and its message, which leaves an LLVM_UNKNOWN_MESSAGE and then a message without a prefix. Any
 * other case is caused by another thread or rank. */
NOINLINE static void handle_prefix_mismatch(struct llvm_state *state, const struct record *record,
                                            const struct emitter *out)
{
    bool lacks_prefix = record->event.device == UNKNOWN;
    if (lacks_prefix && state->unknown_message_count > 0 &&
        record->event.log_line - state->unknown_message_line <= MAX_MESSAGE_DELAY_LINES) {
        state->unknown_message_count--;
        --*out->unrecognized_line_count;
    } else if (out->coverage->is_present) {
        llvm_report_interleaving(state, out);
    }
}

/* Tracks the devices in use, and sets the device of a `record` whose prefix is missing or repeated.
 * The log does not show which prefix belongs to such a message, so its device is known only if
 * there is just one. */
static void resolve_device(struct llvm_state *state, struct record *record,
                           const struct emitter *out)
{
    struct event *event = &record->event;
    if (event->device != UNKNOWN &&
        (state->devices_seen == NO_DEVICE_SEEN || event->device != state->device)) {
        state->devices_seen =
            state->devices_seen == NO_DEVICE_SEEN ? ONE_DEVICE_SEEN : SEVERAL_DEVICES_SEEN;
        state->device = event->device;
    }
    if (event->device == UNKNOWN || record->flags & RECORD_INTERLEAVED) {
        handle_prefix_mismatch(state, record, out);
        event->device = state->devices_seen == ONE_DEVICE_SEEN ? state->device : UNKNOWN;
    }
}

/* Ends the current construct, and begins the one of `header`. */
static inline void enter_construct(struct llvm_state *state, const struct event *header,
                                   enum construct_kind kind, const struct emitter *out)
{
    if (state->arguments.is_tracking_update)
        map_arguments_end_update(&state->arguments, out);
    if (UNLIKELY(state->errors.is_fatal)) /* a failing thread enters no more constructs */
        llvm_report_interleaving(state, out);
    state->arguments.count = state->arguments.next_index = 0;
    if (!state->matcher.has_launch_lines)
        launch_matcher_emit_provisional(&state->matcher, out);
    launch_matcher_confirm_matches(&state->matcher);
    state->construct =
        (struct construct){.location = state->is_interleaved ? NULL : header->location,
                           .kind = (uint8_t)kind,
                           .uses_mappers = state->construct.uses_mappers};
    state->errors.execution_continued = true;
    if (kind == CONSTRUCT_REGION_END)
        launch_matcher_end_construct(&state->matcher, out);
}

/* Counts an operation of `kind`, so that a trace or a profiler's table does not count it again. */
static void count_logged_operation(struct llvm_state *state, enum event_kind kind,
                                   const struct emitter *out)
{
    state->logged_counts[kind]++;
    out->log->unmatched.counts[kind]++;
}

static void count_logged_launch(struct llvm_state *state, const struct source_location *location,
                                const struct emitter *out)
{
    count_logged_operation(state, EVENT_LAUNCH, out);
    out->log->unmatched.kernel_lines[(location ? location->line : UNKNOWN) % KERNEL_LINE_SLOTS] =
        true;
}

void llvm_handle_launch(struct llvm_state *state, struct event *launch, const struct emitter *out)
{
    if (state->matcher.unmatched_headers.count == 0)
        count_logged_launch(state, launch->location, out);
    llvm_mark_seen(state, launch);
    state->errors.execution_continued = true;
    if (launch_matcher_add_launch_line(&state->matcher, launch, out) ||
        (state->construct.kind != CONSTRUCT_KERNEL && state->matcher.is_after_match))
        llvm_report_interleaving(state, out);
    state->repeatable_launches.count++;
    state->repeatable_launches.latest_name = launch->name;
    *get_recent_kernel_slot(state, launch->name) =
        (struct kernel_location){launch->name, launch->location};
    construct_advance_phase(&state->construct, PHASE_UNMAPPING);
}

/* Returns the location of the directive that caused the data operation `event`, or NULL. */
static inline const struct source_location *
attribute_operation(struct llvm_state *state, const struct event *event, const struct emitter *out)
{
    struct construct *construct = &state->construct;
    if (event->kind == EVENT_FREE) {
        construct->phase = PHASE_FREEING;
        return construct->location;
    }
    bool is_included = !construct->location ||
                       (event->kind == EVENT_ALLOC
                            ? construct_includes_entry(construct, &state->arguments, event)
                            : construct_includes_transfer(construct, &state->arguments, event,
                                                          out->coverage->logged_metrics,
                                                          state->matcher.has_launch_lines));
    construct_advance_phase(construct, event->kind == EVENT_D2H ? PHASE_UNMAPPING : PHASE_MAPPING);
    /* An operation outside the construct ends it. But if map entries are not logged, the transfer
     * may be a mapper's, and the construct may still be running. */
    if (UNLIKELY(!is_included) && out->coverage->logged_metrics & ALLOCATION_METRICS) {
        construct->location = NULL;
        if (state->arguments.is_tracking_update)
            map_arguments_end_update(&state->arguments, out);
    }
    return is_included ? construct->location : NULL;
}

inline void llvm_handle_data_operation(struct llvm_state *state, struct event *event,
                                       const struct emitter *out)
{
    count_logged_operation(state, event->kind, out);
    llvm_mark_seen(state, event);
    state->repeatable_launches.latest_name = NULL;
    event->location = attribute_operation(state, event, out);
    if (state->arguments.is_tracking_update)
        map_arguments_match_update(&state->arguments, event);
    if (event->kind == EVENT_D2H || event->kind == EVENT_FREE)
        launch_matcher_end_construct(&state->matcher, out);
    emit_event(out, event);
}

/* Adds to `error` the kernel and variable names that earlier lines give. */
static void add_known_names(struct llvm_state *state, struct event *error)
{
    struct error_details details = make_empty_error_details();
    details.kernel = state->faulting_kernel;
    state->faulting_kernel = NULL;
    if (error->details && error->details->requested.bytes != UNKNOWN && !state->is_interleaved)
        details.requested.name = map_arguments_guess_name(
            &state->arguments, error->details->requested.bytes, &state->entries);
    merge_error_details(error, &details);
}

/* Decodes an error line, which may also cancel a launch. */
NOINLINE static void handle_error(struct llvm_state *state, struct record *record,
                                  const struct emitter *out)
{
    state->arguments.is_tracking_update = false;
    unsigned effects = llvm_get_error_effects(&record->event);
    if (effects & EFFECT_STOPS_KERNEL && state->matcher.is_latest_stopped)
        llvm_report_interleaving(state, out); /* one kernel cannot be stopped twice */
    bool is_serial_rejection =
        effects & EFFECT_REJECTS_LAUNCH &&
        state->logged_counts[EVENT_LAUNCH] - state->launches_at_interleaving >= MIN_SERIAL_LAUNCHES;
    if (state->is_interleaved && !is_serial_rejection)
        launch_matcher_handle_interleaved_error(&state->matcher, record, effects, out);
    else
        launch_matcher_handle_error(&state->matcher, record, effects,
                                    state->construct.kind == CONSTRUCT_KERNEL, out);
    if (record->event.cause == CAUSE_DEVICE_FAULT)
        launch_matcher_emit_provisional(&state->matcher, out);
    add_known_names(state, &record->event);
    error_sequence_add_line(&state->errors, record, effects, state->is_interleaved, out);
    if (record->type == LLVM_FATAL_ERROR)
        state->construct.location = NULL;
}

/* Adds `entry`, a new map entry with a null device address, to the details of the current error.
 * Its size is UNKNOWN if the log has a negative one. */
NOINLINE static void handle_failed_allocation(struct llvm_state *state, const struct event *entry)
{
    struct error_details details = make_empty_error_details();
    details.requested = (struct memory_range){
        entry->name, entry->host_address, entry->bytes == UNKNOWN ? NEGATIVE_SIZE : entry->bytes};
    if (error_sequence_is_open(&state->errors))
        merge_error_details(&state->errors.first_error.event, &details);
}

/* The slow path of handle_data_detail(): emits the event that `detail` implies, if any. */
NOINLINE static void emit_data_detail(struct llvm_state *state, struct event *detail,
                                      const struct emitter *out)
{
    if (detail->kind == EVENT_TABLE_ROW) {
        emit_event(out, detail);
        return;
    }
    detail->location = state->construct.location;
    detail->reference_count =
        add_ignoring_unknown(detail->reference_count, draft_pop_hold_count(detail));
    detail->count = 1;
    if (detail->kind == EVENT_EMPTY_UPDATE) {
        /* A tracked update reports its unmatched arguments itself, with their names. */
        if (!state->arguments.is_tracking_update)
            emit_event(out, detail);
        return;
    }
    bool is_empty = detail->kind == EVENT_EMPTY_MAP
                        ? !map_arguments_have_empty(&state->arguments, detail->name)
                        : detail->kind != EVENT_DATA_REFERENCE && is_empty_array_section(detail);
    if (is_empty && state->construct.kind != CONSTRUCT_REGION_END &&
        !state->arguments.is_tracking_update)
        emit_event_as(out, detail, EVENT_EMPTY_MAP);
    else if (out->log->emit_data_references)
        emit_event_as(out, detail, EVENT_DATA_REFERENCE);
}

/* Decodes an LLVM_DATA_DETAIL. These are most of a log's lines, and affect no metric. */
static inline void handle_data_detail(struct llvm_state *state, struct event *detail,
                                      const struct emitter *out)
{
    bool is_argument = is_sized_kind(detail->kind);
    if (is_argument) {
        /* One thread lists a construct's arguments before any of its operations. */
        if (UNLIKELY(state->construct.phase != PHASE_ARGUMENTS))
            llvm_report_interleaving(state, out);
        map_arguments_add(&state->arguments, detail);
    }
    if (detail->kind == EVENT_TABLE_ROW
            ? error_sequence_is_open(&state->errors)
            : !is_argument || detail->bytes == 0 || out->log->emit_data_references)
        emit_data_detail(state, detail, out);
}

static bool parse_profile_line(void *decoder_state, struct string_view *text,
                               const struct event *prototype, bool is_last,
                               const struct emitter *out)
{
    struct llvm_state *state = decoder_state;
    /* The profile is written at exit, after every launch. */
    if (state->profile.phase == BEFORE_PROFILE) {
        launch_matcher_finish(&state->matcher, state->is_interleaved, out);
        state->matcher = (struct launch_matcher){0};
    }
    return llvm_profile_parse(&state->profile, text, prototype, is_last, out);
}

/* Passes `record` to the decoders of the profile and the traces. Returns whether the caller must
 * decode it as an INFO record. */
NOINLINE static bool filter_trace_record(struct llvm_state *state, struct record *record,
                                         const struct emitter *out)
{
    if (record->type == LLVM_PROFILE) {
        struct string_view text = out->log->line;
        return parse_profile_line(state, &text, &record->event, true, out);
    }
    state->has_traces = true;
    if (record->flags & RECORD_INTERLEAVED && record->type & LLVM_HAS_DEBUG_PREFIX)
        llvm_report_interleaving(state, out);
    return debug_trace_filter_record(state, record, out) &&
           amd_trace_filter_record(state, record, out);
}

/* The slow path of decode_record(). Returns true if `record` is an INFO header or operation, which
 * the caller must decode, and false if it has been consumed. */
NOINLINE static bool filter_record(struct llvm_state *state, struct record *record,
                                   const struct emitter *out)
{
    struct event *event = &record->event;
    if (record->type == LLVM_FAULTING_KERNEL) {
        state->faulting_kernel = event->name;
        return false;
    }
    /* An error may cancel the pending launch, and AMD's launch details come between the two. */
    unsigned type = record->type & ~(unsigned)LLVM_HAS_DEBUG_PREFIX;
    if (event->kind != EVENT_ERROR && type != LLVM_DEVID && type != LLVM_LAUNCH_DETAILS)
        flush_pending_event(out, &state->matcher.pending_launch);
    if ((state->has_traces || is_trace_record(record)) && !filter_trace_record(state, record, out))
        return false;
    if (event->kind == EVENT_ERROR) {
        handle_error(state, record, out);
    } else if (record->type == LLVM_INFO_LINE) {
        handle_prefix_mismatch(state, record, out);
        if (is_sized_kind(event->kind) && out->coverage->is_present)
            map_arguments_add(&state->arguments, event);
    } else if (record->type == LLVM_UNKNOWN_MESSAGE) {
        state->unknown_message_count++;
        state->unknown_message_line = event->log_line;
    } else {
        if (!state->debug.is_active)
            resolve_device(state, record, out);
        return true;
    }
    return false;
}

/* Returns whether `type` is one of INFO's headers or operations, without a debug prefix. */
static inline bool is_header_or_operation(unsigned type)
{
    switch (type) {
    case LLVM_KERNEL_HEADER:
    case LLVM_DATA_HEADER:
    case LLVM_UPDATE_HEADER:
    case LLVM_TABLE_HEADER:
    case LLVM_LAUNCH:
    case LLVM_TRANSFER:
    case LLVM_CREATE_ENTRY:
    case LLVM_REMOVE_ENTRY:
        return true;
    default:
        return false;
    }
}

static void decode_record(void *decoder_state, struct record *record, const struct emitter *out)
{
    struct llvm_state *state = decoder_state;
    struct event *event = &record->event;
    if (record->type == LLVM_DATA_DETAIL) {
        handle_data_detail(state, event, out);
        return;
    }
    /* The fast path is for the records for which filter_record() would only flush the pending
     * launch. */
    bool is_fast_path = is_header_or_operation(record->type) &&
                        !(record->flags & RECORD_INTERLEAVED) && !state->has_traces &&
                        state->devices_seen != NO_DEVICE_SEEN && event->device == state->device;
    if (is_fast_path)
        flush_pending_event(out, &state->matcher.pending_launch);
    else if (!filter_record(state, record, out))
        return;

    switch (record->type) {
    case LLVM_KERNEL_HEADER:
        enter_construct(state, event, CONSTRUCT_KERNEL, out);
        count_logged_launch(state, event->location, out);
        launch_matcher_add_header(&state->matcher, event, out);
        break;
    case LLVM_DATA_HEADER:
        enter_construct(
            state, event,
            event->kind == EVENT_REGION_END ? CONSTRUCT_REGION_END : CONSTRUCT_REGION_BEGIN, out);
        emit_event(out, event);
        break;
    case LLVM_UPDATE_HEADER:
        enter_construct(state, event, CONSTRUCT_UPDATE, out);
        state->arguments.is_tracking_update = !state->is_interleaved;
        state->arguments.update_header = *event;
        break;
    case LLVM_TABLE_HEADER:
        if (state->arguments.is_tracking_update)
            map_arguments_end_update(&state->arguments, out);
        launch_matcher_end_construct(&state->matcher, out);
        state->construct.location = NULL;
        break;
    case LLVM_LAUNCH:
        llvm_handle_launch(state, event, out);
        break;
    case LLVM_TRANSFER:
        map_entries_validate_transfer(&state->entries, event);
        llvm_handle_data_operation(state, event, out);
        break;
    case LLVM_CREATE_ENTRY:
        if (event->device_address == 0) {
            handle_failed_allocation(state, event);
            break;
        }
        map_entries_add(&state->entries, event);
        llvm_handle_data_operation(state, event, out);
        break;
    case LLVM_REMOVE_ENTRY:
        map_entries_remove(&state->entries, event);
        llvm_handle_data_operation(state, event, out);
        break;
    default:
        break;
    }
}

static void flush_pending_launch(void *decoder_state, struct event *system_event,
                                 const struct emitter *out)
{
    struct llvm_state *state = decoder_state;
    flush_pending_event(out, &state->matcher.pending_launch);
    launch_matcher_emit_provisional(&state->matcher, out);
    if (system_event->kind == EVENT_ERROR)
        state->arguments.is_tracking_update = false;
}

static void finish_decoder(void *decoder_state, const struct emitter *out)
{
    struct llvm_state *state = decoder_state;
    /* The traces log every allocation, and not only those of map entries. */
    bool logs_api_allocations = state->debug.is_active || state->amd.run_has_calls;
    if (state->entries.has_unmapped_transfer &&
        out->coverage->logged_metrics & ALLOCATION_METRICS && !logs_api_allocations)
        *out->note_flags |= NOTE_UNLOGGED_ALLOCATIONS;
    /* A wrapped line prevents pairing the several lines that log one operation. */
    if (state->has_traces && out->log->damage_kinds & 1U << DAMAGE_WRAPPED)
        mark_overcounted(out, ALL_METRICS);
    debug_trace_finish(state, out);
    amd_trace_finish(&state->amd, out);
    hash_map_release(&state->kernel_times.running_kernels);
    launch_matcher_finish(&state->matcher, state->is_interleaved, out);
    error_sequence_end(&state->errors, out);
    map_entries_release(&state->entries);
    VECTOR_RELEASE(&state->arguments);
}

const struct grammar llvm_grammar = {
    .rules = llvm_rules,
    .state_size = sizeof(struct llvm_state),
    .consume = decode_record,
    .finish = finish_decoder,
    .flush_pending = flush_pending_launch,
    .streamed_line_prefix = PROFILE_PREFIX,
    .parse_streamed_line = parse_profile_line,
};
