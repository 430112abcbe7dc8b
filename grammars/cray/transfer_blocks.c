/* Turns the items of Cray's transfer blocks into events, and reconciles them with the totals. */
#include "grammars/cray/transfer_blocks.h"

static void start_block(struct transfer_blocks *blocks, const struct event *start,
                        const struct emitter *out)
{
    if (blocks->open_count++ > 0) {
        blocks->has_overlap = true;
        *out->note_flags |= NOTE_INTERLEAVED;
    }
    blocks->h2d.earlier_block_bytes = blocks->h2d.item_bytes;
    blocks->d2h.earlier_block_bytes = blocks->d2h.item_bytes;
    blocks->location = blocks->has_overlap ? NULL : start->location;
    blocks->item.is_active = blocks->follows_block_end = false;
}

/* Subtracts the items in `balance` from `total`, those of the last block first, and emits `total`
 * if any bytes remain. */
NOINLINE static void reconcile_mismatch(struct transfer_blocks *blocks,
                                        struct byte_balance *balance, struct event *total,
                                        const struct emitter *out)
{
    uint64_t matched_bytes = min_u64(total->bytes, balance->item_bytes);
    uint64_t last_block_bytes = balance->item_bytes - balance->earlier_block_bytes;
    uint64_t cross_block_bytes = matched_bytes - min_u64(matched_bytes, last_block_bytes);
    balance->item_bytes -= matched_bytes;
    balance->earlier_block_bytes -= cross_block_bytes;
    balance->cross_block_bytes = add_or_unknown(balance->cross_block_bytes, cross_block_bytes);
    if (cross_block_bytes > 0)
        blocks->cross_block_total = *total;

    total->bytes -= matched_bytes;
    /* Either the transfers were counted without their bytes, or their lines are missing. */
    bool is_counted = balance->has_unsized_transfer ||
                      (blocks->unterminated_count > 0 && blocks->has_item_headers);
    total->count = is_counted ? 0 : UNKNOWN;
    if (total->bytes > 0)
        emit_event(out, total);
}

/* Returns whether `balance` has exactly `total_bytes`, all from the last block. */
static bool total_matches_items(const struct byte_balance *balance, uint64_t total_bytes)
{
    return total_bytes == balance->item_bytes && balance->earlier_block_bytes == 0;
}

/* Reconciles `total_bytes` with the items in `direction`. May overwrite `end`, the event of the
 * block's last line. */
static void reconcile_total(struct transfer_blocks *blocks, struct event *end,
                            enum event_kind direction, uint64_t total_bytes,
                            const struct emitter *out)
{
    struct byte_balance *balance = direction == EVENT_H2D ? &blocks->h2d : &blocks->d2h;
    if (total_matches_items(balance, total_bytes)) {
        balance->item_bytes = 0;
        return;
    }
    end->kind = (uint8_t)direction;
    end->bytes = total_bytes;
    end->host_address = UNKNOWN;
    end->location = blocks->location;
    reconcile_mismatch(blocks, balance, end, out);
}

/* Resets `balance` once no block is open. Items in excess of the totals make `bytes_metric`
 * overcounted. */
static void reset_balance(struct byte_balance *balance, enum metric bytes_metric,
                          const struct emitter *out)
{
    uint64_t excess_bytes = balance->item_bytes;
    if (excess_bytes > 0) {
        mark_overcounted(out, METRIC_BIT(bytes_metric));
        *out->note_flags |= NOTE_SIZE_MISMATCH;
    }
    /* The excess is kept: it may be from a block whose start is missing and whose total follows. */
    *balance =
        (struct byte_balance){.item_bytes = excess_bytes, .earlier_block_bytes = excess_bytes};
}

NOINLINE static void end_block(struct transfer_blocks *blocks, struct event *end,
                               const struct emitter *out)
{
    uint64_t d2h_bytes = end->d2h_bytes;
    reconcile_total(blocks, end, EVENT_H2D, end->bytes, out);
    reconcile_total(blocks, end, EVENT_D2H, d2h_bytes, out);

    /* The blocks were not truncated after all: their ranks had started before another rank. */
    if (blocks->open_count == 0 && blocks->unterminated_count > 0) {
        blocks->open_count = blocks->unterminated_count;
        blocks->unterminated_count = 0;
        blocks->has_overlap = true;
    }
    blocks->is_interleaved |= blocks->follows_block_end && blocks->open_count > 0;
    blocks->follows_block_end = true;
    blocks->location = NULL;
    blocks->item.is_active = false;
    if (blocks->open_count == 0) { /* the log starts in the middle of a block */
        blocks->h2d.has_unsized_transfer = blocks->d2h.has_unsized_transfer = false;
    } else if (--blocks->open_count == 0) {
        blocks->has_overlap = false;
        if (blocks->unterminated_count > 0)
            return;
        reset_balance(&blocks->h2d, METRIC_H2D_BYTES, out);
        reset_balance(&blocks->d2h, METRIC_D2H_BYTES, out);
    }
}

/* Emits `transfer`, and adds its bytes to `balance`. */
static void emit_transfer(struct byte_balance *balance, struct event *transfer,
                          enum event_kind direction, const struct emitter *out)
{
    if (transfer->bytes == UNKNOWN) {
        transfer->bytes = 0;
        balance->has_unsized_transfer = true;
    }
    balance->item_bytes = add_or_unknown(balance->item_bytes, transfer->bytes);
    emit_event_as(out, transfer, direction);
}

/* Copies the addresses of `entry` to the pending allocation, and stores them for its free. */
static void handle_present_table_entry(struct transfer_blocks *blocks, const struct event *entry)
{
    if (!blocks->host_addresses.slots)
        hash_map_init(&blocks->host_addresses, sizeof(uint64_t));
    struct hash_key key = {{entry->device_address}};
    *(uint64_t *)hash_map_find_or_insert(&blocks->host_addresses, key) = entry->host_address;
    blocks->allocation.event.host_address = entry->host_address;
    blocks->allocation.event.device_address = entry->device_address;
}

/* Moves the host address that is stored for its device address, if any, into `free_event`. */
NOINLINE static void pop_host_address(struct transfer_blocks *blocks, struct event *free_event)
{
    uint64_t *address =
        hash_map_find(&blocks->host_addresses, (struct hash_key){{free_event->device_address}});
    if (!address)
        return;
    free_event->host_address = *address;
    hash_map_remove(&blocks->host_addresses, address);
}

/* Emits `item` once for each of `actions`, a set of enum cray_action. A level-3 allocation becomes
 * pending instead, since its addresses follow. */
NOINLINE static void handle_item(struct transfer_blocks *blocks, struct event *item,
                                 unsigned actions, const struct emitter *out)
{
    item->location = blocks->location;
    if (blocks->item.is_active) {
        item->name = blocks->item.name;
        item->role = blocks->item.role;
        if (item->bytes == UNKNOWN)
            item->bytes = blocks->item.bytes;
    }
    if (actions == CRAY_ACTION_ALLOC && blocks->item.is_active) {
        item->kind = EVENT_ALLOC;
        set_pending_event(out, &blocks->allocation, item);
    } else if (actions & CRAY_ACTION_ALLOC) {
        emit_event_as(out, item, EVENT_ALLOC);
    }
    if (actions & CRAY_ACTION_H2D)
        emit_transfer(&blocks->h2d, item, EVENT_H2D, out);
    if (actions & CRAY_ACTION_D2H)
        emit_transfer(&blocks->d2h, item, EVENT_D2H, out);
    if (actions & CRAY_ACTION_FREE) {
        if (blocks->host_addresses.slots)
            pop_host_address(blocks, item);
        emit_event_as(out, item, EVENT_FREE);
    }
}

NOINLINE void transfer_blocks_emit_reference(const struct transfer_blocks *blocks,
                                             struct event *reference, const struct emitter *out)
{
    reference->location = blocks->location;
    if (blocks->item.is_active)
        reference->name = blocks->item.name;
    emit_event_as(out, reference, EVENT_DATA_REFERENCE);
}

/* Decodes `record` while no allocation is pending. */
static inline void handle_block_record(struct transfer_blocks *blocks, struct record *record,
                                       const struct emitter *out)
{
    struct event *event = &record->event;
    if (cray_record_is_item(record)) {
        handle_item(blocks, event, cray_record_get_actions(record), out);
    } else if (record->type == CRAY_START_TRANSFER) {
        start_block(blocks, event, out);
    } else if (record->type == CRAY_END_TRANSFER) {
        end_block(blocks, event, out);
    } else if (record->type == CRAY_ITEM_HEADER) {
        blocks->has_item_headers = true;
        blocks->item.is_active = !blocks->has_overlap;
        blocks->item.name = event->name;
        blocks->item.role = event->role;
        blocks->item.bytes = event->bytes;
    } else if (record->type == CRAY_ITEM_SIZE) {
        blocks->item.bytes = event->bytes;
    }
}

/* Emits the pending allocation, with the addresses in `record` if it has them, and then decodes
 * `record`. */
NOINLINE static void handle_record_after_allocation(struct transfer_blocks *blocks,
                                                    struct record *record,
                                                    const struct emitter *out)
{
    if (record->type == CRAY_PRESENT_TABLE_ENTRY)
        handle_present_table_entry(blocks, &record->event);
    flush_pending_event(out, &blocks->allocation);
    handle_block_record(blocks, record, out);
}

void transfer_blocks_consume_record(struct transfer_blocks *blocks, struct record *record,
                                    const struct emitter *out)
{
    if (blocks->allocation.is_pending)
        handle_record_after_allocation(blocks, record, out);
    else
        handle_block_record(blocks, record, out);
}

void transfer_blocks_handle_process_start(struct transfer_blocks *blocks)
{
    if (blocks->is_interleaved)
        return;
    blocks->unterminated_count += blocks->open_count;
    blocks->open_count = 0;
    blocks->has_overlap = blocks->item.is_active = false;
    blocks->location = NULL;
}

/* Resolves `balance` at the end of the input. If nothing indicates interleaved blocks or damaged
 * lines, its `cross_block_bytes` were subtracted wrongly, so they are emitted. */
static void finish_balance(struct transfer_blocks *blocks, const struct byte_balance *balance,
                           enum event_kind direction, const struct emitter *out)
{
    if (balance->has_unsized_transfer)
        out->coverage->incomplete_metrics |= METRIC_BIT(get_bytes_metric(direction));
    if (balance->cross_block_bytes > 0 && !blocks->is_interleaved && !out->log->damage_kinds &&
        !(*out->note_flags & NOTE_SIZE_MISMATCH)) {
        blocks->cross_block_total.count = UNKNOWN;
        blocks->cross_block_total.bytes = balance->cross_block_bytes;
        emit_event_as(out, &blocks->cross_block_total, direction);
    }
}

void transfer_blocks_finish(struct transfer_blocks *blocks, const struct emitter *out)
{
    flush_pending_event(out, &blocks->allocation);
    hash_map_release(&blocks->host_addresses);
    finish_balance(blocks, &blocks->h2d, EVENT_H2D, out);
    finish_balance(blocks, &blocks->d2h, EVENT_D2H, out);
}
