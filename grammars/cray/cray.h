/* The record types for HPE Cray CCE, which logs under CRAY_ACC_DEBUG. Each of the levels 1, 2 and 3
 * replaces the lines of the lower levels. An item is one entry in a construct's data clauses. */
#pragma once

#include "pattern/grammar.h"

/* The operations on one item. At level 2, one line can have several. */
enum cray_action {
    CRAY_ACTION_ALLOC = 1 << 0,
    CRAY_ACTION_H2D = 1 << 1,
    CRAY_ACTION_D2H = 1 << 2,
    CRAY_ACTION_FREE = 1 << 3,

    ALL_CRAY_ACTIONS = (1 << 4) - 1,
};

enum cray_record_type {
    CRAY_EVENT = RECORD_FIRST_GRAMMAR_TYPE, /* a launch or wait, complete except for its device */
    CRAY_DATA_REFERENCE,                    /* an item that causes no operation */
    CRAY_GET_DEVICE,                        /* starts each process at levels 2 and 3 */
    CRAY_TRANSFER_TOTALS,                   /* level 1: only the bytes in each direction */

    /* A launch at level 3. */
    CRAY_START_KERNEL,
    CRAY_KERNEL_GEOMETRY,
    CRAY_END_KERNEL,

    CRAY_LOOKUP_ERROR, /* data is not in the present table; a CRAY_ERROR then repeats this */
    CRAY_ERROR,

    /* The lines of a transfer block. */
    CRAY_START_TRANSFER,
    CRAY_END_TRANSFER,
    CRAY_ITEM_HEADER,         /* level 3: the name and size of an item */
    CRAY_ITEM_SIZE,           /* level 3: the data size, if the header had the descriptor's */
    CRAY_PRESENT_TABLE_ENTRY, /* level 3: the addresses of the preceding allocation */
    CRAY_FIRST_ITEM_TYPE,     /* must be last; see CRAY_ITEM() */
};

/* The record type of a line that performs `actions`, a set of enum cray_action, on an item. */
#define CRAY_ITEM(actions) (CRAY_FIRST_ITEM_TYPE + (actions))
static_assert(CRAY_ITEM(ALL_CRAY_ACTIONS) <= MAX_RECORD_TYPE, "any actions fit in record.type");

/* Returns whether the type of `record` is a CRAY_ITEM(). */
static inline bool cray_record_is_item(const struct record *record)
{
    return record->type >= CRAY_FIRST_ITEM_TYPE;
}

/* Returns the set of enum cray_action of a `record` whose type is a CRAY_ITEM(). */
static inline unsigned cray_record_get_actions(const struct record *record)
{
    return record->type - CRAY_FIRST_ITEM_TYPE;
}

extern const struct rule cray_rules[];
