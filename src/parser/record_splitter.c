/* Finds the records in a logical line: after a learned prefix, or after other text. */
#include "parser/record_splitter.h"

#include "parser/line_layout.h"
#include "parser/timestamp_cache.h"

/* Each record costs a parse of the rest of the line, so the limit prevents quadratic time. */
enum { MAX_RECORDS_PER_LINE = 64 };

void record_splitter_release(struct record_splitter *splitter)
{
    buffer_release(&splitter->incomplete_record.text);
}

void record_splitter_dispatch_record(struct record_splitter *splitter,
                                     const struct logical_line *line, struct record *record,
                                     struct string_view text)
{
    apply_line_context(record, line->context);
    record->event.log_line = line->log_line;
    dispatch_record(splitter->dispatcher, record, text);
}

void logical_line_inherit_context(struct logical_line *line, const struct parsed_line *parsed)
{
    struct record record = parsed->record;
    record.event.time_ns = parse_timestamp(parsed->timestamp);
    apply_line_context(&record, line->context);
    line->context = get_line_context(&record);
}

/* Adjusts the `record` of a last line that has no newline, as after a crash. If no rule matches it,
 * that is due to the truncation, so it makes metrics lower bounds but is not counted as
 * unrecognized. */
static void handle_truncated_line(struct log_metadata *metadata, struct record *record)
{
    /* A streamed line never has a newline, and its decoder detects if it is incomplete. */
    if (record->event.runtime == RUNTIME_NONE ||
        (record->flags & RECORD_WITH_TEXT && grammars[record->event.runtime]->streamed_line_prefix))
        return;
    struct coverage *coverage = &metadata->coverage[record->event.runtime];
    bool is_ambiguous = record->flags & RECORD_AMBIGUOUS;
    if (record->type != RECORD_IGNORED && (!is_ambiguous || coverage->is_present))
        metadata->note_flags |= NOTE_TRUNCATED_LINE;
    if (!record_is_unrecognized(record))
        return;
    bool is_operation = record_has_grammar_type(record) && record_get_damage(record) != DAMAGE_NONE;
    coverage->undercounted_metrics |=
        is_operation ? get_kind_metrics(record->event.kind) : record->logged_metrics;
    record->type = RECORD_IGNORED;
    record->flags = RECORD_ECHO | (record->flags & RECORD_AMBIGUOUS);
    record->logged_metrics = 0;
    record_set_damage(record, DAMAGE_NONE);
}

static bool is_runtime_error(const struct record *record)
{
    return record->event.runtime != RUNTIME_NONE && record->event.kind == EVENT_ERROR;
}

/* Returns whether `record` can start a table or an error message, whose other lines have no text
 * that identifies them in the middle of a line. */
static bool may_start_multiline_message(const struct record *record)
{
    return (record->flags & (RECORD_WITH_TEXT | RECORD_AMBIGUOUS)) == RECORD_WITH_TEXT ||
           (record->type != RECORD_PROGRAM_OUTPUT && record->event.kind == EVENT_ERROR);
}

/* Dispatches `record`, whose `text` is the part of `line` that the record `next` interrupted. */
static void dispatch_interrupted_record(struct record_splitter *splitter,
                                        const struct logical_line *line, struct record *record,
                                        struct string_view text, const struct record *next)
{
    struct log_metadata *metadata = &splitter->dispatcher->metadata;
    splitter->incomplete_record.text.length = 0;
    splitter->incomplete_record.is_counted = record_is_unrecognized(record);
    if (line->context.rank == UNKNOWN)
        buffer_append(&splitter->incomplete_record.text, text);

    if (record->type == RECORD_PROGRAM_OUTPUT && text.start == line->text.start) {
        if (may_start_multiline_message(next))
            learned_prefix_set(&splitter->learned_prefix, text, line->log_line);
        if (starts_with_uniq_count(text) && next->event.runtime != RUNTIME_NONE)
            metadata->note_flags |= NOTE_UNIQ_COUNTS;
    }
    /* The lost end of the message may say that a counted launch failed. */
    if (is_runtime_error(record) && !is_runtime_error(next)) {
        coverage_mark_overcounted(&metadata->coverage[record->event.runtime], LAUNCH_METRICS);
        metadata->note_flags |= NOTE_SPLIT_LINE;
    }
    /* If `next` may be program output too, no newline may be echoed between the two. */
    struct echo *echo = splitter->dispatcher->echo;
    bool omitted_newlines = echo->omits_newlines;
    echo->omits_newlines |= record_is_unrecognized(next) && next->flags & RECORD_AMBIGUOUS;
    record_splitter_dispatch_record(splitter, line, record, text);
    echo->omits_newlines = omitted_newlines;
}

/* Returns the start of the text after the learned prefix. Returns NULL if `line` does not have the
 * prefix, or if `parsed`, the parse of all of `line`, takes precedence. */
static const char *find_learned_prefix_end(const struct record_splitter *splitter,
                                           const struct logical_line *line,
                                           const struct parsed_line *parsed)
{
    if (!learned_prefix_is_active(&splitter->learned_prefix, line->log_line) ||
        (parsed->starts_with_record && !record_is_unrecognized(&parsed->record)) ||
        (record_has_fast_path(&parsed->record) && !parsed->second_record))
        return NULL;
    const char *end = learned_prefix_match(&splitter->learned_prefix, line->text);
    return end && parsed->second_record && parsed->second_record < end ? NULL : end;
}

/* If `line` has a record after the learned prefix, dispatches the prefix and replaces `parsed` with
 * the parse of the remaining text. Returns the text that `parsed` describes. */
static struct string_view dispatch_learned_prefix(struct record_splitter *splitter,
                                                  struct logical_line *line,
                                                  struct parsed_line *parsed)
{
    struct string_view remaining = {find_learned_prefix_end(splitter, line, parsed),
                                    line->text.end};
    if (!remaining.start)
        return line->text;
    struct parsed_line parsed_remaining;
    parse_line(remaining, logical_line_get_options(line), &parsed_remaining);
    if (parsed_remaining.record.type == RECORD_PROGRAM_OUTPUT)
        return line->text;

    learned_prefix_renew(&splitter->learned_prefix, line->log_line);
    /* The start of a table row can look like a label, so the context comes from the prefix
     * alone. */
    struct string_view prefix = {line->text.start, remaining.start};
    parse_line(prefix, LINE_TRUNCATED | LINE_REASSEMBLED, parsed);
    logical_line_inherit_context(line, parsed);
    dispatch_interrupted_record(splitter, line, &parsed->record, prefix, &parsed_remaining.record);
    *parsed = parsed_remaining;
    return remaining;
}

void record_splitter_dispatch_line(struct record_splitter *splitter, struct logical_line line,
                                   struct parsed_line *parsed)
{
    struct log_metadata *metadata = &splitter->dispatcher->metadata;
    struct string_view remaining = dispatch_learned_prefix(splitter, &line, parsed);
    if (parsed->second_record && remaining.start == line.text.start)
        logical_line_inherit_context(&line, parsed);
    for (size_t count = 1; parsed->second_record && count < MAX_RECORDS_PER_LINE; count++) {
        struct string_view text = {remaining.start, parsed->second_record};
        remaining.start = text.end;
        parse_line(text, LINE_TRUNCATED | LINE_REASSEMBLED, parsed);
        struct record interrupted = parsed->record;
        parse_line(remaining, logical_line_get_options(&line), parsed);
        dispatch_interrupted_record(splitter, &line, &interrupted, text, &parsed->record);
    }
    if (parsed->second_record) { /* the records beyond the limit are lost */
        dispatcher_count_overlong_line(splitter->dispatcher, line.log_line);
        for (enum runtime runtime = 0; runtime < RUNTIME_COUNT; runtime++)
            metadata->coverage[runtime].undercounted_metrics = ALL_METRICS;
        parsed->record.type = RECORD_PROGRAM_OUTPUT;
        parsed->record.event.runtime = RUNTIME_NONE;
    } else if (line.is_truncated) {
        handle_truncated_line(metadata, &parsed->record);
    }
    record_splitter_dispatch_record(splitter, &line, &parsed->record,
                                    remaining.start == line.text.start ? line.raw : remaining);
}

void record_splitter_dispatch_with_leading_text(struct record_splitter *splitter,
                                                const struct logical_line *line,
                                                struct record *record)
{
    const char *record_start = line->text.start + record->leading_text_length;
    struct record program_output = {.type = RECORD_PROGRAM_OUTPUT,
                                    .event = {.runtime = RUNTIME_NONE, .rank = UNKNOWN}};
    dispatch_interrupted_record(splitter, line, &program_output,
                                (struct string_view){line->text.start, record_start}, record);
    record->flags &= ~RECORD_HAS_LEADING_TEXT;
    dispatch_record(splitter->dispatcher, record,
                    (struct string_view){record_start, line->text.end});
}

bool record_splitter_complete_record(struct record_splitter *splitter,
                                     const struct logical_line *line)
{
    struct string_buffer *joined = &splitter->incomplete_record.text;
    buffer_append(joined, line->text);
    struct string_view text = buffer_get_view(joined);
    joined->length = 0;
    struct parsed_line parsed;
    parse_line(text, logical_line_get_options(line), &parsed);
    if (!(parsed.record.flags & RECORD_BUFFERED) || record_is_unrecognized(&parsed.record) ||
        parsed.second_record)
        return false;
    uint64_t *unrecognized_count = &splitter->dispatcher->metadata.unrecognized.count;
    if (splitter->incomplete_record.is_counted && *unrecognized_count > 0)
        --*unrecognized_count;
    record_splitter_dispatch_record(splitter, line, &parsed.record, text);
    return true;
}
