/* What an exported Run carries for its store, under "tare_store" in its metadata:
 *
 *     {"baselines": [NAME, ...], "aliases": {OLD: NEW, ...}, "replaced": true}
 *
 * "replaced" marks a Run that lives on only as a baseline. So an export is nothing but Runs, and
 * whatever reads Runs can read it. */
#ifndef TARE_DATA_STORE_EXPORT_METADATA_H
#define TARE_DATA_STORE_EXPORT_METADATA_H

#include "core/base/array.h"
#include "data/store/store.h"

#define TARE_LUGGAGE_KEY "tare_store"

/* A zeroed one is empty. */
typedef struct tare_luggage {
    tare_list baselines; /* names */
    tare_map aliases;
    bool replaced;
} tare_luggage;

tare_status tare_luggage_pack(tare_run *run, const tare_luggage *luggage);
/* Takes it out of the Run. */
tare_status tare_luggage_unpack(tare_luggage *luggage, tare_run *run);
/* Sets the baselines and aliases whose names are free. */
tare_status tare_luggage_restore(tare_store *store, const tare_luggage *luggage, const char *id,
                                 const char *document);
void tare_luggage_clear(tare_luggage *luggage);

#endif
