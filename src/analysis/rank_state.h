/* The state of one rank within one input: its totals, its mappings and its latest operations. */
#pragma once

#include "analysis/findings/redundancy_tracker.h"
#include "analysis/occurrence_map.h"
#include "analysis/operation_log_writer.h"
#include "analysis/steps/launch_stats.h"
#include "util/vector.h"

enum { RECENT_OPERATION_CAPACITY = 32 };

/* A launch or a wait, kept to find the kernels that were running at a device fault. */
struct recent_operation {
    const struct site_entry *site; /* NULL for a wait */
    uint64_t log_line;
    uint64_t queue;
    unsigned flags; /* a set of enum event_flag */
};

/* The members before oplog_stream are those that most events use, and fill two cache lines;
 * prefetch.h relies on that. */
struct rank_state {
    uint64_t rank;                  /* the label, or UNKNOWN */
    struct site_entry *latest_site; /* of the latest ordered operation */
    uint64_t latest_log_line;       /* of the latest ordered operation, or 0 */
    uint64_t launch_count;          /* ordered launches, whatever their kernel or location */
    struct device_memory *memory;   /* of the latest device; NULL before the first data operation */
    struct launch_stats *launch_stats; /* NULL unless loop detection uses this rank */
    uint64_t recent_count;             /* of all entries ever written to `recent_operations` */
    const struct source_location *wait_location; /* of the latest wait */
    struct metric_totals totals;

    struct oplog_stream *oplog_stream; /* of the latest thread, if there is an operation log */
    size_t input;
    enum filter_result filter_result; /* of --rank */
    struct line_range line_range;     /* the lines that --steps selects */
    bool has_entered_line_range;
    bool has_operations;       /* set by the slow path only, so also test latest_log_line */
    bool has_unlogged_kernels; /* data went to the host that no logged kernel wrote */
    bool prints_markers;       /* it has step marker lines of its own */
    const struct rank_state *marker_rank; /* whose step marker lines it shares, or NULL */
    unsigned unordered_metrics;           /* those of its events with EVENT_FLAG_UNORDERED */
    uint64_t provisional_launch_count;    /* launches that pass the filters, not yet in `totals` */

    /* The current run begins with the latest process, or with `line_range`. */
    uint64_t run_start_launch_count;
    uint64_t run_start_line;
    uint64_t first_process_launch_count; /* 0 until a process with launches has ended */
    uint64_t finished_process_count;     /* processes with launches that another has followed */
    uint64_t process_end_line;           /* of the latest failure or process start */

    VECTOR(struct device_memory *) devices; /* in order of first use */
    struct hash_map memory_by_device;       /* initialized only once there is a second device */
    const size_t *retained_mapping_count;   /* for mapping_table.retained_count */

    struct occurrence_list empty_maps; /* the latest zero-byte maps with no launch between them */
    uint64_t empty_maps_at_launch;     /* launch_count at the time of `empty_maps` */
    VECTOR(struct event) table_rows;   /* of the runtime's latest dump of its mapping table */
    struct recent_operation recent_operations[RECENT_OPERATION_CAPACITY]; /* a ring buffer */
};

/* Frees `rank` and all that it owns. */
void rank_state_free(struct rank_state *rank);

/* Starts the current run, and the memory peak, at the first line of `rank->line_range`. */
void rank_state_enter_line_range(struct rank_state *rank);

/* Ends the current process, if any, and starts a new run at `log_line`. */
void rank_state_start_process(struct rank_state *rank, uint64_t log_line);

/* Records that the current process ended at `log_line`. */
void rank_state_end_process(struct rank_state *rank, uint64_t log_line);

/* Records a zero-byte mapping, which may explain a later device fault. */
void rank_state_record_empty_map(struct rank_state *rank, const struct event *event);

/* Adds an EVENT_TABLE_ROW, and discards the rows of an earlier dump. */
void rank_state_add_table_row(struct rank_state *rank, const struct event *row);

/* Returns whether `rank` contains several runs in sequence, or several unlabeled ranks. */
bool rank_state_has_several_processes(const struct rank_state *rank);

/* Returns the latest ordered operation or wait. Its count is 0 if there is none. */
struct occurrence rank_state_get_last_operation(const struct rank_state *rank);

/* Sets `rank->memory` to the memory of `device`, which it creates on first use. */
COLD void rank_state_switch_device(struct rank_state *rank, uint64_t device);

/* Returns the live mapping that `free_event` removes when its key matches none on its device, and
 * sets `rank->memory` to the device that has it. Otherwise returns NULL, and marks the memory
 * totals as unknown. */
COLD struct mapping *rank_state_search_freed_mapping(struct rank_state *rank,
                                                     const struct event *free_event,
                                                     struct site_entry *site);

/* Returns the launches that pass the filters so far, including the provisional ones. */
static inline uint64_t rank_state_get_launch_total(const struct rank_state *rank)
{
    return rank->totals.values[METRIC_LAUNCHES] + rank->provisional_launch_count;
}

/* Returns the launch or wait that has `age` later ones. An unused entry is zeroed. */
static inline const struct recent_operation *rank_state_get_recent(const struct rank_state *rank,
                                                                   uint64_t age)
{
    return &rank->recent_operations[(rank->recent_count - 1 - age) % RECENT_OPERATION_CAPACITY];
}

/* Appends a launch at `site` to the ring buffer, or a wait if `site` is NULL. */
static inline void rank_state_record_recent(struct rank_state *rank, const struct event *event,
                                            const struct site_entry *site)
{
    rank->recent_operations[rank->recent_count++ % RECENT_OPERATION_CAPACITY] =
        (struct recent_operation){site, event->log_line, event->queue, event->flags};
}

static inline void rank_state_record_wait(struct rank_state *rank, const struct event *wait)
{
    rank_state_record_recent(rank, wait, NULL);
    rank->wait_location = wait->location;
}

/* Makes `event`, at `site`, the latest ordered operation. */
static inline void rank_state_record_latest(struct rank_state *rank, const struct event *event,
                                            struct site_entry *site)
{
    rank->latest_site = site;
    rank->latest_log_line = event->log_line;
}
