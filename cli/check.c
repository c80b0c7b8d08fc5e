#include "verb.h"

const verb check_verb = {
    .name = "check", .operands = "", .summary = "", .description = "", .example = ""};
