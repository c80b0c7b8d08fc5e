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

#define TARE_EXPORT_KEY "tare_store"

/* A zeroed one is empty. */
typedef struct tare_export_metadata {
    tare_list baselines; /* names */
    tare_map aliases;
    bool replaced;
} tare_export_metadata;

tare_status tare_metadata_pack(tare_run *run, const tare_export_metadata *exported);
/* Moves it out of the Run's metadata. */
tare_status tare_metadata_unpack(tare_export_metadata *exported, tare_run *run);
/* Sets the baselines and aliases whose names are free. */
tare_status tare_metadata_restore(tare_store *store, const tare_export_metadata *exported,
                                  const char *id, const char *document);
void tare_metadata_clear(tare_export_metadata *exported);

#endif
