/* SQLite with its rollback journal. Unlike a write-ahead log, that leaves one file, which can be
 * copied, cached between CI jobs and read where nothing may be written. */
#include "store/database.h"

#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/number.h"

enum {
    APPLICATION_ID = 0x74617265, /* "tare" */
    PATIENCE_S = 120
};

typedef struct prepared {
    const char *sql;
    sqlite3_stmt *statement;
} prepared;

struct tare_db {
    sqlite3 *connection;
    const char *path;
    prepared *statements;
    size_t count, capacity;
    unsigned depth; /* of transactions within each other */
};

static tare_status check(tare_db *db, int code)
{
    const char *cause = sqlite3_errmsg(db->connection);
    int system_error = sqlite3_system_errno(db->connection);

    switch (code) {
    case SQLITE_OK:
    case SQLITE_DONE:
        return TARE_OK;
    case SQLITE_NOMEM:
        return tare_fail_memory();
    case SQLITE_NOTADB:
        return tare_fail(TARE_ERR_FORMAT, "%s: not a tare store", db->path);
    case SQLITE_CORRUPT:
    case SQLITE_CONSTRAINT:
    case SQLITE_ERROR:
        return tare_fail(TARE_ERR_FORMAT, "%s: the store is damaged: %s", db->path, cause);
    case SQLITE_BUSY:
        return tare_fail(TARE_ERR_SYSTEM, "%s: another process has kept the store locked for %d s",
                         db->path, PATIENCE_S);
    case SQLITE_READONLY:
        return tare_fail(TARE_ERR_SYSTEM, "%s: cannot write: it or its folder is read-only",
                         db->path);
    default:
        if (code == SQLITE_FULL || !system_error)
            return tare_fail(TARE_ERR_SYSTEM, "%s: %s", db->path, cause);
        return tare_fail(TARE_ERR_SYSTEM, "%s: %s: %s", db->path, cause, strerror(system_error));
    }
}

static tare_status execute(tare_db *db, const char *sql)
{
    return check(db, sqlite3_exec(db->connection, sql, NULL, NULL, NULL));
}

static tare_status connect_to_file(tare_db *db, bool create)
{
    /* Readers ask to write too, so that they can undo what a killed writer left half done. */
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | (create ? SQLITE_OPEN_CREATE : 0);
    /* To SQLite, names such as ":memory:" and "file:x" are not those of files. */
    char *name = sqlite3_mprintf("%s%s", *db->path == '/' ? "" : "./", db->path);
    int code = name ? sqlite3_open_v2(name, &db->connection, flags, NULL) : SQLITE_NOMEM;
    int64_t pages;

    sqlite3_free(name);
    TARE_TRY(check(db, code));
    sqlite3_busy_timeout(db->connection, PATIENCE_S * 1000);
    /* EXTRA also syncs the journal's removal, which is the commit. */
    TARE_TRY(execute(db, "PRAGMA synchronous = EXTRA; PRAGMA temp_store = MEMORY;"
                         " PRAGMA trusted_schema = OFF"));
    if (!create)
        return TARE_OK;
    /* Shrinking after deletions can only be chosen before there are tables. */
    TARE_TRY(tare_db_begin(db, TARE_READING));
    TARE_TRY(tare_db_end(db, tare_db_integer(&pages, db, "PRAGMA page_count", NULL)));
    return pages == 0 ? execute(db, "PRAGMA auto_vacuum = FULL") : TARE_OK;
}

tare_status tare_db_open(tare_db **out, const char *path, bool create)
{
    *out = calloc(1, sizeof **out);
    if (!*out)
        return tare_fail_memory();

    (*out)->path = path;
    tare_status status = connect_to_file(*out, create);
    if (status != TARE_OK) {
        tare_db_close(*out);
        *out = NULL;
    }
    return status;
}

void tare_db_close(tare_db *db)
{
    if (!db)
        return;
    for (size_t i = 0; i < db->count; i++)
        sqlite3_finalize(db->statements[i].statement);
    sqlite3_close(db->connection);
    free(db->statements);
    free(db);
}

/* After some failures, such as a full disk, SQLite rolls everything back by itself. */
static tare_status continue_with(tare_db *db, const char *sql)
{
    if (sqlite3_get_autocommit(db->connection))
        return tare_fail(TARE_ERR_SYSTEM, "%s: an earlier failure undid the changes", db->path);
    return execute(db, sql);
}

tare_status tare_db_begin(tare_db *db, tare_access access)
{
    if (db->depth > 0)
        TARE_TRY(continue_with(db, "SAVEPOINT part"));
    else
        TARE_TRY(execute(db, access == TARE_WRITING ? "BEGIN IMMEDIATE" : "BEGIN"));
    db->depth++;
    return TARE_OK;
}

tare_status tare_db_end(tare_db *db, tare_status status)
{
    if (db->depth == 0)
        return tare_fail(TARE_ERR_ARGUMENT, "%s: no batch has begun", db->path);

    bool is_inner = --db->depth > 0;
    for (size_t i = 0; i < db->count; i++)
        sqlite3_reset(db->statements[i].statement);
    if (status == TARE_OK)
        status = continue_with(db, is_inner ? "RELEASE part" : "COMMIT");
    if (status == TARE_OK)
        return TARE_OK;
    /* If a part cannot be undone, the whole must be. */
    if (!is_inner || sqlite3_exec(db->connection, "ROLLBACK TO part; RELEASE part", NULL, NULL,
                                  NULL) != SQLITE_OK)
        sqlite3_exec(db->connection, "ROLLBACK", NULL, NULL, NULL);
    return status;
}

tare_status tare_db_version(int64_t *version, tare_db *db)
{
    int64_t application, tables;

    TARE_TRY(tare_db_integer(&application, db, "PRAGMA application_id", NULL));
    TARE_TRY(tare_db_integer(version, db, "PRAGMA user_version", NULL));
    if (application == APPLICATION_ID && *version > 0)
        return TARE_OK;
    TARE_TRY(tare_db_integer(&tables, db, "SELECT COUNT(*) FROM sqlite_master", NULL));
    return application || *version || tables ? check(db, SQLITE_NOTADB) : TARE_OK;
}

tare_status tare_db_set_version(tare_db *db, int version)
{
    char sql[80];

    tare_format(sql, sizeof sql, "PRAGMA application_id = %d; PRAGMA user_version = %d",
                APPLICATION_ID, version);
    return execute(db, sql);
}

static tare_status prepare(sqlite3_stmt **out, tare_db *db, const char *sql)
{
    for (size_t i = 0; i < db->count; i++) {
        if (db->statements[i].sql == sql) {
            *out = db->statements[i].statement;
            sqlite3_reset(*out);
            return TARE_OK;
        }
    }
    TARE_TRY(tare_reserve(&db->statements, &db->capacity, db->count + 1, sizeof(prepared)));
    TARE_TRY(check(db, sqlite3_prepare_v2(db->connection, sql, -1, out, NULL)));
    db->statements[db->count++] = (prepared){sql, *out};
    return TARE_OK;
}

static int bind_value(sqlite3_stmt *statement, int place, const tare_sql_value *value)
{
    if (value->type == TARE_SQL_IS_TEXT)
        return sqlite3_bind_text(statement, place, value->text, -1, SQLITE_STATIC);
    if (value->type == TARE_SQL_IS_INTEGER)
        return sqlite3_bind_int64(statement, place, value->integer);
    return sqlite3_bind_double(statement, place, value->real);
}

tare_rows tare_db_query(tare_db *db, const char *sql, const tare_sql_value *values)
{
    tare_rows rows = {.db = db};

    rows.status = prepare(&rows.statement, db, sql);
    int count = values ? sqlite3_bind_parameter_count(rows.statement) : 0;
    for (int place = 1; rows.status == TARE_OK && place <= count; place++) {
        /* SQLite takes $2 for a name, and numbers names as they first appear. */
        long number = strtol(sqlite3_bind_parameter_name(rows.statement, place) + 1, NULL, 10);
        rows.status = check(db, bind_value(rows.statement, place, &values[number - 1]));
    }
    return rows;
}

tare_status tare_db_run(tare_db *db, const char *sql, const tare_sql_value *values)
{
    tare_rows rows = tare_db_query(db, sql, values);

    tare_rows_next(&rows);
    return rows.status;
}

tare_status tare_db_integer(int64_t *out, tare_db *db, const char *sql,
                            const tare_sql_value *values)
{
    tare_rows rows = tare_db_query(db, sql, values);

    *out = tare_rows_next(&rows) ? tare_rows_integer(&rows, 0) : 0;
    sqlite3_reset(rows.statement);
    return rows.status;
}

bool tare_rows_next(tare_rows *rows)
{
    if (rows->status != TARE_OK)
        return false;

    int code = sqlite3_step(rows->statement);
    if (code != SQLITE_ROW)
        rows->status = check(rows->db, code);
    return code == SQLITE_ROW;
}

const char *tare_rows_text_or_null(const tare_rows *rows, int column)
{
    return (const char *)sqlite3_column_text(rows->statement, column);
}

const char *tare_rows_text(const tare_rows *rows, int column)
{
    const char *text = tare_rows_text_or_null(rows, column);

    return text ? text : "";
}

int64_t tare_rows_integer(const tare_rows *rows, int column)
{
    return sqlite3_column_int64(rows->statement, column);
}

double tare_rows_real(const tare_rows *rows, int column)
{
    sqlite3_value *value = sqlite3_column_value(rows->statement, column);

    return sqlite3_value_type(value) == SQLITE_NULL ? NAN : sqlite3_value_double(value);
}
