/* Writes each enum schema_type. */
#include "storage/schema_writer.h"

#include "util/json.h"

static void add_set(cJSON *object, const struct schema_field *field, unsigned set)
{
    cJSON *array = json_add(object, field->key, cJSON_CreateArray());
    for (size_t i = 0; i < field->keys.count; i++) {
        if (set & 1U << i)
            json_add_string(array, NULL, key_list_get(field->keys, i));
    }
}

static void add_resources(cJSON *parent, const char *key, const struct resources *resources)
{
    cJSON *object = json_add(parent, key, cJSON_CreateObject());
    for (enum resource resource = 0; resource < RESOURCE_COUNT; resource++) {
        if (resources->values[resource] != UNKNOWN)
            json_add_number(object, resource_keys[resource], resources->values[resource]);
    }
}

static void add_range(cJSON *parent, const char *key, const struct range *range)
{
    if (range->min == UNKNOWN) {
        json_add(parent, key, cJSON_CreateNull());
        return;
    }
    cJSON *object = json_add(parent, key, cJSON_CreateObject());
    json_add_number(object, RANGE_MIN_KEY, range->min);
    json_add_number(object, RANGE_MAX_KEY, range->max);
}

static void add_field(cJSON *object, const struct schema_field *field, const void *member,
                      const struct summary *summary)
{
    const char *key = field->key;
    switch (field->type) {
    case SCHEMA_NUMBER:
        json_add_number(object, key, *(const uint64_t *)member);
        break;
    case SCHEMA_STRING:
        json_add_string(object, key, *(const char *const *)member);
        break;
    case SCHEMA_BOOL:
        json_add(object, key, cJSON_CreateBool(*(const bool *)member));
        break;
    case SCHEMA_CHOICE:
        json_add_string(object, key, key_list_get(field->keys, *(const unsigned *)member));
        break;
    case SCHEMA_SET:
        add_set(object, field, *(const unsigned *)member);
        break;
    case SCHEMA_RUNTIME:
        json_add_string(object, key, runtime_infos[*(const enum runtime *)member]->name);
        break;
    case SCHEMA_INPUT: {
        size_t input = *(const size_t *)member;
        json_add_string(object, key,
                        !summary || input == ANY_INPUT ? NULL : summary->inputs.items[input].name);
        break;
    }
    case SCHEMA_RANGE:
        add_range(object, key, member);
        break;
    case SCHEMA_RESOURCES:
        add_resources(object, key, member);
        break;
    case SCHEMA_ARRAY:
    case SCHEMA_OBJECT: {
        cJSON *child = *(cJSON *const *)member;
        if (child || !(field->flags & SCHEMA_OMIT_IF_NULL))
            json_add(object, key, child ? child : cJSON_CreateNull());
        break;
    }
    }
}

void schema_add_fields(cJSON *object, const struct schema_field *schema, const void *record,
                       const struct summary *summary)
{
    for (const struct schema_field *field = schema; field->key; field++)
        add_field(object, field, (const char *)record + field->offset, summary);
}

cJSON *schema_make_object(const struct schema_field *schema, const void *record,
                          const struct summary *summary)
{
    cJSON *object = check_allocation(cJSON_CreateObject());
    schema_add_fields(object, schema, record, summary);
    return object;
}
