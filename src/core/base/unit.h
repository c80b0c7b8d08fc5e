/* Units as other tools and users spell them. */
#ifndef TARE_CORE_BASE_UNIT_H
#define TARE_CORE_BASE_UNIT_H

#include <tare/units.h>

/* Text that lasts to the end of the expression. */
#define TARE_BYTES(value) tare_format_quantity(value, "B").text

typedef struct tare_unit {
    const char *base; /* "s", "B", "B/s", "items/s" or "FLOP/s"; otherwise the unit as given */
    double factor;    /* base units in one of this unit */
} tare_unit;

/* "MB" is 10^6 bytes and "MiB" 2^20. */
tare_unit tare_unit_of(const char *unit);
/* As tare_format_quantity, after converting to the base unit: 1500 ms is "1.500 s". */
tare_quantity tare_format_in_base(double value, const char *unit);

/* What turns a value in `from` into one in `to`. NaN if they measure different things. */
double tare_unit_ratio(const char *from, const char *to);

/* The same for what a user wrote after a number: nothing, a unit, or a bare K, M, G or T. As for
 * docker and ulimit, those are binary for bytes. */
double tare_suffix_factor(const char *suffix, const char *unit);

/* "2.5 s", "12 min", "3.2 days" */
tare_quantity tare_say_duration(double seconds);

#endif
