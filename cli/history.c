#include "verb.h"

const verb history_verb = {
    .name = "history", .operands = "", .summary = "", .description = "", .example = ""};
