/* A file keeps its place in the page cache for as long as it is there, and that place decides which
 * cache lines its code competes for. So two copies of one program can differ by the same few
 * percent at every start. */
#ifndef TARE_PLATFORM_SYSTEM_PRIVATE_PAGES_H
#define TARE_PLATFORM_SYSTEM_PRIVATE_PAGES_H

#include <stdbool.h>

typedef enum tare_pages {
    TARE_PAGES_OF_ALL,
    TARE_PAGES_OF_PROJECT /* without the system's libraries, which two versions share anyway */
} tare_pages;

/* Gives this process a fresh private copy of the code and constants of its executable and
 * libraries, but for the very large ones. False if the system forbids it. */
bool tare_make_pages_private(tare_pages which);

#endif
