/* The commands. Each is defined in a cmd_*.c file, and has a row in the table in main.c. */
#pragma once

#include "cli/options.h"

/* The arguments of a command, after its options have been stored. */
struct command_line {
    struct operands operands;
    /* The NULL-terminated arguments after "--". NULL without "--", or unless `accepts_job` is
     * set. */
    char **job_argv;
    /* False after an invalid option. The command is still called, to report the other errors and to
     * drain a pipe on standard input. */
    bool is_valid;
};

enum { MAX_USAGE_LINES = 2 };

struct command {
    const char *name;
    const char *summary;                    /* one line, for the list of commands */
    const char *usage[MAX_USAGE_LINES + 1]; /* NULL-terminated */
    const char *description;                /* paragraphs, without a final newline */
    const struct option_spec *options;
    bool accepts_job;                                        /* "--" starts a program to run */
    int (*execute)(const struct command_line *command_line); /* returns the exit code */
};

extern const struct command convert_command;
extern const struct command diff_command;
extern const struct command env_command;
extern const struct command explain_command;
extern const struct command gate_command;
extern const struct command run_command;
extern const struct command summarize_command;
