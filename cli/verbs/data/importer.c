#include "verbs/data/importer.h"

#include "arena.h"
#include "terminal/output.h"
#include "terminal/summary.h"

static const char *report_of(const tare_run *run, const char *path, tare_saved outcome, bool json)
{
    static const char *const words[] = {"new", "unchanged", "replaced"};
    static const char *const openings[] = {"stored as", "already stored as", "replaced"};
    tare_run_summary summary = summary_of(run);

    if (json)
        return arena_printf("{%s, \"source\": %s, \"outcome\": \"%s\"}", summary_members(&summary),
                            as_json(path), words[outcome]);
    return arena_printf("%s: %s %s", shown(path), openings[outcome], summary_text(&summary));
}

static tare_status save(importer *self, const tare_found_run *found)
{
    tare_save_options options = {.size = sizeof options,
                                 .replace = self->replace,
                                 .baseline = found->is_baseline ? TARE_DEFAULT_BASELINE : NULL,
                                 .keep_baseline = true};
    tare_run *copy = NULL;
    tare_status status = self->commit || self->branch
                             ? tare_store_relabel(&copy, self->replace ? NULL : self->store,
                                                  found->run, self->commit, self->branch)
                             : TARE_OK;
    const tare_run *run = copy ? copy : found->run;
    tare_saved outcome = TARE_SAVED_NEW;

    if (status == TARE_OK)
        status = tare_store_save(&outcome, self->store, run, &options);
    if (status == TARE_OK) {
        self->reports[self->pending++] = report_of(run, found->path, outcome, self->json);
        self->last_id = arena_printf("%s", tare_run_get_info(run)->id);
        for (size_t i = 0; tare_run_warning_at(run, i); i++)
            print_warning(arena_printf("%s: %s", found->path, tare_run_warning_at(run, i)));
    }
    tare_run_free(copy);
    return status;
}

static bool begin_batch(importer *self)
{
    self->in_batch = (self->store || create_store(&self->store, &self->where) == EXIT_DONE) &&
                     exit_for(tare_store_begin_batch(self->store)) == EXIT_DONE;
    return self->in_batch;
}

static void end_batch(importer *self)
{
    bool is_on_disk = tare_store_end_batch(self->store) == TARE_OK;

    if (!is_on_disk && self->pending > 0)
        print_error(
            arena_printf("%s not stored: %s", counted(self->pending, "run"), tare_last_error()));
    for (size_t i = 0; is_on_disk && i < self->pending; i++, self->stored++) {
        if (self->json)
            printf("%s\n  %s", self->stored > 0 ? "," : "{\"runs\": [", self->reports[i]);
        else
            puts(self->reports[i]);
    }
    self->store_failed |= !is_on_disk;
    self->in_batch = false;
    self->pending = 0;
}

void importer_add(importer *self, const tare_found_run *found)
{
    if (!self->in_batch && !begin_batch(self)) {
        self->store_failed = true;
        return;
    }

    tare_status status = save(self, found);
    if (status != TARE_OK)
        print_error(arena_printf("%s: not stored: %s", found->path, tare_last_error()));
    self->run_rejected |= status != TARE_OK;
    self->store_failed = status != TARE_OK && status != TARE_ERR_ARGUMENT;
    /* Batches double, so that a few Runs hold no one up and many need few syncs. */
    if (self->pending > self->stored || self->pending == LARGEST_BATCH)
        end_batch(self);
}

int importer_finish(importer *self)
{
    if (self->in_batch)
        end_batch(self);
    if (self->json && self->stored > 0)
        puts("]}");
    return self->run_rejected || self->store_failed ? EXIT_ERROR : EXIT_DONE;
}
