/* PostgreSQL. The tables are in the schema "tare", so a database may hold other things too. Nothing
 * outlasts a transaction, neither a setting nor a named statement, since a pooler such as PgBouncer
 * then lends the session to another client. */
#include <inttypes.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/number.h"
#include "core/base/seconds.h"
#include "data/store/driver.h"
#include "data/store/libpq.h"

enum {
    MOST_VALUES = 16,
    TEXT_TYPE = 25,
    INTEGER_TYPE = 20,
    REAL_TYPE = 701
};
static const double restart_timeout_s = 30, retry_period_s = 0.2;

static tare_libpq pq;

typedef struct postgres_db {
    tare_db db;
    tare_pq_connection *connection;
    char url[];
} postgres_db;

typedef struct prepared {
    const char *sql;
    unsigned types[MOST_VALUES];
    int value_count, row;
    tare_pq_result *result;
} prepared;

static tare_pq_connection *connection_of(const tare_db *db)
{
    return ((const postgres_db *)db)->connection;
}

static bool was_cut_off(const tare_db *db)
{
    return pq.PQstatus(connection_of(db)) != TARE_PQ_CONNECTION_OK;
}

/* libpq quotes the part of a URL that it cannot read, which may be the password. */
static tare_status fail_as_unreachable(const tare_db *db, const char *heading)
{
    const char *cause = pq.PQerrorMessage(connection_of(db));

    if (strstr(cause, "URI") || strstr(cause, "percent-encoded") ||
        strstr(cause, "unexpected spaces"))
        return tare_fail(
            TARE_ERR_ARGUMENT,
            "the store's URL is malformed. Its form is "
            "postgresql://USER@HOST:PORT/DATABASE, with odd characters percent-encoded");
    return tare_fail(TARE_ERR_UNAVAILABLE, "%s: %s: %.*s", db->name, heading,
                     (int)strcspn(cause, "\n"), cause);
}

static tare_status check(const tare_db *db, const tare_pq_result *result)
{
    unsigned status = pq.PQresultStatus(result);
    if (status == TARE_PQ_COMMAND_OK || status == TARE_PQ_TUPLES_OK)
        return TARE_OK;

    const char *code = pq.PQresultErrorField(result, TARE_PQ_SQLSTATE);
    if (!code || was_cut_off(db))
        return fail_as_unreachable(db, "lost the server");
    if (strcmp(code, "55P03") == 0)
        return tare_fail(TARE_ERR_SYSTEM,
                         "%s: another process has kept the store locked for too long", db->name);
    return tare_fail(TARE_ERR_SYSTEM, "%s: %s", db->name,
                     pq.PQresultErrorField(result, TARE_PQ_MESSAGE));
}

/* The server then rolls back. libpq takes NULL for a connection that is lost. */
static tare_status hang_up(tare_db *db)
{
    pq.PQfinish(connection_of(db));
    ((postgres_db *)db)->connection = NULL;
    return tare_fail(TARE_ERR_INTERRUPTED, "%s: interrupted", db->name);
}

/* Any statement may wait for a lock. The result is that of the last one, or of the one that failed.
 */
static tare_status await_result(tare_pq_result **out, tare_db *db, bool was_sent)
{
    tare_pq_connection *connection = connection_of(db);

    for (*out = NULL; was_sent;) {
        while (pq.PQisBusy(connection)) {
            poll(&(struct pollfd){pq.PQsocket(connection), POLLIN}, 1, 50);
            if (tare_check_interrupt() != TARE_OK)
                return hang_up(db);
            if (!pq.PQconsumeInput(connection))
                break;
        }

        tare_pq_result *result = pq.PQgetResult(connection);
        if (!result)
            break;
        pq.PQclear(*out);
        *out = result;
    }
    return check(db, *out);
}

static tare_status execute(tare_db *db, const char *sql)
{
    tare_pq_result *result;
    tare_status status = await_result(&result, db, pq.PQsendQuery(connection_of(db), sql));

    pq.PQclear(result);
    return status;
}

static void ignore_notice(void *context, const char *message)
{
    (void)context;
    (void)message;
}

/* What comes before the URL is a default that it can override. A server that vanishes is noticed in
 * about a minute. */
static tare_status connect_to_server(postgres_db *self)
{
    static const char *const keys[] = {
        "connect_timeout",           "keepalives_idle", "keepalives_interval", "keepalives_count",
        "fallback_application_name", "dbname",          "client_encoding",     NULL};
    const char *const values[] = {"10", "30", "10", "3", "tare", self->url, "UTF8", NULL};

    pq.PQfinish(self->connection);
    self->connection = pq.PQconnectdbParams(keys, values, 1);
    if (was_cut_off(&self->db))
        return fail_as_unreachable(&self->db, "cannot connect");
    pq.PQsetNoticeProcessor(self->connection, ignore_notice, NULL);
    return TARE_OK;
}

#define SETTINGS                                                                                \
    "SET LOCAL search_path = tare; SET LOCAL extra_float_digits = 3; SET LOCAL lock_timeout = " \
    "'120s';"                                                                                   \
    " SET LOCAL idle_in_transaction_session_timeout = '10min';"

/* Writers take turns, as in SQLite, and one that vanishes gives up its turn in ten minutes. The
 * lock's number spells "tare". */
static tare_status try_to_begin(tare_db *db, tare_access access)
{
    static const char reading[] = "BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY; " SETTINGS;
    static const char writing[] = "BEGIN ISOLATION LEVEL READ COMMITTED; " SETTINGS
                                  " SELECT set_config('synchronous_commit', 'on', true)"
                                  " WHERE current_setting('synchronous_commit') = 'off';"
                                  " SELECT pg_advisory_xact_lock(1952543333)";
    tare_status status = execute(db, access == TARE_READING ? reading : writing);

    if (status != TARE_OK)
        pq.PQclear(pq.PQexec(connection_of(db), "ROLLBACK"));
    return status;
}

/* A server that was there a moment ago is probably restarting. */
static tare_status begin(tare_db *db, tare_access access)
{
    tare_status status = try_to_begin(db, access);

    for (double end_s = tare_now_s() + restart_timeout_s;
         status == TARE_ERR_UNAVAILABLE && tare_now_s() < end_s;) {
        tare_sleep(retry_period_s);
        TARE_TRY(tare_check_interrupt());
        status = connect_to_server((postgres_db *)db);
        if (status == TARE_OK)
            status = try_to_begin(db, access);
    }
    return status;
}

static bool is_in_transaction(const tare_db *db)
{
    return pq.PQtransactionStatus(connection_of(db)) == TARE_PQ_IN_TRANSACTION;
}

static tare_status read_version(int64_t *version, tare_db *db)
{
    int64_t tables, has_version;

    *version = 0;
    TARE_TRY(tare_db_integer(
        &has_version, db,
        "SELECT 1 FROM pg_tables WHERE schemaname = 'tare' AND tablename = 'version'", NULL));
    if (has_version)
        return tare_db_integer(version, db, "SELECT number FROM tare.version", NULL);
    TARE_TRY(tare_db_integer(&tables, db,
                             "SELECT COUNT(*) FROM pg_tables WHERE schemaname = 'tare'", NULL));
    return tables
               ? tare_fail(TARE_ERR_FORMAT, "%s: its schema \"tare\" is not a tare store", db->name)
               : TARE_OK;
}

/* An administrator may have made the schema, for a user who has no right to. */
static tare_status write_version(tare_db *db, int version)
{
    int64_t stored, has_schema;

    TARE_TRY(read_version(&stored, db));
    if (stored)
        return tare_db_run(db, "UPDATE version SET number = $1", TARE_WITH(TARE_INTEGER(version)));
    TARE_TRY(tare_db_integer(&has_schema, db, "SELECT 1 FROM pg_namespace WHERE nspname = 'tare'",
                             NULL));
    if (!has_schema)
        TARE_TRY(execute(db, "CREATE SCHEMA tare"));
    TARE_TRY(execute(db, "CREATE TABLE version (number INTEGER NOT NULL)"));
    return tare_db_run(db, "INSERT INTO version VALUES ($1)", TARE_WITH(TARE_INTEGER(version)));
}

static tare_status prepare(void **out, tare_db *db, const char *sql, const tare_sql_value *values)
{
    static const unsigned type_of[] = {[TARE_SQL_IS_TEXT] = TEXT_TYPE,
                                       [TARE_SQL_IS_INTEGER] = INTEGER_TYPE,
                                       [TARE_SQL_IS_REAL] = REAL_TYPE};
    prepared *statement = calloc(1, sizeof *statement);
    if (!statement)
        return tare_fail_memory();

    for (const char *mark = sql; (mark = strchr(mark, '$')); mark++) {
        for (long number = strtol(mark + 1, NULL, 10); statement->value_count < number;
             statement->value_count++)
            statement->types[statement->value_count] = type_of[values[statement->value_count].type];
    }
    (void)db;
    statement->sql = sql;
    *out = statement;
    return TARE_OK;
}

static const char *spell(tare_number_text *room, const tare_sql_value *value)
{
    if (value->type == TARE_SQL_IS_TEXT)
        return value->text;
    if (value->type == TARE_SQL_IS_REAL && isnan(value->real))
        return NULL;
    if (value->type == TARE_SQL_IS_REAL)
        tare_format(room->text, sizeof room->text, "%.17g", value->real);
    else
        tare_format(room->text, sizeof room->text, "%" PRId64, value->integer);
    return room->text;
}

static tare_status start(void *handle, tare_db *db, const tare_sql_value *values)
{
    prepared *statement = handle;
    tare_number_text numbers[MOST_VALUES];
    const char *texts[MOST_VALUES];

    for (int i = 0; i < statement->value_count; i++)
        texts[i] = spell(&numbers[i], &values[i]);
    statement->row = -1;
    return await_result(&statement->result, db,
                        pq.PQsendQueryParams(connection_of(db), statement->sql,
                                             statement->value_count, statement->types, texts, NULL,
                                             NULL, 0));
}

static tare_status next(bool *found, void *handle, tare_db *db)
{
    prepared *statement = handle;

    (void)db;
    *found = ++statement->row < pq.PQntuples(statement->result);
    return TARE_OK;
}

static const char *text(void *handle, int column)
{
    const prepared *statement = handle;

    return pq.PQgetisnull(statement->result, statement->row, column)
               ? NULL
               : pq.PQgetvalue(statement->result, statement->row, column);
}

static int64_t integer(void *statement, int column)
{
    const char *digits = text(statement, column);

    return digits ? strtoll(digits, NULL, 10) : 0;
}

static double real(void *statement, int column)
{
    const char *digits = text(statement, column);

    return digits ? tare_read_double(digits, NULL) : NAN;
}

static void drop_rows(void *statement)
{
    pq.PQclear(((prepared *)statement)->result);
    ((prepared *)statement)->result = NULL;
}

static void free_statement(void *statement)
{
    drop_rows(statement);
    free(statement);
}

static void disconnect(tare_db *db)
{
    pq.PQfinish(connection_of(db));
}

tare_status tare_db_open_server(tare_db **out, const char *url, const char *name)
{
    /* Text must sort by its bytes. A B-tree takes no key of over 2.7 kB, and a command line is one.
     */
    static const char *const dialect[] = {
        TARE_SQL_CLUSTERED,        "",  " TEXT", " TEXT COLLATE \"C\"", " ON series (",
        " ON series USING hash (", NULL};
    static const tare_db_ops ops = {dialect,     disconnect, begin,        is_in_transaction,
                                    was_cut_off, execute,    read_version, write_version,
                                    prepare,     start,      next,         text,
                                    integer,     real,       drop_rows,    free_statement};
    static const tare_symbol symbols[] = {TARE_LIBPQ_FUNCTIONS(TARE_SYMBOL_ROW)};
    static tare_library library = {
        "libpq.so.5", "a PostgreSQL store needs libpq: install libpq5 (Debian, Ubuntu) or libpq",
        symbols,      TARE_COUNT_OF(symbols),
        &pq,          false};
    TARE_TRY(tare_library_load(&library));

    postgres_db *self = calloc(1, sizeof *self + strlen(url) + 1);
    if (!self)
        return tare_fail_memory();
    self->db = (tare_db){.ops = &ops, .name = name};
    memcpy(self->url, url, strlen(url) + 1);
    *out = &self->db;
    return connect_to_server(self);
}
