/* Kernel names from compilers that are based on Clang, including Cray's. */
#pragma once

#include "pattern/grammar.h"

/* Decodes a `name` of the form __omp_offloading_HEX_HEX_FUNCTION_lLINE, with any suffix. For any
 * other name, the function is empty and the line is UNKNOWN. */
struct kernel_origin decode_clang_kernel_name(struct string_view name);
