/* The series that a query is about, each read once and under its newest name. */
#ifndef TARE_DATA_STORE_CATALOG_H
#define TARE_DATA_STORE_CATALOG_H

#include "data/store/store.h"

typedef struct tare_stored_series {
    tare_trend about; /* without entries; its unit is NULL if nothing defines the metric */
    tare_map tags;
    tare_trend *trend; /* for whoever fills a history */
} tare_stored_series;

typedef struct tare_catalog {
    tare_store *store;
    const tare_query *query;
    bool filtered; /* whether the query says anything about Points */
    tare_map aliases;
    tare_stored_series **by_number;
    int64_t highest;
    int64_t first, last; /* every match is numbered within these */
} tare_catalog;

/* Close it even after a failure. */
tare_status tare_catalog_open(tare_catalog *catalog, tare_store *store, const tare_query *query);
void tare_catalog_close(tare_catalog *catalog);

/* NULL for a series that the query leaves out. */
tare_status tare_catalog_get(tare_stored_series **out, tare_catalog *catalog, int64_t number);

#endif
