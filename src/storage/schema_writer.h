/* Converts a record to JSON, as its schema specifies. */
#pragma once

#include <cjson/cJSON.h>

#include "offlog/summary.h"
#include "storage/schema.h"

/* Adds the fields of `record` to `object`, which takes ownership of each cJSON member. `summary`
 * provides the input names; it may be NULL if `schema` has no SCHEMA_INPUT. */
void schema_add_fields(cJSON *object, const struct schema_field *schema, const void *record,
                       const struct summary *summary);

/* Returns a new object with schema_add_fields() applied. */
cJSON *schema_make_object(const struct schema_field *schema, const void *record,
                          const struct summary *summary);
