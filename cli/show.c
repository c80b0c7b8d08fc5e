/* tare show */
#include <string.h>

#include "output.h"

static int show_main(int argc, char **argv)
{
    output_settings output = {0};
    word_list files = parse_options(&show_verb, (void *[]){&output}, argc, argv);
    if (files.count != 1)
        usage_error(&show_verb, "name one file to show");

    const char *path = strcmp(files.words[0], "-") == 0 ? "/dev/stdin" : files.words[0];
    tare_run *run;
    if (tare_run_load(&run, path) != TARE_OK)
        return print_error(tare_last_error());

    int result = print_run(run, &output, true);
    tare_run_free(run);
    return result;
}

const verb show_verb = {
    .name = "show",
    .operands = "RUN",
    .summary = "Print a saved Run",
    .description = "Prints a Run that tare or calibrax saved as JSON, with the conditions that it "
                   "was measured in. RUN is a file, or - for standard input.",
    .example = "tare show result.json",
    .groups = {&output_options},
    .main = show_main,
};
