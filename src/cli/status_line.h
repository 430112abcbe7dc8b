/* Running totals on the last row of the terminal. A scroll region keeps the job's output above
 * it. */
#pragma once

#include "offlog/pipeline.h"
#include "util/hash_map.h"

struct status_line {
    uint64_t next_draw_ms;
    uint64_t last_log_line;     /* of the last operation */
    uint64_t last_operation_ms; /* when `last_log_line` changed */
    unsigned terminal_rows;     /* when the scroll region was set; 0 if it is not set */
    /* The label of each site that has been shown. Messages are never freed, so formatting one for
     * each refresh would use memory in proportion to the job's duration. */
    struct hash_map labels;
};

/* Initializes `status`, and returns a listener that draws it. */
struct progress_listener status_line_start(struct status_line *status);
void status_line_release(struct status_line *status);

/* Removes the status line, even if another process drew it and then exited. */
void reset_scroll_region(void);
