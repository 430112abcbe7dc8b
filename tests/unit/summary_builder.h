/* Builds small summaries in memory, for the tests of diff and gate. */
#pragma once

#include "offlog/summary.h"
#include "util/intern.h"

static inline const char *intern_text(const char *text)
{
    return intern_name(view_from_cstr(text));
}

/* Returns a complete summary without operations, in which every metric is known. Its steps and
 * memory totals are unknown. The caller calls summary_release(). */
static inline struct summary make_empty_summary(void)
{
    struct summary summary = {.is_complete = true, .known_metrics = ALL_METRICS};
    summary.coverage[RUNTIME_LLVM] = (struct coverage){
        .is_present = true, .is_primary_source = true, .logged_metrics = ALL_METRICS};
    summary.loop.step_count = UNKNOWN;
    summary.memory.totals.peak_bytes = UNKNOWN;
    summary.memory.totals.live_bytes = UNKNOWN;
    return summary;
}

/* Appends a site of `count` operations at `line` of heat.c. */
static inline struct site *append_site(struct site_list *sites, enum event_kind kind, uint64_t line,
                                       uint64_t count)
{
    struct site *site = VECTOR_APPEND(sites);
    *site = (struct site){
        .kind = kind,
        .runtime = RUNTIME_LLVM,
        .count = count,
        .bytes = UNKNOWN,
        .grid = {UNKNOWN, UNKNOWN},
        .block = {UNKNOWN, UNKNOWN},
        .time_ns = {UNKNOWN, UNKNOWN},
        .resources = make_unknown_resources(),
        .file = intern_text("heat.c"),
        .line = line,
    };
    return site;
}

/* Adds `count` launches of a kernel in `function`. The result is valid until the next is added. */
static inline struct site *add_kernel(struct summary *summary, const char *function, uint64_t line,
                                      uint64_t count)
{
    struct site *site = append_site(&summary->kernels, EVENT_LAUNCH, line, count);
    site->function = intern_text(function);
    summary->totals[METRIC_LAUNCHES] += count;
    return site;
}

/* Adds `count` transfers of `bytes` in total. The result is valid until the next is added. */
static inline struct site *add_transfer(struct summary *summary, enum event_kind kind,
                                        const char *variable, uint64_t line, uint64_t count,
                                        uint64_t bytes)
{
    struct site *site = append_site(&summary->transfers, kind, line, count);
    site->name = intern_text(variable);
    site->bytes = bytes;
    summary->totals[get_count_metric(kind)] += count;
    summary->totals[get_bytes_metric(kind)] += bytes;
    return site;
}
