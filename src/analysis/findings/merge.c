#include "analysis/findings/merge.h"

/* Set in the key of a finding that has only a stored message. Such a finding has no parameters to
 * add up, so it is never merged with one that has them. */
#define STORED_MESSAGE_KEY_BIT (UINT64_C(1) << 63)

struct hash_key make_finding_key(enum finding_id id, const struct occurrence *occurrence)
{
    if (has_finding_flag(id, FINDING_FLAG_ONCE_PER_RUN))
        return (struct hash_key){{id}};
    const char *variable =
        occurrence->kind == EVENT_LAUNCH ? NULL : get_variable_name(occurrence->name);
    uintptr_t subject =
        variable ? (uintptr_t)variable : (uintptr_t)occurrence->name ^ occurrence->line;
    return (struct hash_key){{id, subject, (uintptr_t)occurrence->file}};
}

/* Merges the member of the parameter union that belongs to `sum->id`. */
static void merge_parameters(struct finding *sum, const struct finding *other)
{
    if (sum->id == FINDING_REPEATED_TRANSFER)
        sum->mapping_count = add_or_unknown(sum->mapping_count, other->mapping_count);
    else if (sum->id == FINDING_SERIAL_KERNEL)
        sum->block = max_ignoring_unknown(sum->block, other->block);
    else if (sum->id == FINDING_REGISTER_SPILL)
        merge_resources(&sum->resources, &other->resources);
}

void merge_finding(struct finding_map *map, const struct finding *finding)
{
    struct hash_key key = make_finding_key(finding->id, &finding->occurrence);
    if (finding->stored_message.text)
        key.words[0] |= STORED_MESSAGE_KEY_BIT;
    bool is_new;
    struct finding *sum = ORDERED_MAP_FIND_OR_APPEND(map, key, &is_new);
    if (is_new) {
        *sum = *finding;
        return;
    }
    sum->other_summary_count += finding->other_summary_count + 1;
    sum->is_warning |= finding->is_warning;
    sum->occurrence.count = add_or_unknown(sum->occurrence.count, finding->occurrence.count);
    sum->occurrence.bytes = add_or_unknown(sum->occurrence.bytes, finding->occurrence.bytes);
    sum->location_count = max_ignoring_unknown(sum->location_count, finding->location_count);
    sum->models |= finding->models;
    merge_parameters(sum, finding);
}
