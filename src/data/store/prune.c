#include <stdlib.h>
#include <string.h>

#include "core/base/options.h"
#include "core/base/unit.h"
#include "core/model/timestamp.h"
#include "data/store/listing.h"
#include "data/store/rows.h"
#include "data/store/transaction.h"

static int64_t cutoff_of(double age_s)
{
    const double longest_s = 1e12; /* before any timestamp, and within 64 bits of microseconds */

    if (age_s == 0)
        return INT64_MAX;
    return tare_instant_of(tare_timestamp_now().text) - (int64_t)(fmin(age_s, longest_s) * 1e6);
}

typedef struct pruning {
    tare_prune_options options;
    tare_listing gone;
} pruning;

static tare_status prune(tare_store *store, void *context)
{
    const tare_prune_options *options = &((pruning *)context)->options;
    tare_listing *gone = &((pruning *)context)->gone;
    tare_db *db = store->db;
    tare_rows rows = tare_db_query(
        db,
        "SELECT " TARE_LISTING_COLUMNS " FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY branch"
        " ORDER BY instant DESC, number DESC) AS place FROM runs) AS runs"
        " WHERE place > $1 AND instant < $2 AND (branch = $3 OR $3 IS NULL)"
        " AND id NOT IN (SELECT id FROM baselines) ORDER BY instant DESC, number DESC",
        TARE_WITH(TARE_INTEGER(options->keep < INT64_MAX ? options->keep : INT64_MAX),
                  TARE_INTEGER(cutoff_of(options->older_than_s)), TARE_TEXT(options->branch)));
    const tare_listed_run *run;

    tare_list_clear(&gone->runs, free);
    while (tare_rows_next(&rows))
        TARE_TRY(tare_listing_add(gone, &rows));
    if (rows.status != TARE_OK || options->dry_run)
        return rows.status;
    for (size_t i = 0; (run = tare_list_at(&gone->runs, i)); i++)
        TARE_TRY(tare_run_rows_delete(db, run->number));
    return tare_run_rows_sweep(db);
}

/* Another writer may have come between. */
static tare_status delete_one(tare_store *store, void *context)
{
    const tare_listed_run *run = context;
    int64_t number;

    TARE_TRY(tare_db_integer(
        &number, store->db,
        "SELECT number FROM runs WHERE id = $1 AND id NOT IN (SELECT id FROM baselines)",
        TARE_WITH(TARE_TEXT(run->summary.id))));
    return number ? tare_run_rows_delete(store->db, number) : TARE_OK;
}

static tare_status sweep(tare_store *store, void *unused)
{
    (void)unused;
    return tare_run_rows_sweep(store->db);
}

/* The journal takes the Run's pages, as many that are moved into their place, and some of each
 * index. */
static tare_status fail_as_full(tare_store *store, const tare_listed_run *run, size_t deleted)
{
    const char *document;
    TARE_TRY(tare_store_begin(store, TARE_READING));

    tare_status status = tare_store_find_document(&document, store, run->summary.id);
    double needed = status == TARE_OK ? 4.0 * (double)strlen(document) + (256 << 10) : 0;
    TARE_TRY(tare_db_end(store->db, status));
    return tare_fail(
        TARE_ERR_SYSTEM,
        "%s: the disk is full, and deleting safely needs room for a journal: free about %s "
        "there and prune again. Runs deleted so far: %zu",
        store->paths.database, TARE_BYTES(needed), deleted);
}

/* One Run at a time needs only a small journal, and makes room for the next. */
static tare_status prune_in_steps(tare_store *store, pruning *self)
{
    self->options.dry_run = true;
    TARE_TRY(tare_store_transact(store, TARE_READING, prune, self));

    for (size_t count = self->gone.runs.count, i = 0; i < count; i++) {
        tare_listed_run *run = tare_list_at(&self->gone.runs, count - 1 - i);
        tare_status status = tare_store_transact(store, TARE_WRITING, delete_one, run);
        if (status != TARE_OK)
            return tare_db_is_full(store->db) ? fail_as_full(store, run, i) : status;
    }

    /* Series without results do no harm, and the next pruning finds them. */
    tare_status status = tare_store_transact(store, TARE_WRITING, sweep, NULL);
    return tare_db_is_full(store->db) ? TARE_OK : status;
}

tare_status tare_store_prune(tare_listing **out, tare_store *store,
                             const tare_prune_options *options)
{
    tare_prune_options chosen = TARE_PRUNE_OPTIONS_INIT;
    TARE_REQUIRE(out);
    *out = NULL;
    TARE_REQUIRE(store);
    TARE_TRY(tare_options_copy(&chosen, sizeof chosen, options));
    if (!(chosen.older_than_s > 0 || (chosen.older_than_s == 0 && chosen.keep > 0)))
        return tare_fail(TARE_ERR_ARGUMENT,
                         "pruning needs a number of runs to keep, or an age above zero");

    pruning self = {chosen};
    tare_status status =
        tare_store_transact(store, chosen.dry_run ? TARE_READING : TARE_WRITING, prune, &self);
    if (status != TARE_OK && tare_db_is_full(store->db) && tare_db_depth(store->db) == 0)
        status = prune_in_steps(store, &self);
    return tare_listing_finish(out, &self.gone, status);
}
