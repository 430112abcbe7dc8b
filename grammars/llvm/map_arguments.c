/* Matches a construct's map arguments with its transfers and errors. */
#include "grammars/llvm/map_arguments.h"

#include "util/string_buffer.h"

enum { MAX_ARGUMENTS = 4096, MAX_GUESSED_NAMES = 8 };

bool map_arguments_reserve(struct map_arguments *arguments)
{
    if (arguments->count >= MAX_ARGUMENTS)
        return false;
    VECTOR_RESERVE(arguments, arguments->count + 1);
    return true;
}

bool is_empty_array_section(const struct event *argument)
{
    return argument->bytes == 0 && argument->name &&
           view_ends_with(view_from_cstr(argument->name), "]") &&
           !view_ends_with(view_from_cstr(argument->name), ":0]");
}

bool map_arguments_have_empty(const struct map_arguments *arguments, const char *name)
{
    for (size_t i = 0; i < arguments->count; i++) {
        if (arguments->items[i].name == name && arguments->items[i].bytes == 0)
            return true;
    }
    return false;
}

static bool has_same_size_and_direction(const struct map_argument *argument,
                                        const struct event *transfer)
{
    return argument->bytes == transfer->bytes && argument->direction == transfer->kind;
}

/* Transfers are in the order of the arguments. A matching name selects among arguments of equal
 * size, but is not required: a transfer has the name of its map entry, which often differs. */
void map_arguments_match_update(struct map_arguments *arguments, const struct event *transfer)
{
    size_t match_index = arguments->count;
    for (size_t i = arguments->next_index; i < arguments->count; i++) {
        bool has_same_name = arguments->items[i].name == transfer->name;
        if (has_same_size_and_direction(&arguments->items[i], transfer) &&
            (has_same_name || match_index == arguments->count))
            match_index = i;
        if (has_same_name && match_index == i)
            break;
    }
    if (match_index == arguments->count) { /* for example, a struct with a mapper */
        arguments->is_tracking_update = false;
        return;
    }
    arguments->items[match_index].is_transferred = true;
    arguments->next_index = match_index + 1;
}

void map_arguments_end_update(struct map_arguments *arguments, const struct emitter *out)
{
    arguments->is_tracking_update = false;
    for (size_t i = 0; i < arguments->count; i++) {
        const struct map_argument *argument = &arguments->items[i];
        if (argument->is_transferred || argument->bytes == 0 || argument->direction == EVENT_ALLOC)
            continue;
        struct event empty_update = arguments->update_header;
        empty_update.name = argument->name;
        empty_update.bytes = argument->bytes;
        empty_update.log_line = argument->log_line;
        emit_event_as(out, &empty_update, EVENT_EMPTY_UPDATE);
    }
}

/* Returns a score that grows with the likelihood that a failed request for `bytes` was for
 * `argument`, or 0 if it cannot have been. An argument that is not mapped yet ranks highest, then
 * an explicit one. */
static unsigned score_argument(const struct map_argument *argument, uint64_t bytes,
                               const struct map_entries *entries)
{
    if (argument->bytes != bytes || !argument->name)
        return 0;
    return 1U + !(argument->flags & EVENT_FLAG_IMPLICIT) +
           2U * !map_entries_contain(entries, argument->name, bytes);
}

const char *map_arguments_guess_name(const struct map_arguments *arguments, uint64_t bytes,
                                     const struct map_entries *entries)
{
    struct string_buffer names = {0};
    unsigned max_score = 1;
    size_t name_count = 0;
    for (size_t i = 0; i < arguments->count; i++) {
        unsigned score = score_argument(&arguments->items[i], bytes, entries);
        if (score > max_score)
            names.length = name_count = 0;
        if (score < max_score)
            continue;
        max_score = score;
        buffer_append(&names, view_from_cstr(name_count++ > 0 ? " or " : ""));
        buffer_append(&names, view_from_cstr(arguments->items[i].name));
    }
    const char *name =
        name_count <= MAX_GUESSED_NAMES ? intern_name(buffer_get_view(&names)) : NULL;
    buffer_release(&names);
    return name;
}
