/* The summary JSON format, in both directions. Users store it and scripts read it, so keys may be
 * added, but never changed or removed. storage/summary_fields.c lists the keys. */
#pragma once

#include <stdio.h>

#include "offlog/summary.h"
#include "util/json.h"

enum { SUMMARY_FORMAT_VERSION = 1 };

/* Reads the output of summary_write_json() from any release, as far as merging needs it. Returns
 * NULL, or why `json` is rejected. In both cases the caller must release `summary`. */
const char *summary_read_json(struct string_view json, struct summary *summary);

void summary_write_json(FILE *out, const struct summary *summary);

/* The functions below add one object of the summary format to another report's JSON. A NULL `key`
 * appends to an array. */

/* A value that a profiler rounded is stored as null. */
void json_add_site(cJSON *parent, const char *key, const struct site *site);

void json_add_error(cJSON *array, const struct summary *summary, const struct failure *failure);
void json_add_finding(cJSON *array, const struct summary *summary, const struct finding *finding);

/* Returns the added item, which is null if `occurrence->count` is 0. */
cJSON *json_add_occurrence(cJSON *parent, const char *key, const struct summary *summary,
                           const struct occurrence *occurrence);
