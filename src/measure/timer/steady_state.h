#ifndef TARE_MEASURE_TIMER_STEADY_STATE_H
#define TARE_MEASURE_TIMER_STEADY_STATE_H

#include <tare/pipeline.h>

/* Copies a caller's struct, of any release, and checks its numbers. */
tare_status tare_batches_accept(tare_batches *out, const tare_batches *given);

/* Among the steady batches. */
typedef struct tare_recompiles {
    size_t batches;
    double share; /* of their time */
} tare_recompiles;

tare_recompiles tare_find_recompiles(const tare_batches *batches, const tare_steady_state *steady);

#endif
