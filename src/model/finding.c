#include "model/finding.h"

const struct finding_info finding_infos[FINDING_COUNT] = {
#define FINDING(id, name, key, flags) [id] = {key, flags},
#include "model/findings.def"
#undef FINDING
};
