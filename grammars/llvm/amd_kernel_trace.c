/* The rules and the decoder for AMD's DEVID, #Args and Call lines. */
#include <stdlib.h>

#include "grammars/common/clang_kernel_name.h"
#include "grammars/llvm/state.h"
#include "util/alloc.h"

/* Far more than the number of Call lines that fit in stdout's buffer. */
enum { MAX_UNTIMED_LAUNCHES = 1024 };

enum { DEVICE_SET_BITS = sizeof((struct amd_trace *)0)->idle_devices * CHAR_BIT };
enum { NS_PER_MICROSECOND = 1000 };

static void set_record_resources(struct parser *parser, struct resources resources)
{
    parser->record.event.resources = intern_bytes(&resources, sizeof resources);
}

/* The fields differ between releases, so they are found by key. Only the trip count varies between
 * launches of one kernel, so it is the only field that is matched as a variable number. */
bool llvm_parse_devid(struct parser *parser)
{
    if (!match_pattern(
            parser, "{?LaunchId: {queue} }SGN:* teamsXthrds:({? }{grid}X{? }{block}) reqd:(*)..."))
        return false;
    struct string_view fields = parser->remaining;
    struct resources resources = make_unknown_resources();
    uint64_t *values = resources.values;
    values[RESOURCE_REGISTERS] = parse_number_after(fields, "vgpr_count:");
    values[RESOURCE_SCALAR_REGISTERS] = parse_number_after(fields, "sgpr_count:");
    values[RESOURCE_SHARED_BYTES] = parse_number_after(fields, "lds_usage:");
    values[RESOURCE_SCRATCH_BYTES] = parse_number_after(fields, "scratch:");
    values[RESOURCE_SPILLED_VECTOR_REGISTERS] = parse_number_after(fields, "vgpr_spill_count:");
    values[RESOURCE_SPILLED_REGISTERS] = add_or_unknown(
        parse_number_after(fields, "sgpr_spill_count:"), values[RESOURCE_SPILLED_VECTOR_REGISTERS]);
    values[RESOURCE_OCCUPANCY_PERCENT] = parse_number_after(fields, "Achieved Occupancy:");
    set_record_resources(parser, resources);

    const char *trip_count_field = view_find(fields, "tripcount:");
    parser->remaining.start = trip_count_field ? trip_count_field : fields.start;
    match_pattern(parser, "tripcount:#...");
    const char *name = view_find(parser->remaining, " n:");
    parser->remaining.start = name ? name : parser->remaining.end;
    if (name && !match_pattern(parser, " n:{kernel}"))
        match_pattern(parser, " n:{name}");
    parser->source_line = decode_clang_kernel_name(parser->name).line;
    return true;
}

/* Parses the two numbers after `key` in `text`, such as `106/54`. A missing one is UNKNOWN. */
static void parse_register_pair(struct string_view text, const char *key, uint64_t *scalar,
                                uint64_t *vector)
{
    *scalar = parse_number_after(text, key);
    text.start = view_find(text, key);
    *vector =
        text.start
            ? parse_number_after((struct string_view){text.start + strlen(key), text.end}, "/")
            : UNKNOWN;
}

bool llvm_parse_launch_details(struct parser *parser)
{
    if (!match_pattern(parser, "Teams x Thrds: *(..."))
        return false;
    struct string_view fields = parser->remaining;
    struct resources resources = make_unknown_resources();
    uint64_t *values = resources.values;
    values[RESOURCE_SHARED_BYTES] = parse_number_after(fields, "LDS Usage:");
    parse_register_pair(fields, "#SGPRs/VGPRs:", &values[RESOURCE_SCALAR_REGISTERS],
                        &values[RESOURCE_REGISTERS]);
    uint64_t scalar_spills;
    uint64_t vector_spills;
    parse_register_pair(fields, "Spills:", &scalar_spills, &vector_spills);
    values[RESOURCE_SPILLED_REGISTERS] = add_or_unknown(scalar_spills, vector_spills);
    values[RESOURCE_SPILLED_VECTOR_REGISTERS] = vector_spills;
    set_record_resources(parser, resources);

    const char *trip_count_field = view_find(fields, "Tripcount:");
    parser->remaining.start = trip_count_field ? trip_count_field : fields.end;
    return match_pattern(parser, "*");
}

/* The duration of a call, in microseconds. One old release prints `ms` with values that look like
 * microseconds, so a duration in `ms` is not captured. */
#define DURATION ": {?{duration}us}{?#ms} "
#define DEVICE "({? }{device}, "
#define ENTRY_POINT "{?{entry_point},}"
#define OPERATION(kind) LLVM_CALL, kind, CORE_METRICS

static const struct rule call_rules[] = {
    {"data_alloc" DURATION "{device_address} " DEVICE "{bytes}, *)", OPERATION(EVENT_ALLOC)},
    {"data_delete" DURATION "# " DEVICE "{device_address}*)", OPERATION(EVENT_FREE)},
    {"data_submit{?_async}" DURATION "# " DEVICE "{device_address}, {host_address}, {bytes}*)",
     OPERATION(EVENT_H2D)},
    {"data_retrieve{?_async}" DURATION "# " DEVICE "{host_address}, {device_address}, {bytes}*)",
     OPERATION(EVENT_D2H)},
    {"launch_kernel" DURATION "# " DEVICE ENTRY_POINT "*)", OPERATION(EVENT_LAUNCH)},
    {"run_target_~" DURATION "# " DEVICE ENTRY_POINT "*)", OPERATION(EVENT_LAUNCH)},
    {"init_device" DURATION "# ({? }{device})", LLVM_DEVICE_INIT_CALL},
    {"synchronize" DURATION "# " DEVICE "*)", LLVM_CALL, EVENT_WAIT},
    {"number_of_devices" DURATION "*)", LLVM_PROCESS_START_CALL, .logged_metrics = CORE_METRICS},
    {"~" DURATION "*)"}, /* other functions, and calls that failed */
    {0},
};

bool llvm_parse_call(struct parser *parser)
{
    struct parser candidate = *parser;
    forbid_caching(&candidate);
    if (!match_pattern(&candidate, "~: #?s ..."))
        return false;
    /* In releases without the `__tgt_rtl_` prefix, a synchronous transfer call is printed after the
     * asynchronous call that implements it, so it is ignored. */
    if (!match_pattern(parser, "__tgt_rtl_...") &&
        (match_pattern(parser, "data_submit: *)") || match_pattern(parser, "data_retrieve: *)")))
        return true;
    if (!match_rules(parser, call_rules))
        parser->record.type = RECORD_UNRECOGNIZED;
    return true;
}

/* Emits the resources in `event` for `kernel_name`, unless that is NULL. */
static void emit_resources(const struct emitter *out, struct event event, const char *kernel_name)
{
    event.name = kernel_name;
    if (kernel_name)
        emit_event_as(out, &event, EVENT_RESOURCES);
}

/* Emits the resources of a DEVID line, and counts its launch unless it repeats a launch line. */
static void handle_devid(struct llvm_state *state, struct event *launch, const struct emitter *out)
{
    struct amd_trace *amd = &state->amd;
    uint64_t launch_id = draft_pop_launch_id(launch);
    emit_resources(out, *launch, launch->name);
    launch->duration_ns = UNKNOWN;

    /* Until a DEVID line has repeated a launch line, the two may be from different runs. */
    bool is_paired = (amd->devid_repeats_launch_lines || state->is_interleaved) &&
                     llvm_may_have_seen(state, launch);
    if (state->repeatable_launches.count > 0 &&
        (is_paired || state->repeatable_launches.latest_name == launch->name)) {
        state->repeatable_launches.count = is_paired ? state->repeatable_launches.count - 1 : 0;
        amd->devid_repeats_launch_lines = true;
        llvm_locate_kernel(state, launch);
    } else {
        llvm_handle_launch(state, launch, out);
        state->repeatable_launches.count = 0;
    }

    if (launch_id != UNKNOWN)
        kernel_times_add_launch(state, launch, launch_id, out);
    if (!amd->untimed_launches)
        amd->untimed_launches = xcalloc(MAX_UNTIMED_LAUNCHES, sizeof *amd->untimed_launches);
    amd->untimed_launches[amd->queued_launch_count++ % MAX_UNTIMED_LAUNCHES] =
        (struct kernel_location){launch->name, launch->location};
}

/* Gives the launch `call` the name and location of the oldest untimed DEVID line. The two are in
 * the same order unless ranks or threads are interleaved, which is reported if `entry_point` was
 * seen with another name. */
static void name_launch_call(struct llvm_state *state, struct event *call, uint64_t entry_point,
                             const struct emitter *out)
{
    struct amd_trace *amd = &state->amd;
    if (amd->timed_launch_count == amd->queued_launch_count)
        return;
    uint64_t launch_index = amd->timed_launch_count++;
    if (state->is_interleaved || amd->queued_launch_count - launch_index > MAX_UNTIMED_LAUNCHES)
        return;
    struct kernel_location kernel = amd->untimed_launches[launch_index % MAX_UNTIMED_LAUNCHES];
    if (!amd->names_by_entry_point.slots)
        hash_map_init(&amd->names_by_entry_point, sizeof(const char *));
    const char **name =
        hash_map_find_or_insert(&amd->names_by_entry_point, (struct hash_key){{entry_point}});
    if (entry_point != UNKNOWN && *name && *name != kernel.name) {
        llvm_report_interleaving(state, out);
        return;
    }
    call->name = *name = kernel.name;
    call->location = kernel.location;
}

/* Returns whether other lines log this run's operations of the kind of `call`. If `call` matches a
 * logged operation, counts that operation as repeated. */
static bool is_duplicate_call(struct llvm_state *state, const struct event *call)
{
    struct amd_trace *amd = &state->amd;
    unsigned kind_bit = EVENT_KIND_BIT(call->kind);
    bool has_unmatched = amd->duplicate_counts[call->kind] < state->logged_counts[call->kind];
    bool may_match = call->kind == EVENT_LAUNCH || amd->duplicated_kinds & kind_bit ||
                     llvm_may_have_seen(state, call);
    if (has_unmatched && may_match) {
        amd->duplicate_counts[call->kind]++;
        amd->duplicated_kinds |= kind_bit;
    } else if (has_unmatched && is_transfer_kind(call->kind)) {
        /* INFO logs every transfer, so its unmatched operations are from another run. The untimed
         * DEVID lines may still be from this run. */
        memcpy(amd->duplicate_counts, state->logged_counts, sizeof amd->duplicate_counts);
        uint64_t untimed_count = amd->queued_launch_count - amd->timed_launch_count;
        amd->duplicate_counts[EVENT_LAUNCH] -=
            min_u64(untimed_count, amd->duplicate_counts[EVENT_LAUNCH]);
    }
    return amd->duplicated_kinds & kind_bit;
}

/* Decodes a Call line. A duplicate adds only its time, and a failed allocation is ignored. */
static void handle_call(struct llvm_state *state, struct event *call, const struct emitter *out)
{
    call->time_kind = TIME_HOST;
    call->flags |= EVENT_FLAG_UNORDERED;
    call->duration_ns = multiply_or_unknown(call->duration_ns, NS_PER_MICROSECOND);
    if (call->kind == EVENT_WAIT) {
        emit_event(out, call);
        return;
    }
    if (call->kind == EVENT_ALLOC && call->device_address == 0)
        return;
    state->amd.run_has_calls = true;
    state->amd.idle_devices = 0;
    uint64_t entry_point = call->kind == EVENT_LAUNCH ? draft_pop_entry_point(call) : UNKNOWN;
    if (!is_duplicate_call(state, call)) {
        set_pending_event(out, &state->amd.pending_call, call);
        return;
    }
    if (call->kind == EVENT_LAUNCH)
        name_launch_call(state, call, entry_point, out);
    emit_time(out, *call, TIME_HOST, call->duration_ns);
}

/* A process initializes a device once, when it first uses it. So a second initialization of
 * `device` without an operation in between is from another rank. */
static void handle_device_init(struct llvm_state *state, uint64_t device, const struct emitter *out)
{
    uint64_t device_bit = UINT64_C(1) << (device % DEVICE_SET_BITS);
    if (state->amd.idle_devices & device_bit)
        llvm_report_interleaving(state, out);
    state->amd.idle_devices |= device_bit;
}

bool amd_trace_filter_record(struct llvm_state *state, struct record *record,
                             const struct emitter *out)
{
    struct amd_trace *amd = &state->amd;
    struct event *event = &record->event;
    /* A map entry is logged after its Call line, so it shows that the pending call is a
     * duplicate. */
    const struct event *call = &amd->pending_call.event;
    if (amd->pending_call.is_pending &&
        (record->type == LLVM_CREATE_ENTRY || record->type == LLVM_REMOVE_ENTRY) &&
        call->kind == event->kind && call->device_address == event->device_address) {
        amd->pending_call.is_pending = false;
        amd->duplicated_kinds |= EVENT_KIND_BIT(call->kind);
        amd->duplicate_counts[call->kind]++;
        emit_time(out, *call, TIME_HOST, call->duration_ns);
    }
    flush_pending_event(out, &amd->pending_call);

    switch (record->type) {
    case LLVM_DEVID:
        handle_devid(state, event, out);
        return false;
    case LLVM_LAUNCH_DETAILS:
        if (!state->is_interleaved)
            emit_resources(out, *event, state->repeatable_launches.latest_name);
        return false;
    case LLVM_KERNEL_TIME:
        kernel_times_add_time(state, event, out);
        return false;
    case LLVM_DEVICE_INIT_CALL:
        handle_device_init(state, event->device, out);
        return false;
    case LLVM_PROCESS_START_CALL:
        hash_map_release(&amd->names_by_entry_point);
        if (amd->run_has_calls && !state->is_interleaved)
            amd->duplicated_kinds = 0;
        amd->run_has_calls = false;
        return false;
    case LLVM_CALL:
        handle_call(state, event, out);
        return false;
    default:
        return true;
    }
}

void amd_trace_finish(struct amd_trace *amd, const struct emitter *out)
{
    flush_pending_event(out, &amd->pending_call);
    free(amd->untimed_launches);
    hash_map_release(&amd->names_by_entry_point);
}
