/* Turns complete lines into records, and parses each distinct line only once. Each thread has its
 * own cache. Its contents never affect the events that its records produce. */
#pragma once

#include "parser/cache/scanner.h"

struct template_cache;

/* The default and minimum sizes of the arena. The minimum fits one template of the maximum
 * length. */
enum { TEMPLATE_CACHE_BYTES = 6 * 1024 * 1024, MIN_TEMPLATE_CACHE_BYTES = 16 * 1024 };

struct template_cache *template_cache_new(const struct scanner *scanner, size_t arena_size);
/* `cache` may be NULL. */
void template_cache_free(struct template_cache *cache);

/* `flags` is a set of enum scan_flag. Changing it clears `cache`. */
void template_cache_set_flags(struct template_cache *cache, unsigned flags);

/* Sets `record` and returns true if `cache` has a template for `line`, which has no newline. */
bool template_cache_find(struct template_cache *cache, struct string_view line,
                         struct record *record);

/* Appends the records of `lines` to `records`, and returns the number of lines. `lines` must end in
 * a newline, followed by SCAN_STRIDE readable bytes. Each record's `event.log_line` counts from 1,
 * and its `line_offset` from `block`. Records may be elided, but never that of the first line. */
uint64_t template_cache_scan(struct template_cache *cache, const char *block,
                             struct string_view lines, struct record_list *records);
