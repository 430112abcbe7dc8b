/* The map clauses that INFO's bit 1 lists after a construct's header. They are requests, not
 * operations. They reveal a request that had no effect, and they name the variable of an error
 * message that gives only an address and a size. */
#pragma once

#include "grammars/llvm/llvm.h"
#include "grammars/llvm/map_entries.h"
#include "util/vector.h"

struct map_argument {
    const char *name;
    uint64_t bytes;
    uint64_t log_line;
    uint8_t direction; /* as event.kind: EVENT_H2D, EVENT_D2H, or EVENT_ALLOC for neither */
    uint8_t flags;     /* as event.flags */
    bool is_tofrom;
    bool is_transferred;
};

static_assert(EVENT_KIND_COUNT <= UINT8_MAX && MAX_EVENT_FLAG <= UINT8_MAX,
              "map_argument holds every event kind and flag");

/* The arguments of the latest construct. Starts zeroed. */
struct map_arguments {
    VECTOR_MEMBERS(struct map_argument);
    /* The construct is a `target update`, and each of its transfers has matched an argument. */
    bool is_tracking_update;
    size_t next_index; /* where the search for the next transfer or new map entry starts */
    struct event update_header;
};

/* Reserves capacity for one more argument. Returns false if there are so many that the log must be
 * missing headers. */
bool map_arguments_reserve(struct map_arguments *arguments);

/* Appends the argument that `draft` describes, whose kind is its direction. */
static inline void map_arguments_add(struct map_arguments *arguments, const struct event *draft)
{
    if (arguments->count == arguments->capacity && !map_arguments_reserve(arguments))
        return;
    struct map_argument *argument = &arguments->items[arguments->count++];
    argument->name = draft->name;
    argument->bytes = draft->bytes;
    argument->log_line = draft->log_line;
    argument->direction = draft->kind;
    argument->flags = draft->flags;
    argument->is_tofrom = draft_is_tofrom(draft);
    argument->is_transferred = false;
}

static inline bool map_argument_has_direction(const struct map_argument *argument,
                                              enum event_kind direction)
{
    return argument->direction == direction || argument->is_tofrom;
}

/* Returns whether `argument` is an array section whose length evaluated to 0. A literal `p[:0]` is
 * intentional, and does not count. */
bool is_empty_array_section(const struct event *argument);

/* Returns whether an argument has the interned `name` and a size of 0. */
bool map_arguments_have_empty(const struct map_arguments *arguments, const char *name);

/* Marks the argument of a `target update` that requested `transfer`. If there is none, stops
 * tracking the update. */
void map_arguments_match_update(struct map_arguments *arguments, const struct event *transfer);

/* Stops tracking the update, and emits an EVENT_EMPTY_UPDATE for each argument that caused no
 * transfer. */
void map_arguments_end_update(struct map_arguments *arguments, const struct emitter *out);

/* Returns the arguments that a failed request for `bytes` is most likely for, as the interned
 * string `a` or `a or b`. Returns NULL if there are none or too many. */
const char *map_arguments_guess_name(const struct map_arguments *arguments, uint64_t bytes,
                                     const struct map_entries *entries);
