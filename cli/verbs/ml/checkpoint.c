/* tare checkpoint */
#include <string.h>

#include "options/sampling.h"

typedef struct checkpoint_settings {
    const char *budget, *policy, *name;
    long slots;
    bool everything;
    output_settings output;
} checkpoint_settings;

#define AT(member) offsetof(checkpoint_settings, member)

static const option_group planning_options = {
    "Planning",
    (const option_spec[]){
        {"budget", 'b', "BYTES", OPTION_TEXT, AT(budget),
         "The memory for activations, as in 2GiB, or 50% of what storing everything takes."},
        {"policy", 'p', "POLICY", OPTION_TEXT, AT(policy),
         "Compare with none, every:N, layers:I,J, sequential:N or sqrt, and not with the best of "
         "them. Its peak is the default budget."},
        {"slots", 0, "N", OPTION_POSITIVE, AT(slots),
         "Rank the choices in N parts of the budget. The default is 500, or more for a short "
         "chain."},
        {0},
    },
};

static const option_group plan_output_options = {
    "Output",
    (const option_spec[]){
        {"json", 0, NULL, OPTION_FLAG, AT(output.json),
         "Print the plan as JSON, and nothing else, on standard output."},
        {"all", 0, NULL, OPTION_FLAG, AT(everything), "List the whole of a long plan."},
        {"export-json", 'o', "FILE", OPTION_EXPORT, AT(output.export_path),
         "Also write the figures to FILE, as a Run."},
        HTML_OPTION(AT(output.html_path)),
        {"name", 'n', "NAME", OPTION_TEXT, AT(name), "Call that Run's results NAME."},
        {0},
    },
};

static int keep_run(const tare_plan *plan, const checkpoint_settings *settings,
                    const save_settings *saving)
{
    tare_run *run;

    int result = exit_for(tare_run_new(&run));
    if (result == EXIT_DONE)
        result = exit_for(tare_run_add_plan(run, settings->name, plan));
    if (result == EXIT_DONE)
        result = export_run(run, &settings->output);
    if (result == EXIT_DONE && saving->save)
        result = report_saving(run, save_run(run, &saving->store));
    tare_run_free(run);
    return result;
}

static int show(const tare_plan *plan, const checkpoint_settings *settings,
                const save_settings *saving)
{
    tare_report_options view = {
        .size = sizeof view, .color = wants_color(stdout), .everything = settings->everything};
    bool fits = tare_plan_row_at(plan, 0)->optimal;
    int result = fits ? EXIT_DONE : EXIT_GATE_FAILED;
    char *text;

    if (fits && (saving->save || settings->output.export_path || settings->output.html_path))
        result = keep_run(plan, settings, saving);
    tare_status status = settings->output.json ? tare_plan_to_json(&text, plan)
                                               : tare_report_plan(&text, plan, &view);
    return deliver(status, &text, NULL) == EXIT_DONE ? result : EXIT_ERROR;
}

static int checkpoint_main(int argc, char **argv)
{
    checkpoint_settings settings = {0};
    save_settings saving = {0};
    word_list paths =
        parse_options(&checkpoint_verb, (void *[]){&settings, &settings, &saving}, argc, argv);
    if (paths.count != 1)
        usage_error(&checkpoint_verb, "give one chain");
    if (!settings.name)
        settings.name = basename(paths.words[0]);

    tare_plan_options options = {sizeof options, settings.budget, settings.policy,
                                 (size_t)settings.slots};
    tare_plan *plan = NULL;
    tare_chain *chain;
    int result = exit_for(tare_chain_load(&chain, path_of(paths.words[0])));
    if (result == EXIT_DONE)
        result = exit_for(tare_plan_new(&plan, chain, &options));
    if (result == EXIT_DONE)
        result = show(plan, &settings, &saving);
    tare_plan_free(plan);
    tare_chain_free(chain);
    return result;
}

const verb checkpoint_verb = {
    .name = "checkpoint",
    .operands = "CHAIN.json",
    .summary = "Plan activation checkpointing under a memory budget",
    .description =
        "Finds the fastest nested schedule that fits the budget, and shows its memory over time "
        "and its gain over the usual policies. With no budget it shows how time trades against "
        "memory. If nothing fits, it names the smallest budget that does, and exits with 1. A "
        "chain has input_bytes, and layers with forward_seconds, backward_seconds, output_bytes "
        "and saved_bytes; tare.checkpointing.profile writes one for a PyTorch model.",
    .example = "tare checkpoint chain.json --budget 2GiB",
    .groups = {&planning_options, &plan_output_options, &save_options},
    .main = checkpoint_main,
};
