#ifndef TARE_STORE_INSTANT_H
#define TARE_STORE_INSTANT_H

#include <tare/base.h>

/* Microseconds since 1970. The timestamp must be valid, and is local time if it has no offset. */
int64_t tare_instant_of(const char *timestamp);

#endif
