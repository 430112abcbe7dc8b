/* The implementation of struct scanner, for any instruction set. The file that includes it first
 * defines TARGET, the attribute that selects the instruction set, and a type `byte_vector` of
 * unsigned bytes with these operations:
 *
 *   vec_load(bytes), vec_store(bytes, value)   unaligned access
 *   vec_splat(byte)          `byte` in each lane
 *   vec_sub(a, b)            a - b, wrapping
 *   vec_sub_saturate(a, b)   a - b, or 0 if b is greater
 *   vec_min(a, b), vec_or(a, b)
 *   vec_cmpeq(a, b)          0xff in each lane that is equal, and 0 in the others
 *   vec_is_zero(value)       whether every lane is 0
 *   vec_movemask(mask)       a bit for each lane that is 0xff, with the first lane's lowest
 *   vec_hash_mix(a, b)       33 * a + b, wrapping in lanes of any width
 */
#pragma once

#include "parser/cache/scanner_batch.h"
#include "parser/cache/scanner_predict.h"

/* The initializer of the including file's struct scanner. */
#define SCANNER_INIT(scanner_name, support_check)                                                  \
    {                                                                                              \
        .name = (scanner_name), .is_supported = (support_check), .scan_predicted = scan_predicted, \
        .lookup_batch = lookup_batch, .consume_batch = consume_batch,                              \
        .matches_template = matches_template, .compute_layout_hash = compute_layout_hash,          \
        .compute_masked_hash = compute_masked_hash,                                                \
    }
