/* Guesses from its keywords which totals an unrecognized runtime line may affect. */
#include <strings.h>

#include "pattern/grammar.h"
#include "util/alloc.h"

static const struct keyword {
    const char *stem;
    unsigned metrics;
} keywords[] = {
    {"kernel", LAUNCH_METRICS},
    {"launch", LAUNCH_METRICS},
    {"execut", LAUNCH_METRICS},
    {"copy", TRANSFER_METRICS},
    {"copied", TRANSFER_METRICS},
    {"transfer", TRANSFER_METRICS},
    {"moving", TRANSFER_METRICS},
    {"upload", TRANSFER_METRICS},
    {"download", TRANSFER_METRICS},
    {"submit", TRANSFER_METRICS},
    {"retriev", TRANSFER_METRICS},
    {"alloc", ALLOCATION_METRICS},
    {"free", ALLOCATION_METRICS},
    {"delet", ALLOCATION_METRICS},
    {"remov", ALLOCATION_METRICS},
    {"creat", ALLOCATION_METRICS},
    {"map entry", ALLOCATION_METRICS},
    {"bytes", TRANSFER_METRICS | ALLOCATION_METRICS},
    {"size=", TRANSFER_METRICS | ALLOCATION_METRICS},
};

unsigned guess_affected_metrics(struct string_view line)
{
    unsigned metrics = 0;
    for (; !view_is_empty(line); line.start++) {
        for (size_t i = 0; i < COUNT_OF(keywords); i++) {
            const char *stem = keywords[i].stem;
            if ((*line.start | 0x20) == *stem && view_length(line) >= strlen(stem) &&
                strncasecmp(line.start, stem, strlen(stem)) == 0)
                metrics |= keywords[i].metrics;
        }
    }
    return metrics;
}
