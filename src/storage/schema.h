/* A schema maps the keys of a JSON object to the members of a struct, called its record. One schema
 * drives both schema_reader.c and schema_writer.c. */
#pragma once

#include <stddef.h>

#include "util/key_list.h"

/* Each comment gives the type of the record's member, and then its JSON value. */
enum schema_type {
    SCHEMA_NUMBER,    /* uint64_t: an integer, or null for UNKNOWN */
    SCHEMA_STRING,    /* const char *: a string, or null for NULL; interned when read */
    SCHEMA_BOOL,      /* bool: true or false */
    SCHEMA_CHOICE,    /* an enum or unsigned: the entry of `keys` with that index */
    SCHEMA_SET,       /* unsigned: an array with the entry of `keys` for each set bit */
    SCHEMA_RUNTIME,   /* enum runtime: its name */
    SCHEMA_INPUT,     /* size_t: the name of the input with that index, or null for ANY_INPUT */
    SCHEMA_RANGE,     /* struct range: an object, or null if it is empty */
    SCHEMA_RESOURCES, /* struct resources: an object with the known values */
    SCHEMA_ARRAY,     /* cJSON *: an array that the caller builds or reads, or null for NULL */
    SCHEMA_OBJECT,    /* cJSON *: an object that the caller builds or reads, or null for NULL */
};

/* The keys of a SCHEMA_RANGE object. */
#define RANGE_MIN_KEY "min"
#define RANGE_MAX_KEY "max"

/* Without flags, the reader rejects a key that is absent or has a value of the wrong type. */
enum schema_flag {
    /* An absent key reads as null. A key that is added after the first release needs this flag or
     * SCHEMA_UNCHECKED, so that older files stay valid. */
    SCHEMA_OPTIONAL = 1 << 0,
    SCHEMA_UNCHECKED = 1 << 1,    /* neither an absent key nor a wrong type is rejected */
    SCHEMA_DEFAULT_ONE = 1 << 2,  /* an absent number reads as 1 */
    SCHEMA_ON_DEMAND = 1 << 3,    /* read only by schema_read_member() */
    SCHEMA_WRITE_ONLY = 1 << 4,   /* derived from other keys, and never read */
    SCHEMA_OMIT_IF_NULL = 1 << 5, /* a NULL array or object is not written */
};

struct schema_field {
    const char *key; /* NULL ends a schema */
    size_t offset;   /* of the member in the record */
    enum schema_type type;
    unsigned flags;       /* a set of enum schema_flag */
    struct key_list keys; /* for SCHEMA_CHOICE and SCHEMA_SET */
};
