#include "core/base/options.h"
#include "core/model/timestamp.h"
#include "data/store/listing.h"
#include "data/store/rows.h"

static int64_t cutoff_of(double age_s)
{
    const double longest_s = 1e12; /* before any timestamp, and within 64 bits of microseconds */

    if (age_s == 0)
        return INT64_MAX;
    return tare_instant_of(tare_timestamp_now().text) - (int64_t)(fmin(age_s, longest_s) * 1e6);
}

static tare_status prune(tare_listing *gone, tare_db *db, const tare_prune_options *options)
{
    tare_rows rows = tare_db_query(
        db,
        "SELECT " TARE_LISTING_COLUMNS " FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY branch"
        " ORDER BY instant DESC, number DESC) AS place FROM runs) AS runs"
        " WHERE place > $1 AND instant < $2 AND (branch = $3 OR $3 IS NULL)"
        " AND id NOT IN (SELECT id FROM baselines) ORDER BY instant DESC, number DESC",
        TARE_WITH(TARE_INTEGER(options->keep < INT64_MAX ? options->keep : INT64_MAX),
                  TARE_INTEGER(cutoff_of(options->older_than_s)), TARE_TEXT(options->branch)));
    const tare_listed_run *run;

    while (tare_rows_next(&rows))
        TARE_TRY(tare_listing_add(gone, &rows));
    if (rows.status != TARE_OK || options->dry_run)
        return rows.status;
    for (size_t i = 0; (run = tare_list_at(&gone->runs, i)); i++)
        TARE_TRY(tare_run_rows_delete(db, run->number));
    return tare_run_rows_sweep(db);
}

tare_status tare_store_prune(tare_listing **out, tare_store *store,
                             const tare_prune_options *options)
{
    tare_prune_options chosen = TARE_PRUNE_OPTIONS_INIT;
    tare_listing gone = {0};
    TARE_REQUIRE(out);
    *out = NULL;
    TARE_REQUIRE(store);
    TARE_TRY(tare_options_copy(&chosen, sizeof chosen, options));
    if (!(chosen.older_than_s > 0 || (chosen.older_than_s == 0 && chosen.keep > 0)))
        return tare_fail(TARE_ERR_ARGUMENT,
                         "pruning needs a number of runs to keep, or an age above zero");

    TARE_TRY(tare_store_begin(store, chosen.dry_run ? TARE_READING : TARE_WRITING));
    return tare_listing_finish(out, &gone,
                               tare_db_end(store->db, prune(&gone, store->db, &chosen)));
}
