/* The order of sites in a report. */
#include <stdlib.h>

#include "model/site.h"

/* Orders numbers from largest to smallest, with UNKNOWN last. */
static int compare_descending(uint64_t a, uint64_t b)
{
    return compare_unknown_first(b, a);
}

static int compare_by_key(enum site_order key, const struct site *a, const struct site *b)
{
    int order;
    switch (key) {
    case SORT_BY_BYTES:
        return compare_descending(a->bytes, b->bytes);
    case SORT_BY_COUNT:
        return compare_descending(a->count, b->count);
    case SORT_BY_TIME:
        order = compare_descending(a->time_ns[TIME_DEVICE], b->time_ns[TIME_DEVICE]);
        return order ? order : compare_descending(a->time_ns[TIME_HOST], b->time_ns[TIME_HOST]);
    case SORT_BY_NAME:
        order = a->kind == EVENT_LAUNCH ? compare_names(a->function, b->function) : 0;
        return order ? order : compare_names(a->name, b->name);
    case SORT_BY_LOCATION:
        order = compare_names(a->file, b->file);
        return order ? order : compare_u64(a->line, b->line);
    }
    return 0;
}

/* A total order on every field that a report shows, so that sites which compare equal are
 * interchangeable. `primary_key` points to an enum site_order. */
static int compare_sites(const void *left, const void *right, void *primary_key)
{
    const struct site *a = left;
    const struct site *b = right;
    const enum site_order keys[] = {*(enum site_order *)primary_key, SORT_BY_BYTES, SORT_BY_COUNT,
                                    SORT_BY_LOCATION, SORT_BY_NAME};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        int order = compare_by_key(keys[i], a, b);
        if (order)
            return order;
    }
    const uint64_t tie_breakers[][2] = {
        {a->kind, b->kind},           {a->role, b->role},         {a->runtime, b->runtime},
        {a->grid.min, b->grid.min},   {a->grid.max, b->grid.max}, {a->block.min, b->block.min},
        {a->block.max, b->block.max},
    };
    for (size_t i = 0; i < COUNT_OF(tie_breakers); i++) {
        int order = compare_u64(tie_breakers[i][0], tie_breakers[i][1]);
        if (order)
            return order;
    }
    return compare_names(a->function, b->function);
}

void sort_sites(struct site_list *sites, enum site_order order)
{
    if (sites->count > 0)
        qsort_r(sites->items, sites->count, sizeof *sites->items, compare_sites, &order);
}
