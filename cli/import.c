#include "verb.h"

const verb import_verb = {
    .name = "import", .operands = "", .summary = "", .description = "", .example = ""};
