/* A shared object for LD_PRELOAD, which gives private pages to a program that knows nothing of
 * tare. */
#include "platform/system/private_pages.h"

__attribute__((constructor)) static void copy_code(void)
{
    tare_make_pages_private(TARE_PAGES_OF_PROJECT);
}
