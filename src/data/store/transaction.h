/* Changes that outlast a restart of the server, alone or in a batch. */
#ifndef TARE_DATA_STORE_TRANSACTION_H
#define TARE_DATA_STORE_TRANSACTION_H

#include "data/store/store.h"

/* What happens in a transaction. It may be called again after a failure. */
typedef tare_status tare_store_work(tare_store *store, void *context);

tare_status tare_store_transact(tare_store *store, tare_access access, tare_store_work *work,
                                void *context);

/* A write that takes `context`, which must own what it refers to. A batch keeps it to its end, to
 * send again if the server restarts. NULL counts as a failed allocation. */
tare_status tare_store_change(tare_store *store, tare_store_work *work, void *context,
                              void (*release)(void *));
/* The same for work whose context is an array of two texts, which may be NULL. */
tare_status tare_store_change_with(tare_store *store, tare_store_work *work, const char *first,
                                   const char *second);

void tare_store_forget_batch(tare_store *store);

#endif
