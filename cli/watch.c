#include "verb.h"

const verb watch_verb = {
    .name = "watch", .operands = "", .summary = "", .description = "", .example = ""};
