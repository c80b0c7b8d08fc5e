/* tare show */
#include "options/reading.h"
#include "options/storing.h"
#include "terminal/output.h"

static int show_main(int argc, char **argv)
{
    output_settings output = {0};
    reading_settings reading = {0};
    store_settings store = {0};
    word_list words = parse_options(&show_verb, (void *[]){&output, &reading, &store}, argc, argv);
    if (words.count != 1)
        usage_error(&show_verb, "name one run to show: a file, an id, latest or baseline");

    tare_read_options options = plan_reading(&show_verb, &reading);
    const char *word = words.words[0];
    tare_run *run;
    int result = names_file(word) ? exit_for(tare_run_load_with(&run, path_of(word), &options))
                                  : open_run(&run, word, &store);
    if (result == EXIT_DONE)
        result = print_run(run, &output, true);
    tare_run_free(run);
    return result;
}

const verb show_verb = {
    .name = "show",
    .operands = "RUN",
    .summary = "Print a saved Run",
    .description = "Prints a Run with the conditions that it was measured in. RUN is a file in any "
                   "format that tare reads, - for standard input, a stored id or its first four or "
                   "more characters, latest, baseline, or the name of a baseline.",
    .example = "tare show latest",
    .groups = {&output_options, &reading_options, &store_options},
    .main = show_main,
};
