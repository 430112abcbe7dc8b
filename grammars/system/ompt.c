/* What an OpenMP runtime prints under OMP_TOOL_VERBOSE_INIT. */
#include "pattern/grammar.h"

static bool record_tool_attached(struct parser *parser)
{
    return set_record_note(parser, NOTE_TOOL_ATTACHED);
}

static bool record_no_tool(struct parser *parser)
{
    return set_record_note(parser, NOTE_NO_TOOL);
}

const struct rule ompt_rules[] = {
    {"Tool was started and is using the OMPT interface.", RECORD_NOTE,
     .on_match = record_tool_attached},
    {"No OMP tool loaded.", RECORD_NOTE, .flags = RULE_ANYWHERE | RULE_INCLUDES_LEADING_TEXT,
     .on_match = record_no_tool},
    {"OMP tool disabled.", RECORD_NOTE, .on_match = record_no_tool},
    {0},
};
