/* The environment variables that enable a job's logging, and the options that select them. */
#pragma once

#include <stdint.h>

#include "cli/options.h"
#include "util/vector.h"

extern const struct option_spec logging_option_specs[];

struct env_assignment {
    const char *name;
    const char *value;
    const char *description; /* NULL for an older name of the previous variable */
    bool is_user_set;        /* it is already in the environment, and is not overridden */
};

DEFINE_VECTOR(env_assignment_list, struct env_assignment);

/* Returns the value of --profile, with %r unexpanded, or NULL. */
const char *get_profile_pattern(void);

/* Returns the assignments that `logging_option_specs` select for `rank`, which may be UNKNOWN. On
 * the first rank, warns about user-set values that would disable the log or make it incomplete. The
 * caller releases the list. */
struct env_assignment_list list_logging_assignments(uint64_t rank);

/* Applies list_logging_assignments() to this process's environment, which the job inherits.
 * Returns the assignments as space-separated NAME=VALUE words, for the header of a run log. */
const char *enable_logging(uint64_t rank);
