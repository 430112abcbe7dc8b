/* Converts events into files for other tools. Each writer observes one pass over the inputs. A
 * write error stays set on the FILE, for the caller to report when it closes the file. */
#pragma once

#include <stdio.h>

#include "analysis/event_observer.h"
#include "analysis/operation_log.h"

/* Where a writer sends its output. */
struct export_stream {
    FILE *file;
    /* Called with errno set after the first failed write. It may exit, or else later output is
     * discarded. */
    void (*on_error)(void *context);
    void *context;
};

/* Writes one row for each event, as JSON Lines or CSV. */
struct event_rows;

struct event_rows *event_rows_new(struct export_stream stream, bool is_csv);

/* Returns the observer to pass events to. */
struct event_observer event_rows_get_observer(struct event_rows *rows);

/* Flushes the output, and frees `rows`. */
void event_rows_finish(struct event_rows *rows);

/* Writes a trace in Chrome's trace event format. */
struct chrome_trace;

/* `full_summary` and `log` are from an earlier pass over all steps of the same inputs, and `log`
 * must outlive the trace. `steps` is the range of --steps, or zeros. With `limits_size`, repeated
 * steps are collapsed and ranks are omitted, so that viewers can open the trace. */
struct chrome_trace *chrome_trace_new(struct export_stream stream,
                                      const struct summary *full_summary,
                                      const struct operation_log *log, struct step_range steps,
                                      bool limits_size);

/* Returns the observer to pass events to. */
struct event_observer chrome_trace_get_observer(struct chrome_trace *trace);

/* Ends and flushes the output, and frees `trace`. `summary` is that of the observed pass. Calls
 * `on_remark` with each message in `otherData.remarks`: the axis and the omissions. */
void chrome_trace_finish(struct chrome_trace *trace, const struct summary *summary,
                         void (*on_remark)(const char *message));
