#include "data/store/catalog.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/pattern.h"
#include "data/store/rows.h"

#define SELECT_SERIES "SELECT number, name, scenario, metric, unit, direction FROM series"

static void free_series(tare_stored_series *series)
{
    if (!series)
        return;
    free((void *)series->about.name);
    free((void *)series->about.scenario);
    free((void *)series->about.metric);
    free((void *)series->about.unit);
    tare_map_clear(&series->tags);
    free(series);
}

static tare_stored_series *new_series(tare_trend about)
{
    tare_stored_series *series = calloc(1, sizeof *series);
    if (!series)
        return NULL;

    tare_trend *copy = &series->about;
    *copy = (tare_trend){.name = strdup(about.name),
                         .scenario = strdup(about.scenario),
                         .tags = &series->tags,
                         .metric = strdup(about.metric),
                         .unit = about.unit ? strdup(about.unit) : NULL,
                         .direction = about.direction};
    if (copy->name && copy->scenario && copy->metric && (copy->unit || !about.unit))
        return series;
    free_series(series);
    return NULL;
}

static const char *newest_name(const tare_catalog *catalog, const char *name)
{
    const char *alias = tare_map_get(&catalog->aliases, name);

    return alias ? alias : name;
}

static tare_trend describe(const tare_catalog *catalog, const tare_rows *row)
{
    tare_trend about = {.name = newest_name(catalog, tare_rows_text(row, 1)),
                        .scenario = tare_rows_text(row, 2),
                        .metric = tare_rows_text(row, 3)};
    const tare_metric_def *fallback = tare_rules_metric_def(catalog->store->config, about.metric);
    int64_t direction = tare_rows_integer(row, 5);

    if (direction > TARE_UNDEFINED && direction <= TARE_DIRECTION_HIGHER) {
        about.unit = tare_rows_text(row, 4);
        about.direction = (tare_direction)direction;
    } else if (fallback) {
        about.unit = fallback->unit;
        about.direction = fallback->direction;
    }
    return about;
}

static bool has_wanted_names(const tare_catalog *catalog, const tare_trend *about)
{
    const tare_query *query = catalog->query;

    return (!query->name || strcmp(about->name, newest_name(catalog, query->name)) == 0) &&
           (!query->metric || strcmp(about->metric, query->metric) == 0) &&
           tare_pattern_matches(query->pattern, about->name);
}

static bool has_tags(const tare_map *tags, const char *const *wanted)
{
    for (; wanted && wanted[0]; wanted += 2) {
        const char *value = tare_map_get(tags, wanted[0]);
        if (!value || strcmp(value, wanted[1]) != 0)
            return false;
    }
    return true;
}

static tare_status read_tags(tare_map *tags, tare_db *db, int64_t number)
{
    tare_rows rows =
        tare_db_query(db, "SELECT name, value FROM tags WHERE series = $1 ORDER BY place",
                      TARE_WITH(TARE_INTEGER(number)));

    while (tare_rows_next(&rows))
        TARE_TRY(tare_map_set(tags, tare_rows_text(&rows, 0), tare_rows_text(&rows, 1)));
    return rows.status;
}

static tare_status keep_if_wanted(tare_catalog *catalog, const tare_rows *row)
{
    int64_t number = tare_rows_integer(row, 0);
    tare_trend about = describe(catalog, row);
    if (number < 1 || number > catalog->highest || !has_wanted_names(catalog, &about))
        return TARE_OK;

    tare_stored_series *series = new_series(about);
    tare_status status = series ? read_tags(&series->tags, row->db, number) : tare_fail_memory();
    if (status == TARE_OK && has_tags(&series->tags, catalog->query->tags))
        catalog->by_number[number] = series;
    else
        free_series(series);
    return status;
}

static tare_status keep_wanted(tare_catalog *catalog, tare_rows rows)
{
    while (tare_rows_next(&rows))
        TARE_TRY(keep_if_wanted(catalog, &rows));
    return rows.status;
}

tare_status tare_catalog_open(tare_catalog *catalog, tare_store *store, const tare_query *query)
{
    bool filtered = query->name || query->pattern || query->metric || (query->tags && *query->tags);

    *catalog = (tare_catalog){.store = store, .query = query, .filtered = filtered, .first = 1};
    TARE_TRY(tare_store_read_aliases(&catalog->aliases, store));
    TARE_TRY(tare_db_integer(&catalog->highest, store->db, "SELECT MAX(number) FROM series", NULL));
    catalog->last = catalog->highest;
    catalog->by_number = calloc((size_t)catalog->highest + 1, sizeof(tare_stored_series *));
    if (!catalog->by_number)
        return tare_fail_memory();
    /* Series are then read as they are met, so those of old Runs cost nothing. */
    if (!filtered)
        return TARE_OK;

    TARE_TRY(keep_wanted(catalog, tare_db_query(store->db, SELECT_SERIES, NULL)));
    while (catalog->first <= catalog->last && !catalog->by_number[catalog->first])
        catalog->first++;
    while (catalog->first <= catalog->last && !catalog->by_number[catalog->last])
        catalog->last--;
    return TARE_OK;
}

void tare_catalog_close(tare_catalog *catalog)
{
    for (int64_t i = 0; catalog->by_number && i <= catalog->highest; i++)
        free_series(catalog->by_number[i]);
    free(catalog->by_number);
    tare_map_clear(&catalog->aliases);
}

tare_status tare_catalog_get(tare_stored_series **out, tare_catalog *catalog, int64_t number)
{
    *out = NULL;
    if (number < catalog->first || number > catalog->last)
        return TARE_OK;
    if (!catalog->by_number[number] && !catalog->filtered)
        TARE_TRY(keep_wanted(catalog,
                             tare_db_query(catalog->store->db, SELECT_SERIES " WHERE number = $1",
                                           TARE_WITH(TARE_INTEGER(number)))));
    *out = catalog->by_number[number];
    return TARE_OK;
}
