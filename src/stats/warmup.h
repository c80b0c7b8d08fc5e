/* Where a series of times settles. */
#ifndef TARE_STATS_WARMUP_H
#define TARE_STATS_WARMUP_H

#include <tare/base.h>

typedef struct tare_warmup {
    size_t length; /* leading values to leave out; at most half of them */
    bool settled;  /* false if leaving out more would have been better still */
} tare_warmup;

/* Finds a start that is too quick as well as one that is too slow. */
tare_status tare_find_warmup(tare_warmup *out, const double *values, size_t count);

#endif
