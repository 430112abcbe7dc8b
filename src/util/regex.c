#include "util/regex.h"

#include <stdlib.h>

#include "offlog/error.h"
#include "util/alloc.h"
#include "util/message.h"

enum { MIN_JIT_STACK_BYTES = 1 << 20, MAX_JIT_STACK_BYTES = 1 << 30, JIT_STACK_GROWTH_FACTOR = 32 };

static const char *format_pcre2_error(int error_code)
{
    PCRE2_UCHAR message[256];
    pcre2_get_error_message(error_code, message, sizeof message);
    return format_message("%s", (char *)message);
}

struct regex *regex_new(const char *option, const char *expression, uint32_t flags)
{
    int error_code;
    PCRE2_SIZE error_offset;
    pcre2_code *code = pcre2_compile((PCRE2_SPTR)expression, PCRE2_ZERO_TERMINATED, flags,
                                     &error_code, &error_offset, NULL);
    if (!code) {
        report_error("invalid pattern '%s' for --%s: %s", expression, option,
                     format_pcre2_error(error_code));
        return NULL;
    }
    pcre2_jit_compile(code, PCRE2_JIT_COMPLETE);
    struct regex *regex = xcalloc(1, sizeof *regex);
    *regex = (struct regex){code, check_allocation(pcre2_match_data_create(1, NULL)), option,
                            expression};
    return regex;
}

void regex_free(struct regex *regex)
{
    if (!regex)
        return;
    pcre2_code_free(regex->code);
    pcre2_match_data_free(regex->match_data);
    free(regex);
}

static int run_matcher(const struct regex *regex, struct string_view text,
                       pcre2_match_data *match_data, pcre2_match_context *context)
{
    return pcre2_match(regex->code, (PCRE2_SPTR)(text.start ? text.start : ""), view_length(text),
                       0, 0, match_data, context);
}

/* The default JIT stack has 32 KiB, and a repeated group uses some of it for each repetition. */
static int retry_with_larger_stack(const struct regex *regex, struct string_view text,
                                   pcre2_match_data *match_data)
{
    pcre2_match_context *context = check_allocation(pcre2_match_context_create(NULL));
    int result = PCRE2_ERROR_JIT_STACKLIMIT;
    for (uint64_t size = MIN_JIT_STACK_BYTES;
         result == PCRE2_ERROR_JIT_STACKLIMIT && size <= MAX_JIT_STACK_BYTES;
         size *= JIT_STACK_GROWTH_FACTOR) {
        pcre2_jit_stack *stack = check_allocation(pcre2_jit_stack_create(size, size, NULL));
        pcre2_jit_stack_assign(context, NULL, stack);
        result = run_matcher(regex, text, match_data, context);
        pcre2_jit_stack_free(stack);
    }
    pcre2_match_context_free(context);
    return result;
}

bool regex_capture(const struct regex *regex, struct string_view text, pcre2_match_data *match_data)
{
    int result = run_matcher(regex, text, match_data, NULL);
    if (result == PCRE2_ERROR_JIT_STACKLIMIT)
        result = retry_with_larger_stack(regex, text, match_data);
    if (result < 0 && result != PCRE2_ERROR_NOMATCH)
        die(format_message(
            "cannot match pattern '%s' for --%s: %s; avoid nested repeats such as (a*)*",
            regex->expression, regex->option, format_pcre2_error(result)));
    return result >= 0;
}
