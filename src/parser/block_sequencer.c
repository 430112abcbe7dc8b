/* Joins the lines that cross block boundaries, and selects the path for each scanned record. */
#include "parser/block_sequencer.h"

#include "util/vector.h"

/* Only the end of an overlong line is parsed, since a record may follow a long progress bar. */
enum { OVERLONG_TAIL_BYTES = 64 * 1024 };

void sequencer_init(struct block_sequencer *sequencer, const struct reader_options *options,
                    bool is_echo_enabled)
{
    *sequencer =
        (struct block_sequencer){.echo = {.is_enabled = is_echo_enabled,
                                          .strips_timestamps = options->strip_echo_timestamps,
                                          .stream = options->echo_stream}};
    dispatcher_init(&sequencer->dispatcher, options, &sequencer->echo);
    reassembler_init(&sequencer->reassembler, &sequencer->dispatcher);
}

/* Echoes the first `length` bytes of the open line, except those that have been echoed. */
static void echo_open_line(struct block_sequencer *sequencer, size_t length)
{
    if (length <= sequencer->echoed_length)
        return;
    const char *bytes = sequencer->open_line.bytes;
    echo_text(&sequencer->echo,
              (struct string_view){bytes + sequencer->echoed_length, bytes + length});
    sequencer->echoed_length = length;
}

/* Removes the bytes before `new_start` from the open line. */
static void discard_before(struct block_sequencer *sequencer, const char *new_start)
{
    struct string_buffer *line = &sequencer->open_line;
    size_t discarded_length = (size_t)(new_start - line->bytes);
    memmove(line->bytes, new_start, line->length -= discarded_length);
    sequencer->echoed_length -= min_u64(discarded_length, sequencer->echoed_length);
}

/* Shortens an overlong open line to OVERLONG_TAIL_BYTES, and echoes the part that it removes. */
static void discard_all_but_tail(struct block_sequencer *sequencer)
{
    size_t discarded_length = sequencer->open_line.length - OVERLONG_TAIL_BYTES;
    echo_open_line(sequencer, discarded_length);
    discard_before(sequencer, sequencer->open_line.bytes + discarded_length);
    sequencer->is_overlong = true;
    dispatcher_count_overlong_line(&sequencer->dispatcher, sequencer->line_count + 1);
}

/* If the open line is a streamed line, has its decoder parse the text so far. Any text after the
 * end of a streamed line starts a new line. */
static void parse_streamed_line(struct block_sequencer *sequencer, bool is_last)
{
    struct string_view remaining = buffer_get_view(&sequencer->open_line);
    if (!sequencer->streamed_line.decoder)
        sequencer->streamed_line = dispatcher_open_streamed_line(&sequencer->dispatcher, &remaining,
                                                                 sequencer->line_count + 1);
    if (sequencer->streamed_line.decoder) {
        dispatcher_parse_streamed_line(&sequencer->dispatcher, &sequencer->streamed_line,
                                       &remaining, is_last);
        discard_before(sequencer, remaining.start);
    }
}

static void save_previous_line(struct block_sequencer *sequencer, struct string_view line)
{
    sequencer->previous_line.length = 0;
    if (view_length(line) <= MAX_TEMPLATE_LENGTH)
        buffer_append(&sequencer->previous_line, line);
}

/* Returns the line that ends just before `start`, which is the start of a line in
 * `block->lines`. */
static struct string_view get_previous_line(const struct block_sequencer *sequencer,
                                            const struct input_block *block, const char *start)
{
    if (start == block->lines.start)
        return buffer_get_view(&sequencer->previous_line);
    const char *newline = memrchr(block->bytes, '\n', (size_t)(start - 1 - block->bytes));
    return (struct string_view){newline + 1, start - 1};
}

/* Passes `line`, which is all or part of the open line, to the reassembler as the next line. */
static void process_line(struct block_sequencer *sequencer, struct string_view line,
                         bool is_truncated)
{
    const char *start = buffer_get_view(&sequencer->open_line).start;
    sequencer->echo.echoed_prefix = (struct string_view){start, start + sequencer->echoed_length};
    reassembler_add_line(&sequencer->reassembler, line, ++sequencer->line_count, is_truncated);
    sequencer->echo.echoed_prefix = (struct string_view){0};
}

/* Treats carriage returns as line terminators if the input has had no newline. It is first called
 * when the input ends or exceeds MAX_LINE_LENGTH. */
static void split_at_carriage_returns(struct block_sequencer *sequencer)
{
    if (sequencer->has_seen_newline || sequencer->streamed_line.decoder ||
        sequencer->open_line.length == 0)
        return;
    struct string_view remaining = buffer_get_view(&sequencer->open_line);
    sequencer->echo.omits_newlines = true;
    for (const char *end; (end = view_find(remaining, "\r")); remaining.start = end + 1)
        process_line(sequencer, (struct string_view){remaining.start, end + 1}, false);
    sequencer->echo.omits_newlines = false;
    discard_before(sequencer, remaining.start);
}

/* Appends `text`, which has no newline, to the open line, and keeps that within MAX_LINE_LENGTH. */
static void extend_open_line(struct block_sequencer *sequencer, struct string_view text)
{
    buffer_append(&sequencer->open_line, text);
    if (sequencer->open_line.length > MAX_LINE_LENGTH ||
        (sequencer->line_count > 0 && !sequencer->has_seen_newline))
        split_at_carriage_returns(sequencer);
    if (sequencer->streamed_line.decoder ||
        (sequencer->open_line.length > MAX_LINE_LENGTH && !sequencer->is_overlong))
        parse_streamed_line(sequencer, false);
    if (sequencer->open_line.length > MAX_LINE_LENGTH)
        discard_all_but_tail(sequencer);
}

/* Adds the open line, which is now complete, and the `lines` after it to the layout detection. */
static void update_layout(struct block_sequencer *sequencer, struct string_view lines)
{
    struct string_view line = buffer_get_view(&sequencer->open_line);
    line_layout_add_lines(&sequencer->layout, line);
    line_layout_add_lines(&sequencer->layout, lines);
    if (is_all_digits(line))
        line_layout_check_wrap(&sequencer->layout, buffer_get_view(&sequencer->previous_line),
                               lines);
    save_previous_line(sequencer, line);
    sequencer->dispatcher.decoders.has_line_numbers =
        !sequencer->dispatcher.prefix_matcher && line_layout_has_numbers(&sequencer->layout);
}

/* Processes the open line, and empties it. `is_truncated` means that it has no newline. */
static void finish_open_line(struct block_sequencer *sequencer, bool is_truncated)
{
    if (sequencer->streamed_line.decoder)
        parse_streamed_line(sequencer, true);
    if (sequencer->is_overlong && sequencer->open_line.length > OVERLONG_TAIL_BYTES)
        discard_all_but_tail(sequencer);
    process_line(sequencer, buffer_get_view(&sequencer->open_line), is_truncated);
    sequencer->open_line.length = 0;
    sequencer->echoed_length = 0;
    sequencer->is_overlong = false;
}

/* Echoes the open line if it looks like program output: it may be a prompt that waits for input. */
static void echo_prompt(struct block_sequencer *sequencer)
{
    if (!sequencer->echo.is_enabled || sequencer->streamed_line.decoder ||
        sequencer->echoed_length == sequencer->open_line.length)
        return;
    struct parsed_line parsed;
    parse_line(buffer_get_view(&sequencer->open_line), LINE_TRUNCATED, &parsed);
    bool is_unconfirmed =
        parsed.record.flags & RECORD_AMBIGUOUS &&
        !sequencer->dispatcher.metadata.coverage[parsed.record.event.runtime].is_present;
    if ((parsed.record.type == RECORD_PROGRAM_OUTPUT || is_unconfirmed) && !parsed.second_record)
        echo_open_line(sequencer, sequencer->open_line.length);
}

/* Echoes `lines` of program output whose records were elided. `previous` is the record before
 * them. */
static void echo_program_output(struct block_sequencer *sequencer, const struct record *previous,
                                struct string_view lines)
{
    if (view_is_empty(lines))
        return;
    reassembler_flush_gitlab_line(&sequencer->reassembler, false);
    dispatcher_echo_program_output(&sequencer->dispatcher, previous, lines);
}

static bool has_leading_text(const struct record *record)
{
    return record->flags & RECORD_HAS_LEADING_TEXT && record->type != RECORD_FRAGMENTED;
}

/* Clears RECORD_HAS_LEADING_TEXT from `record` and its successors, so that they take the fast path.
 * With an unknown prefix, every line has leading text. Unless that is echoed or may be a step
 * marker, only the last of consecutive ones has any effect. */
static void ignore_unused_leading_text(const struct block_sequencer *sequencer,
                                       const struct input_block *block, struct record *record,
                                       const struct record *end)
{
    if (sequencer->echo.is_enabled || sequencer->dispatcher.step_marker ||
        reassembler_has_any_partial_line(&sequencer->reassembler))
        return;
    for (; end - record > 1 && has_leading_text(record) && has_leading_text(record + 1); record++) {
        const char *line = block->bytes + record->line_offset;
        if (starts_with_uniq_count(
                (struct string_view){line, line + record->leading_text_length}) &&
            !(sequencer->dispatcher.metadata.note_flags & NOTE_UNIQ_COUNTS))
            break;
        record->flags &= ~RECORD_HAS_LEADING_TEXT;
        if (!record_has_fast_path(record)) {
            record->flags |= RECORD_HAS_LEADING_TEXT;
            break;
        }
    }
}

/* Parses the `lines` of program output after `log_line` while the learned prefix is active, since a
 * record may follow that prefix. Returns the lines that it has not parsed. */
static struct string_view parse_prefixed_lines(struct block_sequencer *sequencer,
                                               struct string_view lines, uint64_t log_line)
{
    while (!view_is_empty(lines) &&
           learned_prefix_is_active(&sequencer->reassembler.splitter.learned_prefix, ++log_line)) {
        struct string_view line = {lines.start, rawmemchr(lines.start, '\n')};
        lines.start = line.end + 1;
        reassembler_add_line(&sequencer->reassembler, line, log_line, false);
    }
    return lines;
}

/* Dispatches a `record` that needs its line, and then the lines without a record up to `next_line`.
 * `is_continuation` means that its line continues one of the reassembler's partial lines. */
static void dispatch_slow_path(struct block_sequencer *sequencer, const struct input_block *block,
                               struct record *record, const char *next_line, bool is_continuation)
{
    struct line_reassembler *reassembler = &sequencer->reassembler;
    record->event.log_line += sequencer->line_count;
    const char *start = block->bytes + record->line_offset;
    struct string_view line = {start, rawmemchr(start, '\n')};
    const struct record scanned = *record;
    if (record->type == RECORD_PROGRAM_OUTPUT && is_all_digits(line))
        line_layout_check_wrap(&sequencer->layout, get_previous_line(sequencer, block, start),
                               block->lines);

    bool may_have_learned_prefix =
        !(record->flags & RECORD_HAS_LEADING_TEXT) &&
        learned_prefix_is_active(&reassembler->splitter.learned_prefix, scanned.event.log_line);
    if (is_continuation || record->type == RECORD_FRAGMENTED || may_have_learned_prefix ||
        (may_complete_record(record) &&
         record_splitter_has_incomplete_record(&reassembler->splitter)))
        reassembler_add_line(reassembler, line, record->event.log_line, false);
    else if (record->flags & RECORD_HAS_LEADING_TEXT)
        reassembler_add_line_with_leading_text(reassembler, record, line);
    else
        dispatch_record(&sequencer->dispatcher, record, line);

    if (scanned.event.runtime != RUNTIME_NONE)
        return;
    struct string_view elided_lines = parse_prefixed_lines(
        sequencer, (struct string_view){line.end + 1, next_line}, scanned.event.log_line);
    if (sequencer->echo.is_enabled)
        echo_program_output(sequencer, &scanned, elided_lines);
}

/* Dispatches all records of `block->lines`. */
static void dispatch_block(struct block_sequencer *sequencer, const struct input_block *block)
{
    struct record *record = block->records.items;
    const struct record *end = record ? record + block->records.count : NULL;
    while (record != end) {
        if (reassembler_has_gitlab_line(&sequencer->reassembler) &&
            record->type != RECORD_FRAGMENTED)
            reassembler_flush_gitlab_line(&sequencer->reassembler, false);
        if (has_leading_text(record))
            ignore_unused_leading_text(sequencer, block, record, end);
        bool is_continuation =
            record->label_style && reassembler_check_continuation(&sequencer->reassembler, record);
        if (!is_continuation && record_has_fast_path(record)) {
            record = dispatch_fast_path(&sequencer->dispatcher, record, end, sequencer->line_count,
                                        reassembler_has_any_partial_line(&sequencer->reassembler));
            continue;
        }
        const char *next_line =
            record + 1 == end ? block->lines.end : block->bytes + record[1].line_offset;
        dispatch_slow_path(sequencer, block, record++, next_line, is_continuation);
    }
    sequencer->line_count += block->line_count;
    if (!view_is_empty(block->lines))
        save_previous_line(sequencer, get_previous_line(sequencer, block, block->lines.end));
}

void sequencer_add_block(struct block_sequencer *sequencer, struct input_block *block,
                         struct template_cache *cache)
{
    sequencer->reassembler.cache = cache;
    sequencer->dispatcher.events = block->events;
    sequencer->dispatcher.events.count = 0;
    struct string_view remaining = {block->bytes, block->bytes + block->source.length};
    if (block->lines.start) {
        extend_open_line(sequencer, (struct string_view){remaining.start, block->lines.start - 1});
        update_layout(sequencer, block->lines);
        finish_open_line(sequencer, false);
        sequencer->has_seen_newline = true;
        dispatch_block(sequencer, block);
        remaining.start = block->lines.end;
    }
    extend_open_line(sequencer, remaining);
    if (block->source.is_idle)
        echo_prompt(sequencer);
    echo_flush(&sequencer->echo);
    block->events = sequencer->dispatcher.events;
    sequencer->dispatcher.events = (struct event_list){0};
}

struct log_metadata sequencer_finish(struct block_sequencer *sequencer, struct event_sink sink)
{
    split_at_carriage_returns(sequencer);
    if (sequencer->open_line.length > 0 || sequencer->streamed_line.decoder) {
        update_layout(sequencer, view_from_cstr(""));
        finish_open_line(sequencer, true);
    }
    reassembler_finish(&sequencer->reassembler);
    if (line_layout_is_wrapped(&sequencer->layout))
        sequencer->dispatcher.metadata.note_flags |= NOTE_WRAPPED_LINE;
    if (sequencer->dispatcher.decoders.has_line_numbers)
        sequencer->dispatcher.metadata.note_flags |= NOTE_LINE_NUMBERS;
    struct log_metadata metadata = dispatcher_finish(&sequencer->dispatcher);
    sink.consume(sink.context, sequencer->dispatcher.events.items,
                 sequencer->dispatcher.events.count);
    VECTOR_RELEASE(&sequencer->dispatcher.events);
    metadata.line_count = sequencer->line_count;
    echo_release(&sequencer->echo);
    buffer_release(&sequencer->open_line);
    buffer_release(&sequencer->previous_line);
    return metadata;
}
