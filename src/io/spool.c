/* Creates, appends to and reads a temporary file. */
#include "io/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "offlog/error.h"
#include "util/alloc.h"

struct spool {
    const char *directory;
    FILE *file;
    char *path; /* NULL after an error */
};

static void report_write_error(struct spool *spool)
{
    report_error("cannot write a temporary file in '%s': %s; set TMPDIR", spool->directory,
                 strerror(errno));
    free(spool->path);
    spool->path = NULL;
}

struct spool *spool_new(void)
{
    struct spool *spool = xcalloc(1, sizeof *spool);
    const char *directory = getenv("TMPDIR");
    spool->directory = directory && *directory ? directory : P_tmpdir;
    char *name = xasprintf("%s/offlog-XXXXXX", spool->directory);
    int descriptor = mkostemp(name, O_CLOEXEC);
    if (descriptor < 0) {
        report_write_error(spool);
    } else {
        unlink(name);
        spool->file = check_allocation(fdopen(descriptor, "w"));
        spool->path = xasprintf("/proc/self/fd/%d", descriptor);
    }
    free(name);
    return spool;
}

void spool_write(struct spool *spool, const char *bytes, size_t length)
{
    if (spool->path && (fwrite(bytes, 1, length, spool->file) != length || fflush(spool->file)))
        report_write_error(spool);
}

void spool_read(const struct spool *spool, uint64_t offset, void *bytes, size_t length)
{
    if (pread(fileno(spool->file), bytes, length, (off_t)offset) != (ssize_t)length)
        die("cannot read a temporary file");
}

const char *spool_get_path(const struct spool *spool)
{
    return spool->path;
}

void spool_free(struct spool *spool)
{
    if (!spool)
        return;
    if (spool->file)
        fclose(spool->file);
    free(spool->path);
    free(spool);
}
