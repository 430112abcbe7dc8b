/* The definition of struct pipeline, which the files of this directory share. */
#pragma once

#include "io/input_list.h"
#include "offlog/pipeline.h"
#include "parser/reader.h"

struct pipeline {
    struct pipeline_options options;
    struct input_list inputs;
    uint64_t first_free_rank; /* above every rank that an input's file name gives */
    bool is_one_named_file;   /* the only input is the only path, and not from a directory */

    struct filter *filter;
    struct step_marker *step_marker; /* NULL without --step */
    struct user_prefix *prefix;      /* NULL without --prefix */
    const struct scanner *scanner;
};
