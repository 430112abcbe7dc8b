#include "grammars/common/timestamps.h"

#include <time.h>

#include "util/alloc.h"

#define CTIME "??? ??? # #:#:# #"

enum { GITLAB_PREFIX_LENGTH = sizeof "2024-05-30T14:30:00.000000Z 00E+" - 1 };

static const char *const gitlab_timestamps[] = {"#-#-#T#:#:#.#Z @?{?+}...", NULL};

/* GitHub Actions, ts '%FT%.T' */
static const char *const iso_timestamps[] = {"#-#-#T#:#:#{?.#}{?Z}{?+#:#}{?-#:#} ...", NULL};

static const char *const other_timestamps[] = {
    "[#.# r{rank}] ...",                 /* offlog run, under a launcher */
    "[#-#-#T#:#:#{?.#}{?Z}] ...",        /* Jenkins */
    "{?[}#-#-# #:#:#{?.#}{?,#}{?]} ...", /* ts '%F %T', most loggers */
    "{?[}#:#:#{?.#}{?]} ...",            /* ts -s */
    "{?[}{? }#.#{?]} ...",               /* ts '%.s', monotonic seconds */
    "??? # #:#:#{?.#} ...",              /* ts */
    NULL,
};

static const char *const open_mpi_timestamps[] = {CTIME "...", "[" CTIME "]...", NULL};

static bool is_bracket_or_blank(char c)
{
    return c == '[' || is_blank(c);
}

static bool is_seconds_character(char c)
{
    return !strchr(".,]Z+", c);
}

struct timestamp_text split_timestamp(struct string_view text)
{
    view_consume_while(&text, is_bracket_or_blank);
    struct timestamp_text timestamp = {.seconds = view_consume_while(&text, is_seconds_character)};
    if (view_skip_prefix(&text, ".") || view_skip_prefix(&text, ","))
        timestamp.fraction = view_consume_while(&text, is_digit);
    while (view_is_empty(timestamp.fraction) && view_ends_with(timestamp.seconds, " "))
        timestamp.seconds.end--;
    return timestamp;
}

uint64_t parse_timestamp_seconds(const char *seconds)
{
    struct string_view remaining = view_from_cstr(seconds);
    uint64_t number = consume_number(&remaining);
    if (view_is_empty(remaining))
        return number;

    static const char *const formats[] = {"%Y-%m-%dT%T", "%Y-%m-%d %T", "%a %b %d %T %Y",
                                          "%b %d %T", "%T"};
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        struct tm parts = {.tm_year = 70, .tm_mday = 1};
        if (strptime(seconds, formats[i], &parts) && parts.tm_year >= 70)
            return (uint64_t)timegm(&parts);
    }
    return UNKNOWN;
}

static bool match_timestamp_patterns(struct parser *parser, const char *const *patterns)
{
    const char *start = parser->remaining.start;
    if (!match_any_pattern(parser, patterns))
        return false;
    parser->timestamp = split_timestamp((struct string_view){start, parser->remaining.start});
    return true;
}

bool match_iso_timestamp(struct parser *parser)
{
    struct string_view line = parser->remaining;
    return match_timestamp_patterns(parser, consume_gitlab_prefix(&line) ? gitlab_timestamps
                                                                         : iso_timestamps);
}

bool match_timestamp(struct parser *parser)
{
    return match_iso_timestamp(parser) || match_timestamp_patterns(parser, other_timestamps);
}

bool match_open_mpi_timestamp(struct parser *parser)
{
    return match_timestamp_patterns(parser, open_mpi_timestamps);
}

enum gitlab_line_kind consume_gitlab_prefix(struct string_view *line)
{
    if (view_length(*line) < GITLAB_PREFIX_LENGTH)
        return NOT_GITLAB;
    const char *end = line->start + GITLAB_PREFIX_LENGTH;
    const char *stream = end - strlen("Z 00E+");
    if (stream[0] != 'Z' || stream[1] != ' ' || !is_hex_digit(stream[2]) ||
        !is_hex_digit(stream[3]) || (stream[4] != 'O' && stream[4] != 'E') ||
        (stream[5] != ' ' && stream[5] != '+') || !is_digit(*line->start))
        return NOT_GITLAB;
    line->start = end;
    return stream[5] == '+' ? GITLAB_CONTINUATION : GITLAB_START;
}
