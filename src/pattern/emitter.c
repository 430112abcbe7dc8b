/* Appends the decoders' events to the event list of the current block. */
#include "pattern/emitter.h"

/* The slow path of emit_event(). It is separate, so that the fast path saves no registers. */
NOINLINE static void grow_and_append(struct event_list *events, const struct event *event)
{
    *VECTOR_APPEND(events) = *event;
}

void emit_event(const struct emitter *out, const struct event *event)
{
    struct event_list *events = out->events;
    if (events->count < events->capacity)
        events->items[events->count++] = *event;
    else
        grow_and_append(events, event);
}
