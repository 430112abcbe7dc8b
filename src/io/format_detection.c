/* The magic bytes of the known formats, and the tests for summaries and binary data. */
#include "io/format_detection.h"

#include "io/stream.h"
#include "util/alloc.h"

#define UTF16_UNSUPPORTED_REASON "it is UTF-16 text; convert it with: iconv -f UTF-16 -t UTF-8"

static const struct file_format formats[] = {
    {"\x1f\x8b", .codec = &gzip_codec},
    {"\x28\xb5\x2f\xfd", .codec = &zstd_codec},
    {"\x50\x2a\x4d\x18", .codec = &zstd_codec, .ignored_bits = 0x0f}, /* a skippable frame */
    {"\xfd\x37zXZ", "it is compressed with xz; decompress it with: xz -dc"},
    {"BZh", "it is compressed with bzip2; decompress it with: bzip2 -dc"},
    {"PK\x03\x04", "it is a zip archive; extract it with: unzip -p"},
    {"\xff\xfe", UTF16_UNSUPPORTED_REASON},
    {"\xfe\xff", UTF16_UNSUPPORTED_REASON},
};

/* Returns whether `head` and the magic of `format` are equal, up to the length of the shorter. */
static bool matches_magic_prefix(struct string_view head, const struct file_format *format)
{
    size_t length = strnlen(format->magic, view_length(head));
    return length == 0 || ((*head.start & ~format->ignored_bits) == *format->magic &&
                           memcmp(head.start + 1, format->magic + 1, length - 1) == 0);
}

const struct file_format *detect_format(struct string_view head)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (view_length(head) >= strlen(formats[i].magic) &&
            matches_magic_prefix(head, &formats[i]))
            return &formats[i];
    }
    return NULL;
}

static bool is_space(char c)
{
    return is_blank(c) || c == '\r' || c == '\n';
}

/* If `head` starts a JSON object, advances it to the first key and returns true. */
static bool skip_object_start(struct string_view *head)
{
    view_skip_prefix(head, "\xef\xbb\xbf");
    view_consume_while(head, is_space);
    bool is_object = view_skip_prefix(head, "{");
    view_consume_while(head, is_space);
    return is_object;
}

bool is_summary_start(struct string_view head)
{
    /* "allocations" is the first key if a tool has sorted the keys. */
    return skip_object_start(&head) && (view_starts_with(head, "\"format_version\"") ||
                                        view_starts_with(head, "\"allocations\""));
}

bool is_binary_data(struct string_view head)
{
    size_t nul_count = 0;
    size_t control_count = 0;
    for (const char *c = head.start; c < head.end; c++) {
        nul_count += *c == '\0';
        control_count += *c > '\0' && *c < ' ' && !strchr("\a\b\t\n\v\f\r\033", *c);
    }
    /* A log may have NUL bytes too: a hole, or one on each line. In random data, 9% of the bytes
     * are control characters. */
    enum { TEXT_BYTES_PER_CONTROL = 32 };
    return nul_count > 0 && control_count * TEXT_BYTES_PER_CONTROL > view_length(head) - nul_count;
}

bool needs_more_bytes_to_detect(struct string_view head)
{
    size_t length = view_length(head);
    struct string_view remaining = head;
    if (length < STREAM_PEEK_SIZE && skip_object_start(&remaining))
        return true;
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (length < strlen(formats[i].magic) && matches_magic_prefix(head, &formats[i]))
            return true;
    }
    return false;
}
