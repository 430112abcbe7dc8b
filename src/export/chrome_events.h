/* Writes single events of Chrome's trace event format, in the subset that Perfetto,
 * chrome://tracing and speedscope all accept. The caller must ensure that slices have a nonzero
 * duration, and that those on one track are nested or disjoint. Process and track IDs start at 1.
 *
 * Every event is written after a comma and a newline. The prefix of a slice is its text up to the
 * last of its constant arguments, with the "args" object still open. */
#pragma once

#include <cjson/cJSON.h>

#include "export/output_buffer.h"
#include "util/string_buffer.h"

/* Where a slice is drawn. */
struct slice_bounds {
    uint64_t process_id;
    uint64_t track_id;
    uint64_t start_ns;
    uint64_t end_ns;
};

/* Appends the prefix for the operations or data regions at `site`. */
void chrome_append_site_prefix(struct string_buffer *prefix, const struct site *site);

/* Writes a slice that has only the arguments in `prefix`. */
void chrome_write_slice(struct output_buffer *output, struct string_view prefix,
                        struct slice_bounds bounds);

/* Writes a slice with `prefix` and the sizes of `event` as further arguments. */
void chrome_write_operation(struct output_buffer *output, struct string_view prefix,
                            const struct event *event, struct slice_bounds bounds);

/* Writes a slice that has no cached prefix. Frees `arguments`, an object or NULL. */
void chrome_write_named_slice(struct output_buffer *output, const char *name, const char *category,
                              cJSON *arguments, struct slice_bounds bounds);

/* Writes the slice of time step number `step`. */
void chrome_write_step(struct output_buffer *output, uint64_t step, struct slice_bounds bounds);

/* Writes a slice for `error`, and an instant event that marks it across its process. */
void chrome_write_failure(struct output_buffer *output, const struct event *error,
                          struct slice_bounds bounds);

/* Writes a sample of the counter of mapped bytes on `device`, which may be UNKNOWN. */
void chrome_write_memory_counter(struct output_buffer *output, uint64_t process_id, uint64_t device,
                                 uint64_t time_ns, uint64_t bytes);

/* Writes the metadata that names a process. Viewers list processes by ascending `sort_index`. */
void chrome_write_process_name(struct output_buffer *output, uint64_t process_id, const char *name,
                               uint64_t sort_index);

/* Writes the metadata that names a track. Perfetto lists tracks by ascending `sort_index`. */
void chrome_write_track_name(struct output_buffer *output, uint64_t process_id, uint64_t track_id,
                             const char *name, uint64_t sort_index);
