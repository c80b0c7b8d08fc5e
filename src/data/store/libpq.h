/* The part of libpq that the store uses. It is loaded at run time, so only those who name a server
 * need it. A test holds these declarations to libpq-fe.h. */
#ifndef TARE_DATA_STORE_LIBPQ_H
#define TARE_DATA_STORE_LIBPQ_H

#include "core/base/library.h"

typedef struct pg_conn tare_pq_connection;
typedef struct pg_result tare_pq_result;

enum {
    TARE_PQ_CONNECTION_OK = 0,
    TARE_PQ_COMMAND_OK = 1,
    TARE_PQ_TUPLES_OK = 2,
    TARE_PQ_IN_TRANSACTION = 2,
    TARE_PQ_SQLSTATE = 'C',
    TARE_PQ_MESSAGE = 'M'
};

typedef void tare_pq_notice_fn(void *context, const char *message);

/* clang-format off */
#define TARE_LIBPQ_FUNCTIONS(X) \
    X(REQUIRED, PQconnectdbParams, NULL, tare_pq_connection *, (const char *const *, const char *const *, int)) \
    X(REQUIRED, PQfinish, NULL, void, (tare_pq_connection *)) \
    X(REQUIRED, PQstatus, NULL, unsigned, (const tare_pq_connection *)) \
    X(REQUIRED, PQtransactionStatus, NULL, unsigned, (const tare_pq_connection *)) \
    X(REQUIRED, PQerrorMessage, NULL, char *, (const tare_pq_connection *)) \
    X(REQUIRED, PQsetNoticeProcessor, NULL, tare_pq_notice_fn *, (tare_pq_connection *, tare_pq_notice_fn *, void *)) \
    X(REQUIRED, PQexec, NULL, tare_pq_result *, (tare_pq_connection *, const char *)) \
    X(REQUIRED, PQsendQueryParams, NULL, int, (tare_pq_connection *, const char *, int, const unsigned *, const char *const *, const int *, const int *, int)) \
    X(REQUIRED, PQsendQuery, NULL, int, (tare_pq_connection *, const char *)) \
    X(REQUIRED, PQsocket, NULL, int, (const tare_pq_connection *)) \
    X(REQUIRED, PQconsumeInput, NULL, int, (tare_pq_connection *)) \
    X(REQUIRED, PQisBusy, NULL, int, (tare_pq_connection *)) \
    X(REQUIRED, PQgetResult, NULL, tare_pq_result *, (tare_pq_connection *)) \
    X(REQUIRED, PQresultStatus, NULL, unsigned, (const tare_pq_result *)) \
    X(REQUIRED, PQresultErrorField, NULL, char *, (const tare_pq_result *, int)) \
    X(REQUIRED, PQntuples, NULL, int, (const tare_pq_result *)) \
    X(REQUIRED, PQgetisnull, NULL, int, (const tare_pq_result *, int, int)) \
    X(REQUIRED, PQgetvalue, NULL, char *, (const tare_pq_result *, int, int)) \
    X(REQUIRED, PQclear, NULL, void, (tare_pq_result *))
/* clang-format on */

typedef struct tare_libpq {
    TARE_LIBPQ_FUNCTIONS(TARE_POINTER_FIELD)
} tare_libpq;

#endif
