/* Infers ranks from the numbers in file names, such as rank3.log. */
#pragma once

#include "io/input_list.h"

/* Sets the `rank` of each input whose path has a plausible rank number: one that follows `rank` or
 * `task`, or a small one that distinguishes it from otherwise equal paths. Returns the highest such
 * rank plus 1, or 0 if there is none. */
uint64_t input_list_find_ranks(struct input_list *list);
