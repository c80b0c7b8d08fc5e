/* Units as other tools and users spell them. */
#ifndef TARE_BASE_UNIT_H
#define TARE_BASE_UNIT_H

#include <tare/base.h>

typedef struct tare_unit {
    const char *base; /* "s", "B", "B/s", "items/s" or "FLOP/s"; otherwise the unit as given */
    double factor;    /* base units in one of this unit */
} tare_unit;

/* "MB" is 10^6 bytes and "MiB" 2^20. */
tare_unit tare_unit_of(const char *unit);

/* What turns a value in `from` into one in `to`. NaN if they measure different things. */
double tare_unit_ratio(const char *from, const char *to);

#endif
