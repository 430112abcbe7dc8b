/* What summarizer.c, which adds logs, shares with summary_merge.c, which adds saved summaries. */
#pragma once

#include "analysis/aggregator.h"
#include "analysis/findings/findings.h"
#include "analysis/memory/memory_summary.h"
#include "analysis/steps/phase_totals.h"
#include "analysis/summarizer.h"

struct summarizer {
    struct summary summary;
    struct summary_options options;
    struct aggregator aggregator;
    struct memory_accumulator memory;
    struct execution_info execution;
    struct saved_findings saved_findings;
    struct time_loop_list loops;           /* one for each rank or saved summary that has a loop */
    ORDERED_MAP(struct rank_totals) ranks; /* becomes summary.ranks */
    bool has_saved_filters; /* a saved summary has filters that logs would not be read with */
};

/* Adds `coverage`, an array indexed by enum runtime. */
void summarizer_add_coverage(struct summarizer *summarizer, const struct coverage *coverage);

/* Adds unrecognized `lines`, the first of which is in the input with the index `input`. */
void summarizer_add_unrecognized(struct summarizer *summarizer, struct unrecognized_lines lines,
                                 size_t input);

/* Adds a labeled `rank` to the one with the same label, if any. An unlabeled rank is always new. */
void summarizer_add_rank(struct summarizer *summarizer, const struct rank_totals *rank);

/* Implements consumer.add_saved. `context` is the summarizer. */
const char *summarizer_add_saved(void *context, const struct summary *saved, const char *path,
                                 uint64_t first_rank);
