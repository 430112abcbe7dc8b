/* The standard streams, and the terminal that they may be connected to. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

/* Opens /dev/null on each closed standard descriptor, and replaces `stdout` and `stderr` with
 * streams that lose nothing if their descriptor has O_NONBLOCK. fileno() fails on those streams. */
void init_standard_streams(void);

/* Returns the number of columns that text on `stream` should fit, or SIZE_MAX for no terminal. */
size_t get_terminal_width(FILE *stream);

/* Returns whether `stream` is a terminal that supports ANSI escape sequences. */
bool is_ansi_terminal(FILE *stream);
