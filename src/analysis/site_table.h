/* Accumulates operations by site: by kind, runtime, role, name and source location. */
#pragma once

#include "offlog/summary.h"
#include "util/ordered_map.h"

/* A sum of operations that the program could have avoided. */
struct redundant_operations {
    uint64_t count;
    uint64_t bytes;
    size_t input;      /* the index of the input with the first operation */
    uint64_t log_line; /* of the first operation */
};

/* What the order of each rank's operations shows about a site. The detectors of findings read
 * it. */
struct redundancy_stats {
    uint32_t max_generation;    /* the most times that one array was mapped, among its mappings */
    uint64_t short_lived_count; /* mappings that spanned fewer launches than preceded them */
    struct redundant_operations repeated_transfers; /* on entry to and exit from its mappings */
    struct redundant_operations unused;         /* its transfers or mappings that no kernel used */
    struct redundant_operations round_trips;    /* its transfers back to the device */
    struct redundant_operations empty_mappings; /* its mappings of zero bytes */
    struct redundant_operations leaks;          /* its mappings that accumulate */
};

/* The members up to site.time_ns are those that most events use; prefetch.h relies on that. */
struct site_entry {
    struct hash_key key;
    struct site_entry *successor; /* the site of the next operation, last time; never NULL */
    uint64_t oplog_payload;       /* the default payload in the operation log */
    uint32_t mapping_hint;        /* the index at which mapping_table_find_hinted() looks first */
    uint32_t oplog_short_site_id; /* its id in the operation log, if that fits the short encoding */
    uint8_t filter_result;        /* enum filter_result, from filter_match_site() */
    bool is_used;                 /* some operation at the site has passed all filters */
    bool is_saved;                /* it is from a saved summary, which also has its findings */
    const char *variable;         /* its name without an array section; NULL for a kernel */
    struct site site;
    struct redundancy_stats redundancy;
    uint32_t oplog_site_ids[2]; /* for its uncounted and its counted operations; 0 if unassigned */
    size_t index;               /* from 0, in order of appearance */
    uint64_t filtered_launch_count;      /* excluded from site.count by any filter */
    uint64_t site_filtered_launch_count; /* excluded by `filter_result` alone */
};

static_assert(FILTER_NO_MATCH <= UINT8_MAX, "site_entry.filter_result holds an enum filter_result");

struct site_table {
    const struct filter *filter;
    struct hash_map entries;    /* key -> struct site_entry *, since entries point to each other */
    struct site_entry sentinel; /* the predecessor of each rank's first site; it matches no event */
    struct hash_map resources;  /* kernel name -> struct resources */
    ORDERED_MAP(struct site_name) unlisted_names; /* for summary.unlisted_names */
};

void site_table_init(struct site_table *sites, const struct filter *filter);

/* Moves the sites to the sorted site lists of `summary`, and releases `sites`. */
void site_table_finish(struct site_table *sites, struct summary *summary);

/* Returns the entry for the site of `event`. It stays valid until site_table_finish(). */
struct site_entry *site_table_find_or_insert(struct site_table *sites, const struct event *event)
    __attribute__((returns_nonnull));

/* Adds a `site` from a saved summary. */
void site_table_add_saved(struct site_table *sites, const struct site *site);

/* Records the names in `saved`, before the filters exclude any of its sites. */
void site_table_add_saved_names(struct site_table *sites, const struct summary *saved);

/* Raises the recorded resources of the interned name `kernel` to at least `resources`. */
void site_table_add_resources(struct site_table *sites, const char *kernel,
                              const struct resources *resources);

/* Returns the maximum resources recorded for the interned name `kernel`, or NULL. */
const struct resources *site_table_get_resources(const struct site_table *sites,
                                                 const char *kernel);

/* Returns the programming models of all sites, as a set of enum event_flag. */
unsigned site_table_get_models(const struct site_table *sites);

/* Returns a key for a source line in the interned `file`. */
static inline struct hash_key make_location_key(const char *file, uint64_t line)
{
    return (struct hash_key){{(uintptr_t)file, line}};
}

/* Returns the key of the site of `event`. */
static inline struct hash_key make_site_key(const struct event *event)
{
    static_assert(sizeof event->kind == 1 && sizeof event->runtime == 1 && sizeof event->role == 1,
                  "each packed member fits in its 8 bits of the key");
    uint64_t packed = event->kind | (uint64_t)event->runtime << 8 | (uint64_t)event->role << 16;
    return (struct hash_key){{(uintptr_t)event->name, (uintptr_t)event->location, packed}};
}

/* Returns whether `event` is at the site that followed `previous` last time. In a time-step loop it
 * nearly always is, which avoids a hash lookup. */
static inline bool is_predicted_site(const struct site_entry *previous, const struct event *event)
{
    return hash_keys_equal(previous->successor->key, make_site_key(event));
}
