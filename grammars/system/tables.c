/* The rule tables of all producers that are not offload runtimes. */
#include "pattern/grammar.h"

#define PRODUCER(name) extern const struct rule name##_rules[];
#include "grammars/system/producers.def"
#undef PRODUCER

const struct rule *const system_rule_tables[] = {
#define PRODUCER(name) name##_rules,
#include "grammars/system/producers.def"
#undef PRODUCER
    NULL,
};
