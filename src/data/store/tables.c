/* A Run's document is the record. The tables from `runs` to `results` repeat parts of it, so that
 * queries need not read documents. */
#include "data/store/tables.h"

static const char *const tables[] = {
    "CREATE TABLE documents (run INTEGER PRIMARY KEY, document TEXT NOT NULL)",

    /* Runs are numbered as they are saved. `instant` is in microseconds since 1970. */
    "CREATE TABLE runs (number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE,"
    " instant BIGINT NOT NULL, timestamp TEXT NOT NULL, commit_id TEXT, branch TEXT,"
    " machine TEXT, cpu TEXT, point_count INTEGER NOT NULL)",

    /* Each Run is here under its branch and under '' for any, times its host, its CPU and ''.
     * So the latest Runs of any branch and machine lie side by side, however many others exist. */
    "CREATE TABLE timelines (branch TEXT, machine TEXT, instant BIGINT, run INTEGER,"
    " PRIMARY KEY (branch, machine, instant, run))" TARE_SQL_CLUSTERED,
    "CREATE INDEX timelines_by_run ON timelines (run)",

    /* One metric of one Point under one definition. `direction` is -1 without a definition. */
    "CREATE TABLE series (number INTEGER PRIMARY KEY, identity TEXT NOT NULL, name TEXT NOT NULL,"
    " scenario TEXT NOT NULL, metric TEXT NOT NULL, unit TEXT NOT NULL,"
    " direction INTEGER NOT NULL)",
    "CREATE INDEX series_by_identity ON series (identity)",
    "CREATE TABLE tags (series INTEGER, place INTEGER, name TEXT NOT NULL, value TEXT NOT NULL,"
    " PRIMARY KEY (series, place))" TARE_SQL_CLUSTERED,

    /* `point` is the Point's index. One with no results has a row without a value, for the
     * metric '', so that queries still find it. */
    "CREATE TABLE results (run INTEGER, series INTEGER, point INTEGER, value DOUBLE PRECISION,"
    " lower DOUBLE PRECISION, upper DOUBLE PRECISION,"
    " PRIMARY KEY (run, series, point))" TARE_SQL_CLUSTERED,

    /* With a copy of the document, so that replacing a Run cannot move a gate. */
    "CREATE TABLE baselines (name TEXT PRIMARY KEY, id TEXT NOT NULL, document TEXT NOT NULL)",
    "CREATE TABLE aliases (old_name TEXT PRIMARY KEY, new_name TEXT NOT NULL)",
};

tare_status tare_tables_create(tare_db *db)
{
    TARE_TRY(tare_db_set_version(db, TARE_STORE_VERSION));
    for (size_t i = 0; i < TARE_COUNT_OF(tables); i++)
        TARE_TRY(tare_db_define(db, tables[i]));
    return TARE_OK;
}
