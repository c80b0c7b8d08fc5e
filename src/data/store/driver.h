/* What differs between SQLite and PostgreSQL. */
#ifndef TARE_DATA_STORE_DRIVER_H
#define TARE_DATA_STORE_DRIVER_H

#include "data/store/database.h"

typedef struct tare_db_ops {
    /* Pairs of a phrase in a table's definition and what to say instead, ending in NULL. */
    const char *const *dialect;
    void (*close)(tare_db *db);
    /* The outermost transaction. */
    tare_status (*begin)(tare_db *db, tare_access access);
    bool (*is_in_transaction)(const tare_db *db);
    /* Optional: whether the latest failure was that of a connection that may come back. */
    bool (*was_cut_off)(const tare_db *db);
    /* Statements with neither values nor rows. */
    tare_status (*execute)(tare_db *db, const char *sql);
    tare_status (*version)(int64_t *version, tare_db *db);
    tare_status (*set_version)(tare_db *db, int version);

    /* `sql` is as for tare_db_query, which keeps the statement. */
    tare_status (*prepare)(void **statement, tare_db *db, const char *sql,
                           const tare_sql_value *values);
    tare_status (*start)(void *statement, tare_db *db, const tare_sql_value *values);
    tare_status (*next)(bool *found, void *statement, tare_db *db);
    /* NULL, 0 and NaN for SQL's NULL. */
    const char *(*text)(void *statement, int column);
    int64_t (*integer)(void *statement, int column);
    double (*real)(void *statement, int column);
    void (*drop_rows)(void *statement);
    void (*free_statement)(void *statement);
} tare_db_ops;

typedef struct tare_statement {
    const char *sql;
    void *handle;
} tare_statement;

/* A driver's own struct begins with this, and is released with free. */
struct tare_db {
    const tare_db_ops *ops;
    const char *name;
    tare_statement *statements;
    size_t count, capacity;
    bool is_full;   /* the latest transaction ran out of room */
    unsigned depth; /* of transactions within each other */
};

#endif
