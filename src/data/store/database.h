/* Statements and transactions. The SQL around this module is the same for SQLite and PostgreSQL. */
#ifndef TARE_DATA_STORE_DATABASE_H
#define TARE_DATA_STORE_DATABASE_H

#include "core/base/error.h"

typedef struct tare_db tare_db;

/* Ends a CREATE TABLE whose rows should lie in the order of their primary key. */
#define TARE_SQL_CLUSTERED " WITHOUT ROWID"

/* `path` and `name`, which is for messages, must outlive the database. Close it after a failure
 * too. */
tare_status tare_db_open_file(tare_db **out, const char *path, bool create);
tare_status tare_db_open_server(tare_db **out, const char *url, const char *name);
void tare_db_close(tare_db *db);

typedef enum tare_access {
    TARE_READING,
    TARE_WRITING /* waits for other writers, and then excludes them */
} tare_access;

/* Everything below happens between these two. The second commits if `status` is TARE_OK and rolls
 * back if not, and returns the first failure. Pairs may be nested. */
tare_status tare_db_begin(tare_db *db, tare_access access);
tare_status tare_db_end(tare_db *db, tare_status status);

/* Whether the latest failure was that of a lost connection. A commit may have gone through. */
bool tare_db_was_cut_off(const tare_db *db);
/* Begins the outermost transaction anew after that, if no other is open within it. */
tare_status tare_db_resume(tare_db *db);
/* Undoes the outermost transaction at once, so that everything up to its end fails. */
tare_status tare_db_abandon(tare_db *db, tare_status status);
/* Whether the latest transaction failed for lack of room. */
bool tare_db_is_full(const tare_db *db);
bool tare_db_is_on_server(const tare_db *db);
/* How many transactions are open within each other. */
unsigned tare_db_depth(const tare_db *db);

/* Creates a table or an index. */
tare_status tare_db_define(tare_db *db, const char *sql);

/* 0 for an empty database. One that belongs to another program is refused. */
tare_status tare_db_version(int64_t *version, tare_db *db);
tare_status tare_db_set_version(tare_db *db, int version);

/* A parameter. NULL text and NaN are SQL's NULL. */
typedef struct tare_sql_value {
    enum {
        TARE_SQL_IS_TEXT,
        TARE_SQL_IS_INTEGER,
        TARE_SQL_IS_REAL
    } type;
    union {
        const char *text;
        int64_t integer;
        double real;
    };
} tare_sql_value;

/* clang-format off */
#define TARE_TEXT(value) {TARE_SQL_IS_TEXT, .text = (value)}
#define TARE_INTEGER(value) {TARE_SQL_IS_INTEGER, .integer = (int64_t)(value)}
#define TARE_REAL(value) {TARE_SQL_IS_REAL, .real = (value)}
/* The values of $1, $2, ... */
#define TARE_WITH(...) ((const tare_sql_value[]){__VA_ARGS__})
/* clang-format on */

/* A query's result. It needs no releasing, and lasts until the same SQL is used again or the
 * transaction ends. */
typedef struct tare_rows {
    tare_db *db;
    void *statement;
    tare_status status; /* to check once tare_rows_next has returned false */
} tare_rows;

/* `sql` must be a constant: it is prepared once, and then known by its address. Text among the
 * values must outlive the rows. */
tare_rows tare_db_query(tare_db *db, const char *sql, const tare_sql_value *values);
tare_status tare_db_run(tare_db *db, const char *sql, const tare_sql_value *values);
/* The first column of the first row, or 0 if there is none. */
tare_status tare_db_integer(int64_t *out, tare_db *db, const char *sql,
                            const tare_sql_value *values);

bool tare_rows_next(tare_rows *rows);
/* Text lasts until the next row. SQL's NULL is "", NULL, 0 and NaN. */
const char *tare_rows_text(const tare_rows *rows, int column);
const char *tare_rows_text_or_null(const tare_rows *rows, int column);
int64_t tare_rows_integer(const tare_rows *rows, int column);
double tare_rows_real(const tare_rows *rows, int column);

#endif
