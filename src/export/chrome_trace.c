/* The trace file as a whole: which ranks it includes, their size budgets, and its metadata. */
#include <inttypes.h>
#include <stdlib.h>

#include "export/chrome_process.h"
#include "export/site_prefix_cache.h"
#include "messages/labels.h"
#include "util/alloc.h"
#include "util/hash_map.h"
#include "util/json.h"
#include "util/message.h"
#include "util/rank_table.h"

/* The limits of a trace with `limits_size`. */
enum {
    MAX_TRACE_RANKS = 64,
    MAX_TRACE_PROCESSES = 96, /* including further ranks that failed, and unlabeled lines */
    MAX_TRACE_OPERATIONS = 120000,
    MAX_PROCESS_OPERATIONS = 30000, /* speedscope opens a track in time quadratic in its slices */
    MAX_TRACE_BYTES = 56 * 1024 * 1024,
};

/* How a trace describes its axis. */
struct axis_labels {
    const char *key;    /* the value of otherData.axis */
    const char *title;  /* in the name of each process */
    const char *remark; /* for otherData.remarks, or NULL */
};

static const struct axis_labels axis_labels[] = {
    [AXIS_ORDER] =
        {"order", "order of operations, not time",
         "the log has no timestamps, so the axis is the order of operations, at 1 us each"},
    [AXIS_DURATIONS] =
        {"durations", "durations end to end",
         "the log has durations but no timestamps, so operations are placed end to end in log order"},
    [AXIS_TIMESTAMPS] = {"time", "time"},
};

/* For AXIS_TIMESTAMPS, if `offlog run` added the timestamps. */
static const struct axis_labels arrival_axis_labels = {
    "arrival", "arrival times",
    "the timestamps are the times at which offlog run received the lines"};

struct chrome_trace {
    struct collapse_plan *plan;
    bool limits_size;
    uint64_t operation_budget;    /* for each process, or UNKNOWN */
    uint64_t max_included_rank;   /* a higher rank is included only if it failed */
    struct hash_map failed_ranks; /* a set of rank labels */
    bool has_rank_labels;
    bool has_several_inputs;
    const struct axis_labels *axis_labels;

    struct site_prefix_cache site_prefixes;
    /* For the current input: rank label -> struct chrome_process, or &omitted_process. */
    struct rank_table processes;
    uint64_t process_count;
    uint64_t omitted_rank_count;
    struct trace_state state;
};

/* Its address marks a rank that the trace omits. */
static char omitted_process;

/* Returns the number of processes that share the trace's budgets. */
static size_t estimate_process_count(const struct chrome_trace *trace,
                                     const struct summary *summary)
{
    /* A rank that is in several inputs has a process for each. */
    size_t count = trace->has_rank_labels && trace->has_several_inputs
                       ? summary->ranks.count * summary->inputs.count
                       : max_u64(summary->ranks.count, summary->inputs.count);
    return count < MAX_TRACE_RANKS ? max_u64(count, 1) : MAX_TRACE_PROCESSES;
}

/* Sets which ranks the trace includes, and the budgets of each. */
static void set_size_limits(struct chrome_trace *trace, const struct summary *summary)
{
    hash_map_init(&trace->failed_ranks, 0);
    for (size_t i = 0; i < summary->failures.count; i++)
        hash_map_find_or_insert(&trace->failed_ranks,
                                (struct hash_key){{summary->failures.items[i].first_report.rank}});
    trace->max_included_rank = summary->rank_count > MAX_TRACE_RANKS
                                   ? summary->ranks.items[MAX_TRACE_RANKS - 1].rank
                                   : UNKNOWN;
    trace->operation_budget = trace->state.max_process_bytes = UNKNOWN;
    if (trace->limits_size) {
        size_t count = estimate_process_count(trace, summary);
        trace->operation_budget = min_u64(MAX_TRACE_OPERATIONS / count, MAX_PROCESS_OPERATIONS);
        trace->state.max_process_bytes = MAX_TRACE_BYTES / count;
    }
}

struct chrome_trace *chrome_trace_new(struct export_stream stream,
                                      const struct summary *full_summary,
                                      const struct operation_log *log, struct step_range steps,
                                      bool limits_size)
{
    struct chrome_trace *trace = xcalloc(1, sizeof *trace);
    trace->plan = collapse_plan_new(log, &full_summary->loop, steps);
    trace->limits_size = limits_size;
    trace->has_several_inputs = full_summary->inputs.count > 1;
    for (size_t i = 0; i < full_summary->ranks.count; i++)
        trace->has_rank_labels |= full_summary->ranks.items[i].input == ANY_INPUT;
    set_size_limits(trace, full_summary);

    struct trace_state *state = &trace->state;
    state->axis = collapse_plan_choose_axis(trace->plan, &state->origin_ns);
    trace->axis_labels = state->axis == AXIS_TIMESTAMPS && full_summary->has_arrival_times
                             ? &arrival_axis_labels
                             : &axis_labels[state->axis];
    state->has_memory_totals = full_summary->memory.totals.peak_bytes != UNKNOWN;
    output_buffer_init(&state->output, stream);
    /* The array starts with a placeholder event, so that all later events can follow a comma. */
    output_buffer_write(
        &state->output,
        view_from_cstr("{\"traceEvents\":[\n{\"ph\":\"M\",\"name\":\"process_sort_index\","
                       "\"args\":{\"sort_index\":0},\"pid\":1,\"tid\":1,\"ts\":0}"));
    return trace;
}

/* Names the process with `process_id` after the rank and the input of `observed`. */
static void write_process_name(struct chrome_trace *trace, uint64_t process_id,
                               const struct observed_event *observed)
{
    struct string_buffer name = {0};
    if (trace->has_rank_labels && observed->event->rank == UNKNOWN)
        buffer_append(&name, view_from_cstr("no rank"));
    else
        buffer_printf(&name, "rank %" PRIu64, observed->rank);
    if (trace->has_several_inputs && observed->input_name)
        buffer_printf(&name, " in %s", basename(observed->input_name));
    buffer_printf(&name, " (%s)", trace->axis_labels->title);
    chrome_write_process_name(&trace->state.output, process_id, buffer_get_cstr(&name),
                              min_u64(observed->rank, INT32_MAX));
    buffer_release(&name);
}

/* Returns a new process for the rank of `observed`, or &omitted_process if a limit excludes it. */
NOINLINE static void *create_process(struct chrome_trace *trace,
                                     const struct observed_event *observed)
{
    uint64_t label = observed->event->rank;
    bool is_included =
        observed->rank <= trace->max_included_rank || observed->rank == UNKNOWN ||
        (label != UNKNOWN && hash_map_find(&trace->failed_ranks, (struct hash_key){{label}}));
    if (trace->limits_size && (!is_included || trace->process_count == MAX_TRACE_PROCESSES)) {
        trace->omitted_rank_count++;
        return &omitted_process;
    }
    uint64_t process_id = ++trace->process_count;
    write_process_name(trace, process_id, observed);
    struct rank_collapse_plan *plan =
        rank_collapse_plan_new(trace->plan, observed->input, label, trace->operation_budget);
    return chrome_process_new(&trace->state, plan, process_id);
}

/* Returns the slice prefix for the site of `observed`, or a zeroed view for an error. */
static struct string_view get_site_prefix(struct chrome_trace *trace,
                                          const struct observed_event *observed)
{
    struct string_view cached = site_prefix_cache_find(&trace->site_prefixes, observed->site_index);
    if (cached.start || observed->site_index == SIZE_MAX)
        return cached;
    struct string_buffer prefix = {0};
    chrome_append_site_prefix(&prefix, observed->site);
    return site_prefix_cache_insert(&trace->site_prefixes, observed->site_index, &prefix);
}

/* Returns whether `event` appears in the trace. A confirmed launch is drawn at its provisional
 * event instead. An event with a `count` of 0 is drawn if it adds bytes or a duration to an earlier
 * operation, but not if it only adds a grid size. */
static bool is_traced_event(const struct chrome_trace *trace, const struct event *event)
{
    if (event->count > 0 || !is_counted_kind(event->kind))
        return !(event->flags & EVENT_FLAG_CONFIRMS_LAUNCH);
    return (event->kind != EVENT_LAUNCH && event->bytes > 0) ||
           (event->duration_ns != UNKNOWN && trace->state.axis != AXIS_ORDER);
}

/* Passes `observed` to the process of its rank. */
static void handle_event(void *context, const struct observed_event *observed)
{
    struct chrome_trace *trace = context;
    uint64_t label = observed->event->rank;
    if (!is_traced_event(trace, observed->event))
        return;
    void *process = rank_table_find(&trace->processes, label);
    if (!process)
        process = rank_table_insert(&trace->processes, label, create_process(trace, observed));
    if (process != &omitted_process)
        chrome_process_add_event(process, observed, get_site_prefix(trace, observed));
}

/* Finishes the processes of the input that has ended. */
static void finish_processes(void *context)
{
    struct chrome_trace *trace = context;
    for (size_t i = 0; i < trace->processes.states.count; i++) {
        void *process = trace->processes.states.items[i];
        if (process != &omitted_process)
            chrome_process_finish(process);
    }
    rank_table_release(&trace->processes);
}

struct event_observer chrome_trace_get_observer(struct chrome_trace *trace)
{
    return (struct event_observer){handle_event, finish_processes, trace};
}

/* Returns the array for otherData.remarks: what the axis means, and what the trace omits. */
static cJSON *make_remarks(const struct chrome_trace *trace)
{
    const struct trace_state *state = &trace->state;
    cJSON *remarks = check_allocation(cJSON_CreateArray());
    if (trace->process_count == 0)
        json_add_string(remarks, NULL, "the log contains no operations");
    else if (trace->axis_labels->remark)
        json_add_string(remarks, NULL, trace->axis_labels->remark);
    if (state->collapsed_operation_count > 0)
        json_add_string(
            remarks, NULL,
            format_message("%s collapsed into slices with totals (%s collapsed); select steps with "
                           "--steps A:B, or write everything with --all",
                           format_count_noun(state->collapsed_operation_count, "operation"),
                           format_count_noun(state->collapsed_step_count, "step")));
    if (trace->omitted_rank_count > 0)
        json_add_string(
            remarks, NULL,
            format_message("%s omitted; select ranks with --rank, or write everything with --all",
                           format_count_noun(trace->omitted_rank_count, "rank")));
    return remarks;
}

/* Closes the array of events, and writes otherData. Frees `remarks`. */
static void write_trailer(struct chrome_trace *trace, bool is_complete, cJSON *remarks)
{
    cJSON *root = check_allocation(cJSON_CreateObject());
    cJSON *other_data = json_add(root, "otherData", cJSON_CreateObject());
    json_add_string(other_data, "axis", trace->axis_labels->key);
    json_add(other_data, "complete", cJSON_CreateBool(is_complete));
    json_add(other_data, "remarks", remarks);

    struct string_buffer trailer = {0};
    buffer_append(&trailer, view_from_cstr("\n],"));
    json_append_members(&trailer, root);
    buffer_append(&trailer, view_from_cstr("}\n"));
    output_buffer_write(&trace->state.output, buffer_get_view(&trailer));
    buffer_release(&trailer);
}

void chrome_trace_finish(struct chrome_trace *trace, const struct summary *summary,
                         void (*on_remark)(const char *message))
{
    /* speedscope rejects a trace without slices. */
    if (trace->process_count == 0)
        chrome_write_named_slice(&trace->state.output, "no operations", "remark", NULL,
                                 (struct slice_bounds){1, 1, 0, 1000});
    cJSON *remarks = make_remarks(trace);
    for (const cJSON *remark = remarks->child; remark; remark = remark->next)
        on_remark(remark->valuestring);
    write_trailer(trace, summary->is_complete, remarks);
    output_buffer_flush(&trace->state.output);

    collapse_plan_free(trace->plan);
    rank_table_release(&trace->processes);
    hash_map_release(&trace->failed_ranks);
    site_prefix_cache_release(&trace->site_prefixes);
    free(trace);
}
