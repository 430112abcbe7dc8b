/* The handlers for report_error() and die(), which print on stderr. */
#pragma once

#include "offlog/error.h"

/* Makes report_error() print "offlog: MESSAGE". die() also cleans up and exits with EXIT_ERROR. */
void install_error_handlers(void);

/* Makes report_error() and die() print nothing. */
void mute_diagnostics(void);

/* Sets a function for die() to call before it exits, or NULL. It must not allocate. */
void set_fatal_cleanup(void (*cleanup)(void));

/* Sets the temporary output file that die() removes, or NULL for none. */
void set_temp_file_path(const char *path);

/* Removes the file of set_temp_file_path(). Async-signal-safe. */
void remove_temp_file(void);
