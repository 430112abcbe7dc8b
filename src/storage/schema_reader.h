/* Converts JSON to a record, as its schema specifies. Reading continues after an error, with null
 * values, and the first invalid key is kept. An `object` may be NULL or of another JSON type; then
 * every key is absent. */
#pragma once

#include <cjson/cJSON.h>

#include "model/runtime_info.h"
#include "storage/schema.h"
#include "util/hash_map.h"

struct schema_reader {
    const char *invalid_key;       /* the first key that was rejected, or NULL */
    struct hash_map input_indexes; /* for SCHEMA_INPUT: from an interned name to a size_t */
};

void schema_reader_init(struct schema_reader *reader);
void schema_reader_release(struct schema_reader *reader);

/* Makes SCHEMA_INPUT read the interned `name` as `index`. An unregistered name reads as 0. */
void schema_register_input(struct schema_reader *reader, const char *name, size_t index);

/* Sets the members of `record` from `object`, except those that are on demand or write-only. */
void schema_read_fields(struct schema_reader *reader, const struct schema_field *schema,
                        const cJSON *object, void *record);

/* Sets one `member` of `record` from `object`. */
void schema_read_member(struct schema_reader *reader, const struct schema_field *schema,
                        const cJSON *object, const void *record, void *member);

/* Rejects the key of `member`, a member of `record` whose value is inconsistent. */
void schema_reject_member(struct schema_reader *reader, const struct schema_field *schema,
                          const void *record, const void *member);

/* Records `key` as invalid, unless an earlier key was. */
void schema_reject_key(struct schema_reader *reader, const char *key);

/* Reads `key` as a SCHEMA_NUMBER with `flags`, for a key that comes from a descriptor table. */
uint64_t schema_read_number(struct schema_reader *reader, const cJSON *object, const char *key,
                            unsigned flags);

/* Returns the runtime called `name`, which may be NULL. Rejects the key "runtime" if there is
 * none. */
enum runtime schema_parse_runtime(struct schema_reader *reader, const char *name);

/* Returns the value of `key` in `object`, or NULL. */
cJSON *json_find_member(const cJSON *object, const char *key);

/* Returns the interned string in `item`, or NULL if `item` is not a string or is empty. */
const char *json_intern_string(const cJSON *item);
