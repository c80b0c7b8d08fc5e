/* Puts a stream of Runs into the store, and reports each once it is on disk. */
#ifndef CLI_VERBS_DATA_IMPORTER_H
#define CLI_VERBS_DATA_IMPORTER_H

#include "options/storing.h"

enum {
    LARGEST_BATCH = 512
};

/* Set the fields down to `json`, and zero the rest. */
typedef struct importer {
    store_settings where;
    const char *commit, *branch; /* to give each Run, or NULL */
    bool replace, json;

    tare_store *store;                  /* opened for the first Run, so bad files create none */
    const char *reports[LARGEST_BATCH]; /* of the batch under way */
    bool in_batch;
    size_t pending, stored;
    const char *last_id;
    bool run_rejected, store_failed; /* only the second stops the import */
} importer;

void importer_add(importer *self, const tare_found_run *found);
/* Leaves the store open. Returns the exit status. */
int importer_finish(importer *self);

#endif
