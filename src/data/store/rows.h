/* A Run's rows, in every table but those of baselines and aliases. */
#ifndef TARE_DATA_STORE_ROWS_H
#define TARE_DATA_STORE_ROWS_H

#include <tare/run.h>

#include "data/store/database.h"

/* The direction of a series whose Run did not define its metric. */
#define TARE_UNDEFINED (-1)

tare_status tare_run_rows_insert(tare_db *db, int64_t number, const tare_run *run,
                                 const char *document);
tare_status tare_run_rows_delete(tare_db *db, int64_t number);
/* Deletes the series that no Run has any more. */
tare_status tare_run_rows_sweep(tare_db *db);

#endif
