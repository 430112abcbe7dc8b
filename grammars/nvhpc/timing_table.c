/* Turns the rows of NVHPC's timing table into events, without what NOTIFY lines have logged. */
#include "grammars/nvhpc/timing_table.h"

void timing_table_cache_file(struct timing_table *table, const char *file)
{
    if (!table->notify_counts_by_file.slots)
        hash_map_init(&table->notify_counts_by_file, sizeof(struct notify_counts));
    table->cached_counts = hash_map_find_or_insert(&table->notify_counts_by_file,
                                                   (struct hash_key){{(uintptr_t)file}});
    table->cached_file = file;
}

/* Removes the operations that NOTIFY lines have logged from the count of `row`. */
static void subtract_notify_counts(struct timing_table *table, struct event *row)
{
    /* If the row's file is unknown, it may repeat the NOTIFY lines of any file. */
    if (!table->location.file && table->notify_counts_by_file.count > 0) {
        HASH_MAP_FOR_EACH (struct notify_counts, counts, &table->notify_counts_by_file) {
            if (counts->unmatched_counts[row->kind] > 0)
                row->count = row->bytes = 0;
        }
        return;
    }
    timing_table_cache_file(table, table->location.file);
    struct notify_counts *counts = table->cached_counts;
    if (counts->table_number != table->title_count) {
        counts->table_number = table->title_count;
        for (size_t kind = 0; kind < COUNTED_KIND_COUNT; kind++)
            counts->has_lines[kind] = counts->unmatched_counts[kind] > 0;
    }
    uint64_t *unmatched_count = &counts->unmatched_counts[row->kind];
    uint64_t repeated_count = min_u64(row->count, *unmatched_count);
    *unmatched_count -= repeated_count;
    if (row->kind == EVENT_LAUNCH)
        row->count -= repeated_count;
    else if (counts->has_lines[row->kind]) /* excess chunks do not imply more transfers */
        row->count = row->bytes = 0;
}

/* Records that several tables are interleaved, so no line can be attributed to a preceding one. */
static void mark_tables_interleaved(const struct emitter *out)
{
    out->coverage->tables_interleaved = true;
    *out->note_flags |= NOTE_INTERLEAVED;
}

/* Makes the row of `record` pending, with the file, function and device from the preceding
 * lines. */
static void handle_row(struct timing_table *table, const struct record *record,
                       const struct emitter *out)
{
    struct event row = record->event;
    if (table->expects_function)
        mark_tables_interleaved(out);
    if (out->coverage->tables_interleaved)
        table->location = (struct source_location){0};
    table->row_has_geometry = false;
    table->rows_without_geometry += row.kind == EVENT_LAUNCH;
    table->rows_without_time++;

    struct source_location location = table->location;
    location.line = row.location ? row.location->line : UNKNOWN;
    row.location = intern_location(location);
    row.flags |= EVENT_FLAG_UNORDERED;
    row.device = table->is_open ? table->device : UNKNOWN;
    if (record->type == NVHPC_UNCOUNTED_ROW)
        row.count = UNKNOWN;
    subtract_notify_counts(table, &row);
    set_pending_event(out, &table->row, &row);
}

/* Parses the dimensions between `key` and `]` in `text`: `128`, `32x4094`, or with ranges, as in
 * `80-1024`. Sets the products of their lower and upper bounds, or UNKNOWN if they are
 * malformed. */
static void parse_dimensions(struct string_view text, const char *key, uint64_t *min_size,
                             uint64_t *max_size)
{
    text.start = view_find(text, key);
    *min_size = *max_size = text.start ? 1 : UNKNOWN;
    for (bool has_dimension = text.start && view_skip_prefix(&text, key); has_dimension;
         has_dimension = view_skip_prefix(&text, "x")) {
        uint64_t lower_bound = consume_number(&text);
        *min_size = multiply_or_unknown(*min_size, lower_bound);
        *max_size = multiply_or_unknown(
            *max_size, view_skip_prefix(&text, "-") ? consume_number(&text) : lower_bound);
    }
    if (!view_starts_with(text.start ? text : view_from_cstr(""), "]"))
        *min_size = *max_size = UNKNOWN;
}

/* Sets the smallest grid and block of `row` from the current line. If the line has a range, emits
 * the largest in an event with a count of 0. */
static void handle_geometry(struct event *row, const struct emitter *out)
{
    struct event largest = *row;
    largest.count = 0;
    parse_dimensions(out->log->line, "grid: [", &row->grid, &largest.grid);
    parse_dimensions(out->log->line, "block: [", &row->block, &largest.block);
    if (largest.grid != row->grid || largest.block != row->block)
        emit_event(out, &largest);
}

/* Returns whether a detail line of `type` can be the next line in the table of a single process. */
static bool is_expected_detail(const struct timing_table *table, enum nvhpc_record_type type)
{
    const struct event *row = &table->row.event;
    if (!table->row.is_pending)
        return type == NVHPC_LEGACY_TIME;
    if (type == NVHPC_GEOMETRY)
        return row->kind == EVENT_LAUNCH && !table->row_has_geometry;
    if (type == NVHPC_ELAPSED_TIME)
        return row->kind == EVENT_LAUNCH;
    return row->duration_ns == UNKNOWN;
}

/* Detects interleaved tables and missing rows from a detail line of `type`. */
static void check_detail_order(struct timing_table *table, enum nvhpc_record_type type,
                               const struct emitter *out)
{
    if (!is_expected_detail(table, type))
        mark_tables_interleaved(out);
    table->row_has_geometry |= type == NVHPC_GEOMETRY;
    if (type == NVHPC_GEOMETRY && --table->rows_without_geometry < 0)
        table->missing_metrics |= LAUNCH_METRICS;
    if (type == NVHPC_DEVICE_TIME && --table->rows_without_time < 0)
        table->missing_metrics |= TRANSFER_COUNT_METRICS;
}

/* Adds the geometry or time of a detail line to the pending row. */
static void handle_detail(struct timing_table *table, const struct record *record,
                          const struct emitter *out)
{
    struct event *row = &table->row.event;
    if (table->title_count > 0) /* an excerpt without a title may start at any line */
        check_detail_order(table, record->type, out);
    if (!table->row.is_pending || out->coverage->tables_interleaved)
        return;
    if (record->type == NVHPC_DEVICE_TIME || record->type == NVHPC_LEGACY_TIME) {
        row->duration_ns = record->event.duration_ns;
    } else if (record->type == NVHPC_ELAPSED_TIME) {
        flush_pending_event(out, &table->row);
        emit_time(out, *row, TIME_HOST, record->event.duration_ns);
    } else if (row->kind == EVENT_LAUNCH) {
        handle_geometry(row, out);
    }
}

void timing_table_consume_record(struct timing_table *table, struct record *record,
                                 const struct emitter *out)
{
    const struct event *event = &record->event;
    switch (record->type) {
    case NVHPC_TABLE_TITLE:
        timing_table_close(table, out);
        table->is_open = true;
        table->expects_function = true;
        table->title_count++;
        table->device = UNKNOWN;
        break;
    case NVHPC_SOURCE_FILE:
        table->pending_file = table->is_open ? intern_name(out->log->line) : NULL;
        table->expects_function = false;
        break;
    case NVHPC_FUNCTION:
        flush_pending_event(out, &table->row);
        table->is_open = true;
        table->location = (struct source_location){
            table->pending_file, event->location ? event->location->function : NULL};
        table->pending_file = NULL;
        table->device = event->device;
        table->expects_function = false;
        break;
    case NVHPC_REGION:
        flush_pending_event(out, &table->row);
        if (table->pending_file) /* no rule matches the 2012 layout's function lines */
            table->location = (struct source_location){table->pending_file};
        table->pending_file = NULL;
        break;
    case NVHPC_ROW:
    case NVHPC_UNCOUNTED_ROW:
        handle_row(table, record, out);
        break;
    default:
        handle_detail(table, record, out);
        break;
    }
}

void timing_table_close(struct timing_table *table, const struct emitter *out)
{
    flush_pending_event(out, &table->row);
    table->is_open = false;
    table->pending_file = NULL;
    table->location = (struct source_location){0};
}

void timing_table_finish(struct timing_table *table, const struct emitter *out)
{
    mark_undercounted(out, table->missing_metrics);
    *out->note_flags |= table->missing_metrics ? NOTE_SPLIT_LINE : 0;
    hash_map_release(&table->notify_counts_by_file);
}
