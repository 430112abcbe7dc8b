/* The APEX profiler: its screen summary, and apex_tasktree.csv. */
#include "grammars/common/profiler_dedup.h"
#include "util/alloc.h"

enum apex_record_type {
    APEX_BANNER = RECORD_FIRST_GRAMMAR_TYPE,
    APEX_SCREEN_HEADER,
    APEX_SCREEN_ROW,
    APEX_CSV_HEADER,
    APEX_CSV_ROW
};

enum { MIN_SCREEN_COLUMNS = 3, MAX_COLUMNS = 16, NS_PER_SECOND = 1000000000 };

/* Returns whether the match is the end of a row's name that starts with `GPU: OpenMP `. */
static bool is_row_suffix(struct parser *parser)
{
    static const char *const prefixes[] = {"GPU: OpenMP ", NULL};
    return is_after_any_prefix(parser, prefixes);
}

static const struct rule rules[] = {
    {"APEX Version: *", APEX_BANNER, .flags = RULE_ANYWHERE},
    {"Counter : \\#samp*", APEX_SCREEN_HEADER, .flags = RECORD_WITH_TEXT | RULE_ANYWHERE},
    {"GPU Timers : \\#calls*", APEX_SCREEN_HEADER, .flags = RECORD_WITH_TEXT | RULE_ANYWHERE},
    {"CPU Timers : \\#calls*", APEX_SCREEN_HEADER, .flags = RECORD_WITH_TEXT | RULE_ANYWHERE},
    {"GPU: OpenMP Target *", APEX_SCREEN_ROW, .flags = RECORD_AMBIGUOUS | RECORD_WITH_TEXT},
    {"Target Data*", UNMATCHED_SUFFIX_RULE, .on_match = is_row_suffix},
    {"Target Submit*", UNMATCHED_SUFFIX_RULE, .on_match = is_row_suffix},
    {"\"process rank\",*", APEX_CSV_HEADER, .flags = RECORD_WITH_TEXT | RULE_ANYWHERE},
    {"#,#,*\"APEX MAIN\"*", APEX_CSV_ROW, .flags = RECORD_AMBIGUOUS | RECORD_WITH_TEXT},
    {"#,#,*\"GPU: OpenMP Target *", APEX_CSV_ROW, .flags = RECORD_AMBIGUOUS | RECORD_WITH_TEXT},
    {"#,#,#,#,\"*\",#,#,*", APEX_CSV_ROW, .flags = RECORD_AMBIGUOUS | RECORD_WITH_TEXT},
    {0},
};

/* The operations, by the text after `GPU: OpenMP Target ` in a row's name. The counters (`Data`)
 * and the timers (`DataOp`) report the same data operations. */
static const struct row_kind {
    const char *name;
    enum event_kind kind;
    unsigned logged_metrics;
} row_kinds[] = {
    {"Submit", EVENT_LAUNCH, LAUNCH_METRICS},
    {"Data Transfer to Device", EVENT_H2D, TRANSFER_COUNT_METRICS},
    {"Data Transfer from Device", EVENT_D2H, TRANSFER_COUNT_METRICS},
    {"Data Alloc", EVENT_ALLOC, METRIC_BIT(METRIC_ALLOC_COUNT) | METRIC_BIT(METRIC_FREE_COUNT)},
    {"Data Delete", EVENT_FREE, METRIC_BIT(METRIC_FREE_COUNT)},
    {"DataOp Xfer to Dev", EVENT_H2D, TRANSFER_COUNT_METRICS},
    {"DataOp Xfer from Dev", EVENT_D2H, TRANSFER_COUNT_METRICS},
    {"DataOp Alloc", EVENT_ALLOC, METRIC_BIT(METRIC_ALLOC_COUNT) | METRIC_BIT(METRIC_FREE_COUNT)},
    {"DataOp Delete", EVENT_FREE, METRIC_BIT(METRIC_FREE_COUNT)},
};

/* Advances `name` past the name of a row kind, and returns that kind, or NULL. */
static const struct row_kind *consume_row_kind(struct string_view *name)
{
    for (size_t i = 0; i < COUNT_OF(row_kinds); i++) {
        if (view_skip_prefix(name, row_kinds[i].name))
            return &row_kinds[i];
    }
    return NULL;
}

enum apex_table { NO_TABLE, COUNTERS, GPU_TIMERS, CPU_TIMERS, TASK_TREE };

/* Returns whether one screen summary can print `table` after `previous`. */
static bool can_follow_table(enum apex_table table, enum apex_table previous)
{
    return previous == NO_TABLE || (previous == COUNTERS && table != COUNTERS) ||
           (previous == GPU_TIMERS && table == CPU_TIMERS);
}

struct apex_state {
    enum apex_table table;
    size_t name_column;
    size_t count_column;
    size_t value_column; /* the mean bytes of a counter, or the total seconds of a timer */
    size_t depth_column;
    unsigned counted_kinds; /* bit N is set if this summary has a counter for event kind N */
};

static_assert(COUNTED_KIND_COUNT <= sizeof(unsigned) * CHAR_BIT, "counted_kinds holds every kind");

struct field_list {
    struct string_view items[MAX_COLUMNS];
    size_t count;
};

/* Returns `text` without surrounding spaces and enclosing quotes. */
static struct string_view trim_field(struct string_view text)
{
    view_consume_while(&text, is_blank);
    while (view_ends_with(text, " "))
        text.end--;
    if (view_length(text) >= 2 && view_ends_with(text, "\"") && view_skip_prefix(&text, "\""))
        text.end--;
    return text;
}

/* Splits `text` at each `separator` that is not within quotes, and omits empty fields. */
static struct field_list split_fields(struct string_view text, char separator)
{
    struct field_list fields = {.count = 0};
    bool is_quoted = false;
    for (const char *c = text.start; c <= text.end && fields.count < MAX_COLUMNS; c++) {
        if (c < text.end && (*c != separator || is_quoted)) {
            is_quoted ^= *c == '"';
            continue;
        }
        if (c > text.start)
            fields.items[fields.count++] = trim_field((struct string_view){text.start, c});
        text.start = c + 1;
    }
    return fields;
}

/* Returns the index of `header` in `headers`, or MAX_COLUMNS. */
static size_t find_column(const struct field_list *headers, const char *header)
{
    size_t column = 0;
    while (column < headers->count && !view_equals(headers->items[column], header))
        column++;
    return column < headers->count ? column : MAX_COLUMNS;
}

/* Returns the field in `column`, or an empty one if there is none. */
static struct string_view get_field(const struct field_list *fields, size_t column)
{
    return column < fields->count ? fields->items[column] : view_from_cstr("");
}

/* Removes the values from the end of the screen `row`, and returns them. A name can contain colons,
 * so the row is split at its last ` : `. */
static struct string_view pop_values(struct string_view *row)
{
    struct string_view values = {row->end, row->end};
    for (struct string_view remaining = *row; (remaining.start = view_find(remaining, " : "));
         remaining.start++)
        values.start = remaining.start + strlen(" : ");
    if (!view_is_empty(values))
        row->end = values.start - strlen(" : ");
    return values;
}

/* Marks all metrics as inexact and sets `note`, because the rows of several processes are
 * interleaved or a row is incomplete. */
static void report_corrupt_table(enum note_flag note, const struct emitter *out)
{
    mark_undercounted(out, ALL_METRICS);
    mark_overcounted(out, note == NOTE_INTERLEAVED ? ALL_METRICS : 0);
    *out->note_flags |= note;
}

/* Begins the screen table whose column header is `line`. */
static void handle_screen_header(struct apex_state *state, struct string_view line,
                                 const struct emitter *out)
{
    struct field_list headers = split_fields(pop_values(&line), '|');
    enum apex_table table = view_starts_with(line, "Counter") ? COUNTERS
                            : view_starts_with(line, "GPU")   ? GPU_TIMERS
                                                              : CPU_TIMERS;
    if (view_find(line, "GPU: OpenMP") || headers.count < MIN_SCREEN_COLUMNS)
        report_corrupt_table(NOTE_SPLIT_LINE, out);
    bool is_out_of_order = !can_follow_table(table, state->table);
    /* One process ends its screen summary with the CPU timers before it starts another. */
    if (is_out_of_order && (state->table == COUNTERS || state->table == GPU_TIMERS))
        report_corrupt_table(NOTE_INTERLEAVED, out);
    if (state->table == NO_TABLE || is_out_of_order) { /* a new summary starts */
        state->counted_kinds = out->coverage->undercounted_metrics ? state->counted_kinds : 0;
        begin_profiler_table(out);
    }
    state->table = table;
    state->count_column = 0;
    state->value_column = find_column(&headers, table == COUNTERS ? "mean" : "total");
}

/* Begins the task tree whose CSV header is `line`. */
static void handle_csv_header(struct apex_state *state, struct string_view line,
                              const struct emitter *out)
{
    struct field_list headers = split_fields(line, ',');
    *state = (struct apex_state){
        .table = TASK_TREE,
        .name_column = find_column(&headers, "name"),
        .count_column = find_column(&headers, "calls"),
        .depth_column = find_column(&headers, "depth"),
        .value_column = find_column(&headers, "total time(s)"),
    };
    begin_profiler_table(out);
}

/* Parses `text` as `function(parameters):0xADDRESS`, which may be truncated. Returns NULL if it has
 * no parameter list. */
static const struct source_location *parse_function_location(struct string_view text)
{
    const char *parameters = view_find(text, "(");
    if (!parameters)
        return NULL;
    return intern_location((struct source_location){
        NULL, intern_name((struct string_view){text.start, parameters}), UNKNOWN});
}

/* Emits `row` if `name` is a GPU operation. A timer adds only its time if a counter has already
 * reported its kind. */
static void handle_row(struct apex_state *state, struct event *row, struct string_view name,
                       const struct field_list *values, const struct emitter *out)
{
    if (!view_skip_prefix(&name, "GPU: OpenMP Target "))
        return;
    const struct row_kind *row_kind = consume_row_kind(&name);
    if (!row_kind) {
        if (view_find(name, "  ")) /* the padding of another row */
            report_corrupt_table(NOTE_SPLIT_LINE, out);
        return;
    }

    struct string_view count = get_field(values, state->count_column);
    struct string_view value = get_field(values, state->value_column);
    row->kind = (uint8_t)row_kind->kind;
    row->rounded = view_find(count, "e") ? ROUNDED_COUNT : 0;
    row->count = consume_scaled_number(&count, 1);
    out->coverage->logged_metrics |= row_kind->logged_metrics;
    if (state->table == COUNTERS) {
        state->counted_kinds |= 1U << row_kind->kind;
        row->bytes =
            row->count == UNKNOWN ? UNKNOWN : consume_scaled_number(&value, (double)row->count);
        row->rounded |= ROUNDED_BYTES;
        emit_profiler_row(out, row);
        return;
    }

    view_skip_prefix(&name, ": ");
    row->location = parse_function_location(name);
    row->name = row_kind->kind == EVENT_LAUNCH ? intern_name(name) : NULL;
    /* The screen summary has two decimals, so 0.00 means only that the time was short. */
    row->duration_ns =
        view_equals(value, "0.00") ? UNKNOWN : consume_scaled_number(&value, NS_PER_SECOND);
    if (state->counted_kinds & 1U << row_kind->kind)
        emit_time(out, *row, TIME_DEVICE, row->duration_ns);
    else
        emit_profiler_row(out, row);
}

/* Decodes a `line` of the screen summary. A row in the wrong table shows interleaving. */
static void handle_screen_row(struct apex_state *state, struct event *row, struct string_view line,
                              const struct emitter *out)
{
    struct field_list values = split_fields(pop_values(&line), ' ');
    bool is_counter = view_starts_with(line, "GPU: OpenMP Target Data ");
    bool is_timer = view_starts_with(line, "GPU: OpenMP Target Submit");
    if (values.count < MIN_SCREEN_COLUMNS)
        report_corrupt_table(NOTE_WRAPPED_LINE, out);
    else if (state->table == NO_TABLE)
        return;
    else if ((is_counter && state->table != COUNTERS) || (is_timer && state->table != GPU_TIMERS))
        report_corrupt_table(NOTE_INTERLEAVED, out);
    else if (state->table != CPU_TIMERS)
        handle_row(state, row, trim_field(line), &values, out);
}

/* Emits a row of the task tree as an EVENT_CALL_PATH. */
static void emit_call_path(const struct apex_state *state, struct event path,
                           const struct field_list *values, const struct emitter *out)
{
    struct string_view depth = get_field(values, state->depth_column);
    struct string_view calls = get_field(values, state->count_column);
    struct string_view seconds = get_field(values, state->value_column);
    path.name = intern_name(get_field(values, state->name_column));
    path.depth = consume_number(&depth);
    path.count = consume_scaled_number(&calls, 1);
    path.duration_ns = consume_scaled_number(&seconds, NS_PER_SECOND);
    if (path.name && path.depth != UNKNOWN)
        emit_event_as(out, &path, EVENT_CALL_PATH);
}

static void decode_record(void *decoder_state, struct record *record, const struct emitter *out)
{
    struct apex_state *state = decoder_state;
    struct string_view line = out->log->line;
    if (record->type ==
        APEX_BANNER) { /* it is printed at startup, so earlier lines are another run's */
        discard_unmatched_operations(out);
    } else if (record->type == APEX_SCREEN_HEADER) {
        handle_screen_header(state, line, out);
    } else if (record->type == APEX_CSV_HEADER) {
        handle_csv_header(state, line, out);
    } else if (record->type == APEX_CSV_ROW && state->table == TASK_TREE) {
        struct field_list values = split_fields(line, ',');
        record->event.rank = consume_number(&line);
        confirm_runtime(out, record->event.rank);
        emit_call_path(state, record->event, &values, out);
        handle_row(state, &record->event, get_field(&values, state->name_column), &values, out);
    } else if (record->type == APEX_SCREEN_ROW && state->table != TASK_TREE) {
        handle_screen_row(state, &record->event, line, out);
    }
}

const struct runtime_info apex_runtime_info = {
    .name = "apex",
    .title = "APEX",
    .unsupported_message = "APEX gives no exact value; LIBOMPTARGET_INFO=57 does",
    .is_profiler = true,
};

const struct grammar apex_grammar = {
    .rules = rules,
    .state_size = sizeof(struct apex_state),
    .consume = decode_record,
};
