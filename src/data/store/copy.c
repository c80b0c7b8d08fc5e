/* From one store to another, by way of the export. */
#include "core/base/number.h"
#include "data/formats/run/run_json.h"
#include "data/store/store.h"

/* A batch spares a sync for each Run, and keeps other writers waiting. */
enum {
    LARGEST_BATCH = 64
};

typedef struct copier {
    tare_store *target;
    size_t pending, pending_new, added;
} copier;

static tare_status end_batch(copier *self)
{
    tare_status status = tare_store_end_batch(self->target);

    self->added += status == TARE_OK ? self->pending_new : 0;
    self->pending = self->pending_new = 0;
    return status;
}

static tare_status take_line(void *context, const char *line)
{
    copier *self = context;
    tare_saved outcome;
    tare_run *run;

    if (self->pending == 0)
        TARE_TRY(tare_store_begin_batch(self->target));
    self->pending++;
    TARE_TRY(tare_run_from_own_json(&run, line, "the run to copy"));

    tare_status status = tare_store_save(&outcome, self->target, run, NULL);
    tare_run_free(run);
    TARE_TRY(status);
    self->pending_new += outcome == TARE_SAVED_NEW;
    return self->pending < LARGEST_BATCH ? TARE_OK : end_batch(self);
}

tare_status tare_store_copy(size_t *added, tare_store *target, tare_store *source,
                            const tare_query *query)
{
    copier self = {.target = target};
    TARE_REQUIRE(target);
    TARE_REQUIRE(source);

    tare_status status = tare_store_export(source, query, take_line, &self);
    char cause[TARE_ERROR_SIZE];

    /* What arrived before a failure is kept. */
    tare_format(cause, sizeof cause, "%s", tare_last_error());
    tare_status ending = self.pending > 0 ? end_batch(&self) : TARE_OK;
    if (added)
        *added = self.added;
    return status == TARE_OK ? ending : tare_fail(status, "%s", cause);
}
