/* Applies the step iterator to the range of --steps. */
#include "analysis/steps/step_ranges.h"

#include <stdlib.h>

#include "analysis/steps/step_iterator.h"
#include "util/alloc.h"

struct step_line_ranges {
    struct step_source source;
    struct step_range steps;
};

struct step_line_ranges *step_line_ranges_new(const struct operation_log *log,
                                              const struct time_loop *loop, struct step_range steps)
{
    struct step_line_ranges *ranges = xcalloc(1, sizeof *ranges);
    step_source_init(&ranges->source, log, loop);
    ranges->steps = steps;
    return ranges;
}

void step_line_ranges_free(struct step_line_ranges *ranges)
{
    if (!ranges)
        return;
    step_source_release(&ranges->source);
    free(ranges);
}

struct line_range step_line_ranges_find(const struct step_line_ranges *ranges, size_t input,
                                        uint64_t label)
{
    if (!ranges)
        return (struct line_range){1, UNKNOWN};
    struct step_iterator iterator;
    step_iterator_init(&iterator, &ranges->source, input, label);
    return step_iterator_find_lines(&iterator, ranges->steps);
}
