/* tare machine */
#include "options/sampling.h"
#include "terminal/progress.h"

static const option_group machine_options = {
    "Measuring",
    (const option_spec[]){
        {"max-time", 't', "DURATION", OPTION_SECONDS, offsetof(tare_machine_options, max_time_s),
         "Measure for about this long, as in 500ms or 30. The default is 3 seconds."},
        {0},
    },
};

static int machine_main(int argc, char **argv)
{
    tare_machine_options options = TARE_MACHINE_OPTIONS_INIT;
    output_settings output = {0};
    save_settings saving = {0};
    word_list words =
        parse_options(&machine_verb, (void *[]){&options, &output, &saving}, argc, argv);
    if (words.count > 0)
        usage_error(&machine_verb, "it takes no operands");
    if (begin_measurement(&output, &saving) != EXIT_DONE)
        return EXIT_ERROR;

    tare_run *run;
    tare_status status = tare_run_new(&run);
    options.progress = progress_begin(true);
    if (status == TARE_OK)
        status = tare_measure_machine(run, &options);

    int result = finish_measurement(run, status, &output, &saving);
    tare_run_free(run);
    return result;
}

const verb machine_verb = {
    .name = "machine",
    .operands = "",
    .summary = "Measure this machine, and how noisy it is now",
    .description =
        "Measures peak FLOP/s, memory bandwidth and the ridge point between them, on the CPUs "
        "that tare may use. Lists caches, instruction sets and GPUs, and advises on precision, "
        "tile size and batch size. Whatever would disturb a measurement now is a warning, with "
        "its remedy.",
    .example = "tare machine --save",
    .groups = {&machine_options, &output_options, &save_options},
    .main = machine_main,
};
