/* From one store to another, by way of the export. */
#include "data/formats/run/run_json.h"
#include "data/store/store.h"

/* A batch spares a sync for each Run, and keeps other writers waiting. */
enum {
    LARGEST_BATCH = 64
};

typedef struct copier {
    tare_store *target;
    size_t pending, added;
} copier;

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
    self->added += outcome == TARE_SAVED_NEW;
    if (self->pending < LARGEST_BATCH)
        return TARE_OK;
    self->pending = 0;
    return tare_store_end_batch(self->target);
}

tare_status tare_store_copy(size_t *added, tare_store *target, tare_store *source,
                            const tare_query *query)
{
    copier self = {.target = target};
    TARE_REQUIRE(target);
    TARE_REQUIRE(source);

    tare_status status = tare_store_export(source, query, take_line, &self);
    if (self.pending > 0)
        status = tare_db_end(target->db, status);
    if (added)
        *added = status == TARE_OK ? self.added : 0;
    return status;
}
