/* The uncached line parser. */
#include "parser/line_parser.h"

#include "grammars/common/line_prefixes.h"
#include "parser/rule_index.h"
#include "parser/timestamp_cache.h"

enum { MAX_LINE_PREFIXES = 8 };

/* The step budget of the pattern matcher, which is linear in the length of the line. */
enum { MATCH_STEPS_PER_BYTE = 64, MATCH_STEPS_PER_LINE = 4096 };

/* Tries the `fallback_rule` of each grammar, until one matches. */
static void match_fallback_rules(struct parser *parser)
{
    for (enum runtime runtime = 0; runtime < RUNTIME_COUNT; runtime++) {
        if (grammars[runtime]->fallback_rule &&
            match_rule(parser, grammars[runtime]->fallback_rule)) {
            parser->record.event.runtime = (uint8_t)runtime;
            return;
        }
    }
}

/* Tries the runtimes' rules and then the system rules at `parser->remaining`, until one matches. */
static bool match_rule_tables(struct parser *parser)
{
    const struct rule_index *index = rule_index_get();
    for (uint64_t table_mask = rule_index_find_tables(index, parser->remaining); table_mask;
         table_mask &= table_mask - 1) {
        const struct rule_table *table = &index->tables[__builtin_ctzll(table_mask)];
        if (match_rules(parser, table->rules)) {
            parser->record.event.runtime = (uint8_t)table->runtime;
            return true;
        }
    }
    return false;
}

/* Matches the RULE_ANYWHERE rule of `anchor` at `parser->remaining`. Rejects a match that could be
 * a coincidence: one that its callback has made ambiguous, or an ignored line or a note that starts
 * in the middle of a word of program output. */
static bool match_anchor(struct parser *parser, const struct anchor *anchor,
                         bool is_in_program_output)
{
    if (anchor->rule->flags & RULE_IN_PROGRAM_OUTPUT_ONLY && !is_in_program_output)
        return false;
    /* Such as `ACC:` in `TACC:`. */
    bool follows_letter = is_in_program_output && is_letter(parser->remaining.start[-1]);
    parser->body = parser->remaining.start;
    parser->record.event.runtime = (uint8_t)anchor->runtime;
    if (!match_rule(parser, anchor->rule))
        return false;
    if (parser->record.flags & RECORD_AMBIGUOUS & ~anchor->rule->flags)
        return is_in_program_output && !follows_letter &&
               parser->record.type == RECORD_UNRECOGNIZED && !view_is_empty(parser->remaining) &&
               is_letter(*parser->remaining.start);
    return !follows_letter ||
           (parser->record.type != RECORD_IGNORED && parser->record.type != RECORD_NOTE) ||
           anchor->rule->type == RECORD_NOTE;
}

struct anchor_match {
    const char *start;
    bool includes_leading_text;
    struct parser parser; /* the state after the match; its spans are not valid */
};

/* Finds the first record that starts within `range`. `checkpoint` is the parser's state after the
 * line prefixes, and `is_in_program_output` means that no rule matched there. */
static bool find_anchored_record(const struct parser *checkpoint, struct string_view range,
                                 bool is_in_program_output, struct anchor_match *found)
{
    const struct rule_index *index = rule_index_get();
    struct span unused_spans[MAX_SPANS];
    for (const char *position = range.start;
         position < range.end && checkpoint->line.end - position >= ANCHOR_LENGTH; position++) {
        for (const struct anchor *anchor = rule_index_find_anchor(index, position); anchor;
             anchor = get_next_anchor(anchor)) {
            found->start = position;
            found->includes_leading_text =
                is_in_program_output && anchor->rule->flags & RULE_INCLUDES_LEADING_TEXT;
            found->parser = *checkpoint;
            found->parser.remaining.start = position;
            found->parser.spans = unused_spans;
            if (found->includes_leading_text)
                found->parser.leading_text =
                    (struct string_view){checkpoint->remaining.start, position};
            bool is_match = match_anchor(&found->parser, anchor, is_in_program_output);
            found->parser.spans = checkpoint->spans;
            if (is_match)
                return true;
        }
    }
    return false;
}

/* Returns the start of a record that interrupts program output or another record, or NULL. If that
 * record's rule has RULE_INCLUDES_LEADING_TEXT, it replaces the record of `parser` instead. */
static const char *find_second_record(struct parser *parser, const struct parser *checkpoint)
{
    struct anchor_match found;
    if (parser->body >= parser->line.end ||
        !find_anchored_record(checkpoint, (struct string_view){parser->body + 1, parser->line.end},
                              parser->record.type == RECORD_PROGRAM_OUTPUT, &found))
        return NULL;
    if (!found.includes_leading_text)
        return found.start;
    /* An unrecognized record captures no number, so the line can still be cached. */
    if (found.parser.record.type == RECORD_UNRECOGNIZED) {
        parser->record = found.parser.record;
        return NULL;
    }
    *parser = found.parser;
    forbid_caching(parser);
    return NULL;
}

/* Matches one line prefix, unless a wildcard in its pattern would consume the start of a record, as
 * in `[a]: ... u[0:n] `. */
static bool skip_line_prefix(struct parser *parser)
{
    const struct parser checkpoint = *parser;
    if (!match_line_prefix(parser))
        return false;
    struct anchor_match found;
    if (!find_anchored_record(
            &checkpoint,
            (struct string_view){checkpoint.remaining.start + 1, parser->remaining.start}, false,
            &found))
        return true;
    *parser = checkpoint;
    return false;
}

/* If the record is unrecognized, sets its damage, its body length, and the metrics that it may
 * affect. A runtime's line that ends within the pattern of an operation becomes unrecognized too,
 * even if a rule for ignored lines has matched it. */
static void classify_unrecognized_record(struct parser *parser, struct string_view body,
                                         unsigned options)
{
    struct record *record = &parser->record;
    enum partial_match partial = parser->state->operation_partial;
    bool is_suffix = record->type == RECORD_UNRECOGNIZED && record->logged_metrics == ALL_METRICS;
    bool is_unrecognized = record_is_unrecognized(record);
    bool is_ignored = record->type == RECORD_IGNORED && record->event.runtime != RUNTIME_NONE;
    bool is_partial = is_unrecognized ? partial != PARTIAL_NONE || record->logged_metrics
                                      : is_ignored && partial == PARTIAL_EXACT;
    if (!is_unrecognized && !is_partial)
        return;

    bool counts_operation = record_has_grammar_type(record) && record->logged_metrics;
    if (!is_suffix)
        record->logged_metrics = (uint16_t)guess_affected_metrics(body);
    record_set_body_length(record, view_length(body));
    if (!is_partial)
        return;
    if (!counts_operation) {
        record->type = RECORD_UNRECOGNIZED;
        record->flags &= (uint8_t)~RECORD_MAYBE_UNRECOGNIZED;
    }
    bool is_split = options & LINE_TRUNCATED || record_get_damage(record) == DAMAGE_SPLIT;
    record_set_damage(record, is_split || is_suffix ? DAMAGE_SPLIT : DAMAGE_WRAPPED);
    if (is_split && counts_operation)
        record->logged_metrics =
            (uint16_t)(get_kind_metrics(record->event.kind) & TRANSFER_BYTE_METRICS);
    else if (!is_split || record->logged_metrics == 0)
        record->logged_metrics = ALL_METRICS; /* wrapping can shorten any other line too */
}

bool is_in_number_span(const struct parsed_line *parsed, const char *position)
{
    for (const struct span *span = parsed->spans; span < parsed->spans + parsed->span_count;
         span++) {
        if (span->kind != SPAN_IGNORED_TEXT && span->text.start <= position &&
            position < span->text.end)
            return true;
    }
    return false;
}

/* Returns whether `parser->remaining` contains an Open MPI label. Unlike Hydra's, these are
 * unambiguous, so they are found before the text is parsed. */
static bool has_embedded_open_mpi_label(const struct parser *parser, unsigned options)
{
    struct embedded_label label;
    return is_open_mpi_label(parser->record.label_style) && !(options & LINE_REASSEMBLED) &&
           find_embedded_label(parser->remaining, parser->record.label_style, &label);
}

/* Returns whether `remaining` has a possible Hydra label, other than a number that a rule
 * matched. */
static bool has_embedded_hydra_label(const struct parsed_line *parsed, struct string_view remaining)
{
    struct embedded_label label;
    for (; find_embedded_label(remaining, LABEL_HYDRA, &label); remaining.start = label.text.end) {
        if (!is_in_number_span(parsed, label.text.start + 1))
            return true;
    }
    return false;
}

/* Detects whether `line` contains fragments of other lines, or may be a fragment of a longer one.
 * Sets `has_embedded_label`, `may_continue` and RECORD_CONTINUABLE in `parsed`. */
static void detect_fragments(struct parsed_line *parsed, struct string_view line, unsigned options)
{
    parsed->has_embedded_label = parsed->record.type == RECORD_FRAGMENTED;
    parsed->may_continue = false;
    if (options & LINE_REASSEMBLED)
        return;
    if (parsed->record.label_style == LABEL_SLURM)
        parsed->may_continue =
            is_full_slurm_line((struct string_view){parsed->slurm_text, line.end});
    else if (parsed->record.label_style == LABEL_HYDRA)
        parsed->has_embedded_label =
            has_embedded_hydra_label(parsed, (struct string_view){parsed->body.start, line.end});
    enum gitlab_line_kind gitlab_kind =
        options & LINE_CONTINUATIONS_JOINED ? NOT_GITLAB : consume_gitlab_prefix(&line);
    parsed->may_continue |= gitlab_kind == GITLAB_CONTINUATION;
    parsed->record.flags |= gitlab_kind == GITLAB_START ? RECORD_CONTINUABLE : 0;
}

/* Removes trailing whitespace, and a byte order mark, which `cat` can leave on any line. */
static struct string_view trim_line(struct string_view line)
{
    view_skip_prefix(&line, "\xef\xbb\xbf");
    while (!view_is_empty(line) && (is_blank(line.end[-1]) || line.end[-1] == '\r'))
        line.end--;
    return line;
}

static bool is_indent(char c)
{
    return is_blank(c) || c == '\r';
}

static const struct record initial_record = {
    .type = RECORD_PROGRAM_OUTPUT,
    .event = {.runtime = RUNTIME_NONE,
              .rank = UNKNOWN,
              .device = UNKNOWN,
              .thread = UNKNOWN,
              .queue = UNKNOWN,
              .count = 1,
              .bytes = UNKNOWN,
              .time_ns = UNKNOWN,
              .duration_ns = UNKNOWN,
              .host_address = UNKNOWN,
              .device_address = UNKNOWN},
};

/* Sets the name and location of `event` from the captures in `parser`. */
static void intern_captures(const struct parser *parser, struct event *event)
{
    event->name = intern_name(parser->name);
    event->location = intern_location((struct source_location){
        intern_name(parser->file), intern_name(parser->function), parser->source_line});
}

void parse_line(struct string_view line, unsigned options, struct parsed_line *parsed)
{
    struct match_state state = {.step_budget = MATCH_STEPS_PER_LINE +
                                               MATCH_STEPS_PER_BYTE * view_length(line)};
    struct string_view trimmed = trim_line(line);
    struct parser parser = {
        .line = trimmed,
        .remaining = trimmed,
        .is_truncated = options & LINE_TRUNCATED && !view_ends_with(line, "\r"),
        .state = &state,
        .record = initial_record,
        .source_line = UNKNOWN,
        .spans = parsed->spans,
    };

    /* Remove one line prefix at a time, until a rule matches. */
    struct parser checkpoint;
    size_t prefix_count = 0;
    do {
        view_consume_while(&parser.remaining, is_indent);
        parser.body = parser.prefix_end = parser.remaining.start;
        checkpoint = parser;
        state.operation_partial = PARTIAL_NONE;
        if (has_embedded_open_mpi_label(&parser, options)) {
            parser.record.type = RECORD_FRAGMENTED;
            break;
        }
    } while (!match_rule_tables(&parser) && prefix_count++ < MAX_LINE_PREFIXES &&
             skip_line_prefix(&parser));
    parsed->starts_with_record = parser.record.type != RECORD_PROGRAM_OUTPUT;
    const enum partial_match operation_partial = state.operation_partial;
    if (parser.record.type == RECORD_PROGRAM_OUTPUT)
        match_fallback_rules(&parser);
    if (parser.record.type == RECORD_PROGRAM_OUTPUT || record_is_unrecognized(&parser.record))
        match_pattern(&parser, "*");

    parsed->body = checkpoint.remaining;
    parsed->second_record =
        parser.record.type == RECORD_FRAGMENTED ? NULL : find_second_record(&parser, &checkpoint);
    state.operation_partial = operation_partial;
    classify_unrecognized_record(&parser, (struct string_view){parsed->body.start, trimmed.end},
                                 options);
    parsed->name = parser.name;
    parsed->timestamp = parser.timestamp;
    parsed->slurm_text = parser.slurm_text;
    if (parser.record.type != RECORD_PROGRAM_OUTPUT)
        parser.record.event.time_ns = parse_timestamp(parser.timestamp);
    parsed->record = parser.record;
    parsed->is_cacheable = parser.span_count <= MAX_SPANS;
    parsed->span_count = parsed->is_cacheable ? parser.span_count : 0;
    detect_fragments(parsed, line, options);
    if (needs_reassembly(parsed)) {
        parsed->is_cacheable = false; /* its names may be fragments, so they are not interned */
        return;
    }
    intern_captures(&parser, &parsed->record.event);
}

/* Returns whether `leading_text` is only program output, whatever values its digits have. */
static bool is_program_output_prefix(struct string_view leading_text)
{
    /* A different hexadecimal digit at its end could be a letter, which would put the record in a
     * word. */
    if (view_length(leading_text) > RECORD_MEMBER_MAX(leading_text_length) ||
        is_hex_digit(leading_text.end[-1]))
        return false;
    struct parsed_line parsed;
    parse_line(leading_text, LINE_TRUNCATED | LINE_REASSEMBLED, &parsed);
    return parsed.record.type == RECORD_PROGRAM_OUTPUT && !parsed.second_record;
}

void parse_after_leading_text(struct string_view line, struct parsed_line *parsed)
{
    struct string_view leading_text = {line.start, parsed->second_record};
    if (!leading_text.end || parsed->record.type != RECORD_PROGRAM_OUTPUT ||
        parsed->has_embedded_label || parsed->may_continue || parsed->span_count == 0 ||
        !is_program_output_prefix(leading_text))
        return;
    struct parsed_line tail;
    parse_line((struct string_view){leading_text.end, line.end}, LINE_REASSEMBLED, &tail);
    if (!tail.is_cacheable || tail.record.type == RECORD_PROGRAM_OUTPUT ||
        tail.record.event.rank != UNKNOWN || !view_is_empty(tail.timestamp.seconds) ||
        parsed->span_count + tail.span_count > MAX_SPANS)
        return;

    tail.record.event.rank = parsed->record.event.rank;
    tail.record.event.time_ns = parse_timestamp(parsed->timestamp);
    tail.record.outer_label = parsed->record.outer_label;
    tail.record.label_style = parsed->record.label_style;
    tail.record.flags |= parsed->record.flags | RECORD_HAS_LEADING_TEXT;
    tail.record.leading_text_length = (uint16_t)view_length(leading_text);
    parsed->record = tail.record;

    /* The last span matched the whole body as program output, and must now end at the record. */
    parsed->spans[parsed->span_count - 1].text.end = leading_text.end;
    memcpy(parsed->spans + parsed->span_count, tail.spans, tail.span_count * sizeof *tail.spans);
    parsed->span_count += tail.span_count;
    parsed->second_record = NULL;
    parsed->is_cacheable = true;
}
