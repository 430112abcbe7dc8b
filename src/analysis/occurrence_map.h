/* Sums occurrences by kind, name and source location. */
#pragma once

#include "model/site.h"
#include "util/ordered_map.h"

/* A zeroed map is empty. */
struct occurrence_map {
    ORDERED_MAP_MEMBERS(struct occurrence);
};

/* Adds the count and bytes of `occurrence` to the item with the same kind, name and location, or
 * appends it. The item keeps the earlier of their log lines. */
void occurrence_map_add(struct occurrence_map *map, struct occurrence occurrence);

/* Moves the items to a list, in insertion order, and leaves `map` empty. The caller releases the
 * list. */
struct occurrence_list occurrence_map_finish(struct occurrence_map *map);
