#include "grammars/common/clang_kernel_name.h"

struct kernel_origin decode_clang_kernel_name(struct string_view name)
{
    struct kernel_origin origin = {.line = UNKNOWN};
    if (!view_skip_prefix(&name, "__omp_offloading_"))
        return origin;
    for (int id_index = 0; id_index < 2; id_index++) {
        view_consume_while(&name, is_hex_digit);
        if (!view_skip_prefix(&name, "_"))
            return origin;
    }

    /* The function's name may itself contain `_l` and digits, so the last match is used. */
    for (struct string_view remaining = name; (remaining.start = view_find(remaining, "_l"));) {
        const char *function_end = remaining.start;
        view_skip_prefix(&remaining, "_l");
        uint64_t line = consume_number(&remaining);
        if (line != UNKNOWN)
            origin = (struct kernel_origin){.function = {name.start, function_end}, .line = line};
    }
    return origin;
}
