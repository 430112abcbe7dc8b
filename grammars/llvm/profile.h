/* The file that LIBOMPTARGET_PROFILE names: one line of Chrome trace JSON, which is parsed one
 * event at a time. It has launches and host times, but no sizes. */
#pragma once

#include "grammars/llvm/llvm.h"

#define PROFILE_PREFIX "{\"traceEvents\":["

/* Starts zeroed. */
struct profile_state {
    enum { BEFORE_PROFILE, IN_EVENTS, AFTER_EVENTS } phase;
    bool is_libomptarget;  /* as opposed to another program's trace */
    uint64_t launch_count; /* of the launches that have their own JSON event */
    uint64_t launch_ns;    /* their total duration */
};

/* Implements grammar.parse_streamed_line, for one or more concatenated profiles. */
bool llvm_profile_parse(struct profile_state *profile, struct string_view *text,
                        const struct event *prototype, bool is_last, const struct emitter *out);
