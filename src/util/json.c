#include "util/json.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "util/alloc.h"
#include "util/checked_math.h"

enum { MAX_EXACT_DIGITS = 15 }; /* a double holds every integer with this many digits */

static _Thread_local struct arena *parse_arena; /* NULL outside json_parse() */

static void *allocate_item(size_t size)
{
    return parse_arena ? arena_allocate(parse_arena, size) : malloc(size);
}

static void free_item(void *item)
{
    if (!parse_arena)
        free(item);
}

/* cJSON's hooks are global, so they are set before any thread starts. */
__attribute__((constructor)) static void install_hooks(void)
{
    cJSON_InitHooks(&(cJSON_Hooks){allocate_item, free_item});
}

static bool is_number_character(char c)
{
    return is_digit(c) || c == '.' || c == 'e' || c == 'E' || c == '+' || c == '-';
}

/* Advances `remaining`, which starts with a quote, past that JSON string. */
static void skip_string(struct string_view *remaining)
{
    for (remaining->start++; !view_is_empty(*remaining) && *remaining->start != '"';
         remaining->start++)
        remaining->start += *remaining->start == '\\' && view_length(*remaining) > 1;
    remaining->start += !view_is_empty(*remaining);
}

/* Returns false if `text` has no number longer than MAX_EXACT_DIGITS. It samples every 16th
 * character, since such a number must include one of those. */
static bool may_have_long_number(struct string_view text)
{
    for (size_t offset = MAX_EXACT_DIGITS; offset < view_length(text);
         offset += MAX_EXACT_DIGITS + 1) {
        struct string_view after = {text.start + offset, text.end};
        size_t length = view_length(view_consume_while(&after, is_number_character));
        for (size_t distance = 1; length > 0 && distance <= MAX_EXACT_DIGITS &&
                                  is_number_character(text.start[offset - distance]);
             distance++)
            length++;
        if (length > MAX_EXACT_DIGITS)
            return true;
    }
    return false;
}

/* Returns a NUL-terminated copy of `text` with quotes around each long number, which cJSON would
 * round to a double. */
static struct string_buffer quote_long_numbers(struct string_view text)
{
    struct string_buffer copy = {0};
    const char *copied_end = text.start;
    bool needs_scan = may_have_long_number(text);
    for (struct string_view remaining = text; needs_scan && !view_is_empty(remaining);) {
        if (*remaining.start == '"') {
            skip_string(&remaining);
            continue;
        }
        struct string_view number = view_consume_while(&remaining, is_number_character);
        remaining.start += view_is_empty(number);
        if (view_length(number) <= MAX_EXACT_DIGITS)
            continue;
        buffer_append(&copy, (struct string_view){copied_end, number.start});
        buffer_append(&copy, view_from_cstr("\""));
        buffer_append(&copy, number);
        buffer_append(&copy, view_from_cstr("\""));
        copied_end = number.end;
    }
    buffer_append(&copy, (struct string_view){copied_end, text.end});
    const char terminator = '\0';
    buffer_append(&copy, (struct string_view){&terminator, &terminator + 1});
    return copy;
}

void json_parse(struct json_document *document, struct string_view text)
{
    struct string_buffer quoted = quote_long_numbers(text);
    const char *end = quoted.bytes;
    document->arena = (struct arena){0};
    parse_arena = &document->arena;
    document->root = cJSON_ParseWithLengthOpts(quoted.bytes, quoted.length, &end, true);
    parse_arena = NULL;
    document->error_line = 1;
    for (const char *cursor = quoted.bytes; !document->root && cursor < end; cursor++)
        document->error_line += *cursor == '\n';
    buffer_release(&quoted);
}

void json_release(struct json_document *document)
{
    arena_release(&document->arena);
}

bool json_read_number(const cJSON *item, uint64_t *number)
{
    if (cJSON_IsNumber(item)) {
        double value = item->valuedouble;
        *number = value >= 0 && value < 0x1p53 ? (uint64_t)value : UNKNOWN;
        return *number != UNKNOWN && (double)*number == value;
    }
    const char *digits = cJSON_GetStringValue(item);
    if (!digits || !is_digit(*digits) || strlen(digits) <= MAX_EXACT_DIGITS)
        return false;
    char *end;
    errno = 0;
    *number = strtoull(digits, &end, 10);
    return !*end && errno == 0 && *number != UNKNOWN;
}

cJSON *json_add(cJSON *parent, const char *key, cJSON *item)
{
    if (key)
        cJSON_AddItemToObjectCS(parent, key, check_allocation(item));
    else
        cJSON_AddItemToArray(parent, check_allocation(item));
    return item;
}

void json_add_string(cJSON *parent, const char *key, const char *string)
{
    json_add(parent, key, string ? cJSON_CreateString(string) : cJSON_CreateNull());
}

/* cJSON's own numbers are doubles, which would round a large count of bytes. */
void json_add_number(cJSON *parent, const char *key, uint64_t number)
{
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRIu64, number);
    json_add(parent, key, number == UNKNOWN ? cJSON_CreateNull() : cJSON_CreateRaw(digits));
}

void json_write(FILE *out, cJSON *root)
{
    char *json = check_allocation(cJSON_Print(root));
    fputs(json, out);
    fputc('\n', out);
    cJSON_free(json);
    cJSON_Delete(root);
}

void json_append_members(struct string_buffer *buffer, cJSON *object)
{
    char *json = check_allocation(cJSON_PrintUnformatted(object));
    buffer_append(buffer, (struct string_view){json + 1, json + strlen(json) - 1});
    cJSON_free(json);
    cJSON_Delete(object);
}
