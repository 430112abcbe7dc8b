#include "cli/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/diagnostics.h"
#include "io/file_writer.h"
#include "util/alloc.h"
#include "util/path.h"

/* Reports `errno` for `path`, which is NULL for standard output. Returns false. */
static bool report_write_error(const char *path)
{
    if (path)
        report_error("cannot write '%s': %s", path, strerror(errno));
    else
        report_error("cannot write to standard output: %s", strerror(errno));
    return false;
}

static void remove_temp_file_and_raise(int signal_number)
{
    remove_temp_file();
    raise(signal_number);
}

/* Has the file at `path` removed if die() or a signal ends the process. */
static void register_temp_file(const char *path)
{
    static const int signal_numbers[] = {SIGINT, SIGTERM, SIGHUP};
    const struct sigaction action = {.sa_handler = remove_temp_file_and_raise,
                                     .sa_flags = SA_RESETHAND};
    set_temp_file_path(path);
    for (size_t i = 0; i < COUNT_OF(signal_numbers); i++) {
        struct sigaction current_action;
        sigaction(signal_numbers[i], NULL, &current_action);
        if (current_action.sa_handler == SIG_DFL)
            sigaction(signal_numbers[i], &action, NULL);
    }
}

static ssize_t write_compressed(void *writer, const char *bytes, size_t length)
{
    return file_writer_write(writer, (struct string_view){bytes, bytes + length}, false)
               ? (ssize_t)length
               : 0;
}

static int close_compressed(void *writer)
{
    return file_writer_close(writer) ? 0 : EOF;
}

/* Opens `path` with the open() `flags`; `output->path` selects the compression. Returns NULL and
 * sets errno on failure. */
static FILE *open_stream(const struct output_file *output, const char *path, int flags)
{
    int descriptor = open(path, O_WRONLY | O_CLOEXEC | flags, DEFFILEMODE);
    if (descriptor < 0)
        return NULL;
    if (get_compression_suffix_length(output->path) == 0)
        return check_allocation(fdopen(descriptor, "w"));
    return check_allocation(
        fopencookie(file_writer_new(descriptor, output->path), "w",
                    (cookie_io_functions_t){.write = write_compressed, .close = close_compressed}));
}

/* Frees the paths, and removes the temporary file unless it has been renamed. */
static void release_temp_file(struct output_file *output)
{
    set_temp_file_path(NULL);
    if (output->temp_path)
        unlink(output->temp_path);
    free(output->temp_path);
    free(output->target_path);
}

/* Creates a temporary file beside the target. `existing_status` is NULL if there is no target yet.
 * Returns NULL and sets errno on failure. */
static FILE *open_temp_file(struct output_file *output, const struct stat *existing_status)
{
    /* Replacing the target of a symbolic link keeps the link. */
    output->target_path =
        existing_status ? realpath(output->path, NULL) : check_allocation(strdup(output->path));
    if (!output->target_path || (existing_status && access(output->target_path, W_OK) != 0))
        return NULL;
    char *temp_path = xasprintf("%s.%ld.tmp", output->target_path, (long)getpid());
    FILE *stream = open_stream(output, temp_path, O_CREAT | O_EXCL);
    if (!stream) {
        free(temp_path);
        return NULL;
    }
    output->temp_path = temp_path;
    output->replaces_file = existing_status != NULL;
    register_temp_file(temp_path);
    if (existing_status)
        chmod(temp_path, existing_status->st_mode & ACCESSPERMS);
    return stream;
}

bool output_file_open(struct output_file *output, const char *path)
{
    *output = (struct output_file){.path = path, .stream = stdout};
    if (!path)
        return true;

    struct stat status;
    bool exists = stat(path, &status) == 0;
    /* Opening a directory fails with the right errno. */
    if (is_written_in_place(path) || (exists && S_ISDIR(status.st_mode)))
        output->stream = open_stream(output, path, O_APPEND);
    else
        output->stream = open_temp_file(output, exists ? &status : NULL);
    if (output->stream)
        return true;
    report_write_error(path);
    release_temp_file(output);
    return false;
}

bool output_file_close(struct output_file *output)
{
    bool is_written = (fflush(output->stream) == 0 && !ferror(output->stream)) || errno == EPIPE;
    if (!is_written)
        report_write_error(output->path);
    if (output->path && fclose(output->stream) != 0 && is_written && errno != EPIPE)
        is_written = report_write_error(output->path);
    if (is_written && output->temp_path && rename(output->temp_path, output->target_path) != 0)
        is_written = report_write_error(output->path);
    release_temp_file(output);
    return is_written;
}

void output_file_discard(struct output_file *output)
{
    fclose(output->stream);
    release_temp_file(output);
}

bool check_writable(const char *path)
{
    if (!path)
        return write(STDOUT_FILENO, "", 0) == 0 || errno != EBADF || report_write_error(NULL);
    if (is_written_in_place(path))
        return true;
    struct output_file output;
    if (!output_file_open(&output, path))
        return false;
    output_file_discard(&output);
    return true;
}

bool would_overwrite(const char *path, const char *other_path)
{
    if (!path || !other_path)
        return false;
    char *resolved_path = resolve_path(path);
    char *other_resolved_path = resolve_path(other_path);
    bool is_same_file = strcmp(resolved_path, other_resolved_path) == 0;
    free(resolved_path);
    free(other_resolved_path);
    return is_same_file && !is_written_in_place(path);
}

enum exit_code finish_stdout(void)
{
    return output_file_close(&(struct output_file){.stream = stdout}) ? EXIT_OK : EXIT_ERROR;
}
