/* Writes the --save file. */
#include "io/tee_writer.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "io/file_writer.h"
#include "offlog/error.h"
#include "util/alloc.h"

struct tee_writer {
    const char *path;
    struct file_writer *writer;
    bool has_failed;
};

static void report_write_error(struct tee_writer *tee)
{
    if (!tee->has_failed)
        report_error("cannot save the log to '%s': %s", tee->path, strerror(errno));
    tee->has_failed = true;
}

struct tee_writer *tee_writer_open(const char *path)
{
    struct tee_writer *tee = xcalloc(1, sizeof *tee);
    tee->path = path;
    int descriptor = detach_hard_link(path)
                         ? open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, DEFFILEMODE)
                         : -1;
    if (descriptor < 0)
        report_write_error(tee);
    else
        tee->writer = file_writer_new(descriptor, path);
    return tee;
}

void tee_writer_write(struct tee_writer *tee, const char *bytes, size_t length)
{
    if (!tee->has_failed &&
        !file_writer_write(tee->writer, (struct string_view){bytes, bytes + length}, true))
        report_write_error(tee);
}

bool tee_writer_close(struct tee_writer *tee)
{
    if (tee->writer && !file_writer_close(tee->writer))
        report_write_error(tee);
    bool is_complete = !tee->has_failed;
    free(tee);
    return is_complete;
}
