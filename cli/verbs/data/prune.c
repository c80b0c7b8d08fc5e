/* tare prune */
#include <stdlib.h>
#include <string.h>

#include "options/storing.h"
#include "terminal/output.h"
#include "terminal/summary.h"

typedef struct prune_settings {
    long keep;
    const char *age, *branch;
    bool dry_run;
} prune_settings;

#define AT(member) offsetof(prune_settings, member)

static const option_group prune_options = {
    "Pruning",
    (const option_spec[]){
        {"keep", 0, "N", OPTION_POSITIVE, AT(keep), "Keep the latest N runs of each branch."},
        {"older-than", 0, "AGE", OPTION_TEXT, AT(age),
         "Delete only runs older than this, as in 12h, 90d or 8w."},
        {"branch", 0, "NAME", OPTION_TEXT, AT(branch), "Delete only runs on this branch."},
        {"dry-run", 'n', NULL, OPTION_FLAG, AT(dry_run), "List the runs, and delete nothing."},
        {0},
    },
};

/* The unit is required, since a bare "30" meant as days would delete nearly everything. */
static double read_age_s(const char *text)
{
    char *unit;
    double number = strtod(text, &unit);
    double hours = strcmp(unit, "h") == 0   ? 1
                   : strcmp(unit, "d") == 0 ? 24
                   : strcmp(unit, "w") == 0 ? 7 * 24
                                            : NAN;

    if (!(number * hours > 0))
        usage_error(&prune_verb, "--older-than takes an age such as 12h, 90d or 8w, not '%s'",
                    text);
    return number * hours * 3600;
}

static void print_pruned(const tare_listing *runs, bool dry_run, bool json)
{
    const tare_run_summary *run;

    if (json) {
        printf("{\"dry_run\": %s, \"runs\": [", dry_run ? "true" : "false");
        for (size_t i = 0; (run = tare_listing_at(runs, i)); i++)
            printf("%s\n  {%s}", i > 0 ? "," : "", summary_members(run));
        puts("]}");
        return;
    }
    for (size_t i = 0; (run = tare_listing_at(runs, i)); i++)
        puts(summary_text(run));
    printf("%s %s.\n", dry_run ? "Would delete" : "Deleted",
           counted(tare_listing_count(runs), "run"));
}

static int prune_main(int argc, char **argv)
{
    prune_settings settings = {0};
    store_settings where = {0};
    bool json = false;
    word_list words = parse_options(&prune_verb, (void *[]){&settings, &where, &json}, argc, argv);
    if (words.count > 0 || (!settings.keep && !settings.age))
        usage_error(&prune_verb, "say which runs to delete with --keep, --older-than or both");

    tare_prune_options options = {.size = sizeof options,
                                  .keep = (size_t)settings.keep,
                                  .older_than_s = settings.age ? read_age_s(settings.age) : 0,
                                  .branch = settings.branch,
                                  .dry_run = settings.dry_run};
    tare_listing *runs = NULL;
    tare_store *store;
    int result = open_store(&store, &where);
    if (result == EXIT_DONE)
        result = exit_for(tare_store_prune(&runs, store, &options));
    if (result == EXIT_DONE)
        print_pruned(runs, settings.dry_run, json);
    tare_listing_free(runs);
    tare_store_close(store);
    return result;
}

const verb prune_verb = {
    .name = "prune",
    .operands = "",
    .summary = "Delete old runs from the store",
    .description = "Deletes the runs that meet every condition given, and gives their space back. "
                   "A baseline is never deleted.",
    .example = "tare prune --keep 200 --older-than 90d",
    .groups = {&prune_options, &store_options, &json_options},
    .main = prune_main,
};
