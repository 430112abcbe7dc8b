/* Dispatches records: first the fast path for runs of a runtime's records, then the slow path for
 * single records that need their line. */
#include "parser/dispatcher.h"

#include "io/run_log_writer.h"
#include "parser/line_parser.h"
#include "parser/unescape.h"
#include "util/parse_number.h"

enum {
    MAX_EXCERPT_LENGTH = 200,
    /* The part of an overlong line that is searched for the start of a streamed line. */
    STREAMED_LINE_HEAD_LENGTH = 1024,
};

void dispatcher_init(struct dispatcher *dispatcher, const struct reader_options *options,
                     struct echo *echo)
{
    *dispatcher = (struct dispatcher){
        .echo = echo,
        .prefix_matcher = prefix_matcher_new(options->prefix),
        .step_marker = options->step_marker,
        .log.emit_data_references = options->emit_data_references,
    };
    decoder_table_init(&dispatcher->decoders, &dispatcher->events, &dispatcher->metadata,
                       &dispatcher->log);
    hash_map_init(&dispatcher->known_ranks, 0);
}

bool dispatcher_has_rank(const struct dispatcher *dispatcher, uint64_t rank)
{
    return hash_map_find(&dispatcher->known_ranks, (struct hash_key){{rank}});
}

static void add_rank(struct dispatcher *dispatcher, uint64_t rank)
{
    if (!dispatcher_has_rank(dispatcher, rank)) {
        hash_map_insert(&dispatcher->known_ranks, (struct hash_key){{rank}});
        *VECTOR_APPEND(&dispatcher->metadata.ranks) = rank;
    }
}

/* Records that the runtime of `decoder` is present in `rank`. */
static void mark_runtime_present(struct dispatcher *dispatcher, const struct decoder *decoder,
                                 uint64_t rank)
{
    add_rank(dispatcher, rank);
    struct coverage *coverage = decoder->out.coverage;
    coverage->is_present = true;
    coverage->is_primary_source |= !runtime_infos[decoder->stream.runtime]->is_profiler;
}

/* Marks the runtime as present if `decoder` has just called confirm_runtime(). */
static void apply_confirmation(struct dispatcher *dispatcher, const struct decoder *decoder)
{
    if (dispatcher->log.is_runtime_confirmed)
        mark_runtime_present(dispatcher, decoder, dispatcher->log.confirmed_rank);
    dispatcher->log.is_runtime_confirmed = false;
}

/* Returns the decoder for `record`, the first one of its process without RECORD_AMBIGUOUS. */
COLD static struct decoder *confirm_decoder(struct dispatcher *dispatcher,
                                            const struct record *record)
{
    struct decoder *decoder = decoder_table_find_or_create(&dispatcher->decoders, record);
    mark_runtime_present(dispatcher, decoder, decoder->stream.rank);
    decoder->is_confirmed = true;
    return decoder;
}

/* Returns the decoder for a `record` without RECORD_AMBIGUOUS. */
static inline struct decoder *get_confirmed_decoder(struct dispatcher *dispatcher,
                                                    const struct record *record)
{
    const struct decoder_table *table = &dispatcher->decoders;
    struct decoder *decoder = decoder_table_find(table, decoder_table_get_stream(table, record));
    return decoder && decoder->is_confirmed ? decoder : confirm_decoder(dispatcher, record);
}

/* Returns the members of `record` from `type` to `outer_label` as one word, so that one masked
 * comparison tests them all. */
static inline uint64_t load_packed_members(const struct record *record)
{
#define IS_IN_WORD(member)                                                                         \
    (offsetof(struct record, member) >= offsetof(struct record, type) &&                           \
     offsetof(struct record, member) + sizeof record->member <=                                    \
         offsetof(struct record, type) + sizeof(uint64_t))
    static_assert(IS_IN_WORD(flags) && IS_IN_WORD(label_style) && IS_IN_WORD(logged_metrics) &&
                      IS_IN_WORD(outer_label),
                  "the word contains each member that dispatch_same_stream() compares");
#undef IS_IN_WORD
    uint64_t word;
    memcpy(&word, (const char *)record + offsetof(struct record, type), sizeof word);
    return word;
}

/* Gives `decoder` the records from `record` up to `end`, while they have the same labels and
 * runtime as the first, have a fast path and add no logged metric. Returns the first one not
 * consumed. */
static inline struct record *dispatch_same_stream(struct decoder *decoder, struct record *record,
                                                  const struct record *end,
                                                  uint64_t line_number_base)
{
    struct coverage *coverage = decoder->out.coverage;
    coverage->logged_metrics |= record->logged_metrics;

    /* The masks are built from records, so that they do not depend on the byte order. */
    static const struct record compared_bits = {
        .flags = ALL_RECORD_FLAGS & ~FAST_PATH_FLAGS,
        .label_style = RECORD_MEMBER_MAX(label_style),
        .outer_label = RECORD_MEMBER_MAX(outer_label),
    };
    static const struct record lowest_metric_bit = {.logged_metrics = 1};
    const uint64_t new_metrics = ALL_METRICS & ~coverage->logged_metrics;
    const uint64_t mask =
        load_packed_members(&compared_bits) | load_packed_members(&lowest_metric_bit) * new_metrics;
    const uint64_t expected = load_packed_members(record) & mask;
    const uint64_t label = record->event.rank;
    const uint8_t runtime = record->event.runtime;
    do {
        if (record_has_grammar_type(record)) {
            record->event.log_line += line_number_base;
            record->event.rank = decoder->stream.rank;
            decoder->consume(decoder->state, record, &decoder->out);
        } else if (record->type != RECORD_IGNORED) {
            break;
        }
    } while (++record < end && (load_packed_members(record) & mask) == expected &&
             record->event.rank == label && record->event.runtime == runtime);
    return record;
}

struct record *dispatch_fast_path(struct dispatcher *dispatcher, struct record *record,
                                  const struct record *end, uint64_t line_number_base,
                                  bool is_single_stream)
{
    const uint8_t label_style = record->label_style;
    do {
        struct decoder *decoder = get_confirmed_decoder(dispatcher, record);
        record = dispatch_same_stream(decoder, record, end, line_number_base);
    } while (record < end && !is_single_stream && record_has_fast_path(record) &&
             record->label_style == label_style);
    return record;
}

/* Returns `line` without escapes and a final carriage return. The result is valid until
 * `dispatcher->unescaped` next changes. */
static struct string_view clean_line(struct dispatcher *dispatcher, struct string_view line)
{
    line = unescape_line(line, &dispatcher->unescaped, NULL);
    if (view_ends_with(line, "\r"))
        line.end--;
    return line;
}

/* Parses the raw `line` again, for the text that its record does not keep. The views in `parsed`
 * are valid until `dispatcher->unescaped` next changes. */
static void reparse_line(struct dispatcher *dispatcher, struct string_view line,
                         struct parsed_line *parsed)
{
    line = unescape_line(line, &dispatcher->unescaped, NULL);
    struct line_context context = consume_user_prefix(dispatcher->prefix_matcher, &line);
    parse_line(line, LINE_REASSEMBLED, parsed);
    apply_line_context(&parsed->record, context);
}

/* Returns the first MAX_EXCERPT_LENGTH bytes of `line`, interned. */
static const char *intern_excerpt(struct string_view line)
{
    if (view_length(line) > MAX_EXCERPT_LENGTH)
        line.end = line.start + MAX_EXCERPT_LENGTH;
    return intern_name(line);
}

static void count_unrecognized_line(struct dispatcher *dispatcher, struct record *record,
                                    struct string_view line)
{
    if (record_get_damage(record) != DAMAGE_NONE)
        dispatcher->log.damage_kinds |= 1U << record_get_damage(record);
    line = clean_line(dispatcher, line);
    struct unrecognized_lines *new_total =
        unrecognized_tracker_add(&dispatcher->unrecognized, &dispatcher->metadata, record, line);
    if (new_total)
        new_total->first_text = intern_excerpt(line);
}

void dispatcher_count_overlong_line(struct dispatcher *dispatcher, uint64_t log_line)
{
    dispatcher->metadata.note_flags |= NOTE_OVERLONG_LINE;
    dispatcher->metadata.overlong_line_count += log_line != dispatcher->last_overlong_log_line;
    dispatcher->last_overlong_log_line = log_line;
}

/* Returns the decoder of `runtime` for the labels of `record` if it is in a dump, or else NULL. */
static struct decoder *find_dumping_decoder(const struct dispatcher *dispatcher,
                                            const struct record *record, enum runtime runtime)
{
    if (!dispatcher->metadata.coverage[runtime].is_present || !grammars[runtime]->is_dumping)
        return NULL;
    struct stream_id stream = decoder_table_get_stream(&dispatcher->decoders, record);
    stream.runtime = (uint8_t)runtime;
    struct decoder *decoder = decoder_table_find(&dispatcher->decoders, stream);
    return decoder && grammars[runtime]->is_dumping(decoder->state) ? decoder : NULL;
}

static bool has_dumping_decoder(const struct dispatcher *dispatcher, const struct record *record)
{
    for (enum runtime runtime = 0; runtime < RUNTIME_COUNT; runtime++) {
        if (find_dumping_decoder(dispatcher, record, runtime))
            return true;
    }
    return false;
}

/* Returns whether `line`, which has the labels of `record`, is part of a runtime's dump. */
static bool is_dump_line(struct dispatcher *dispatcher, const struct record *record,
                         struct string_view line)
{
    for (enum runtime runtime = 0; runtime < RUNTIME_COUNT; runtime++) {
        struct decoder *decoder = find_dumping_decoder(dispatcher, record, runtime);
        if (!decoder)
            continue;
        struct parsed_line parsed;
        reparse_line(dispatcher, line, &parsed);
        if (grammars[runtime]->is_dump_line(decoder->state, parsed.body))
            return true;
    }
    return false;
}

void dispatcher_echo_program_output(struct dispatcher *dispatcher, const struct record *previous,
                                    struct string_view lines)
{
    while (!view_is_empty(lines) &&
           (dispatcher->echo->strips_timestamps || has_dumping_decoder(dispatcher, previous))) {
        struct string_view line = {lines.start, rawmemchr(lines.start, '\n')};
        lines.start = line.end + 1;
        if (!is_dump_line(dispatcher, previous, line))
            echo_line(dispatcher->echo, line);
    }
    echo_text(dispatcher->echo, lines);
}

/* Returns whether to echo `line`. Every line is echoed except a runtime's debug output and the
 * header and trailer of `offlog run`. */
static bool should_echo(struct dispatcher *dispatcher, const struct record *record,
                        struct string_view line)
{
    bool is_ambiguous = record->flags & RECORD_AMBIGUOUS;
    if (record->type == RECORD_RUN_START || record->type == RECORD_RUN_END)
        return false;
    if (record->type == RECORD_PROGRAM_OUTPUT || (is_ambiguous && record->flags & RECORD_ECHO))
        return !is_dump_line(dispatcher, record, line);
    if (record->event.runtime == RUNTIME_NONE || record_is_unrecognized(record) ||
        record->flags & RECORD_ECHO)
        return true;
    return is_ambiguous && !dispatcher->metadata.coverage[record->event.runtime].is_present;
}

/* Emits the event of a `record` that has no runtime. The pending events of its rank happened
 * earlier, so they are flushed first. */
static void emit_system_event(struct dispatcher *dispatcher, struct record *record)
{
    struct stream_id stream = decoder_table_get_stream(&dispatcher->decoders, record);
    record->event.rank = stream.rank;
    for (stream.runtime = 0; stream.runtime < RUNTIME_COUNT; stream.runtime++) {
        struct decoder *decoder = decoder_table_find(&dispatcher->decoders, stream);
        if (decoder && grammars[stream.runtime]->flush_pending)
            grammars[stream.runtime]->flush_pending(decoder->state, &record->event, &decoder->out);
    }
    *VECTOR_APPEND(&dispatcher->events) = record->event;
}

/* Returns whether --step matches `line`, with or without its line prefixes. */
static bool is_step_marker_line(struct dispatcher *dispatcher, struct string_view line)
{
    struct string_view text = clean_line(dispatcher, line);
    if (step_marker_matches(dispatcher->step_marker, text))
        return true;
    if (!step_marker_may_match_without_prefix(dispatcher->step_marker, text))
        return false;
    struct parsed_line parsed;
    reparse_line(dispatcher, line, &parsed);
    return step_marker_matches(dispatcher->step_marker, parsed.body);
}

/* Sets the note of a RECORD_NOTE in the metadata, with `line` as its excerpt if it has none yet. */
static void add_note(struct dispatcher *dispatcher, const struct record *record,
                     struct string_view line)
{
    enum note_flag note = record_get_note(record);
    struct log_excerpt *excerpt = &dispatcher->metadata.note_lines[get_note_index(note)];
    dispatcher->metadata.note_flags |= note;
    if (excerpt->text)
        return;
    struct parsed_line parsed;
    reparse_line(dispatcher, line, &parsed);
    *excerpt = (struct log_excerpt){intern_excerpt(parsed.body), record->event.log_line};
}

/* Handles the header of `offlog run`, which starts a new process. */
static void handle_run_header(struct dispatcher *dispatcher, const struct record *record,
                              struct string_view line)
{
    struct parsed_line parsed;
    reparse_line(dispatcher, line, &parsed);
    struct run_metadata *run = &dispatcher->metadata.run;
    const char *settings = view_find(parsed.body, "settings ");
    run->header_count++;
    if (parse_number_after(parsed.body, "format") != RUN_LOG_FORMAT || !settings) {
        dispatcher->metadata.error_message =
            "it was saved by a newer offlog run, or its header is corrupt";
        return;
    }
    uint64_t job_rank_count =
        parse_number_before((struct string_view){parsed.body.start, settings}, " ranks");
    run->job_rank_count = max_ignoring_unknown(run->job_rank_count, job_rank_count);
    decoder_table_restart(&dispatcher->decoders, record);
    memset(&dispatcher->log.unmatched, 0, sizeof dispatcher->log.unmatched);
    /* The rank exists even if it never uses the GPU. */
    if (record->event.rank != UNKNOWN)
        add_rank(dispatcher, record->event.rank);
}

/* Handles a `record` that has no runtime: a system line or program output. */
static void handle_system_record(struct dispatcher *dispatcher, struct record *record,
                                 struct string_view line)
{
    switch (record->type) {
    case RECORD_PROGRAM_OUTPUT:
        if (dispatcher->step_marker && is_step_marker_line(dispatcher, line)) {
            record->event.kind = EVENT_STEP_MARKER;
            record->event.name = NULL;
            emit_system_event(dispatcher, record);
        }
        break;
    case RECORD_CRASH:
        emit_system_event(dispatcher, record);
        break;
    case RECORD_RUN_START:
        handle_run_header(dispatcher, record, line);
        break;
    case RECORD_RUN_END:
        dispatcher->metadata.run.trailer_count++;
        if (record->event.count > 0)
            emit_system_event(dispatcher, record);
        break;
    case RECORD_TEST_START:
    case RECORD_TEST_END:
        decoder_table_set_test_running(&dispatcher->decoders, record_get_test_number(record),
                                       record->type == RECORD_TEST_START);
        if (record->event.kind == EVENT_ERROR)
            emit_system_event(dispatcher, record);
        break;
    default:
        break;
    }
}

void dispatch_record(struct dispatcher *dispatcher, struct record *record, struct string_view line)
{
    if (dispatcher->echo->is_enabled && should_echo(dispatcher, record, line))
        echo_line(dispatcher->echo, line);
    if (record->type == RECORD_NOTE)
        add_note(dispatcher, record, line);
    if (record->event.runtime == RUNTIME_NONE) {
        handle_system_record(dispatcher, record, line);
        return;
    }
    if (record_is_unrecognized(record))
        count_unrecognized_line(dispatcher, record, line);
    if (record->flags & RECORD_WITH_TEXT) {
        struct parsed_line parsed;
        reparse_line(dispatcher, line, &parsed);
        dispatcher->log.line = parsed.body;
    }

    if (!(record->flags & RECORD_AMBIGUOUS)) {
        dispatch_fast_path(dispatcher, record, record + 1, 0, true);
    } else if (record_has_grammar_type(record)) {
        struct decoder *decoder = decoder_table_find_or_create(&dispatcher->decoders, record);
        record->event.rank = decoder->stream.rank;
        decoder->consume(decoder->state, record, &decoder->out);
        apply_confirmation(dispatcher, decoder);
    }
}

struct streamed_line dispatcher_open_streamed_line(struct dispatcher *dispatcher,
                                                   struct string_view *line, uint64_t log_line)
{
    struct string_view head = {line->start, line->start + STREAMED_LINE_HEAD_LENGTH};
    struct parsed_line parsed;
    reparse_line(dispatcher, head, &parsed);
    enum runtime runtime = parsed.record.event.runtime;
    const char *prefix = runtime == RUNTIME_NONE ? NULL : grammars[runtime]->streamed_line_prefix;
    const char *start = prefix ? view_find(head, prefix) : NULL;
    if (!start || !view_starts_with(parsed.body, prefix))
        return (struct streamed_line){0};

    line->start = start;
    struct decoder *decoder = decoder_table_find_or_create(&dispatcher->decoders, &parsed.record);
    parsed.record.event.rank = decoder->stream.rank;
    parsed.record.event.log_line = log_line;
    return (struct streamed_line){decoder, parsed.record.event};
}

void dispatcher_parse_streamed_line(struct dispatcher *dispatcher, struct streamed_line *line,
                                    struct string_view *text, bool is_last)
{
    struct decoder *decoder = line->decoder;
    if (!grammars[decoder->stream.runtime]->parse_streamed_line(
            decoder->state, text, &line->prototype, is_last, &decoder->out))
        line->decoder = NULL;
    apply_confirmation(dispatcher, decoder);
}

/* Sets `metadata->error_message` if the input is not a complete log. */
static void check_completeness(struct log_metadata *metadata)
{
    if (metadata->run.header_count > metadata->run.trailer_count && !metadata->error_message)
        metadata->error_message =
            "it is missing the trailer of offlog run, which was killed or is still running";
    if (metadata->note_flags & NOTE_EMBEDDED_SUMMARY && metadata->ranks.count == 0 &&
        metadata->run.header_count == 0)
        metadata->error_message =
            "it contains a summary, which must come first and start with \"format_version\"";
}

struct log_metadata dispatcher_finish(struct dispatcher *dispatcher)
{
    struct log_metadata *metadata = &dispatcher->metadata;
    decoder_table_finish(&dispatcher->decoders);
    unrecognized_tracker_finish(&dispatcher->unrecognized, metadata);
    struct log_excerpt *fallback = &metadata->note_lines[get_note_index(NOTE_HOST_FALLBACK)];
    if (metadata->note_flags & NOTE_HOST_FALLBACK && !fallback->text)
        *fallback =
            (struct log_excerpt){dispatcher->log.fallback_text, dispatcher->log.fallback_log_line};
    check_completeness(metadata);

    hash_map_release(&dispatcher->known_ranks);
    prefix_matcher_free(dispatcher->prefix_matcher);
    buffer_release(&dispatcher->unescaped);
    return *metadata;
}
