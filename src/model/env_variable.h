/* An environment variable that controls a runtime's logging. */
#pragma once

enum detail_level { DETAIL_LOW, DETAIL_NORMAL, DETAIL_HIGH, DETAIL_LEVEL_COUNT };

/* When offlog sets a variable. */
enum env_purpose {
    ENV_LOGGING, /* always */
    ENV_TIMES,   /* with --times */
    ENV_PROFILE, /* with --profile; a NULL value stands for the profile's path */
    ENV_NEVER,   /* it is only validated */
};

enum { MAX_ENV_NAMES = 3 };

struct env_variable {
    /* The current name, and then those of older versions. A row without names ends a table. */
    const char *names[MAX_ENV_NAMES + 1];
    const char *values[DETAIL_LEVEL_COUNT]; /* by enum detail_level; NULL leaves it unset */
    const char *description;
    enum env_purpose purpose;
    /* Optional: returns how the user's `value` harms the log, as the rest of a sentence that starts
     * with NAME=VALUE, or NULL if it does not. */
    const char *(*validate)(const char *value);
};
