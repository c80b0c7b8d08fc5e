#include "store/calibrax.h"

bool tare_is_calibrax_store(const char *folder)
{
    (void)folder;
    return false;
}

tare_status tare_store_adopt_calibrax(tare_store *store)
{
    (void)store;
    return TARE_OK;
}
