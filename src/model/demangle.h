/* Recovers source-level names of functions and variables from the names in a log. */
#pragma once

#include "util/string_view.h"

/* Demangles a C++, gfortran or flang `symbol`, and keeps any other unchanged. A nonempty `module`
 * is prepended as a scope. Returns an interned name, or NULL if `symbol` is empty. */
const char *demangle_function(struct string_view symbol, struct string_view module);

/* Returns `name` without its array section, so that `u(:)` and `u(1:n)` are both `u`. The result is
 * interned, or NULL if `name` is NULL. */
const char *get_variable_name(const char *name);

/* Returns whether the sections of two names of one variable have different integer literals as the
 * same bound, as u(1:2) and u(3:4) do. Other bounds, as in u[0:n] and u[0:size], may have equal
 * values. Either name may be NULL. */
bool sections_differ(const char *first_name, const char *second_name);
