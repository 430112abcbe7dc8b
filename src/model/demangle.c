#include "model/demangle.h"

#include <stdlib.h>

#if __has_include(<libiberty/demangle.h>)
#include <libiberty/demangle.h>
#else
#include <demangle.h> /* from binutils-devel on RHEL and SLES */
#endif

#include "util/intern.h"
#include "util/string_buffer.h"

static void append_scope(struct string_buffer *name, struct string_view scope)
{
    if (name->length > 0)
        buffer_append(name, view_from_cstr("::"));
    buffer_append(name, scope);
}

/* Appends an Itanium C++ `symbol` to `name`. Returns false if it is not one. */
static bool decode_cxx(struct string_view symbol, struct string_buffer *name)
{
    if (!view_starts_with(symbol, "_Z"))
        return false;
    struct string_buffer mangled = {0};
    buffer_append(&mangled, symbol);
    /* DMGL_NO_OPTS omits the parameter list. */
    char *demangled = cplus_demangle_v3(buffer_get_cstr(&mangled), DMGL_NO_OPTS);
    bool is_decoded = demangled != NULL;
    if (is_decoded)
        append_scope(name, view_from_cstr(demangled));
    free(demangled);
    buffer_release(&mangled);
    return is_decoded;
}

/* Appends a `symbol` of the form __MODULE_MOD_PROCEDURE to `name`. Returns false for any other. */
static bool decode_gfortran(struct string_view symbol, struct string_buffer *name)
{
    const char *separator = view_skip_prefix(&symbol, "__") ? view_find(symbol, "_MOD_") : NULL;
    if (!separator)
        return false;
    append_scope(name, (struct string_view){symbol.start, separator});
    append_scope(name, (struct string_view){separator + strlen("_MOD_"), symbol.end});
    return true;
}

/* Returns whether `c` continues a name in a flang symbol, where an uppercase letter ends it. */
static bool is_fortran_name_character(char c)
{
    return c < 'A' || c > 'Z';
}

/* Appends a flang `symbol` to `name`, or returns false. Such a symbol is "_Q" and then its scopes,
 * each as an uppercase letter for its kind and a lowercase name. */
static bool decode_flang(struct string_view symbol, struct string_buffer *name)
{
    if (!view_skip_prefix(&symbol, "_Q") || view_is_empty(symbol) || !strchr("MFP", *symbol.start))
        return false;
    while (!view_is_empty(symbol)) {
        symbol.start++;
        struct string_view scope = view_consume_while(&symbol, is_fortran_name_character);
        if (!view_is_empty(scope))
            append_scope(name, scope);
    }
    return true;
}

const char *demangle_function(struct string_view symbol, struct string_view module)
{
    if (view_equals(symbol, "MAIN__") || view_equals(symbol, "MAIN_") ||
        view_equals(symbol, "_QQmain"))
        symbol = view_from_cstr("MAIN");

    struct string_buffer name = {0};
    buffer_append(&name, module);
    if (!decode_cxx(symbol, &name) && !decode_gfortran(symbol, &name) &&
        !decode_flang(symbol, &name))
        append_scope(&name, symbol);
    const char *interned_name = intern_name(buffer_get_view(&name));
    buffer_release(&name);
    return interned_name;
}

/* Returns the opening bracket that matches the last character of `text`, or NULL. */
static const char *find_last_bracket_group(struct string_view text)
{
    int depth = 0;
    for (const char *cursor = text.end; cursor-- > text.start;) {
        depth += (*cursor == ')' || *cursor == ']') - (*cursor == '(' || *cursor == '[');
        if (depth <= 0)
            return cursor + 1 < text.end ? cursor : NULL;
    }
    return NULL;
}

/* Returns the start of the section of `name`, or its end if it has none. */
static const char *find_section(const char *name)
{
    /* A group after a space is an annotation, such as the one Cray adds to a descriptor. */
    struct string_view text = view_from_cstr(name);
    for (const char *group;
         (group = find_last_bracket_group(text)) && group > name && group[-1] != ' ';)
        text.end = group;
    return text.end;
}

const char *get_variable_name(const char *name)
{
    return name ? intern_name((struct string_view){name, find_section(name)}) : NULL;
}

/* Advances `*section` past one delimiter and the bound after it. Returns false if that bound is
 * not an integer literal. */
static bool parse_bound(const char **section, long long *value)
{
    const char *start = *section + 1;
    const char *end = start;
    for (int depth = 0; *end && (depth > 0 || !strchr(":,)]", *end)); end++)
        depth += (*end == '(' || *end == '[') - (*end == ')' || *end == ']');
    *section = *end && strchr(")]", *end) ? end + 1 : end;
    char *literal_end;
    *value = strtoll(start, &literal_end, 10);
    return literal_end > start && literal_end + strspn(literal_end, " ") == end;
}

bool sections_differ(const char *first_name, const char *second_name)
{
    if (!first_name || !second_name || first_name == second_name)
        return false;
    const char *first = find_section(first_name);
    const char *second = find_section(second_name);
    while (*first && *first == *second) {
        long long first_value;
        long long second_value;
        bool are_literals = parse_bound(&first, &first_value);
        are_literals &= parse_bound(&second, &second_value);
        if (are_literals && first_value != second_value)
            return true;
    }
    return false;
}
