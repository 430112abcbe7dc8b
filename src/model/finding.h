/* A finding is a pattern in a log that indicates a likely bug or inefficiency in the program.
 * docs/reference/findings.md has the rule for each. */
#pragma once

#include "model/occurrence.h"
#include "util/vector.h"

enum finding_id {
#define FINDING(id, name, key, flags) id,
#include "model/findings.def"
#undef FINDING
    FINDING_COUNT,
};

/* A set of findings is an unsigned with one bit for each id. */
#define FINDING_BIT(id) (1U << (id))
static_assert(FINDING_COUNT <= sizeof(unsigned) * CHAR_BIT,
              "a set of findings fits in an unsigned");

enum finding_flag {
    FINDING_FLAG_BEFORE_COSTS = 1 << 0,   /* it is reported before findings that only cost time */
    FINDING_FLAG_CHANGES_RESULT = 1 << 1, /* a run with it differs from a run without it */
    FINDING_FLAG_KERNEL = 1 << 2,         /* its subject is a kernel, not a variable */
    /* A run has at most one, and the name in its occurrence is only an example. */
    FINDING_FLAG_ONCE_PER_RUN = 1 << 3,
    /* It depends on all ranks, so a saved one is discarded and detected again after a merge. */
    FINDING_FLAG_RECOMPUTED = 1 << 4,

    FINDING_FLAGS_CORRECTNESS = FINDING_FLAG_BEFORE_COSTS | FINDING_FLAG_CHANGES_RESULT,
};

struct finding_info {
    const char *key;
    unsigned flags; /* a set of enum finding_flag */
};

/* Indexed by enum finding_id. */
extern const struct finding_info finding_infos[FINDING_COUNT];

static inline bool has_finding_flag(enum finding_id id, enum finding_flag flag)
{
    return finding_infos[id].flags & flag;
}

struct finding {
    enum finding_id id;
    bool is_warning; /* otherwise it is informational */
    /* The costliest location, with the count and bytes summed over all locations. */
    struct occurrence occurrence;
    union { /* "locations" in JSON */
        uint64_t location_count;
        uint64_t outlier_rank_count; /* rank-outlier */
    };
    unsigned models;                      /* the programming models, as a set of enum event_flag */
    struct stored_message stored_message; /* from a saved summary that lacks the parameters */
    uint64_t other_summary_count;         /* further summaries that add to the count and bytes */
    union {
        uint64_t mapping_count;     /* repeated-transfer: how often the array was mapped */
        uint64_t block;             /* serial-kernel: the largest number of threads */
        struct resources resources; /* register-spill */
        struct {                    /* rank-outlier: the rank that is farthest from the median */
            uint64_t rank;
            uint64_t value; /* launches or transferred bytes, according to occurrence.kind */
            uint64_t median;
        } outlier;
    };
};

/* In a summary, warnings come first, and then the order is by cost. */
DEFINE_VECTOR(finding_list, struct finding);
