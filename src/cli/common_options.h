/* The options that several commands share, as tables to include in a command's own. */
#pragma once

#include "cli/options.h"
#include "offlog/pipeline.h"

enum color_mode { COLOR_AUTO, COLOR_ALWAYS, COLOR_NEVER };

/* Each string is the option's argument, or NULL if the option is absent. */
struct common_options {
    const char *help, *output, *top, *color, *recorded, *step, *steps;
    const char *threads, *prefix, *save, *quiet;
    const char *filters[FILTER_COUNT];
    size_t color_mode;        /* enum color_mode */
    unsigned recorded_groups; /* a bit for each group of metrics that --recorded names */
};

/* Set by parse_options(). */
extern struct common_options common_options;

extern const struct option_spec help_option_specs[];
extern const struct option_spec style_option_specs[];       /* --top and --color */
extern const struct option_spec report_option_specs[];      /* -o, --top, --color and --recorded */
extern const struct option_spec name_filter_option_specs[]; /* --kernel and --variable */
extern const struct option_spec filter_option_specs[];      /* location, rank, device and steps */
extern const struct option_spec input_option_specs[];

/* Returns the value of -o, or NULL for standard output. */
const char *get_output_path(void);

/* Converts `options` and the environment to `*pipeline_options`. Reports an invalid --steps and
 * returns false. */
bool parse_pipeline_options(const struct common_options *options,
                            struct pipeline_options *pipeline_options);
