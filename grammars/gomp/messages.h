/* The errors and warnings of libgomp and its plugins, from the sources of GCC 10, 12 and 16. Each
 * function is an `on_match` callback. */
#pragma once

#include "grammars/gomp/gomp.h"

/* Parses the text after `libgomp: ` as a warning or an error. */
bool gomp_parse_message(struct parser *parser);

/* Parses the text after `GCN warning: `, which can also be a fatal error or a host fallback. */
bool gomp_parse_gcn_warning(struct parser *parser);

/* Parses the line's body as a device fault: the kernel called abort() or raised a signal. */
bool gomp_parse_kernel_signal(struct parser *parser);

/* Parses the status that a GCN kernel passed to exit(). It is an error unless it is 0. */
bool gomp_parse_kernel_exit(struct parser *parser);
