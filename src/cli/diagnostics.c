#include "cli/diagnostics.h"

#include <stdio.h>
#include <unistd.h>

static bool is_muted;
static void (*fatal_cleanup)(void);
static const char *_Atomic temp_file_path;

static void print_message(const char *message)
{
    if (!is_muted)
        fprintf(stderr, "offlog: %s\n", message);
}

static void exit_with_message(const char *message)
{
    /* The lock is never released. It keeps other threads from exiting too, and ensures that none is
     * between an echo and its relay checkpoint. */
    flockfile(stderr);
    print_message(message);
    remove_temp_file();
    if (fatal_cleanup)
        fatal_cleanup();
    _exit(EXIT_ERROR); /* other threads may still be running, so skip the exit handlers */
}

void install_error_handlers(void)
{
    set_error_handlers((struct error_handlers){print_message, exit_with_message});
}

void mute_diagnostics(void)
{
    is_muted = true;
}

void set_fatal_cleanup(void (*cleanup)(void))
{
    fatal_cleanup = cleanup;
}

void set_temp_file_path(const char *path)
{
    temp_file_path = path;
}

void remove_temp_file(void)
{
    const char *path = temp_file_path;
    if (path)
        unlink(path);
}
