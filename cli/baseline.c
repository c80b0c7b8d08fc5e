#include "verb.h"

const verb baseline_verb = {
    .name = "baseline", .operands = "", .summary = "", .description = "", .example = ""};
