#include "data/store/database.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/array.h"
#include "core/base/buffer.h"
#include "core/base/fork_guard.h"
#include "data/store/driver.h"

/* SQLite keeps the locks of all its connections in memory, which a fork copies. */
static tare_status guard(const tare_db *db)
{
    return db->depth > 0 || tare_db_is_on_server(db) ? TARE_OK : tare_fork_guard_enter();
}

static tare_status unguard(const tare_db *db, tare_status status)
{
    if (db->depth == 0 && !tare_db_is_on_server(db))
        tare_fork_guard_leave();
    return status;
}

void tare_db_close(tare_db *db)
{
    if (!db || guard(db) != TARE_OK)
        return;
    while (db->count > 0)
        db->ops->free_statement(db->statements[--db->count].handle);
    db->ops->close(db);
    db->depth = 0;
    unguard(db, TARE_OK);
    free(db->statements);
    free(db);
}

/* After some failures, such as a full disk, the database rolls everything back by itself. */
static tare_status continue_with(tare_db *db, const char *sql)
{
    if (!db->ops->is_in_transaction(db))
        return tare_fail(TARE_ERR_SYSTEM, "%s: an earlier failure undid the changes", db->name);
    return db->ops->execute(db, sql);
}

tare_status tare_db_begin(tare_db *db, tare_access access)
{
    db->is_full = false;
    TARE_TRY(guard(db));

    tare_status status =
        db->depth > 0 ? continue_with(db, "SAVEPOINT part") : db->ops->begin(db, access);
    db->depth += status == TARE_OK;
    return unguard(db, status);
}

/* If a part cannot be undone, the whole must be. The message stays that of the first failure. */
static tare_status roll_back(tare_db *db, tare_status status, bool whole)
{
    char cause[TARE_ERROR_SIZE];

    memcpy(cause, tare_last_error(), strlen(tare_last_error()) + 1);
    if (whole || db->ops->execute(db, "ROLLBACK TO part; RELEASE part") != TARE_OK)
        db->ops->execute(db, "ROLLBACK");
    return tare_fail(status, "%s", cause);
}

tare_status tare_db_end(tare_db *db, tare_status status)
{
    if (db->depth == 0)
        return tare_fail(TARE_ERR_ARGUMENT, "%s: no batch has begun", db->name);

    db->depth--;
    for (size_t i = 0; i < db->count; i++)
        db->ops->drop_rows(db->statements[i].handle);
    if (status == TARE_OK)
        status = continue_with(db, db->depth > 0 ? "RELEASE part" : "COMMIT");
    return unguard(db, status == TARE_OK ? TARE_OK : roll_back(db, status, db->depth == 0));
}

bool tare_db_is_full(const tare_db *db)
{
    return db->is_full;
}

bool tare_db_is_on_server(const tare_db *db)
{
    return db->ops->was_cut_off;
}

bool tare_db_was_cut_off(const tare_db *db)
{
    return tare_db_is_on_server(db) && db->ops->was_cut_off(db);
}

tare_status tare_db_resume(tare_db *db)
{
    return db->ops->begin(db, TARE_WRITING);
}

tare_status tare_db_abandon(tare_db *db, tare_status status)
{
    return roll_back(db, status, true);
}

unsigned tare_db_depth(const tare_db *db)
{
    return db->depth;
}

tare_status tare_db_version(int64_t *version, tare_db *db)
{
    return db->ops->version(version, db);
}

tare_status tare_db_set_version(tare_db *db, int version)
{
    return db->ops->set_version(db, version);
}

tare_status tare_db_define(tare_db *db, const char *sql)
{
    tare_buffer own = {0};

    while (*sql) {
        const char *const *pair = db->ops->dialect;
        while (*pair && strncmp(sql, *pair, strlen(*pair)) != 0)
            pair += 2;
        tare_buffer_add_bytes(&own, *pair ? pair[1] : sql, *pair ? strlen(pair[1]) : 1);
        sql += *pair ? strlen(*pair) : 1;
    }

    tare_status status = own.failed ? tare_fail_memory() : db->ops->execute(db, own.text);
    tare_buffer_clear(&own);
    return status;
}

static tare_status find_statement(void **out, tare_db *db, const char *sql,
                                  const tare_sql_value *values)
{
    for (size_t i = 0; i < db->count; i++) {
        if (db->statements[i].sql == sql) {
            *out = db->statements[i].handle;
            db->ops->drop_rows(*out);
            return TARE_OK;
        }
    }
    TARE_TRY(tare_reserve(&db->statements, &db->capacity, db->count + 1, sizeof *db->statements));
    TARE_TRY(db->ops->prepare(out, db, sql, values));
    db->statements[db->count++] = (tare_statement){sql, *out};
    return TARE_OK;
}

tare_rows tare_db_query(tare_db *db, const char *sql, const tare_sql_value *values)
{
    tare_rows rows = {.db = db};

    rows.status = tare_check_interrupt();
    if (rows.status == TARE_OK)
        rows.status = find_statement(&rows.statement, db, sql, values);
    if (rows.status == TARE_OK)
        rows.status = db->ops->start(rows.statement, db, values);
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

    *out = 0;
    if (tare_rows_next(&rows)) {
        *out = tare_rows_integer(&rows, 0);
        db->ops->drop_rows(rows.statement);
    }
    return rows.status;
}

bool tare_rows_next(tare_rows *rows)
{
    bool found = false;

    if (rows->status == TARE_OK)
        rows->status = rows->db->ops->next(&found, rows->statement, rows->db);
    return found;
}

const char *tare_rows_text_or_null(const tare_rows *rows, int column)
{
    return rows->db->ops->text(rows->statement, column);
}

const char *tare_rows_text(const tare_rows *rows, int column)
{
    const char *text = tare_rows_text_or_null(rows, column);

    return text ? text : "";
}

int64_t tare_rows_integer(const tare_rows *rows, int column)
{
    return rows->db->ops->integer(rows->statement, column);
}

double tare_rows_real(const tare_rows *rows, int column)
{
    return rows->db->ops->real(rows->statement, column);
}
