#include "verb.h"

const verb alias_verb = {
    .name = "alias", .operands = "", .summary = "", .description = "", .example = ""};
