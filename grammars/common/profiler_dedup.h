/* Deduplicates the rows of a profiler that observes libomptarget. If the runtime has logged the
 * same operations, a row adds only its time, and its excess over what was logged since the last
 * table. */
#pragma once

#include "pattern/grammar.h"

/* Makes the profiler a primary source, unless the runtime has logged unmatched operations. */
void begin_profiler_table(const struct emitter *out);

/* Subtracts the unmatched logged operations from `row`, and emits it. */
void emit_profiler_row(const struct emitter *out, struct event *row);

/* Returns false only if the runtime has logged launches, and none from the source line `line`. */
bool may_have_logged_kernel(const struct emitter *out, uint64_t line);

/* Discards the unmatched operations, once they are known to be from another run than the
 * profile. */
void discard_unmatched_operations(const struct emitter *out);
