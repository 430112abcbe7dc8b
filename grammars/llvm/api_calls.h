/* Calls to omp_target_alloc, omp_target_free and omp_target_memcpy under LIBOMPTARGET_DEBUG. A
 * request line has the arguments and a later line has the result. Other ranks' calls may be logged
 * between the two. */
#pragma once

#include "grammars/llvm/llvm.h"
#include "util/vector.h"

struct api_request {
    enum event_kind kind;
    uint64_t bytes;
    uint64_t device_address;
};

/* The requests that have no result yet, oldest first. Starts zeroed. */
DEFINE_VECTOR(api_calls, struct api_request);

/* Appends `request`. A transfer must have the captures {destination_device} and {source_device},
 * which determine its direction. */
void api_calls_add_request(struct api_calls *calls, const struct event *request);

/* Returns whether `result` matches an earlier request but not the newest one. One thread cannot
 * log that, because its calls do not overlap. */
bool api_calls_is_out_of_order(const struct api_calls *calls, const struct record *result);

/* Removes the newest request, and copies its arguments to `result`. With `is_interleaved`, it uses
 * the newest request of the same kind. That may be another rank's, which leaves totals correct. */
void api_calls_complete_result(struct api_calls *calls, struct record *result, bool is_interleaved);
