#include "verb.h"

const verb export_verb = {
    .name = "export", .operands = "", .summary = "", .description = "", .example = ""};
