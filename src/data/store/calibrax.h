/* Taking over a folder that calibrax has used as its store. Its files are left as they are. */
#ifndef TARE_DATA_STORE_CALIBRAX_H
#define TARE_DATA_STORE_CALIBRAX_H

#include "data/store/store.h"

bool tare_is_calibrax_store(const char *folder);
/* Copies the Runs and the baseline in the store's own folder into its tables. */
tare_status tare_store_adopt_calibrax(tare_store *store);
/* Warns if calibrax has saved a Run there since the store last changed. */
tare_status tare_store_notice_calibrax(tare_store *store);

#endif
