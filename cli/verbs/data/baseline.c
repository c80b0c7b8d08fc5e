/* tare baseline */
#include "options/storing.h"
#include "terminal/output.h"
#include "terminal/summary.h"

typedef struct baseline_settings {
    const char *name;
    bool deletes;
} baseline_settings;

static const option_group baseline_options = {
    "Baseline",
    (const option_spec[]){
        {"name", 'n', "NAME", OPTION_TEXT, offsetof(baseline_settings, name),
         "The baseline to set or delete. Default " TARE_DEFAULT_BASELINE "."},
        {"delete", 0, NULL, OPTION_FLAG, offsetof(baseline_settings, deletes),
         "Delete the baseline. Its run stays."},
        {0},
    },
};

static int set_baseline(tare_store *store, const char *name, const char *word,
                        const store_settings *where)
{
    tare_save_options options = {.size = sizeof options, .baseline = name};
    tare_run *run;
    if (open_run(&run, word, where) != EXIT_DONE)
        return EXIT_ERROR;

    tare_status status = names_file(word)
                             ? tare_store_save(NULL, store, run, &options)
                             : tare_store_set_baseline(store, name, tare_run_get_info(run)->id);
    print_warnings(run);
    tare_run_free(run);
    return exit_for(status);
}

static tare_status print_baseline(tare_store *store, const char *name)
{
    tare_run *run;
    tare_status status = tare_store_load_baseline(&run, store, name);

    if (status == TARE_OK) {
        tare_run_summary summary = summary_of(run);
        printf("%s: %s\n", shown(name), summary_text(&summary));
    }
    tare_run_free(run);
    return status;
}

static tare_status print_baselines(tare_store *store, bool json)
{
    const tare_map *baselines;
    tare_status status = tare_store_baselines(&baselines, store);

    if (status == TARE_OK && json)
        print_map_as_json("baselines", baselines);
    else if (status == TARE_OK && !tare_map_key_at(baselines, 0))
        puts("There are no baselines. To set one: tare baseline latest");
    for (size_t i = 0; !json && status == TARE_OK && tare_map_key_at(baselines, i); i++)
        status = print_baseline(store, tare_map_key_at(baselines, i));
    return status;
}

static int baseline_main(int argc, char **argv)
{
    baseline_settings settings = {0};
    store_settings where = {0};
    bool json = false;
    word_list runs =
        parse_options(&baseline_verb, (void *[]){&settings, &where, &json}, argc, argv);
    if (runs.count > 1)
        usage_error(&baseline_verb, "name one run; the baseline's name goes after --name");
    if (runs.count > 0 && settings.deletes)
        usage_error(&baseline_verb, "--delete takes no run; the baseline's name goes after --name");

    const char *name = settings.name ? settings.name : TARE_DEFAULT_BASELINE;
    tare_store *store;
    int result = open_store(&store, &where);
    if (result == EXIT_DONE && settings.deletes)
        result = exit_for(tare_store_set_baseline(store, name, NULL));
    if (result == EXIT_DONE && runs.count > 0)
        result = set_baseline(store, name, runs.words[0], &where);

    if (result == EXIT_DONE && !json && settings.deletes)
        printf("Deleted the baseline %s.\n", shown(name));
    else if (result == EXIT_DONE && !json && (runs.count > 0 || settings.name))
        result = exit_for(print_baseline(store, name));
    else if (result == EXIT_DONE)
        result = exit_for(print_baselines(store, json));
    tare_store_close(store);
    return result;
}

const verb baseline_verb = {
    .name = "baseline",
    .operands = "[RUN]",
    .summary = "Set or list the runs that others are checked against",
    .description = "Makes RUN a baseline, and stores it first if it is a file. Without RUN, lists "
                   "the baselines. Wherever a run is expected, a baseline's name will do, and "
                   "'baseline' is the one named " TARE_DEFAULT_BASELINE ".",
    .example = "tare baseline latest --name v2.0",
    .groups = {&baseline_options, &store_options, &json_options},
    .main = baseline_main,
};
