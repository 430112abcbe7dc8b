/* Finds the map entry of a transfer by its name and get_address_offset(). */
#include "grammars/llvm/map_entries.h"

#include "grammars/llvm/llvm.h"

/* The live map entries that have one name. */
struct entry_group {
    uint64_t count;
    uint64_t device_start; /* of the smallest range that contains all of the entries */
    uint64_t device_end;
    /* The offset of the first entry, and the number of entries that have it. Nearly every name has
     * one entry at a time, so this avoids a lookup in `by_offset`. */
    uint64_t first_offset;
    uint64_t first_count;
};

static struct hash_key make_name_key(const struct event *event)
{
    return (struct hash_key){{(uintptr_t)event->name}};
}

static struct hash_key make_offset_key(const struct event *event, uint64_t offset)
{
    return (struct hash_key){{(uintptr_t)event->name, offset}};
}

static struct entry_group *find_group(const struct map_entries *entries, const struct event *event)
{
    return entries->by_name.slots ? hash_map_find(&entries->by_name, make_name_key(event)) : NULL;
}

/* Returns a pointer to the number of live entries with the name of `event` and with `offset`, or
 * NULL if there are none. `group` is the group of that name. */
static uint64_t *find_entry_count(const struct map_entries *entries, struct entry_group *group,
                                  const struct event *event, uint64_t offset)
{
    if (group->first_count > 0 && group->first_offset == offset)
        return &group->first_count;
    return hash_map_find(&entries->by_offset, make_offset_key(event, offset));
}

void map_entries_add(struct map_entries *entries, const struct event *allocation)
{
    if (!entries->by_name.slots) {
        hash_map_init(&entries->by_name, sizeof(struct entry_group));
        hash_map_init(&entries->by_offset, sizeof(uint64_t));
    }
    uint64_t start = allocation->device_address;
    uint64_t end = add_or_unknown(start, allocation->bytes);
    struct entry_group *group =
        hash_map_find_or_insert(&entries->by_name, make_name_key(allocation));
    if (group->count == 0) {
        *group = (struct entry_group){1, start, end, get_address_offset(allocation), 1};
        return;
    }
    group->count++;
    group->device_start = min_u64(start, group->device_start);
    group->device_end = max_u64(end, group->device_end);
    uint64_t *count = find_entry_count(entries, group, allocation, get_address_offset(allocation));
    if (!count)
        count = hash_map_insert(&entries->by_offset,
                                make_offset_key(allocation, get_address_offset(allocation)));
    ++*count;
}

void map_entries_remove(struct map_entries *entries, const struct event *deallocation)
{
    struct entry_group *group = find_group(entries, deallocation);
    uint64_t *count =
        group ? find_entry_count(entries, group, deallocation, get_address_offset(deallocation))
              : NULL;
    if (!count)
        return;
    group->count--;
    if (--*count == 0 && count != &group->first_count)
        hash_map_remove(&entries->by_offset, count);
}

bool map_entries_contain(const struct map_entries *entries, const char *name, uint64_t bytes)
{
    const struct entry_group *group = find_group(entries, &(struct event){.name = name});
    return name && group && group->count == 1 && group->device_end - group->device_start == bytes;
}

/* The slow path of map_entries_validate_transfer(), for a `transfer` whose name and offset match no
 * entry. `group` may be NULL. */
NOINLINE static void validate_unmatched_transfer(struct map_entries *entries,
                                                 struct entry_group *group, struct event *transfer)
{
    bool has_entry = group && group->count > 0; /* a `declare target` variable has none */
    /* Some builds of LLVM 18 swap the addresses of a device-to-host transfer. */
    if (has_entry && transfer->kind == EVENT_D2H &&
        find_entry_count(entries, group, transfer, -get_address_offset(transfer)))
        return;

    uint64_t device_address = transfer->device_address;
    bool is_in_range = has_entry && transfer->name && device_address >= group->device_start &&
                       device_address < group->device_end;
    if (is_in_range && transfer->bytes == POINTER_BYTES)
        transfer->role = ROLE_POINTER;
    else if (has_entry)
        transfer->name = NULL;
    /* The source of a pointer attachment is a temporary, so its offset proves nothing. */
    entries->has_unmapped_transfer |= !is_in_range && transfer->role == ROLE_DATA &&
                                      transfer->bytes > POINTER_BYTES && transfer->bytes != UNKNOWN;
}

void map_entries_validate_transfer(struct map_entries *entries, struct event *transfer)
{
    struct entry_group *group = find_group(entries, transfer);
    if (!group || !find_entry_count(entries, group, transfer, get_address_offset(transfer)))
        validate_unmatched_transfer(entries, group, transfer);
}

void map_entries_release(struct map_entries *entries)
{
    hash_map_release(&entries->by_name);
    hash_map_release(&entries->by_offset);
}
