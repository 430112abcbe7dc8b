#include "analysis/site_table.h"

#include "util/resource_limits.h"

/* Sites by make_display_key(). */
struct site_map {
    ORDERED_MAP_MEMBERS(struct site);
};

void site_table_init(struct site_table *sites, const struct filter *filter)
{
    *sites = (struct site_table){
        .filter = filter,
        .sentinel = {.key = {{0, 0, UINT64_MAX}}, .successor = &sites->sentinel},
    };
    hash_map_init(&sites->entries, sizeof(struct site_entry *));
    hash_map_init(&sites->resources, sizeof(struct resources));
}

static struct site_entry *site_entry_new(const struct event *event, const struct filter *filter)
{
    struct site_entry *entry = xcalloc_aligned(sizeof *entry);
    entry->key = make_site_key(event);
    entry->successor = entry;
    entry->site = make_site(event);
    entry->variable = event->kind == EVENT_LAUNCH ? NULL : get_variable_name(event->name);
    const char *symbol = intern_name(get_event_origin(event).function);
    entry->filter_result = (uint8_t)filter_match_site(filter, &entry->site, symbol);
    return entry;
}

struct site_entry *site_table_find_or_insert(struct site_table *sites, const struct event *event)
{
    struct site_entry **entry = hash_map_find_or_insert(&sites->entries, make_site_key(event));
    if (!*entry) {
        enforce_limit(MAX_SITES, sites->entries.count);
        *entry = site_entry_new(event, sites->filter);
        (*entry)->index = sites->entries.count - 1;
    }
    return *entry;
}

void site_table_add_resources(struct site_table *sites, const char *kernel,
                              const struct resources *resources)
{
    struct hash_key key = {{(uintptr_t)kernel}};
    struct resources *maximum = hash_map_find(&sites->resources, key);
    if (maximum)
        merge_resources(maximum, resources);
    else
        *(struct resources *)hash_map_insert(&sites->resources, key) = *resources;
}

const struct resources *site_table_get_resources(const struct site_table *sites, const char *kernel)
{
    return hash_map_find(&sites->resources, (struct hash_key){{(uintptr_t)kernel}});
}

unsigned site_table_get_models(const struct site_table *sites)
{
    unsigned models = 0;
    HASH_MAP_FOR_EACH (struct site_entry *, entry, &sites->entries)
        models |= site_get_models(&(*entry)->site);
    return models;
}

/* Returns a key that is equal for sites that a report would show identically. Distinct sites become
 * equal through demangling and through clear_unreliable_location(). */
static struct hash_key make_display_key(const struct site *site)
{
    struct source_location location = {site->file, site->function, site->line};
    struct event prototype = {.kind = (uint8_t)site->kind,
                              .runtime = (uint8_t)site->runtime,
                              .role = (uint8_t)site->role,
                              .name = site->name,
                              .location = intern_location(location)};
    return make_site_key(&prototype);
}

void site_table_add_saved(struct site_table *sites, const struct site *site)
{
    if (site->kind == EVENT_LAUNCH)
        site_table_add_resources(sites, site->name, &site->resources);
    struct hash_key key = make_display_key(site);
    key.words[2] = ~key.words[2]; /* so that it differs from the key of every event */
    struct site_entry **entry = hash_map_find_or_insert(&sites->entries, key);
    if (*entry) {
        merge_site(&(*entry)->site, site);
        return;
    }
    *entry = xcalloc_aligned(sizeof **entry);
    **entry = (struct site_entry){.key = key, .is_used = true, .is_saved = true, .site = *site};
}

static void add_unlisted_name(struct site_table *sites, const struct site *site)
{
    struct site_name name = get_site_name(site);
    struct hash_key key = {{name.filter_kind, (uintptr_t)name.name, (uintptr_t)name.function}};
    bool is_new;
    *ORDERED_MAP_FIND_OR_APPEND(&sites->unlisted_names, key, &is_new) = name;
}

void site_table_add_saved_names(struct site_table *sites, const struct summary *saved)
{
    if (!filter_is_active(sites->filter))
        return;
    const struct site_list *lists[] = {&saved->kernels, &saved->transfers, &saved->allocations};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        for (size_t j = 0; j < lists[i]->count; j++)
            add_unlisted_name(sites, &lists[i]->items[j]);
    }
}

/* Returns whether the site of `entry` belongs in one of the site lists of a summary. */
static bool is_listed_site(const struct site_entry *entry)
{
    const struct site *site = &entry->site;
    /* A site with nothing but a time contributes to the totals only. */
    bool has_content =
        site->count > 0 || site->bytes > 0 || site->name || site->file || site->function;
    return entry->is_used && has_content &&
           (is_listed_kind(site->kind) || site->kind == EVENT_RUNTIME_LAUNCH);
}

static void site_map_add(struct site_map *map, const struct site *site)
{
    bool is_new;
    struct site *sum = ORDERED_MAP_FIND_OR_APPEND(map, make_display_key(site), &is_new);
    if (is_new)
        *sum = *site;
    else
        merge_site(sum, site);
}

/* Moves the sites of `map` to a list that is sorted by `order`. */
static struct site_list site_map_finish(struct site_map *map, enum site_order order)
{
    struct site_list list = {map->items, map->count, map->capacity};
    hash_map_release(&map->index_by_key);
    for (size_t i = 0; i < list.count; i++) {
        struct site *site = &list.items[i];
        if (site->grid.min == UNKNOWN)
            site->grid.max = UNKNOWN;
        if (site->block.min == UNKNOWN)
            site->block.max = UNKNOWN;
    }
    sort_sites(&list, order);
    return list;
}

void site_table_finish(struct site_table *sites, struct summary *summary)
{
    struct site_map kernels = {0};
    struct site_map runtime_kernels = {0};
    struct site_map transfers = {0};
    struct site_map allocations = {0};
    struct site_map *const maps[EVENT_KIND_COUNT] = {
        [EVENT_LAUNCH] = &kernels,    [EVENT_RUNTIME_LAUNCH] = &runtime_kernels,
        [EVENT_H2D] = &transfers,     [EVENT_D2H] = &transfers,
        [EVENT_ALLOC] = &allocations,
    };
    HASH_MAP_FOR_EACH (struct site_entry *, entry, &sites->entries) {
        struct site *site = &(*entry)->site;
        const struct resources *resources = site_table_get_resources(sites, site->name);
        if (resources && site->kind == EVENT_LAUNCH)
            site->resources = *resources;
        clear_unreliable_location(site, summary);
        if (is_listed_site(*entry))
            site_map_add(maps[site->kind], site);
        else if (is_listed_kind(site->kind) || site->kind == EVENT_EMPTY_MAP ||
                 site->kind == EVENT_EMPTY_UPDATE)
            add_unlisted_name(sites, site);
        free(*entry);
    }
    summary->kernels = site_map_finish(&kernels, SORT_BY_COUNT);
    summary->runtime_kernels = site_map_finish(&runtime_kernels, SORT_BY_COUNT);
    summary->transfers = site_map_finish(&transfers, SORT_BY_BYTES);
    summary->allocations = site_map_finish(&allocations, SORT_BY_BYTES);

    summary->unlisted_name_count = sites->unlisted_names.count;
    if (summary->unlisted_name_count > 0)
        summary->unlisted_names = intern_bytes(
            sites->unlisted_names.items, summary->unlisted_name_count * sizeof(struct site_name));
    ORDERED_MAP_RELEASE(&sites->unlisted_names);
    hash_map_release(&sites->entries);
    hash_map_release(&sites->resources);
}
