#include "data/store/rows.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/buffer.h"
#include "core/base/table.h"
#include "core/model/identity.h"
#include "core/model/timestamp.h"

/* A Point on its way into the tables. */
typedef struct point_rows {
    tare_db *db;
    int64_t run;
    size_t index;
    const tare_point *point;
    char *identity;
    tare_table series; /* the numbers of the identity's, by key_of */
    tare_buffer key;
} point_rows;

/* NULL without memory. */
static const char *key_of(point_rows *at, const char *metric, const char *unit, int64_t direction)
{
    at->key.length = 0;
    tare_buffer_printf(&at->key, "%d %zu %s%s", (int)direction, strlen(unit), unit, metric);
    return at->key.failed ? NULL : at->key.text;
}

static tare_status remember(point_rows *at, const char *key, int64_t series)
{
    int64_t *number = key ? malloc(sizeof *number) : NULL;

    if (number)
        *number = series;
    return number ? tare_table_put(&at->series, key, number, free) : tare_fail_memory();
}

/* All at once, since the index finds a series only by its identity. */
static tare_status read_series(point_rows *at)
{
    tare_rows rows = tare_db_query(
        at->db, "SELECT number, metric, unit, direction FROM series WHERE identity = $1",
        TARE_WITH(TARE_TEXT(at->identity)));

    while (tare_rows_next(&rows))
        TARE_TRY(remember(at,
                          key_of(at, tare_rows_text(&rows, 1), tare_rows_text(&rows, 2),
                                 tare_rows_integer(&rows, 3)),
                          tare_rows_integer(&rows, 0)));
    return rows.status;
}

static tare_status insert_tags(tare_db *db, int64_t series, const tare_map *tags)
{
    const char *key;

    for (size_t i = 0; (key = tare_map_key_at(tags, i)); i++)
        TARE_TRY(tare_db_run(db, "INSERT INTO tags VALUES ($1, $2, $3, $4)",
                             TARE_WITH(TARE_INTEGER(series), TARE_INTEGER(i), TARE_TEXT(key),
                                       TARE_TEXT(tare_map_get(tags, key)))));
    return TARE_OK;
}

static tare_status find_series(int64_t *series, point_rows *at, const char *metric,
                               const tare_metric_def *def)
{
    const tare_point_info *info = tare_point_get_info(at->point);
    tare_sql_value values[] = {
        TARE_TEXT(at->identity),         TARE_TEXT(metric),
        TARE_TEXT(def ? def->unit : ""), TARE_INTEGER(def ? (int)def->direction : TARE_UNDEFINED),
        TARE_TEXT(info->name),           TARE_TEXT(info->scenario)};
    const char *key = key_of(at, metric, values[2].text, values[3].integer);
    const int64_t *known = key ? tare_table_get(&at->series, key) : NULL;

    *series = known ? *known : 0;
    if (known || !key)
        return known ? TARE_OK : tare_fail_memory();
    TARE_TRY(tare_db_run(at->db,
                         "INSERT INTO series VALUES ((SELECT COALESCE(MAX(number), 0) + 1"
                         " FROM series), $1, $5, $6, $2, $3, $4)",
                         values));
    TARE_TRY(tare_db_integer(series, at->db, "SELECT MAX(number) FROM series", NULL));
    return insert_tags(at->db, *series, tare_point_tags(at->point));
}

static tare_status insert_result(point_rows *at, const tare_metric *metric,
                                 const tare_metric_def *def)
{
    int64_t series;

    TARE_TRY(find_series(&series, at, metric->name, def));
    return tare_db_run(at->db, "INSERT INTO results VALUES ($1, $2, $3, $4, $5, $6)",
                       TARE_WITH(TARE_INTEGER(at->run), TARE_INTEGER(series),
                                 TARE_INTEGER(at->index), TARE_REAL(metric->value),
                                 TARE_REAL(metric->lower), TARE_REAL(metric->upper)));
}

static tare_status insert_results(point_rows *at, const tare_run *run)
{
    static const tare_metric nothing = {.name = "", .value = NAN, .lower = NAN, .upper = NAN};
    const tare_metric *metric;

    if (tare_point_get_info(at->point)->status != TARE_OUTCOME_OK ||
        !tare_point_metric_at(at->point, 0))
        return insert_result(at, &nothing, NULL);
    for (size_t i = 0; (metric = tare_point_metric_at(at->point, i)); i++)
        TARE_TRY(insert_result(at, metric, tare_run_metric_def(run, metric->name)));
    return TARE_OK;
}

static tare_status insert_point(tare_db *db, int64_t number, const tare_run *run, size_t index)
{
    point_rows at = {db, number, index, tare_run_point_at(run, index), NULL};
    tare_buffer identity = {0};

    tare_add_point_identity(&identity, at.point);
    TARE_TRY(tare_buffer_finish(&at.identity, &identity));
    tare_status status = read_series(&at);
    if (status == TARE_OK)
        status = insert_results(&at, run);
    free(at.identity);
    tare_table_clear(&at.series, free);
    tare_buffer_clear(&at.key);
    return status;
}

tare_status tare_run_rows_insert(tare_db *db, int64_t number, const tare_run *run,
                                 const char *document)
{
    const tare_run_info *info = tare_run_get_info(run);
    const tare_map *environment = tare_run_environment(run);

    TARE_TRY(tare_db_run(db, "INSERT INTO documents VALUES ($1, $2)",
                         TARE_WITH(TARE_INTEGER(number), TARE_TEXT(document))));
    TARE_TRY(tare_db_run(db, "INSERT INTO runs VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)",
                         TARE_WITH(TARE_INTEGER(number), TARE_TEXT(info->id),
                                   TARE_INTEGER(tare_instant_of(info->timestamp)),
                                   TARE_TEXT(info->timestamp), TARE_TEXT(info->commit),
                                   TARE_TEXT(info->branch),
                                   TARE_TEXT(tare_map_get(environment, "machine")),
                                   TARE_TEXT(tare_map_get(environment, "cpu")),
                                   TARE_INTEGER(tare_run_point_count(run)))));
    TARE_TRY(tare_db_run(db,
                         "WITH run AS (SELECT * FROM runs WHERE number = $1)"
                         " INSERT INTO timelines SELECT b.name, m.name, instant, number FROM run,"
                         " (SELECT '' AS name UNION SELECT branch FROM run) AS b,"
                         " (SELECT '' AS name UNION SELECT machine FROM run"
                         "  UNION SELECT cpu FROM run) AS m"
                         " WHERE b.name IS NOT NULL AND m.name IS NOT NULL",
                         TARE_WITH(TARE_INTEGER(number))));
    for (size_t i = 0; i < tare_run_point_count(run); i++)
        TARE_TRY(insert_point(db, number, run, i));
    return TARE_OK;
}

tare_status tare_run_rows_delete(tare_db *db, int64_t number)
{
    static const char *const deletions[] = {
        "DELETE FROM results WHERE run = $1", "DELETE FROM timelines WHERE run = $1",
        "DELETE FROM runs WHERE number = $1", "DELETE FROM documents WHERE run = $1"};

    for (size_t i = 0; i < TARE_COUNT_OF(deletions); i++)
        TARE_TRY(tare_db_run(db, deletions[i], TARE_WITH(TARE_INTEGER(number))));
    return TARE_OK;
}

tare_status tare_run_rows_sweep(tare_db *db)
{
    TARE_TRY(tare_db_run(
        db, "DELETE FROM series WHERE number NOT IN (SELECT DISTINCT series FROM results)", NULL));
    return tare_db_run(db, "DELETE FROM tags WHERE series NOT IN (SELECT number FROM series)",
                       NULL);
}
