/* The live map entries of a rank, which validate the names of transfers. The runtime names a
 * transfer after whichever entry is near its host address, so a firstprivate array or an
 * omp_target_memcpy() buffer can have the name of an unrelated variable. */
#pragma once

#include "offlog/event.h"
#include "util/hash_map.h"

/* Starts zeroed. */
struct map_entries {
    struct hash_map by_name; /* name, or NULL for all unnamed entries -> struct entry_group */
    /* Name and get_address_offset() -> entry count, for names with entries at several offsets. */
    struct hash_map by_offset;
    bool has_unmapped_transfer; /* some data transfer was outside every entry */
};

void map_entries_add(struct map_entries *entries, const struct event *allocation);
void map_entries_remove(struct map_entries *entries, const struct event *deallocation);

/* Returns whether `name` has exactly one live entry, and its size is `bytes`. */
bool map_entries_contain(const struct map_entries *entries, const char *name, uint64_t bytes);

/* Clears the name of `transfer` if it cannot be correct, sets its role if it attaches a pointer,
 * and updates `entries->has_unmapped_transfer`. */
void map_entries_validate_transfer(struct map_entries *entries, struct event *transfer);

void map_entries_release(struct map_entries *entries);
