#ifndef TARE_PLATFORM_SYSTEM_COPY_H
#define TARE_PLATFORM_SYSTEM_COPY_H

#include <tare/base.h>

/* Copies a link, or a file with its mode and times, so that `make` sees the same. What is already
 * at `to` is left alone. */
tare_status tare_copy_file(const char *from, const char *to);

#endif
