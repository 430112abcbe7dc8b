/* Counts the operations of the simulated program, and writes the totals as JSON. */
#include "expected_totals.h"

#include <inttypes.h>
#include <stdio.h>

#include "util/alloc.h"

void expected_totals_add(struct expected_totals *totals, const struct program_construct *construct,
                         uint64_t *rank_live_bytes)
{
    uint64_t allocated_bytes = 0;
    uint64_t freed_bytes = 0;
    totals->launches += construct->kind == CONSTRUCT_KERNEL;
    for (size_t i = 0; i < construct->item_count; i++) {
        const struct data_item *item = &construct->items[i];
        if (item->actions & ACTION_COPY_IN) {
            totals->h2d_count++;
            totals->h2d_bytes += item->bytes;
        }
        if (item->actions & ACTION_COPY_OUT) {
            totals->d2h_count++;
            totals->d2h_bytes += item->bytes;
        }
        if (item->actions & ACTION_ALLOCATE) {
            totals->alloc_count++;
            allocated_bytes += item->bytes;
        }
        if (item->actions & ACTION_FREE) {
            totals->free_count++;
            freed_bytes += item->bytes;
        }
    }
    totals->alloc_bytes += allocated_bytes;
    totals->live_bytes += allocated_bytes - freed_bytes;

    /* A construct creates all of its mappings before it removes any. */
    *rank_live_bytes += allocated_bytes;
    if (*rank_live_bytes > totals->peak_bytes)
        totals->peak_bytes = *rank_live_bytes;
    *rank_live_bytes -= freed_bytes;
}

bool expected_totals_write(const struct expected_totals *totals, const struct log_format *format,
                           unsigned level, size_t rank_count, const char *path)
{
    const struct {
        const char *key;
        uint64_t value;
        unsigned group; /* a LOGS_* bit */
    } metrics[] = {
        {"launches", totals->launches, LOGS_LAUNCHES},
        {"h2d_count", totals->h2d_count, LOGS_TRANSFER_COUNTS},
        {"h2d_bytes", totals->h2d_bytes, LOGS_TRANSFER_BYTES},
        {"d2h_count", totals->d2h_count, LOGS_TRANSFER_COUNTS},
        {"d2h_bytes", totals->d2h_bytes, LOGS_TRANSFER_BYTES},
        {"alloc_count", totals->alloc_count, LOGS_ALLOCATIONS},
        {"alloc_bytes", totals->alloc_bytes, LOGS_ALLOCATIONS},
        {"free_count", totals->free_count, LOGS_ALLOCATIONS},
        {"peak_bytes", totals->peak_bytes, LOGS_ALLOCATIONS},
        {"live_bytes", totals->live_bytes, LOGS_ALLOCATIONS},
    };
    FILE *file = fopen(path, "we");
    if (!file)
        return false;
    unsigned logged_groups = format->get_logged_metrics(level);
    fprintf(file, "{\"runtimes\": [\"%s\"], \"ranks\": %zu, \"totals\": {", format->runtime_key,
            rank_count);
    for (size_t i = 0; i < COUNT_OF(metrics); i++) {
        fprintf(file, "%s\"%s\": ", i ? ", " : "", metrics[i].key);
        if (logged_groups & metrics[i].group)
            fprintf(file, "%" PRIu64, metrics[i].value);
        else
            fputs("null", file);
    }
    fputs("}}\n", file);
    return fclose(file) == 0;
}
