/* Reads and validates each enum schema_type. */
#include "storage/schema_reader.h"

#include "model/site.h"
#include "util/json.h"

void schema_reader_init(struct schema_reader *reader)
{
    reader->invalid_key = NULL;
    hash_map_init(&reader->input_indexes, sizeof(size_t));
}

void schema_reader_release(struct schema_reader *reader)
{
    hash_map_release(&reader->input_indexes);
}

void schema_reject_key(struct schema_reader *reader, const char *key)
{
    if (!reader->invalid_key)
        reader->invalid_key = key;
}

/* cJSON's own lookup calls strcmp() for every member, which takes a sixth of the reading time. */
cJSON *json_find_member(const cJSON *object, const char *key)
{
    cJSON *item = object && object->type & cJSON_Object ? object->child : NULL;
    while (item && (item->string[0] != key[0] || strcmp(item->string, key) != 0))
        item = item->next;
    return item;
}

const char *json_intern_string(const cJSON *item)
{
    const char *string = cJSON_GetStringValue(item);
    return string ? intern_name(view_from_cstr(string)) : NULL;
}

static struct hash_key make_input_key(const char *interned_name)
{
    return (struct hash_key){{(uintptr_t)interned_name}};
}

void schema_register_input(struct schema_reader *reader, const char *name, size_t index)
{
    *(size_t *)hash_map_find_or_insert(&reader->input_indexes, make_input_key(name)) = index;
}

static size_t parse_input(const struct schema_reader *reader, const cJSON *item)
{
    const size_t *index =
        hash_map_find(&reader->input_indexes, make_input_key(json_intern_string(item)));
    return index ? *index : 0;
}

enum runtime schema_parse_runtime(struct schema_reader *reader, const char *name)
{
    for (enum runtime runtime = 0; name && runtime < RUNTIME_COUNT; runtime++) {
        if (strcmp(runtime_infos[runtime]->name, name) == 0)
            return runtime;
    }
    schema_reject_key(reader, "runtime");
    return 0;
}

/* True if `flags` accept `item`, which is absent (NULL) or has a value of the wrong type. */
static bool is_mismatch_allowed(unsigned flags, const cJSON *item)
{
    return flags & SCHEMA_UNCHECKED || (!item && flags & SCHEMA_OPTIONAL);
}

uint64_t schema_read_number(struct schema_reader *reader, const cJSON *object, const char *key,
                            unsigned flags)
{
    const cJSON *item = json_find_member(object, key);
    if (!item && flags & SCHEMA_DEFAULT_ONE)
        return 1;
    uint64_t number;
    if (json_read_number(item, &number))
        return number;
    if (!cJSON_IsNull(item) && !is_mismatch_allowed(flags, item))
        schema_reject_key(reader, key);
    return UNKNOWN;
}

/* Returns the value of `field`, or NULL if it is rejected because its type is not in
 * `json_types`. */
static cJSON *find_typed_item(struct schema_reader *reader, const struct schema_field *field,
                              const cJSON *object, int json_types)
{
    cJSON *item = json_find_member(object, field->key);
    if ((item && item->type & json_types) || is_mismatch_allowed(field->flags, item))
        return item;
    schema_reject_key(reader, field->key);
    return NULL;
}

static unsigned read_choice(struct schema_reader *reader, const struct schema_field *field,
                            const cJSON *object)
{
    const char *value = cJSON_GetStringValue(json_find_member(object, field->key));
    size_t index = key_list_find(field->keys, value);
    if (index != SIZE_MAX)
        return (unsigned)index;
    schema_reject_key(reader, field->key);
    return 0;
}

/* Reads a SCHEMA_SET. Ignores an unknown entry, which a later release may have written. */
static unsigned read_set(struct schema_reader *reader, const struct schema_field *field,
                         const cJSON *object)
{
    const cJSON *array = find_typed_item(reader, field, object, cJSON_Array);
    unsigned set = 0;
    for (const cJSON *item = array ? array->child : NULL; item; item = item->next) {
        size_t index = key_list_find(field->keys, cJSON_GetStringValue(item));
        set |= index == SIZE_MAX ? 0 : 1U << index;
    }
    return set;
}

static struct range read_range(struct schema_reader *reader, const struct schema_field *field,
                               const cJSON *parent)
{
    const cJSON *object = find_typed_item(reader, field, parent, cJSON_Object | cJSON_NULL);
    struct range range = {UNKNOWN, 0};
    if (cJSON_IsObject(object)) {
        range.min = schema_read_number(reader, object, RANGE_MIN_KEY, 0);
        range.max = schema_read_number(reader, object, RANGE_MAX_KEY, 0);
    }
    return range;
}

static struct resources read_resources(struct schema_reader *reader, const cJSON *object)
{
    struct resources resources;
    for (enum resource resource = 0; resource < RESOURCE_COUNT; resource++)
        resources.values[resource] =
            schema_read_number(reader, object, resource_keys[resource], SCHEMA_OPTIONAL);
    return resources;
}

static void read_field(struct schema_reader *reader, const struct schema_field *field,
                       const cJSON *object, void *member)
{
    switch (field->type) {
    case SCHEMA_NUMBER:
        *(uint64_t *)member = schema_read_number(reader, object, field->key, field->flags);
        break;
    case SCHEMA_STRING:
        *(const char **)member =
            json_intern_string(find_typed_item(reader, field, object, cJSON_String | cJSON_NULL));
        break;
    case SCHEMA_BOOL:
        *(bool *)member =
            cJSON_IsTrue(find_typed_item(reader, field, object, cJSON_True | cJSON_False));
        break;
    case SCHEMA_CHOICE:
        *(unsigned *)member = read_choice(reader, field, object);
        break;
    case SCHEMA_SET:
        *(unsigned *)member = read_set(reader, field, object);
        break;
    case SCHEMA_RUNTIME:
        *(enum runtime *)member = schema_parse_runtime(
            reader, cJSON_GetStringValue(json_find_member(object, field->key)));
        break;
    case SCHEMA_INPUT:
        *(size_t *)member = parse_input(reader, json_find_member(object, field->key));
        break;
    case SCHEMA_RANGE:
        *(struct range *)member = read_range(reader, field, object);
        break;
    case SCHEMA_RESOURCES:
        *(struct resources *)member = read_resources(reader, json_find_member(object, field->key));
        break;
    case SCHEMA_ARRAY:
        *(cJSON **)member = find_typed_item(reader, field, object, cJSON_Array);
        break;
    case SCHEMA_OBJECT:
        *(cJSON **)member = find_typed_item(reader, field, object, cJSON_Object);
        break;
    }
}

void schema_read_fields(struct schema_reader *reader, const struct schema_field *schema,
                        const cJSON *object, void *record)
{
    for (const struct schema_field *field = schema; field->key; field++) {
        if (!(field->flags & (SCHEMA_ON_DEMAND | SCHEMA_WRITE_ONLY)))
            read_field(reader, field, object, (char *)record + field->offset);
    }
}

/* Returns the field of `schema` for `member`, a member of `record`. */
static const struct schema_field *find_field(const struct schema_field *schema, const void *record,
                                             const void *member)
{
    size_t offset = (size_t)((const char *)member - (const char *)record);
    const struct schema_field *field = schema;
    while (field->key && field->offset != offset)
        field++;
    assert(field->key);
    return field;
}

void schema_read_member(struct schema_reader *reader, const struct schema_field *schema,
                        const cJSON *object, const void *record, void *member)
{
    read_field(reader, find_field(schema, record, member), object, member);
}

void schema_reject_member(struct schema_reader *reader, const struct schema_field *schema,
                          const void *record, const void *member)
{
    schema_reject_key(reader, find_field(schema, record, member)->key);
}
