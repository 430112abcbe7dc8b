/* Intel's oneAPI runtime: the table of LIBOMPTARGET_PLUGIN_PROFILE, and the plugin's debug lines.
 * The LLVM grammar parses the rest of its debug output, including the plugin lines that describe a
 * launch or an error. */
#include "grammars/common/clang_kernel_name.h"
#include "grammars/common/profiler_dedup.h"
#include "util/hash_map.h"

enum intel_record_type {
    INTEL_TITLE = RECORD_FIRST_GRAMMAR_TYPE,
    INTEL_COLUMN_HEADER, /* gives the unit of time */
    INTEL_DATA_ROW,
    INTEL_KERNEL_LINE, /* a legend line with a kernel's name, or the kernel's row */
};

/* A row has the total, average, minimum and maximum of the host time, the same four of the device
 * time, and the count. The legacy layout has only the two totals. */
enum { HOST_TIME_COLUMN = 0, DEVICE_TIME_COLUMN = 4, CALL_COUNT_COLUMN = 8, COLUMN_COUNT = 9 };
enum { LEGACY_DEVICE_TIME_COLUMN = 1, LEGACY_COLUMN_COUNT = 2 };

/* The digits after the decimal point, in every column. */
enum { FRACTION_DIGITS = 2 };

enum { TABLE_LINE_FLAGS = RECORD_AMBIGUOUS | RECORD_WITH_TEXT };

/* Matches the rest of a plugin's debug line, unless it is a launch geometry or an error, which the
 * LLVM grammar parses. */
static bool match_plugin_message(struct parser *parser)
{
    return !view_starts_with(parser->remaining, "Group ") &&
           !view_starts_with(parser->remaining, "Error:") && match_pattern(parser, "*");
}

/* Returns whether the match is the end of a data row's label. */
static bool is_row_suffix(struct parser *parser)
{
    static const char *const prefixes[] = {"Data", "(Host to Dev", "(Device to H", NULL};
    return is_after_any_prefix(parser, prefixes);
}

static bool parse_legacy_row(struct parser *parser);

static const struct rule rules[] = {
    {"LIBOMPTARGET_PLUGIN_PROFILE(~) for OMP DEVICE({device}) *", INTEL_TITLE,
     .flags = RULE_ANYWHERE | RECORD_WITH_TEXT},
    {": Host Time (~) *", INTEL_COLUMN_HEADER, .flags = TABLE_LINE_FLAGS},
    {"Name : Host Time (~) *", INTEL_COLUMN_HEADER, .flags = TABLE_LINE_FLAGS},
    {"Kernel #{? }: *", INTEL_KERNEL_LINE, EVENT_LAUNCH, .flags = TABLE_LINE_FLAGS},
    {"DataAlloc{? }: *", INTEL_DATA_ROW, EVENT_ALLOC, .flags = TABLE_LINE_FLAGS},
    {"DataWrite (Host to Device){? }: *", INTEL_DATA_ROW, EVENT_H2D, .flags = TABLE_LINE_FLAGS},
    {"DataRead (Device to Host){? }: *", INTEL_DATA_ROW, EVENT_D2H, .flags = TABLE_LINE_FLAGS},
    {"-- ...", .on_match = parse_legacy_row},
    {"Alloc{? }: #.#*", UNMATCHED_SUFFIX_RULE, .on_match = is_row_suffix},
    {"ice){? }: #.#*", UNMATCHED_SUFFIX_RULE, .on_match = is_row_suffix},
    {"ost){? }: #.#*", UNMATCHED_SUFFIX_RULE, .on_match = is_row_suffix},

    {"Target LEVEL~ RTL --> ...", .on_match = match_plugin_message},
    {"Target OPENCL RTL --> ...", .on_match = match_plugin_message},
    {0},
};

/* Parses the text after `-- `, which starts each row in the legacy layout. */
static bool parse_legacy_row(struct parser *parser)
{
    return !view_starts_with(parser->remaining, "--") && match_rules(parser, rules);
}

/* The name for a kernel number, from its legend line until its row. The tables of unlabeled ranks
 * can be interleaved, so one number can have several legend lines. */
struct kernel_legend {
    const char *name; /* NULL if the ranks use the number for different kernels */
    uint64_t pending_row_count;
};

struct intel_state {
    bool has_table;
    bool expects_column_header;
    bool is_interleaved;
    uint64_t device;
    uint64_t unit_ns;        /* or 0 if the unit is unknown */
    struct hash_map legends; /* kernel number -> struct kernel_legend */
    bool has_logged_kernel;  /* the legend has a kernel that libomptarget may have logged */
};

static bool is_not_colon(char c)
{
    return c != ':';
}

/* Parses the numbers in `text` into `values`, and multiplies the times by `scale`. Returns their
 * count, or 0 if other text follows. Wide values have no space between them, so they are split
 * after FRACTION_DIGITS. */
static size_t parse_columns(struct string_view text, double scale, uint64_t values[COLUMN_COUNT])
{
    size_t count = 0;
    for (; count < COLUMN_COUNT; count++) {
        view_consume_while(&text, is_blank);
        struct string_view value = text;
        if (view_is_empty(view_consume_while(&text, is_digit)) || !view_skip_prefix(&text, "."))
            break;
        struct string_view fraction = view_consume_while(&text, is_digit);
        if (view_starts_with(text, ".") && view_length(fraction) > FRACTION_DIGITS)
            text.start = fraction.start + FRACTION_DIGITS;
        value.end = text.start;
        values[count] = consume_scaled_number(&value, count == CALL_COUNT_COLUMN ? 1 : scale);
    }
    return view_is_empty(text) ? count : 0;
}

/* Emits `row` with the values in `text`. If columns are missing, its count is UNKNOWN. */
static void handle_row(const struct intel_state *state, struct event *row, struct string_view text,
                       const struct emitter *out)
{
    uint64_t values[COLUMN_COUNT];
    size_t column_count = parse_columns(text, (double)state->unit_ns, values);
    if (column_count != COLUMN_COUNT && column_count != LEGACY_COLUMN_COUNT) {
        *out->note_flags |= NOTE_WRAPPED_LINE;
        row->count = UNKNOWN;
        emit_profiler_row(out, row);
        return;
    }
    if (column_count == COLUMN_COUNT)
        out->coverage->logged_metrics |=
            LAUNCH_METRICS | TRANSFER_COUNT_METRICS | METRIC_BIT(METRIC_ALLOC_COUNT);
    row->device = state->device;
    row->count = column_count == COLUMN_COUNT ? values[CALL_COUNT_COLUMN] : UNKNOWN;
    row->duration_ns =
        state->unit_ns
            ? values[column_count == COLUMN_COUNT ? DEVICE_TIME_COLUMN : LEGACY_DEVICE_TIME_COLUMN]
            : UNKNOWN;
    emit_profiler_row(out, row);
    if (state->unit_ns)
        emit_time(out, *row, TIME_HOST, values[HOST_TIME_COLUMN]);
}

/* Decodes the column header, which is between the legend and the rows. If the legend has no kernel
 * that libomptarget has logged, the logged operations are from another run. */
static void handle_column_header(struct intel_state *state, struct string_view line,
                                 const struct emitter *out)
{
    state->expects_column_header = false;
    state->unit_ns = view_find(line, "(usec)") ? 1000 : view_find(line, "(msec)") ? 1000000 : 0;
    if (state->legends.count > 0 && !state->has_logged_kernel) {
        discard_unmatched_operations(out);
        begin_profiler_table(out);
    }
}

/* Begins the table of `device`. */
static void handle_title(struct intel_state *state, uint64_t device, const struct emitter *out)
{
    if (!state->has_table)
        hash_map_init(&state->legends, sizeof(struct kernel_legend));
    /* One process prints a table's column header and rows before the next title. */
    if (state->expects_column_header || state->legends.count > 0) {
        state->is_interleaved = true;
        *out->note_flags |= NOTE_INTERLEAVED;
    }
    state->device = state->is_interleaved && device != state->device ? UNKNOWN : device;
    state->has_logged_kernel &= state->is_interleaved;
    state->has_table = state->expects_column_header = true;
    begin_profiler_table(out);
}

static void add_legend(struct intel_state *state, struct hash_key kernel_key,
                       struct string_view name, const struct emitter *out)
{
    struct kernel_legend *legend = hash_map_find_or_insert(&state->legends, kernel_key);
    const char *interned_name = intern_name(name);
    legend->name =
        legend->pending_row_count++ == 0 || legend->name == interned_name ? interned_name : NULL;
    state->has_logged_kernel |= may_have_logged_kernel(out, decode_clang_kernel_name(name).line);
}

static void decode_record(void *decoder_state, struct record *record, const struct emitter *out)
{
    struct intel_state *state = decoder_state;
    if (record->type == INTEL_TITLE) {
        handle_title(state, record->event.device, out);
        return;
    }
    if (!state->has_table)
        return;
    struct string_view remaining = out->log->line;
    if (record->type == INTEL_COLUMN_HEADER) {
        handle_column_header(state, remaining, out);
        return;
    }

    struct hash_key kernel_key = {{parse_number_after(remaining, "Kernel")}};
    view_consume_while(&remaining, is_not_colon);
    view_skip_prefix(&remaining, ":");
    view_consume_while(&remaining, is_blank);
    if (record->type == INTEL_KERNEL_LINE) {
        /* `Kernel N` starts both a legend line, which has a name, and a row, which has numbers. */
        if (!view_is_empty(remaining) && !is_digit(*remaining.start)) {
            add_legend(state, kernel_key, remaining, out);
            return;
        }
        struct kernel_legend *legend = hash_map_find(&state->legends, kernel_key);
        uint64_t values[COLUMN_COUNT];
        if (!legend && parse_columns(remaining, 1, values) != COLUMN_COUNT)
            return; /* program output after the table */
        record->event.name = legend ? legend->name : NULL;
        if (legend && --legend->pending_row_count == 0)
            hash_map_remove(&state->legends, legend);
    }
    handle_row(state, &record->event, remaining, out);
}

static void finish_decoder(void *decoder_state, const struct emitter *out)
{
    struct intel_state *state = decoder_state;
    if (state->legends.count > 0) { /* a kernel in the legend has no row */
        mark_undercounted(out, LAUNCH_METRICS);
        *out->note_flags |= NOTE_SPLIT_LINE;
    }
    hash_map_release(&state->legends);
}

const struct runtime_info intel_runtime_info = {
    .name = "intel",
    .title = "Intel oneAPI",
    .launch_setting = "LIBOMPTARGET_DEBUG=1",
    .transfer_setting = "LIBOMPTARGET_DEBUG=1",
    .allocation_setting = "LIBOMPTARGET_DEBUG=1",
    .full_setting = "LIBOMPTARGET_DEBUG=1",
    .is_profiler = true,
    .model = EVENT_FLAG_OPENMP,
    .decode_kernel_name = decode_clang_kernel_name,
};

const struct grammar intel_grammar = {
    .rules = rules,
    .state_size = sizeof(struct intel_state),
    .consume = decode_record,
    .finish = finish_decoder,
};
