/* Builds templates from parsed lines, and generalizes them. */
#include "parser/cache/template.h"

#include "parser/timestamp_cache.h"

static_assert(MAX_TEMPLATE_LENGTH <= 1 << TIMESTAMP_OFFSET_BITS,
              "an offset fits in record.timestamp_offset");
static_assert(MAX_FRACTION_DIGITS < 1 << TIMESTAMP_FRACTION_LENGTH_BITS,
              "a length fits in record.timestamp_fraction_length");

void init_literal_ranges(struct range_block *ranges, struct string_view text)
{
    size_t length = view_length(text);
    for (size_t index = 0; index < pad_to_stride(length); index++) {
        struct range_block *range = &ranges[index / SCAN_STRIDE];
        range->low[index % SCAN_STRIDE] = index < length ? (uint8_t)text.start[index] : 0;
        range->width[index % SCAN_STRIDE] = index < length ? 0 : 0xff;
    }
}

static void make_digits_variable(struct line_template *tmpl, size_t offset, size_t count,
                                 bool is_hex)
{
    for (size_t index = offset; index < offset + count; index++) {
        RANGE_LOW(tmpl, index) = is_hex ? 'a' : '0';
        RANGE_WIDTH(tmpl, index) = is_hex ? 'f' - 'a' : '9' - '0';
    }
    tmpl->has_variable_hex |= is_hex;
}

/* Returns the offset in `source->raw` of a `position` in `source->unescaped`. */
static size_t get_raw_offset(const struct template_source *source, const char *position)
{
    size_t offset = (size_t)(position - source->unescaped.start);
    return source->unescaped.start == source->raw.start ? offset : source->raw_offsets[offset];
}

/* Returns whether no escape interrupts `text` in the raw line. */
static bool is_contiguous(const struct template_source *source, struct string_view text)
{
    return view_is_empty(text) ||
           get_raw_offset(source, text.end - 1) - get_raw_offset(source, text.start) ==
               view_length(text) - 1;
}

/* Returns false if other values of `digits` could create or destroy a 0x or an XML entity. */
static bool can_be_variable(const struct template_source *source, struct string_view digits)
{
    return !view_starts_with((struct string_view){digits.end, source->unescaped.end}, "x") &&
           !view_ends_with((struct string_view){source->unescaped.start, digits.start}, "&#");
}

/* Makes `digits` variable at once, since their value is not in the record. */
static void add_ignored_number(struct line_template *tmpl, const struct template_source *source,
                               struct string_view digits, bool is_hex)
{
    if (!can_be_variable(source, digits))
        return;
    for (const char *digit = digits.start; digit < digits.end; digit++)
        make_digits_variable(tmpl, get_raw_offset(source, digit), 1, is_hex);
}

/* Makes each number in `text` variable. */
static void add_ignored_text(struct line_template *tmpl, const struct template_source *source,
                             struct string_view text)
{
    while (!view_is_empty(text)) {
        bool is_hex = view_skip_prefix(&text, "0x");
        struct string_view digits = view_consume_while(&text, is_hex ? is_hex_digit : is_digit);
        add_ignored_number(tmpl, source, digits, is_hex);
        if (!is_hex && view_is_empty(digits))
            text.start++;
    }
}

/* Adds a slot for the number in `span`. A number that cannot have one stays constant. */
static void add_captured_number(struct line_template *tmpl, const struct template_source *source,
                                const struct span *span)
{
    size_t digit_count = view_length(span->text);
    if (digit_count == 0 || digit_count > MAX_NUMBER_DIGITS ||
        tmpl->number_count == MAX_TEMPLATE_NUMBERS || !is_contiguous(source, span->text) ||
        (span->kind == SPAN_HEX && !can_be_variable(source, span->text)))
        return;
    size_t offset = get_raw_offset(source, span->text.start);
    tmpl->numbers[tmpl->number_count++] =
        (struct number_slot){(uint16_t)offset, digit_count % (1U << DIGIT_COUNT_BITS),
                             span->kind == SPAN_HEX, (uint8_t)span->field_offset};
}

bool is_cacheable_source(const struct template_source *source)
{
    struct timestamp_text timestamp = source->parsed->timestamp;
    struct string_view text = {timestamp.seconds.start, view_is_empty(timestamp.fraction)
                                                            ? timestamp.seconds.end
                                                            : timestamp.fraction.end};
    return source->parsed->is_cacheable &&
           view_length(text) <= RECORD_MEMBER_MAX(timestamp_seconds_length) &&
           is_contiguous(source, text);
}

/* Sets `tmpl->record`, with the position of its timestamp if `flags` requests timestamps. */
static void set_record(struct line_template *tmpl, const struct template_source *source,
                       unsigned flags)
{
    struct record record = source->parsed->record;
    struct timestamp_text timestamp = source->parsed->timestamp;
    if (!(flags & SCAN_PARSE_TIMESTAMPS)) { /* errors keep their time, as they are never cached */
        record.event.time_ns = UNKNOWN;
    } else if (!view_is_empty(timestamp.seconds) && record.type != RECORD_PROGRAM_OUTPUT) {
        record.timestamp_offset =
            get_raw_offset(source, timestamp.seconds.start) % (1U << TIMESTAMP_OFFSET_BITS);
        record.timestamp_seconds_length = (uint8_t)view_length(timestamp.seconds);
        record.timestamp_fraction_length =
            min_u64(view_length(timestamp.fraction), MAX_FRACTION_DIGITS) %
            (1U << TIMESTAMP_FRACTION_LENGTH_BITS);
    }
    tmpl->record = record;
}

struct elision_tags get_elision_tags(const struct record *record, unsigned flags)
{
    uint8_t tag = (uint8_t)(record->event.runtime << LABEL_BITS | record->label_style);
    bool is_elidable =
        record->type == RECORD_IGNORED && !record->logged_metrics && !(record->flags & RECORD_ECHO);
    if (record->type == RECORD_PROGRAM_OUTPUT)
        is_elidable = !(flags & SCAN_EMIT_PROGRAM_OUTPUT);
    else if (record_has_grammar_type(record) && record->event.kind == EVENT_DATA_REFERENCE)
        is_elidable = !(flags & SCAN_EMIT_DATA_REFERENCES) &&
                      !(record->flags & (RECORD_AMBIGUOUS | RECORD_INTERLEAVED));
    is_elidable &= !(record->flags & (RECORD_CONTINUABLE | RECORD_HAS_LEADING_TEXT)) &&
                   !(flags & SCAN_EMIT_EVERY_LINE);
    bool confirms_runtime = record->type != RECORD_FRAGMENTED &&
                            !(record->flags & (RECORD_AMBIGUOUS | RECORD_HAS_LEADING_TEXT));
    return (struct elision_tags){is_elidable ? tag : TAG_NEVER, confirms_runtime ? tag : TAG_NONE};
}

void template_build(struct line_template *tmpl, const struct template_source *source,
                    unsigned flags)
{
    const struct parsed_line *parsed = source->parsed;
    size_t length = view_length(source->raw);
    memset(tmpl, 0, sizeof *tmpl);
    tmpl->length = (uint32_t)length;
    tmpl->rank_bits = make_elision_key(parsed->record.event.rank, 0);
    tmpl->tags = get_elision_tags(&parsed->record, flags);
    init_literal_ranges(tmpl->ranges, source->raw);
    set_record(tmpl, source, flags);

    /* In reverse, since the last span of a field has its value. */
    bool is_field_set[sizeof(struct event)] = {false};
    for (size_t i = parsed->span_count; i-- > 0;) {
        const struct span *span = &parsed->spans[i];
        if (span->kind == SPAN_IGNORED_TEXT)
            add_ignored_text(tmpl, source, span->text);
        else if (span->field_offset == NO_FIELD)
            add_ignored_number(tmpl, source, span->text, span->kind == SPAN_HEX);
        else if (!is_field_set[span->field_offset])
            add_captured_number(tmpl, source, span);
        is_field_set[span->field_offset] = true;
    }
}

void template_write_digit_mask(const struct line_template *tmpl, uint8_t *mask)
{
    size_t padded_length = pad_to_stride(tmpl->length);
    for (size_t i = 0; i < padded_length; i++)
        mask[i] = RANGE_WIDTH(tmpl, i) ? 0xff : 0;
    for (size_t i = 0; i < tmpl->number_count; i++)
        memset(mask + tmpl->numbers[i].offset, 0xff, tmpl->numbers[i].digit_count);
}

static bool has_same_digits(const struct line_template *tmpl, struct number_slot slot,
                            const char *line)
{
    for (size_t index = slot.offset; index < (size_t)slot.offset + slot.digit_count; index++) {
        if (RANGE_LOW(tmpl, index) != (uint8_t)line[index])
            return false;
    }
    return true;
}

void template_generalize(struct line_template *tmpl, const char *line)
{
    for (size_t i = tmpl->variable_count; i < tmpl->number_count; i++) {
        struct number_slot slot = tmpl->numbers[i];
        if (has_same_digits(tmpl, slot, line))
            continue;
        make_digits_variable(tmpl, slot.offset, slot.digit_count, slot.is_hex);
        tmpl->numbers[i] = tmpl->numbers[tmpl->variable_count];
        tmpl->numbers[tmpl->variable_count++] = slot;
        if (slot.field_offset == offsetof(struct event, rank))
            tmpl->variable_rank = slot;
    }
}
