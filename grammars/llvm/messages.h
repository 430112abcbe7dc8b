/* The errors, warnings and informational messages of LLVM's offload library, from the sources of
 * LLVM 14, 19 and 23 and of ROCm's fork, and from public logs of Intel's fork. */
#pragma once

#include "grammars/llvm/llvm.h"

/* The bits of a set that describes what an error message implies. */
enum error_effect {
    EFFECT_FATAL = 1 << 0,          /* a fatal error always follows */
    EFFECT_CONSEQUENCE = 1 << 1,    /* another line gives the cause, if there is one */
    EFFECT_RECOVERABLE = 1 << 2,    /* the program gets an error code, or the runtime continues */
    EFFECT_STOPS_KERNEL = 1 << 3,   /* the kernel of the thread's latest header did not complete */
    EFFECT_REJECTS_LAUNCH = 1 << 4, /* the thread's latest launch line did not run */
};

/* Returns the set of enum error_effect that the message of `error` implies. */
unsigned llvm_get_error_effects(const struct event *error);

/* The rules for the text after a component's name, except `device N info:` and `-->`. */
extern const struct rule llvm_message_rules[];

/* The rules for the text after `device N info:` that llvm_rules does not match. None is an
 * operation. */
extern const struct rule llvm_info_rules[];

/* The rules for the errors that LIBOMPTARGET_DEBUG prints after `-->`, without `error:`. */
extern const struct rule llvm_debug_error_rules[];

/* A rule callback: makes the record an error whose message is the rest of the line. */
bool llvm_parse_error(struct parser *parser);

/* Calls llvm_parse_error(), and parses the source location in the leading text. */
bool llvm_parse_fatal_error(struct parser *parser);

/* Calls llvm_parse_error() with a message that includes the text that the pattern matched. */
bool llvm_parse_body_as_error(struct parser *parser);
