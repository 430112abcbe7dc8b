/* Pairs the request and result lines of OpenMP's device memory routines. */
#include "grammars/llvm/api_calls.h"

enum { MAX_PENDING_REQUESTS = 4096 };

void api_calls_add_request(struct api_calls *calls, const struct event *request)
{
    /* The host has the highest device number, or a negative one, which is captured as UNKNOWN. */
    enum event_kind kind = request->kind;
    if (kind == EVENT_H2D &&
        draft_get_destination_device(request) > draft_get_source_device(request))
        kind = EVENT_D2H;
    /* A call that returns early has no result line, so its request is never removed. */
    if (calls->count == MAX_PENDING_REQUESTS)
        calls->count = 0;
    *VECTOR_APPEND(calls) = (struct api_request){kind, request->bytes, request->device_address};
}

/* Returns the newest request of the kind of `result`, or NULL. An LLVM_API_OTHER_COPY has no
 * direction, so it matches any transfer. */
static const struct api_request *find_request(const struct api_calls *calls,
                                              const struct record *result)
{
    for (size_t i = calls->count; i-- > 0;) {
        enum event_kind kind = calls->items[i].kind;
        if (result->type == LLVM_API_OTHER_COPY ? is_transfer_kind(kind)
                                                : kind == result->event.kind)
            return &calls->items[i];
    }
    return NULL;
}

bool api_calls_is_out_of_order(const struct api_calls *calls, const struct record *result)
{
    const struct api_request *request = find_request(calls, result);
    return request && request != &calls->items[calls->count - 1];
}

void api_calls_complete_result(struct api_calls *calls, struct record *result, bool is_interleaved)
{
    if (calls->count == 0)
        return;
    const struct api_request *request =
        is_interleaved ? find_request(calls, result) : &calls->items[calls->count - 1];
    if (!request)
        return;
    size_t index = (size_t)(request - calls->items);
    result->event.bytes = request->bytes;
    if (result->event.kind == EVENT_FREE)
        result->event.device_address = request->device_address;
    memmove(&calls->items[index], &calls->items[index + 1],
            (--calls->count - index) * sizeof *calls->items);
}
