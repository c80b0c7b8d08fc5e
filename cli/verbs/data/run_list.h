/* Runs that are held to be merged. A zeroed pool is empty. */
#ifndef CLI_VERBS_DATA_RUN_LIST_H
#define CLI_VERBS_DATA_RUN_LIST_H

#include <tare/tare.h>

typedef struct pool {
    tare_run **runs;
    size_t count, capacity;
} pool;

tare_status copy_run(tare_run **out, const tare_run *run);

/* Adds a copy. */
tare_status pool_add(pool *self, const tare_run *run);
void pool_clear(pool *self);

#endif
