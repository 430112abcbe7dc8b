#include "analysis/memory/mapping_table.h"

#include "util/resource_limits.h"

enum {
    INITIAL_CAPACITY = 16,
    EVICTION_SAMPLE_COUNT = 64,
    INITIAL_SEARCH_BUDGET = 1 << 24,
    BUDGET_PER_SEARCH = 4096,
};

/* A table grows only while it is small, or while at least half of its entries are live. */
static_assert(MAX_LIVE_MAPPINGS <= UINT32_MAX / 4, "a link holds the index of every entry");

static struct mapping_key get_mapping_key(const struct mapping *mapping)
{
    return (struct mapping_key){mapping->key_kind, mapping->key_value,
                                mapping->key_kind == MAPPING_KEY_VARIABLE ? mapping->bytes : 0};
}

/* Returns the link that points to `mapping`, which must be in a bucket. */
static uint32_t *find_link(struct mapping_table *table, const struct mapping *mapping)
{
    uint32_t *link = mapping_table_get_bucket(table, get_mapping_key(mapping));
    while (&table->items[*link - 1] != mapping)
        link = &table->items[*link - 1].next_link;
    return link;
}

/* Links `table->items[table->count]` into its bucket, and increments the count. Mappings with one
 * key form a stack of which only the top is in the bucket, so that duplicates keep chains short. */
static void link_next_item(struct mapping_table *table)
{
    struct mapping *mapping = &table->items[table->count++];
    struct mapping_key key = get_mapping_key(mapping);
    struct mapping *previous = mapping_table_find(table, key);
    uint32_t *link = previous ? find_link(table, previous) : mapping_table_get_bucket(table, key);
    mapping->is_in_bucket = !previous || !previous->is_live || mapping->is_live;
    if (!mapping->is_in_bucket) { /* it is kept only for diagnosing a failure */
        mapping->next_link = mapping->shadowed_link = 0;
        return;
    }
    if (previous)
        previous->is_in_bucket = false;
    mapping->next_link = previous ? previous->next_link : *link;
    mapping->shadowed_link = previous && previous->is_live ? *link : 0;
    *link = (uint32_t)table->count;
}

/* Estimates from a sample the log line by which three quarters of the removals had happened. */
static uint64_t estimate_eviction_line(const struct mapping_table *table)
{
    uint64_t lines[EVICTION_SAMPLE_COUNT];
    size_t sample_count = 0;
    size_t stride = (table->count - table->live_count) / EVICTION_SAMPLE_COUNT + 1;
    for (size_t i = 0, removed_count = 0; i < table->count; i++) {
        if (!table->items[i].is_live && removed_count++ % stride == 0)
            lines[sample_count++] = table->items[i].last_use_log_line;
    }
    sort_numbers(lines, sample_count);
    return lines[sample_count * 3 / 4];
}

/* Evicts the older removed mappings of a full `table` if it has enough of them, and otherwise
 * doubles its capacity. Then rebuilds the buckets. */
static void evict_or_grow(struct mapping_table *table)
{
    size_t removed_count = table->count - table->live_count;
    uint64_t first_retained_line = 0;
    if (removed_count >= *table->retained_count && removed_count >= table->live_count) {
        first_retained_line = estimate_eviction_line(table) + 1;
        table->has_evicted = true;
    } else {
        table->capacity = table->capacity ? 2 * table->capacity : INITIAL_CAPACITY;
        table->items =
            check_allocation(reallocarray(table->items, table->capacity, sizeof *table->items));
    }
    free(table->buckets);
    table->buckets = xcalloc(2 * table->capacity, sizeof *table->buckets);
    table->hash_shift = (unsigned)__builtin_clzll(table->capacity);

    size_t old_count = table->count;
    table->count = 0;
    for (size_t i = 0; i < old_count; i++) {
        if (!table->items[i].is_live && table->items[i].last_use_log_line < first_retained_line)
            continue;
        table->items[table->count] = table->items[i];
        link_next_item(table);
    }
}

struct mapping *mapping_table_insert(struct mapping_table *table, struct mapping_key key)
{
    enforce_limit(MAX_LIVE_MAPPINGS, table->live_count + 1);
    while (table->count == table->capacity)
        evict_or_grow(table);
    struct mapping *mapping = &table->items[table->count];
    *mapping = (struct mapping){
        .key_value = key.value,
        .bytes = key.bytes,
        .key_kind = (uint8_t)key.kind,
        .is_live = true, /* only while it is linked, so that it shadows a live mapping */
    };
    link_next_item(table);
    mapping->is_live = false;
    return mapping;
}

void mapping_table_restore_shadowed(struct mapping_table *table, struct mapping *removed)
{
    *find_link(table, removed) = removed->shadowed_link;
    struct mapping *restored = &table->items[removed->shadowed_link - 1];
    restored->next_link = removed->next_link;
    restored->is_in_bucket = true;
    removed->is_in_bucket = false;
    removed->shadowed_link = 0;
}

/* How well a mapping matches a free. The higher score wins. */
enum {
    SCORE_NO_MATCH = 0,
    SCORE_SIMILAR_SIZE = 1, /* NVIDIA's pool may return a larger block than was requested */
    SCORE_SAME_NAME = 2,    /* Cray may free an array without its size */
    SCORE_SAME_SIZE = 3,    /* Cray may free an array under the name of a dummy argument */
    SCORE_SAME_DEVICE_ADDRESS = 4,
};

static unsigned score_mapping(const struct mapping *mapping, const struct event *free_event,
                              const char *variable)
{
    if (mapping->device_address != UNKNOWN && free_event->device_address != UNKNOWN)
        return mapping->device_address == free_event->device_address ? SCORE_SAME_DEVICE_ADDRESS
                                                                     : SCORE_NO_MATCH;
    if (mapping->key_kind != MAPPING_KEY_VARIABLE || free_event->bytes == UNKNOWN)
        return SCORE_NO_MATCH;
    if (mapping->bytes == free_event->bytes)
        return SCORE_SAME_SIZE;
    if (variable && mapping->key_value == (uintptr_t)variable)
        return SCORE_SAME_NAME;
    bool fits_pool_block = free_event->device_address != UNKNOWN &&
                           mapping->bytes < free_event->bytes &&
                           mapping->bytes >= free_event->bytes / 2;
    return fits_pool_block ? SCORE_SIMILAR_SIZE : SCORE_NO_MATCH;
}

struct mapping *mapping_table_find_best_match(struct mapping_table *table,
                                              const struct event *free_event, const char *variable)
{
    /* Each search adds a constant to the budget and spends the number of entries that it scans,
     * which keeps the total time linear in the length of the log. */
    table->search_budget += table->search_budget ? BUDGET_PER_SEARCH : INITIAL_SEARCH_BUDGET;
    if (table->search_budget <= table->count)
        return NULL;
    table->search_budget -= table->count;

    struct mapping *best = NULL;
    unsigned best_score = SCORE_NO_MATCH;
    for (size_t i = 0; i < table->count; i++) {
        struct mapping *mapping = &table->items[i];
        unsigned score =
            mapping->is_live ? score_mapping(mapping, free_event, variable) : SCORE_NO_MATCH;
        if (score > best_score ||
            (best && score == best_score && mapping->log_line > best->log_line)) {
            best = mapping;
            best_score = score;
        }
    }
    return best ? mapping_table_find(table, get_mapping_key(best)) : NULL;
}

void mapping_table_release(struct mapping_table *table)
{
    free(table->items);
    free(table->buckets);
}
