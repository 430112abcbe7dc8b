#include "cli/terminal.h"

#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "util/alloc.h"
#include "util/blocking_io.h"

enum { MIN_WIDTH_COLUMNS = 20, DEFAULT_WIDTH_COLUMNS = 80 };

/* A closed standard descriptor would be reused for the next file opened, which would then receive
 * text meant for the stream. Each is opened in the opposite mode, so that using it still fails. */
static void reserve_standard_descriptors(void)
{
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++) {
        if (fcntl(descriptor, F_GETFD) < 0)
            open("/dev/null", descriptor == STDIN_FILENO ? O_WRONLY : O_RDONLY);
    }
}

/* The write function of fopencookie(); `descriptor` points to an int. */
static ssize_t write_blocking(void *descriptor, const char *bytes, size_t length)
{
    return write_all(*(int *)descriptor, bytes, length) ? (ssize_t)length : 0;
}

void init_standard_streams(void)
{
    static int stdout_descriptor = STDOUT_FILENO;
    static int stderr_descriptor = STDERR_FILENO;
    reserve_standard_descriptors();
    cookie_io_functions_t functions = {.write = write_blocking};
    stdout = check_allocation(fopencookie(&stdout_descriptor, "w", functions));
    stderr = check_allocation(fopencookie(&stderr_descriptor, "w", functions));
    setvbuf(stderr, NULL, _IONBF, 0);
    if (isatty(STDOUT_FILENO))
        setvbuf(stdout, NULL, _IOLBF, 0);
}

/* Like fileno(), but also works for the streams of init_standard_streams(). */
static int get_stream_descriptor(FILE *stream)
{
    return stream == stdout ? STDOUT_FILENO : stream == stderr ? STDERR_FILENO : fileno(stream);
}

size_t get_terminal_width(FILE *stream)
{
    int descriptor = get_stream_descriptor(stream);
    if (!isatty(descriptor))
        return SIZE_MAX;
    struct winsize size;
    if (ioctl(descriptor, TIOCGWINSZ, &size) != 0 || size.ws_col == 0)
        return DEFAULT_WIDTH_COLUMNS;
    return size.ws_col < MIN_WIDTH_COLUMNS ? MIN_WIDTH_COLUMNS : size.ws_col;
}

bool is_ansi_terminal(FILE *stream)
{
    const char *type = getenv("TERM");
    return isatty(get_stream_descriptor(stream)) && !(type && strcmp(type, "dumb") == 0);
}
