/* Decodes transfer blocks: the lines from `Start transfer` to `End transfer`. A block logs its
 * bytes twice: for each item, and as totals on its last line. Items are emitted immediately, and a
 * total adds only the bytes that no item accounts for.
 *
 * A block may start while another is open. Either the two are from ranks or threads that the log
 * does not distinguish, or the first was truncated and will never end. The totals are correct in
 * both cases, but a line can no longer be attributed to a block or an item. */
#pragma once

#include "grammars/cray/cray.h"
#include "util/hash_map.h"

/* The bytes of the open blocks' items in one direction, to be reconciled with the totals. */
struct byte_balance {
    uint64_t item_bytes;          /* not yet subtracted from a total */
    uint64_t earlier_block_bytes; /* the part of `item_bytes` from before the last block started */
    /* The sum of all `earlier_block_bytes` that were subtracted from a total. That subtraction is
     * correct only if blocks are interleaved. */
    uint64_t cross_block_bytes;
    bool has_unsized_transfer; /* a transfer was emitted with 0 bytes, which a total will add */
};

/* A level-3 item, whose header precedes the lines of its operations. */
struct item_header {
    bool is_active; /* the following lines belong to this item */
    uint8_t role;   /* enum transfer_role */
    const char *name;
    uint64_t bytes;
};

/* Starts zeroed. */
struct transfer_blocks {
    size_t open_count;
    /* The blocks that were open when a process started, which are assumed to be truncated. */
    size_t unterminated_count;
    bool has_overlap;       /* a block started while another was open, and not all have ended */
    bool follows_block_end; /* no block has started since the last one ended */
    bool is_interleaved;    /* proven by two blocks that ended with no start between them */
    const struct source_location *location; /* of the open block, or NULL if that is ambiguous */
    struct byte_balance h2d, d2h;
    struct event cross_block_total; /* the last total that added to a `cross_block_bytes` */

    /* Level 3 only. */
    bool has_item_headers;
    struct item_header item;         /* the last header */
    struct pending_event allocation; /* pending until its CRAY_PRESENT_TABLE_ENTRY */
    struct hash_map host_addresses;  /* by device address, since a free logs only that */
};

/* Decodes a `record` that is a line of a transfer block; see enum cray_record_type. */
void transfer_blocks_consume_record(struct transfer_blocks *blocks, struct record *record,
                                    const struct emitter *out);

/* Emits `reference` with the location of the open block and, at level 3, the name of its item. */
void transfer_blocks_emit_reference(const struct transfer_blocks *blocks, struct event *reference,
                                    const struct emitter *out);

/* Counts the open blocks as unterminated, unless blocks are known to be interleaved. */
void transfer_blocks_handle_process_start(struct transfer_blocks *blocks);

/* Emits what is pending at the end of the input, and frees what `blocks` points to. */
void transfer_blocks_finish(struct transfer_blocks *blocks, const struct emitter *out);
