/* Looks up and adds templates, and chooses between prediction and batches. */
#include "parser/cache/template_cache.h"

#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "parser/timestamp_cache.h"
#include "parser/unescape.h"
#include "util/alloc.h"
#include "util/string_buffer.h"

enum {
    ADMISSION_SLOTS = 1 << 16,
    INITIAL_RECORD_CAPACITY = 4096,
    /* Prediction is faster than a batch if it succeeds for this many lines in a row, on average. */
    MIN_PREDICTED_LINES = 12,
    MAX_PREDICTION_SCORE = 1024,
};

struct template_cache {
    const struct scanner *scanner;
    unsigned flags;
    bool has_timestamps;
    bool has_continuable_lines;
    /* The predicted lines beyond MIN_PREDICTED_LINES; if negative, use a batch. */
    int64_t prediction_score;
    struct timestamp_cache timestamp_cache;
    struct template_index index;
    struct line_batch batch;
    struct template_ring ring;
    struct string_buffer unescaped;
    char padded_line[MAX_TEMPLATE_LENGTH]; /* scratch space for template_cache_find() */
    uint16_t raw_offsets[MAX_TEMPLATE_LENGTH];
    uint16_t admission_filter[ADMISSION_SLOTS]; /* see admit_line() */
};

/* Evicts all templates. Few logs fill the cache, so there is no finer eviction policy. */
static void clear_templates(struct template_cache *cache)
{
    memset(cache->ring.templates, 0, sizeof cache->ring.templates);
    memset(cache->batch.templates, 0, sizeof cache->batch.templates);
    template_index_clear(&cache->index);
}

void template_cache_set_flags(struct template_cache *cache, unsigned flags)
{
    if (flags != cache->flags && cache->index.templates.count > 0)
        clear_templates(cache);
    cache->flags = flags;
}

struct template_cache *template_cache_new(const struct scanner *scanner, size_t arena_size)
{
    struct template_cache *cache = xcalloc(1, sizeof *cache);
    cache->scanner = scanner;
    template_index_init(&cache->index, arena_size);
    return cache;
}

void template_cache_free(struct template_cache *cache)
{
    if (!cache)
        return;
    buffer_release(&cache->unescaped);
    template_index_release(&cache->index);
    free(cache);
}

/* Returns the masked hash of `line`. `digit_mask` is an offset in the arena. */
static uint32_t hash_without_digits(const struct template_cache *cache, uint32_t digit_mask,
                                    struct string_view line)
{
    return cache->scanner->compute_masked_hash(line.start, view_length(line),
                                               cache->index.arena + digit_mask);
}

/* Returns the arena offset of the digit mask for `layout_hash`, or NO_TEMPLATE. */
static uint32_t find_digit_mask(const struct template_cache *cache, uint32_t layout_hash)
{
    return index_table_find(cache->index.digit_masks, layout_hash)->offset;
}

/* Returns the template that matches `line`, after generalizing it if needed, or NULL. `digit_mask`
 * is the result of find_digit_mask(). */
static struct line_template *find_template(struct template_cache *cache, uint32_t digit_mask,
                                           struct string_view line)
{
    if (digit_mask == NO_TEMPLATE)
        return NULL;
    struct template_index *index = &cache->index;
    struct line_template *tmpl = get_template(
        index->arena,
        index_table_find(index->templates, hash_without_digits(cache, digit_mask, line))->offset);
    if (tmpl->length != view_length(line))
        return NULL;
    if (cache->scanner->matches_template(tmpl, line.start))
        return tmpl;
    template_generalize(tmpl, line.start);
    return cache->scanner->matches_template(tmpl, line.start) ? tmpl : NULL;
}

/* Builds and indexes a template for `source`, and a digit mask if `layout_hash` has none. */
static struct line_template *add_template(struct template_cache *cache, uint32_t layout_hash,
                                          const struct template_source *source)
{
    struct template_index *index = &cache->index;
    if (!template_index_has_capacity(index))
        clear_templates(cache);
    size_t length = view_length(source->raw);
    uint32_t offset = template_index_allocate(index, get_template_size(length));
    struct line_template *tmpl = get_template(index->arena, offset);
    template_build(tmpl, source, cache->flags);
    /* Predict that this line replaces the one whose prediction failed. */
    tmpl->ring_position = cache->ring.cursor;

    uint32_t digit_mask = find_digit_mask(cache, layout_hash);
    if (digit_mask == NO_TEMPLATE) {
        digit_mask = template_index_allocate(index, length);
        template_write_digit_mask(tmpl, (uint8_t *)index->arena + digit_mask);
        index_table_set(&index->digit_masks, layout_hash, digit_mask);
    }
    index_table_set(&index->templates, hash_without_digits(cache, digit_mask, source->raw), offset);
    cache->has_timestamps |= tmpl->record.timestamp_seconds_length > 0;
    return tmpl;
}

/* Returns whether to cache a line with the layout hash `hash`. Program output is admitted only at
 * its second occurrence, since much of it never recurs and would evict the runtime's lines. */
static bool admit_line(struct template_cache *cache, const struct parsed_line *parsed,
                       uint32_t hash, bool is_layout_known)
{
    if (parsed->record.type != RECORD_PROGRAM_OUTPUT)
        return true;
    if (is_layout_known) /* no template matched, so it differs in more than its numbers */
        hash = (uint32_t)XXH3_64bits(parsed->body.start, view_length(parsed->body));
    uint16_t *slot = &cache->admission_filter[hash >> 16];
    uint16_t previous_hash = *slot;
    *slot = (uint16_t)hash;
    return previous_hash == *slot;
}

/* Consumes `line`, which includes its newline, and emits its record unless that is elided. */
static void consume_uncached_line(struct template_cache *cache, struct scan *scan,
                                  struct string_view line, struct parsed_line *parsed)
{
    struct record *record = &parsed->record;
    if (needs_reassembly(parsed))
        record->type = RECORD_FRAGMENTED;
    record->event.log_line = ++scan->line_count;
    record->line_offset = (uint32_t)(line.start - scan->block);
    scan->remaining.start = line.end;

    struct elision_tags tags = get_elision_tags(record, cache->flags);
    if (scan->previous_key != make_elision_key(record->event.rank, tags.elide_if_previous)) {
        scan->previous_key = make_elision_key(record->event.rank, tags.next_tag);
        scan->records->items[scan->records->count++] = *record;
    }
}

/* Returns the template for the next line. If the line cannot be cached, consumes it and returns
 * NULL. */
static struct line_template *find_or_add_template(struct template_cache *cache, struct scan *scan)
{
    const char *newline = rawmemchr(scan->remaining.start, '\n');
    struct string_view line = {scan->remaining.start, newline + 1};
    bool is_short_enough = view_length(line) <= MAX_TEMPLATE_LENGTH;
    uint32_t layout_hash =
        is_short_enough ? cache->scanner->compute_layout_hash(line.start, view_length(line)) : 0;
    uint32_t digit_mask = is_short_enough ? find_digit_mask(cache, layout_hash) : NO_TEMPLATE;
    struct line_template *tmpl = find_template(cache, digit_mask, line);
    if (tmpl)
        return tmpl;

    struct parsed_line parsed;
    struct template_source source = {
        .raw = line,
        .unescaped = unescape_line((struct string_view){line.start, newline}, &cache->unescaped,
                                   is_short_enough ? cache->raw_offsets : NULL),
        .raw_offsets = cache->raw_offsets,
        .parsed = &parsed,
    };
    parse_line(source.unescaped, 0, &parsed);
    parse_after_leading_text(source.unescaped, &parsed);
    cache->has_continuable_lines |= (parsed.record.flags & RECORD_CONTINUABLE) != 0;
    if (is_short_enough && is_cacheable_source(&source) &&
        admit_line(cache, &parsed, layout_hash, digit_mask != NO_TEMPLATE))
        return add_template(cache, layout_hash, &source);
    consume_uncached_line(cache, scan, line, &parsed);
    return NULL;
}

/* Consumes one batch of lines. */
static void scan_batch(struct template_cache *cache, struct scan *scan)
{
    struct line_batch *batch = &cache->batch;
    cache->scanner->lookup_batch(scan, batch);
    while (batch->consumed_count < batch->count) {
        if (batch->templates[batch->consumed_count] == NO_TEMPLATE) {
            const struct line_template *tmpl = find_or_add_template(cache, scan);
            if (!tmpl) {
                batch->consumed_count++;
                continue;
            }
            batch->templates[batch->consumed_count] =
                (uint32_t)((const char *)tmpl - cache->index.arena);
        }
        cache->scanner->consume_batch(scan, batch);
    }
}

/* Consumes one line and the predicted lines after it, and updates the prediction score. */
static void scan_with_prediction(struct template_cache *cache, struct scan *scan)
{
    struct line_template *tmpl = find_or_add_template(cache, scan);
    uint32_t line_count_before = scan->line_count;
    if (tmpl)
        cache->scanner->scan_predicted(scan, tmpl);
    int64_t prediction_score =
        cache->prediction_score + (scan->line_count - line_count_before) - MIN_PREDICTED_LINES;
    cache->prediction_score =
        prediction_score < MAX_PREDICTION_SCORE ? prediction_score : MAX_PREDICTION_SCORE;
}

/* Sets event.time_ns in `count` records. This is a separate pass, so that it costs nothing for a
 * log without timestamps. */
static void parse_timestamps(struct timestamp_cache *timestamp_cache, const char *block,
                             struct record *record, size_t count)
{
    for (; count > 0; count--, record++) {
        if (record->timestamp_seconds_length == 0)
            continue;
        const char *start = block + record->line_offset + record->timestamp_offset;
        const char *fraction = start + record->timestamp_seconds_length + 1;
        struct timestamp_text timestamp = {
            {start, fraction - 1}, {fraction, fraction + record->timestamp_fraction_length}};
        record->event.time_ns = timestamp_cache_parse(timestamp_cache, timestamp);
    }
}

bool template_cache_find(struct template_cache *cache, struct string_view line,
                         struct record *record)
{
    size_t length = view_length(line) + 1;
    if (length == 1 || length > MAX_TEMPLATE_LENGTH)
        return false;
    char *copy = memcpy(cache->padded_line, line.start, length - 1);
    copy[length - 1] = '\n';
    uint32_t digit_mask = find_digit_mask(cache, cache->scanner->compute_layout_hash(copy, length));
    const struct line_template *tmpl =
        find_template(cache, digit_mask, (struct string_view){copy, copy + length});
    if (!tmpl)
        return false;
    *record = tmpl->record;
    template_decode_numbers(tmpl, copy, record);
    parse_timestamps(&cache->timestamp_cache, copy, record, 1);
    return true;
}

/* Makes each RECORD_CONTINUABLE among `count` records a RECORD_FRAGMENTED if the next line may be
 * its continuation: that line is fragmented too, or is beyond the last record. */
static void mark_continued_lines(struct record *record, size_t count)
{
    for (; count > 0; count--, record++) {
        if (record->flags & RECORD_CONTINUABLE &&
            (count == 1 || record[1].type == RECORD_FRAGMENTED))
            record->type = RECORD_FRAGMENTED;
    }
}

/* Doubles the capacity of `records`. The items are aligned, so that each occupies whole cache
 * lines. */
static void record_list_grow(struct record_list *records)
{
    struct record *old_items = records->items;
    records->capacity = old_items ? 2 * records->capacity : INITIAL_RECORD_CAPACITY;
    records->items =
        check_allocation(aligned_alloc(SCAN_STRIDE, records->capacity * sizeof *old_items));
    if (old_items)
        memcpy(records->items, old_items, records->count * sizeof *old_items);
    free(old_items);
}

uint64_t template_cache_scan(struct template_cache *cache, const char *block,
                             struct string_view lines, struct record_list *records)
{
    struct scan scan = {
        .block = block,
        .remaining = lines,
        .previous_key = TAG_NONE,
        .records = records,
        .index = &cache->index,
        .ring = &cache->ring,
    };
    size_t first_index = records->count;
    while (!view_is_empty(scan.remaining)) {
        if (records->count + MAX_BATCH_LINES > records->capacity)
            record_list_grow(records);
        if (cache->prediction_score < 0) {
            scan_batch(cache, &scan);
            cache->prediction_score = 0;
        } else {
            scan_with_prediction(cache, &scan);
        }
    }
    if (cache->has_timestamps && records->count > first_index)
        parse_timestamps(&cache->timestamp_cache, block, records->items + first_index,
                         records->count - first_index);
    if (cache->has_continuable_lines && records->count > first_index)
        mark_continued_lines(records->items + first_index, records->count - first_index);
    return scan.line_count;
}
