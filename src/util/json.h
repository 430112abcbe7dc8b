/* Reads and writes JSON with cJSON, keeping 64-bit integers exact. */
#pragma once

#include <cjson/cJSON.h>
#include <stdint.h>
#include <stdio.h>

#include "util/arena.h"
#include "util/string_buffer.h"

/* The items are allocated from `arena`: malloc() and free() would take a quarter of the time. */
struct json_document {
    const cJSON *root;   /* NULL if the text is not one JSON value */
    uint64_t error_line; /* the line of the syntax error, if `root` is NULL */
    struct arena arena;
};

/* Parses `text` into `document`, which must then be released. A number with more digits than a
 * double holds exactly becomes a string, which json_read_number() accepts. */
void json_parse(struct json_document *document, struct string_view text);
void json_release(struct json_document *document);

/* Sets `*number` and returns true if `item` is a non-negative integer below UNKNOWN. */
bool json_read_number(const cJSON *item, uint64_t *number);

/* In the json_add functions, a NULL `key` appends to an array; any other must outlive the tree. A
 * NULL string or an UNKNOWN number becomes null. */

/* Adds `item` to `parent`, and returns `item`. */
cJSON *json_add(cJSON *parent, const char *key, cJSON *item);

void json_add_string(cJSON *parent, const char *key, const char *string);
void json_add_number(cJSON *parent, const char *key, uint64_t number);

/* Prints `root` and a newline to `out`, and frees `root`. */
void json_write(FILE *out, cJSON *root);

/* Appends the members of `object`, without its braces, and frees `object`. It lets cJSON quote the
 * strings of an object whose other members are encoded directly. */
void json_append_members(struct string_buffer *buffer, cJSON *object);
