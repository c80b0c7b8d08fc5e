/* Runs that are held to be merged. A zeroed list is empty. */
#ifndef CLI_VERBS_DATA_RUN_LIST_H
#define CLI_VERBS_DATA_RUN_LIST_H

#include <tare/tare.h>

typedef struct run_list {
    tare_run **runs;
    size_t count, capacity;
} run_list;

/* Adds a copy. */
tare_status run_list_add(run_list *self, const tare_run *run);
void run_list_clear(run_list *self);

#endif
