#include "verb.h"

const verb prune_verb = {
    .name = "prune", .operands = "", .summary = "", .description = "", .example = ""};
