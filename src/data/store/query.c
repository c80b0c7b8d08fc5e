/* Answering queries: from the newest Run back, until there are enough. */
#include <stdlib.h>

#include "core/base/options.h"
#include "core/model/history.h"
#include "data/store/catalog.h"
#include "data/store/listing.h"

typedef enum wanted_values {
    NO_VALUES,
    FIRST_VALUE, /* of each Run */
    ALL_VALUES
} wanted_values;

typedef struct result {
    size_t run; /* counted from the newest */
    tare_stored_series *series;
    int64_t point;
    double value, lower, upper;
} result;

typedef struct selection {
    tare_query query;
    wanted_values wanted;
    tare_catalog catalog;
    tare_listing listing;
    result *results;
    size_t count, capacity;
} selection;

static tare_status keep_result(selection *found, tare_stored_series *series, const tare_rows *row)
{
    result new = {found->listing.runs.count, series,
                  tare_rows_integer(row, 1), tare_rows_real(row, 2),
                  tare_rows_real(row, 3),    tare_rows_real(row, 4)};
    result *last = found->count > 0 ? &found->results[found->count - 1] : NULL;

    if (isnan(new.value))
        return TARE_OK;
    if (found->wanted == FIRST_VALUE && last && last->run == new.run) {
        if (new.point < last->point)
            *last = new;
        return TARE_OK;
    }
    TARE_TRY(tare_reserve(&found->results, &found->capacity, found->count + 1, sizeof new));
    found->results[found->count++] = new;
    return TARE_OK;
}

static tare_status visit_run(bool *matches, selection *found, int64_t number)
{
    tare_catalog *catalog = &found->catalog;
    tare_stored_series *series;
    *matches = !catalog->filtered;
    if (*matches && found->wanted == NO_VALUES)
        return TARE_OK;

    tare_rows rows = tare_db_query(
        catalog->store->db,
        "SELECT series, point, value, lower, upper FROM results"
        " WHERE run = $1 AND series BETWEEN $2 AND $3 ORDER BY series, point",
        TARE_WITH(TARE_INTEGER(number), TARE_INTEGER(catalog->first), TARE_INTEGER(catalog->last)));
    while (tare_rows_next(&rows)) {
        TARE_TRY(tare_catalog_get(&series, catalog, tare_rows_integer(&rows, 0)));
        if (!series)
            continue;
        *matches = true;
        if (found->wanted == NO_VALUES)
            break;
        TARE_TRY(keep_result(found, series, &rows));
    }
    return rows.status;
}

static tare_rows query_timeline(tare_store *store, const tare_query *query)
{
    int64_t instant = INT64_MAX, number = 0;

    if (query->before) {
        tare_rows end = tare_db_query(store->db, "SELECT instant, number FROM runs WHERE id = $1",
                                      TARE_WITH(TARE_TEXT(query->before)));
        if (!tare_rows_next(&end)) {
            if (end.status == TARE_OK)
                end.status = tare_store_fail_on_id(store, query->before);
            return end;
        }
        instant = tare_rows_integer(&end, 0);
        number = tare_rows_integer(&end, 1);
    }
    return tare_db_query(store->db,
                         "SELECT " TARE_LISTING_COLUMNS
                         " FROM timelines AS t JOIN runs ON number = t.run"
                         " WHERE t.branch = $1 AND t.machine = $2 AND (t.instant, t.run) < ($3, $4)"
                         " ORDER BY t.instant DESC, t.run DESC",
                         TARE_WITH(TARE_TEXT(query->branch ? query->branch : ""),
                                   TARE_TEXT(query->machine ? query->machine : ""),
                                   TARE_INTEGER(instant), TARE_INTEGER(number)));
}

static tare_status walk_timeline(selection *found, tare_store *store)
{
    size_t most = found->query.last ? found->query.last : SIZE_MAX;
    bool matches;

    TARE_TRY(tare_catalog_open(&found->catalog, store, &found->query));
    tare_rows runs = query_timeline(store, &found->query);
    while (found->listing.runs.count < most && tare_rows_next(&runs)) {
        TARE_TRY(visit_run(&matches, found, tare_listing_number_in(&runs)));
        if (matches)
            TARE_TRY(tare_listing_add(&found->listing, &runs));
    }
    return runs.status;
}

static tare_status select_runs(selection *found, tare_store *store, const tare_query *query)
{
    TARE_REQUIRE(store);
    TARE_TRY(tare_options_copy(&found->query, sizeof found->query, query));
    for (const char *const *tag = found->query.tags; tag && tag[0]; tag += 2) {
        if (!tag[1])
            return tare_fail(TARE_ERR_ARGUMENT, "the query's tag '%.100s' has no value", tag[0]);
    }

    TARE_TRY(tare_store_begin(store, TARE_READING));
    return tare_db_end(store->db, walk_timeline(found, store));
}

tare_status tare_store_list(tare_listing **out, tare_store *store, const tare_query *query)
{
    selection found = {.query = TARE_QUERY_INIT, .wanted = NO_VALUES};
    TARE_REQUIRE(out);
    *out = NULL;

    tare_status status = select_runs(&found, store, query);
    tare_catalog_close(&found.catalog);
    return tare_listing_finish(out, &found.listing, status);
}

static tare_status append(tare_history *history, size_t run, const selection *found,
                          const result *entry)
{
    const tare_trend *about = &entry->series->about;
    /* A single trend goes by the newest of the series that it joins. */
    tare_stored_series *home =
        found->wanted == FIRST_VALUE ? found->results->series : entry->series;

    if (!home->trend)
        TARE_TRY(tare_history_open_trend(&home->trend, history, &home->about));
    if (about->unit)
        TARE_TRY(tare_trend_define(home->trend, about->unit, about->direction));
    return tare_trend_append(home->trend, run, entry->value, entry->lower, entry->upper);
}

static tare_status fill_history(tare_history *history, const selection *found)
{
    size_t run_count = tare_listing_count(&found->listing), end = found->count;

    for (size_t i = 0; i < run_count; i++) {
        const tare_run_summary *run = tare_listing_at(&found->listing, i);
        tare_run_info info = {sizeof info, run->id, run->timestamp, run->commit, run->branch};
        size_t start = end;

        TARE_TRY(tare_history_begin_run(history, &info));
        while (start > 0 && found->results[start - 1].run == run_count - 1 - i)
            start--;
        for (size_t k = start; k < end; k++)
            TARE_TRY(append(history, i, found, &found->results[k]));
        end = start;
    }
    return TARE_OK;
}

static tare_status make_history(tare_history **out, tare_store *store, const tare_query *query,
                                wanted_values wanted)
{
    selection found = {.query = TARE_QUERY_INIT, .wanted = wanted};
    TARE_TRY(tare_history_new(out));

    tare_status status = select_runs(&found, store, query);
    if (status == TARE_OK)
        status = fill_history(*out, &found);
    if (status != TARE_OK) {
        tare_history_free(*out);
        *out = NULL;
    }
    tare_catalog_close(&found.catalog);
    tare_list_clear(&found.listing.runs, free);
    free(found.results);
    return status;
}

tare_status tare_store_history(tare_history **out, tare_store *store, const tare_query *query)
{
    return make_history(out, store, query, ALL_VALUES);
}

tare_status tare_store_trend(tare_history **out, tare_store *store, const tare_query *query)
{
    return make_history(out, store, query, FIRST_VALUE);
}
