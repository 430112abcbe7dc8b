/* Scans lines that start with the --prefix match. That match may depend on any byte, so the
 * template cache is given copies of the lines without it. Each thread has its own stripper. */
#pragma once

#include "parser/cache/template_cache.h"

struct prefix_stripper;

/* Returns NULL if `prefix` is NULL. */
struct prefix_stripper *prefix_stripper_new(const struct user_prefix *prefix);
/* `stripper` may be NULL. */
void prefix_stripper_free(struct prefix_stripper *stripper);

/* Like template_cache_scan(), but removes the prefix from each line first. `cache` must have
 * SCAN_EMIT_EVERY_LINE. */
uint64_t prefix_stripper_scan(struct prefix_stripper *stripper, struct template_cache *cache,
                              const char *block, struct string_view lines,
                              struct record_list *records);
