/* The decoder for GCC's libgomp: launches, GCN's data operations, errors and host fallback. */
#include "grammars/common/error_details.h"
#include "grammars/gomp/interleaving.h"
#include "grammars/gomp/resources.h"

/* The lines of a GCN dispatch that precede the kernel's name. */
struct dispatch_details {
    bool is_initialized; /* false in a zeroed state, whose members are 0 instead of UNKNOWN */
    struct resources resources;
    uint64_t grid;
    uint64_t block;
};

struct gomp_state {
    /* A launch, a GCN allocation or a recoverable error: the next record decides its outcome. */
    struct pending_event pending;
    bool is_next_launch_async;
    size_t separators_remaining; /* the `---` lines still expected; two enclose each PTX module */
    struct interleaving_detector detector;

    bool follows_error; /* the previous record was an error */
    bool has_failed;
    uint8_t failure_cause;     /* the enum failure_cause of the last error that was not a repeat */
    unsigned canceled_metrics; /* the metrics of operations that failed after they were logged */

    /* For has_host_fallback(). */
    bool has_plugin_output; /* a plugin logs, so each launch is logged */
    uint64_t construct_count;
    uint64_t launch_count;
    uint64_t construct_count_at_launch; /* `construct_count` at the last OpenACC launch */
    bool follows_construct;             /* the previous record was a GOMP_COMPUTE_CONSTRUCT */
    bool is_gcn_unavailable;
    bool is_nvptx_unavailable;
    bool has_gcn_dispatch;

    struct resource_table resources;
    const char *link_log_kernel; /* the kernel that a GOMP_RESOURCES describes, or NULL */
    struct dispatch_details next_dispatch;
};

static void reset_dispatch_details(struct dispatch_details *details)
{
    *details = (struct dispatch_details){.is_initialized = true,
                                         .resources = make_unknown_resources(),
                                         .grid = UNKNOWN,
                                         .block = UNKNOWN};
}

/* Stores the resources of `event` for the link log's current kernel, if there is one, and for the
 * next GCN dispatch. */
static void handle_resources(struct gomp_state *state, struct event *event)
{
    const uint64_t *values = event->resources->values;
    event->name = state->link_log_kernel;
    if (event->name)
        resource_table_add(&state->resources, event, *event->resources);
    for (size_t i = 0; i < RESOURCE_COUNT; i++) {
        if (values[i] != UNKNOWN)
            state->next_dispatch.resources.values[i] = values[i];
    }
}

/* Emits a GCN `launch`, with the details from the preceding lines unless lines are interleaved. */
static void handle_dispatch(struct gomp_state *state, struct event *launch,
                            const struct emitter *out)
{
    if (!state->detector.is_interleaved) {
        launch->grid = state->next_dispatch.grid;
        launch->block = state->next_dispatch.block;
        resource_table_add(&state->resources, launch, state->next_dispatch.resources);
    }
    state->launch_count += launch->kind == EVENT_LAUNCH;
    emit_event(out, launch);
    reset_dispatch_details(&state->next_dispatch);
}

/* Decodes a record of startup, of the link log or of a GCN dispatch, or an asynchronous
 * transfer. */
NOINLINE static void handle_slow_path_record(struct gomp_state *state, struct record *record,
                                             const struct emitter *out)
{
    struct event *event = &record->event;
    detect_interleaving(&state->detector, record, out);
    if (!state->next_dispatch.is_initialized)
        reset_dispatch_details(&state->next_dispatch);
    if (record->type != GOMP_RESOURCES)
        state->link_log_kernel = record->type == GOMP_KERNEL_PROPERTIES ? event->name : NULL;

    switch (record->type) {
    case GOMP_STARTUP_SETTING:
    case GOMP_JIT_OPTIONS:
        state->has_plugin_output = true;
        break;
    case GOMP_PTX_MODULE:
        state->separators_remaining += 2;
        break;
    case GOMP_UNKNOWN_STACK:
        resource_table_mark_stack_unknown(&state->resources, event->name);
        break;
    case GOMP_RESOURCES:
    case GOMP_GCN_REGISTERS:
        handle_resources(state, event);
        break;
    case GOMP_GCN_GEOMETRY:
        state->next_dispatch.grid = event->grid;
        state->next_dispatch.block = event->block;
        break;
    case GOMP_GCN_DISPATCH:
        state->has_plugin_output = true;
        state->has_gcn_dispatch = true;
        handle_dispatch(state, event, out);
        break;
    case GOMP_GCN_ASYNC_TRANSFER:
        out->coverage->incomplete_metrics |= TRANSFER_METRICS;
        *out->note_flags |= NOTE_TRANSFER_WITHOUT_DIRECTION;
        break;
    case GOMP_NVPTX_UNAVAILABLE:
        state->is_nvptx_unavailable = true;
        if (!out->log->fallback_text) {
            out->log->fallback_text = intern_name(out->log->line);
            out->log->fallback_log_line = event->log_line;
        }
        break;
    case GOMP_GCN_UNAVAILABLE:
        state->is_gcn_unavailable = true;
        break;
    default:
        break;
    }
}

/* Makes an nvptx launch pending, since the next record may report that it failed. */
static void handle_launch(struct gomp_state *state, const struct record *record,
                          const struct emitter *out)
{
    set_pending_event(out, &state->pending, &record->event);
    if (state->is_next_launch_async)
        state->pending.event.flags |= EVENT_FLAG_ASYNC;
    /* In an interleaved stream, any later launch may be the asynchronous one. */
    state->is_next_launch_async &= state->detector.is_interleaved;
    out->coverage->incomplete_metrics |= TRANSFER_METRICS | ALLOCATION_METRICS;
    state->launch_count++;
    state->has_plugin_output = true;
    state->separators_remaining = 0; /* Open MPI 4 can lose the closing `---` */

    if (UNLIKELY(state->detector.is_before_first_launch))
        detect_interleaving(&state->detector, record, out);
    if (record->event.flags & EVENT_FLAG_OPENACC) {
        /* Each launch follows its own construct, so two in a row are from different threads. */
        if (UNLIKELY(state->construct_count == state->construct_count_at_launch) &&
            state->construct_count > 0)
            mark_interleaved(&state->detector, out);
        state->construct_count_at_launch = state->construct_count;
    }
}

/* Discards the pending operation of `kind`, which `error` reports as failed, and adds its name and
 * size to the details of `error`. If no such operation is pending, lines are interleaved. In an
 * interleaved stream, nothing is discarded. */
static void cancel_operation(struct gomp_state *state, enum event_kind kind, struct event *error,
                             const struct emitter *out)
{
    state->canceled_metrics |= get_kind_metrics(kind);
    if (!state->pending.is_pending || state->pending.event.kind != kind)
        mark_interleaved(&state->detector, out);
    if (state->detector.is_interleaved)
        return;
    struct error_details details = make_empty_error_details();
    details.kernel = state->pending.event.name;
    details.requested.bytes = state->pending.event.bytes;
    merge_error_details(error, &details);
    state->pending.is_pending = false;
}

/* Returns whether the error `record` is part of a failure that an earlier record has reported. */
static bool is_repeated_error(const struct gomp_state *state, const struct record *record)
{
    if (!state->has_failed)
        return false;
    bool has_same_cause = record->event.cause == state->failure_cause;
    if (record->type == GOMP_SECONDARY_ERROR ||
        (record->type == GOMP_DRIVER_ERROR && has_same_cause))
        return true;
    return state->follows_error && !state->detector.is_interleaved &&
           (has_same_cause || record->event.cause == CAUSE_OTHER);
}

/* Emits the error of `record`, unless it is a repeat. An error that the program may survive becomes
 * pending instead. */
NOINLINE static void handle_error(struct gomp_state *state, struct record *record,
                                  const struct emitter *out)
{
    struct event *error = &record->event;
    if (record->type == GOMP_LAUNCH_ERROR && state->launch_count > 0)
        cancel_operation(state, EVENT_LAUNCH, error, out);
    else if (record->type == GOMP_GCN_ALLOCATION_ERROR &&
             out->coverage->logged_metrics & ALLOCATION_METRICS)
        cancel_operation(state, EVENT_ALLOC, error, out);
    close_sequences(&state->detector);

    bool is_repeat = is_repeated_error(state, record);
    bool is_recoverable =
        record->type == GOMP_RECOVERABLE_ERROR || record->type == GOMP_GCN_ALLOCATION_ERROR;
    if (!is_repeat || !is_recoverable)
        flush_pending_event(out, &state->pending);
    state->follows_error = true;
    state->follows_construct = false;
    if (is_repeat)
        return;
    state->has_failed = true;
    state->failure_cause = error->cause;
    error->flags |= state->construct_count > 0 ? EVENT_FLAG_OPENACC : 0;
    if (is_recoverable && error->cause != CAUSE_DEVICE_FAULT && !state->detector.is_interleaved)
        set_pending_event(out, &state->pending, error);
    else
        emit_event(out, error);
}

/* Handles the first `record` after an error. It shows that a pending error was not fatal, unless it
 * starts a new run. */
NOINLINE static void resume_after_error(struct gomp_state *state, const struct record *record,
                                        const struct emitter *out)
{
    state->follows_error = false;
    bool starts_process = record->type == GOMP_STARTUP_SETTING ||
                          record->type == GOMP_JIT_OPTIONS || record->type == GOMP_GCN_AGENT;
    if (state->pending.is_pending && state->pending.event.kind == EVENT_ERROR &&
        (!starts_process || !state->has_plugin_output)) {
        state->pending.is_pending = state->has_failed = false;
        *out->note_flags |= NOTE_NONFATAL_ERROR;
    }
}

static void consume_record(void *opaque, struct record *record, const struct emitter *out)
{
    struct gomp_state *state = opaque;
    struct event *event = &record->event;
    if (record->type == GOMP_ASYNC_MARKER) {
        state->is_next_launch_async = true;
        return;
    }
    if (event->kind == EVENT_ERROR) {
        handle_error(state, record, out);
        return;
    }
    if (UNLIKELY(state->follows_error))
        resume_after_error(state, record, out);
    flush_pending_event(out, &state->pending);

    state->follows_construct = record->type == GOMP_COMPUTE_CONSTRUCT;
    if (record->type == GOMP_LAUNCH) {
        handle_launch(state, record, out);
    } else if (record->type == GOMP_COMPUTE_CONSTRUCT) {
        state->construct_count++;
    } else if (record->type != GOMP_EVENT && record->type != GOMP_GCN_ALLOCATION) {
        handle_slow_path_record(state, record, out);
    } else if (!(record->flags & RECORD_AMBIGUOUS) ||
               out->coverage->logged_metrics & TRANSFER_METRICS) {
        /* Without its prefix, an allocation or free counts only if GCN has logged before. */
        if (record->type == GOMP_EVENT)
            emit_event(out, event);
        else
            set_pending_event(out, &state->pending, event);
    }
}

/* A pending error stays pending unless `system_event` is an error too, since the program may still
 * continue. */
static void flush_before_system_event(void *opaque, struct event *system_event,
                                      const struct emitter *out)
{
    struct gomp_state *state = opaque;
    if (state->pending.event.kind != EVENT_ERROR || system_event->kind == EVENT_ERROR)
        flush_pending_event(out, &state->pending);
    if (system_event->kind == EVENT_ERROR)
        close_sequences(&state->detector);
}

/* Returns whether the log shows that constructs ran on the host: no plugin was usable, or an
 * OpenACC construct has no launch although launches are logged. The launch of a construct on the
 * last line may have been truncated, so that construct is excluded. */
static bool has_host_fallback(const struct gomp_state *state)
{
    if (state->is_nvptx_unavailable && !state->has_gcn_dispatch)
        return true;
    if (state->has_failed)
        return false;
    if (!state->has_plugin_output)
        return state->is_gcn_unavailable;
    return state->construct_count > state->launch_count + state->follows_construct;
}

static void finish_decoder(void *opaque, const struct emitter *out)
{
    struct gomp_state *state = opaque;
    flush_pending_event(out, &state->pending);
    if (state->detector.is_interleaved) /* the failed operation cannot be identified */
        mark_overcounted(out, state->canceled_metrics);
    else
        resource_table_emit(&state->resources, out);
    resource_table_release(&state->resources);
    if (has_host_fallback(state))
        *out->note_flags |= NOTE_HOST_FALLBACK;
}

static bool is_dumping(const void *opaque)
{
    const struct gomp_state *state = opaque;
    return state->separators_remaining > 0;
}

/* Returns whether `line` starts or ends like PTX. Other threads and unlabeled ranks can print
 * during a dump, and their lines must still be echoed. */
static bool is_ptx_line(struct string_view line)
{
    return view_is_empty(line) || strchr("./{}()@$", *line.start) || strchr(";,", line.end[-1]);
}

/* Returns whether `line` is part of the dump of a PTX module, and counts the dump's separators. */
static bool is_dump_line(void *opaque, struct string_view line)
{
    struct gomp_state *state = opaque;
    if (!view_equals(line, "---"))
        return is_ptx_line(line);
    state->separators_remaining--;
    return true;
}

const struct grammar gomp_grammar = {
    .rules = gomp_rules,
    .state_size = sizeof(struct gomp_state),
    .consume = consume_record,
    .finish = finish_decoder,
    .flush_pending = flush_before_system_event,
    .is_dumping = is_dumping,
    .is_dump_line = is_dump_line,
};
