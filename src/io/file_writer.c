/* Writes plain, gzip and zstd files. */
#include "io/file_writer.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

#include "util/alloc.h"
#include "util/blocking_io.h"

#define GZIP_SUFFIX ".gz"
#define ZSTD_SUFFIX ".zst"

struct file_writer {
    int descriptor;
    gzFile gzip;     /* NULL unless the format is gzip; owns `descriptor` */
    ZSTD_CCtx *zstd; /* NULL unless the format is zstd */
};

bool is_written_in_place(const char *path)
{
    struct stat status;
    return strncmp(path, "/dev/std", strlen("/dev/std")) == 0 ||
           strncmp(path, "/dev/fd/", strlen("/dev/fd/")) == 0 ||
           (stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode));
}

bool detach_hard_link(const char *path)
{
    struct stat status;
    if (is_written_in_place(path) || stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
        status.st_nlink < 2)
        return true;
    char *target = realpath(path, NULL);
    bool is_detached = target && access(target, W_OK) == 0 && unlink(target) == 0;
    if (is_detached) /* if this fails, the caller's open() creates the file */
        mknod(target, S_IFREG | (status.st_mode & ACCESSPERMS), 0);
    free(target);
    return is_detached;
}

size_t get_compression_suffix_length(const char *path)
{
    if (view_ends_with(view_from_cstr(path), GZIP_SUFFIX))
        return strlen(GZIP_SUFFIX);
    return view_ends_with(view_from_cstr(path), ZSTD_SUFFIX) ? strlen(ZSTD_SUFFIX) : 0;
}

/* Both formats use compression level 1, which is fast enough for a running job. */
struct file_writer *file_writer_new(int descriptor, const char *path)
{
    struct file_writer *writer = xcalloc(1, sizeof *writer);
    writer->descriptor = descriptor;
    if (view_ends_with(view_from_cstr(path), GZIP_SUFFIX)) {
        writer->gzip = check_allocation(gzdopen(descriptor, "w1"));
    } else if (view_ends_with(view_from_cstr(path), ZSTD_SUFFIX)) {
        writer->zstd = check_allocation(ZSTD_createCCtx());
        ZSTD_CCtx_setParameter(writer->zstd, ZSTD_c_compressionLevel, 1);
        ZSTD_CCtx_setParameter(writer->zstd, ZSTD_c_checksumFlag, 1);
    }
    return writer;
}

static bool write_zstd(struct file_writer *writer, struct string_view bytes,
                       ZSTD_EndDirective directive)
{
    ZSTD_inBuffer input = {bytes.start, view_length(bytes), 0};
    size_t unflushed_size;
    do {
        char compressed[32 * 1024];
        ZSTD_outBuffer output = {compressed, sizeof compressed, 0};
        unflushed_size = ZSTD_compressStream2(writer->zstd, &output, &input, directive);
        if (ZSTD_isError(unflushed_size)) {
            errno = ENOMEM; /* the only error that valid parameters allow */
            return false;
        }
        if (!write_all(writer->descriptor, compressed, output.pos))
            return false;
    } while (input.pos < input.size || (directive != ZSTD_e_continue && unflushed_size > 0));
    return true;
}

bool file_writer_write(struct file_writer *writer, struct string_view bytes, bool should_flush)
{
    size_t length = view_length(bytes);
    if (writer->zstd)
        return write_zstd(writer, bytes, should_flush ? ZSTD_e_flush : ZSTD_e_continue);
    if (writer->gzip)
        return gzfwrite(bytes.start, 1, length, writer->gzip) == length &&
               (!should_flush || gzflush(writer->gzip, Z_SYNC_FLUSH) == Z_OK);
    return write_all(writer->descriptor, bytes.start, length);
}

bool file_writer_close(struct file_writer *writer)
{
    bool succeeded = !writer->zstd || write_zstd(writer, view_from_cstr(""), ZSTD_e_end);
    succeeded &= writer->gzip ? gzclose(writer->gzip) == Z_OK : close(writer->descriptor) == 0;
    ZSTD_freeCCtx(writer->zstd);
    free(writer);
    return succeeded;
}
