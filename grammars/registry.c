/* The tables of runtimes, from model/runtimes.def. */
#include "pattern/grammar.h"

#define RUNTIME(id, name)                                                                          \
    extern const struct grammar name##_grammar;                                                    \
    extern const struct runtime_info name##_runtime_info;
#include "model/runtimes.def"
#undef RUNTIME

const struct grammar *const grammars[RUNTIME_COUNT] = {
#define RUNTIME(id, name) [id] = &name##_grammar,
#include "model/runtimes.def"
#undef RUNTIME
};

const struct runtime_info *const runtime_infos[RUNTIME_COUNT] = {
#define RUNTIME(id, name) [id] = &name##_runtime_info,
#include "model/runtimes.def"
#undef RUNTIME
};
