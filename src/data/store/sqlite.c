/* SQLite with its rollback journal. Unlike a write-ahead log, that leaves one file, which can be
 * copied, cached between CI jobs and read where nothing may be written. */
#include <errno.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/fork_guard.h"
#include "core/base/number.h"
#include "core/base/seconds.h"
#include "data/store/driver.h"

enum {
    APPLICATION_ID = 0x74617265, /* "tare" */
    PATIENCE_S = 120
};

typedef struct file {
    tare_db db;
    sqlite3 *connection;
    double busy_since_s;
    bool was_interrupted;
} file;

static sqlite3 *connection_of(const tare_db *db)
{
    return ((const file *)db)->connection;
}

static tare_status check(tare_db *db, int code)
{
    const char *cause = sqlite3_errmsg(connection_of(db));
    int system_error = sqlite3_system_errno(connection_of(db));

    switch (code) {
    case SQLITE_OK:
    case SQLITE_DONE:
        return TARE_OK;
    case SQLITE_NOMEM:
        return tare_fail_memory();
    case SQLITE_NOTADB:
        return tare_fail(TARE_ERR_FORMAT, "%s: not a tare store", db->name);
    case SQLITE_CORRUPT:
    case SQLITE_CONSTRAINT:
    case SQLITE_ERROR:
        return tare_fail(TARE_ERR_FORMAT, "%s: the store is damaged: %s", db->name, cause);
    case SQLITE_BUSY:
        if (((file *)db)->was_interrupted)
            return tare_fail(TARE_ERR_INTERRUPTED, "%s: interrupted", db->name);
        return tare_fail(TARE_ERR_SYSTEM, "%s: another process has kept the store locked for %d s",
                         db->name, PATIENCE_S);
    case SQLITE_READONLY:
        return tare_fail(TARE_ERR_SYSTEM, "%s: cannot write: it or its folder is read-only",
                         db->name);
    default:
        db->is_full |= code == SQLITE_FULL || system_error == ENOSPC || system_error == EDQUOT;
        if (code == SQLITE_FULL || !system_error)
            return tare_fail(TARE_ERR_SYSTEM, "%s: %s", db->name, cause);
        return tare_fail(TARE_ERR_SYSTEM, "%s: %s: %s", db->name, cause, strerror(system_error));
    }
}

static tare_status execute(tare_db *db, const char *sql)
{
    return check(db, sqlite3_exec(connection_of(db), sql, NULL, NULL, NULL));
}

/* Returns whether to try again. */
static int wait_for_lock(void *context, int tries)
{
    file *self = context;

    self->busy_since_s = tries == 0 ? tare_now_s() : self->busy_since_s;
    tare_sleep(fmin(0.001 * (tries + 1), 0.05));
    self->was_interrupted = tare_check_interrupt() != TARE_OK;
    return !self->was_interrupted && tare_now_s() - self->busy_since_s < PATIENCE_S;
}

static tare_status connect_to_file(tare_db *db, bool create)
{
    /* Readers ask to write too, so that they can undo what a killed writer left half done. */
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | (create ? SQLITE_OPEN_CREATE : 0);
    /* To SQLite, names such as ":memory:" and "file:x" are not those of files. */
    char *name = sqlite3_mprintf("%s%s", *db->name == '/' ? "" : "./", db->name);
    int code = name ? sqlite3_open_v2(name, &((file *)db)->connection, flags, NULL) : SQLITE_NOMEM;
    int64_t pages;

    sqlite3_free(name);
    TARE_TRY(check(db, code));
    sqlite3_busy_handler(connection_of(db), wait_for_lock, db);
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

static tare_status begin(tare_db *db, tare_access access)
{
    return execute(db, access == TARE_WRITING ? "BEGIN IMMEDIATE" : "BEGIN");
}

static bool is_in_transaction(const tare_db *db)
{
    return !sqlite3_get_autocommit(connection_of(db));
}

static tare_status read_version(int64_t *version, tare_db *db)
{
    int64_t application, tables;

    TARE_TRY(tare_db_integer(&application, db, "PRAGMA application_id", NULL));
    TARE_TRY(tare_db_integer(version, db, "PRAGMA user_version", NULL));
    if (application == APPLICATION_ID && *version > 0)
        return TARE_OK;
    TARE_TRY(tare_db_integer(&tables, db, "SELECT COUNT(*) FROM sqlite_master", NULL));
    return application || *version || tables ? check(db, SQLITE_NOTADB) : TARE_OK;
}

static tare_status write_version(tare_db *db, int version)
{
    char sql[80];

    tare_format(sql, sizeof sql, "PRAGMA application_id = %d; PRAGMA user_version = %d",
                APPLICATION_ID, version);
    return execute(db, sql);
}

static tare_status prepare(void **out, tare_db *db, const char *sql, const tare_sql_value *values)
{
    (void)values;
    return check(db, sqlite3_prepare_v2(connection_of(db), sql, -1, (sqlite3_stmt **)out, NULL));
}

static int bind_value(sqlite3_stmt *statement, int place, const tare_sql_value *value)
{
    if (value->type == TARE_SQL_IS_TEXT)
        return sqlite3_bind_text(statement, place, value->text, -1, SQLITE_STATIC);
    if (value->type == TARE_SQL_IS_INTEGER)
        return sqlite3_bind_int64(statement, place, value->integer);
    return sqlite3_bind_double(statement, place, value->real);
}

static tare_status start(void *statement, tare_db *db, const tare_sql_value *values)
{
    for (int place = 1; place <= sqlite3_bind_parameter_count(statement); place++) {
        /* SQLite takes $2 for a name, and numbers names as they first appear. */
        long number = strtol(sqlite3_bind_parameter_name(statement, place) + 1, NULL, 10);
        TARE_TRY(check(db, bind_value(statement, place, &values[number - 1])));
    }
    return TARE_OK;
}

static tare_status next(bool *found, void *statement, tare_db *db)
{
    int code = sqlite3_step(statement);

    *found = code == SQLITE_ROW;
    return *found ? TARE_OK : check(db, code);
}

static const char *text(void *statement, int column)
{
    return (const char *)sqlite3_column_text(statement, column);
}

static int64_t integer(void *statement, int column)
{
    return sqlite3_column_int64(statement, column);
}

static double real(void *statement, int column)
{
    sqlite3_value *value = sqlite3_column_value(statement, column);

    return sqlite3_value_type(value) == SQLITE_NULL ? NAN : sqlite3_value_double(value);
}

static void drop_rows(void *statement)
{
    sqlite3_reset(statement);
}

static void free_statement(void *statement)
{
    sqlite3_finalize(statement);
}

static void disconnect(tare_db *db)
{
    sqlite3_close(connection_of(db));
}

tare_status tare_db_open_file(tare_db **out, const char *path, bool create)
{
    static const char *const dialect[] = {NULL};
    static const tare_db_ops ops = {dialect, disconnect, begin,        is_in_transaction,
                                    NULL,    execute,    read_version, write_version,
                                    prepare, start,      next,         text,
                                    integer, real,       drop_rows,    free_statement};
    file *self = calloc(1, sizeof *self);
    if (!self)
        return tare_fail_memory();

    self->db = (tare_db){.ops = &ops, .name = path};
    *out = &self->db;
    TARE_TRY(tare_fork_guard_enter());

    tare_status status = connect_to_file(*out, create);
    tare_fork_guard_leave();
    return status;
}
