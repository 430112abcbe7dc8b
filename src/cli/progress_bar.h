/* A progress bar on stderr, which appears only if reading takes a noticeable time. */
#pragma once

#include "offlog/pipeline.h"

struct progress_bar {
    uint64_t next_draw_ms;
    bool is_visible;
};

/* Initializes `bar`, and returns a listener that draws it. */
struct progress_listener progress_bar_start(struct progress_bar *bar);
