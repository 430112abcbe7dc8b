#include "grammars/common/profiler_dedup.h"

void begin_profiler_table(const struct emitter *out)
{
    bool has_unmatched = false;
    for (size_t kind = 0; kind < COUNTED_KIND_COUNT; kind++)
        has_unmatched |= out->log->unmatched.counts[kind] > 0;
    out->coverage->is_primary_source |= !has_unmatched;
}

bool may_have_logged_kernel(const struct emitter *out, uint64_t line)
{
    const struct unmatched_operations *logged = &out->log->unmatched;
    return logged->counts[EVENT_LAUNCH] == 0 || line == UNKNOWN ||
           logged->kernel_lines[UNKNOWN % KERNEL_LINE_SLOTS] ||
           logged->kernel_lines[line % KERNEL_LINE_SLOTS];
}

void discard_unmatched_operations(const struct emitter *out)
{
    memset(&out->log->unmatched, 0, sizeof out->log->unmatched);
}

void emit_profiler_row(const struct emitter *out, struct event *row)
{
    uint64_t *logged = &out->log->unmatched.counts[row->kind];
    if (*logged > 0) {
        bool is_exact = row->count != UNKNOWN && !(row->rounded & ROUNDED_COUNT);
        uint64_t duplicate_count = is_exact && row->count < *logged ? row->count : *logged;
        *logged -= duplicate_count;
        row->count = is_exact ? row->count - duplicate_count : 0;
        row->bytes = row->count == 0 ? 0 : UNKNOWN;
        row->rounded = 0;
    }
    out->coverage->is_primary_source |= row->count > 0;
    row->flags |= EVENT_FLAG_UNORDERED;
    emit_event(out, row);
}
