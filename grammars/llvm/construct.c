/* Matches map entries and transfers against the arguments of a construct. */
#include "grammars/llvm/construct.h"

/* The runtime creates map entries in the order of the arguments. */
void construct_detect_mapper(struct construct *construct, struct map_arguments *arguments,
                             const struct event *entry)
{
    size_t index = arguments->next_index;
    while (index < arguments->count && arguments->items[index].bytes != entry->bytes)
        index++;
    if (index < arguments->count)
        arguments->next_index = index;
    else
        construct->uses_mappers = arguments->count > 0 && construct->location;
}

/* Returns whether the kind and phase of `construct` allow the direction of `transfer`. */
static bool construct_allows_direction(const struct construct *construct,
                                       const struct event *transfer)
{
    if (construct->kind == CONSTRUCT_UPDATE)
        return true;
    if (transfer->kind == EVENT_H2D)
        return construct->kind != CONSTRUCT_REGION_END && construct->phase <= PHASE_MAPPING;
    /* LLVM 14 and older remove a mapper's entries before they transfer the next argument. */
    return construct->kind != CONSTRUCT_REGION_BEGIN &&
           (construct->phase < PHASE_FREEING || construct->uses_mappers);
}

/* Returns whether `argument` can have caused `transfer`, in a program without mappers.
 * `logs_entries` means that the log has map entries. */
static bool argument_explains_transfer(const struct construct *construct,
                                       const struct map_argument *argument,
                                       const struct event *transfer, bool logs_entries)
{
    if (construct->kind == CONSTRUCT_UPDATE) /* a strided section is several transfers */
        return !argument->is_transferred;
    /* A smaller transfer with the argument's name attaches the bounds in a Fortran descriptor. */
    if (transfer->kind == EVENT_H2D)
        return argument->bytes == transfer->bytes ||
               (argument->name == transfer->name && argument->bytes > transfer->bytes);
    /* A kernel with no new map entry transfers to the host only for `always`, which is never
     * implicit. */
    return argument->bytes == transfer->bytes && !argument->is_transferred &&
           !(logs_entries && construct->kind == CONSTRUCT_KERNEL &&
             argument->flags & EVENT_FLAG_IMPLICIT);
}

bool construct_requests_transfer(const struct construct *construct, struct map_arguments *arguments,
                                 const struct event *transfer, unsigned logged_metrics)
{
    if (!construct_allows_direction(construct, transfer))
        return false;
    /* A data construct always has arguments, unless the log was filtered. */
    bool lacks_arguments = arguments->count == 0 && construct->kind != CONSTRUCT_KERNEL;
    if (lacks_arguments || transfer->role != ROLE_DATA)
        return true;

    /* A transfer is known to attach a pointer only from a logged and named map entry. Without one,
     * any transfer of a pointer's size may be an attachment. */
    bool is_h2d = transfer->kind == EVENT_H2D;
    bool is_update = construct->kind == CONSTRUCT_UPDATE;
    bool logs_entries = logged_metrics & ALLOCATION_METRICS;
    if (is_h2d && !is_update && transfer->bytes == POINTER_BYTES &&
        (construct->uses_mappers || !logs_entries))
        return true;
    /* A kernel's firstprivate arrays are packed into one transfer, which matches no argument. */
    bool may_be_unlisted =
        construct->uses_mappers || (is_h2d && construct->kind == CONSTRUCT_KERNEL);

    /* Data is transferred to the device in the order of the arguments, and to the host in reverse
     * order. An update uses their order for both directions. */
    for (size_t i = 0; i < arguments->count; i++) {
        size_t index = is_h2d || is_update ? arguments->next_index + i : arguments->count - 1 - i;
        struct map_argument *argument =
            &arguments->items[index < arguments->count ? index : index - arguments->count];
        if (!map_argument_has_direction(argument, transfer->kind) ||
            !(may_be_unlisted ||
              argument_explains_transfer(construct, argument, transfer, logs_entries)))
            continue;
        argument->is_transferred |= !is_h2d && !is_update;
        return true;
    }
    return false;
}
