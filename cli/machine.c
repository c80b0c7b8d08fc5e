#include "verb.h"

const verb machine_verb = {
    .name = "machine", .operands = "", .summary = "", .description = "", .example = ""};
