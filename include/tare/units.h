/* Quantities as people write and read them. None of this depends on the locale. */
#ifndef TARE_UNITS_H
#define TARE_UNITS_H

#include <tare/base.h>

TARE_BEGIN_DECLS

/* Reads "1.5" (seconds), "200ms" or "2min". Units: ns, us, ms, s, m, min, h. Never negative. */
TARE_API tare_status tare_parse_seconds(double *seconds, const char *text);

/* Reads "2%" or "0.02". A bare number of 1 or more is refused, since "2" could mean either. */
TARE_API tare_status tare_parse_fraction(double *fraction, const char *text);

/* Reads bytes such as "1500000", "500MB" or "2GiB", or a share of `whole_bytes` such as "50%". */
TARE_API tare_status tare_parse_budget(uint64_t *out, const char *text, uint64_t whole_bytes);

typedef struct tare_quantity {
    char text[64];
} tare_quantity;

/* Four significant digits and a fitting prefix: "12.35 ms", "1.500 GiB/s". The units "s", "B",
 * "B/s", "items/s", "FLOP/s" and "Hz" are scaled; any other is shown as given. NaN is "unknown". */
TARE_API tare_quantity tare_format_quantity(double value, const char *unit);

TARE_END_DECLS

#endif
