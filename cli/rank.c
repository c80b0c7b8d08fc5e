#include "verb.h"

const verb rank_verb = {
    .name = "rank", .operands = "", .summary = "", .description = "", .example = ""};
