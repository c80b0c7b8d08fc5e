/* tare import */
#include "options/reading.h"
#include "terminal/output.h"
#include "terminal/summary.h"
#include "verbs/data/importer.h"
#include "verbs/data/run_list.h"

typedef struct import_settings {
    importer importer;
    bool merge, baseline;
    run_list pooled;
    int result;
} import_settings;

#define AT(member) offsetof(import_settings, member)

static const option_group import_options = {
    "Storing",
    (const option_spec[]){
        {"commit", 0, "HASH", OPTION_TEXT, AT(importer.commit), "The commit that was measured."},
        {"branch", 0, "NAME", OPTION_TEXT, AT(importer.branch), "The branch that was measured."},
        {"merge", 0, NULL, OPTION_FLAG, AT(merge),
         "Store one run that pools the files, as shards or as repetitions."},
        {"baseline", 0, NULL, OPTION_FLAG, AT(baseline), "Make the last run the baseline."},
        {"replace", 0, NULL, OPTION_FLAG, AT(importer.replace),
         "Replace a stored run that has the same id but other content."},
        {0},
    },
};

static tare_status take(void *context, const tare_found_run *found)
{
    import_settings *self = context;

    if (found->error)
        self->result = print_error(found->error);
    else if (self->merge)
        return run_list_add(&self->pooled, found->run);
    else
        importer_add(&self->importer, found);
    return self->importer.store_failed ? TARE_ERR_INTERRUPTED : TARE_OK;
}

/* A merge that lacks a file would look complete, so it is not stored. */
static void store_merged(import_settings *self)
{
    tare_run *merged = NULL;

    if (self->result == EXIT_DONE)
        self->result = exit_for(tare_run_merge(&merged, (const tare_run *const *)self->pooled.runs,
                                               self->pooled.count));
    if (merged)
        importer_add(&self->importer, &(tare_found_run){.run = merged, .path = "the merged run"});
    tare_run_free(merged);
    run_list_clear(&self->pooled);
}

static int set_baseline(const importer *done)
{
    if (tare_store_set_baseline(done->store, NULL, done->last_id) != TARE_OK)
        return print_error(tare_last_error());
    if (!done->json)
        printf("The baseline is now %s.\n", shown(done->last_id));
    return EXIT_DONE;
}

static int import_main(int argc, char **argv)
{
    import_settings self = {0};
    reading_settings reading = {0};
    void *settings[] = {&self, &reading, &self.importer.where, &self.importer.json};
    word_list files = parse_options(&import_verb, settings, argc, argv);
    if (files.count == 0)
        usage_error(&import_verb, "name a file or a folder to import");

    tare_read_options options = plan_reading(&import_verb, &reading);
    for (size_t i = 0; i < files.count && !self.importer.store_failed; i++) {
        tare_status status = tare_runs_load(path_of(files.words[i]), &options, take, &self);
        if (status != TARE_OK && !self.importer.store_failed)
            self.result = print_error(tare_last_error());
    }
    if (self.merge)
        store_merged(&self);

    int result = importer_finish(&self.importer) == EXIT_DONE ? self.result : EXIT_ERROR;
    if (result == EXIT_DONE && self.importer.stored == 0)
        result = print_error("there were no runs to import");
    if (result == EXIT_DONE && self.baseline)
        result = set_baseline(&self.importer);
    tare_store_close(self.importer.store);
    return result;
}

const verb import_verb = {
    .name = "import",
    .operands = "FILE|FOLDER...",
    .summary = "Add results to the store, from tare or from other tools",
    .description = "Stores each run in the files, and creates the store if there is none. Formats "
                   "are recognised by content. A FOLDER holds result files or is a calibrax store. "
                   "Importing a file twice stores it once. A file that cannot be read does not "
                   "stop the rest, but makes the exit status 2.",
    .example = "tare import results.json --commit \"$(git rev-parse HEAD)\" --branch main",
    .groups = {&import_options, &reading_options, &store_options, &json_options},
    .main = import_main,
};
