/* The store's schema. */
#ifndef TARE_DATA_STORE_TABLES_H
#define TARE_DATA_STORE_TABLES_H

#include "data/store/database.h"

/* Raise this only with a migration and a new fixture in tests/fixtures. */
#define TARE_STORE_VERSION 1

tare_status tare_tables_create(tare_db *db);

#endif
