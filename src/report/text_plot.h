/* The plot of device memory in Unicode block characters, for text and Markdown. */
#pragma once

#include <stdio.h>

#include "model/memory_usage.h"

/* Writes `memory->plot` with its axes, in at most `max_width` terminal columns. */
void write_text_plot(FILE *out, const struct memory_usage *memory, size_t max_width);
