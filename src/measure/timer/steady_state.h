#ifndef TARE_MEASURE_TIMER_STEADY_STATE_H
#define TARE_MEASURE_TIMER_STEADY_STATE_H

#include <tare/pipeline.h>

/* Copies a caller's struct, of any release, and checks its numbers. */
tare_status tare_batches_accept(tare_batches *out, const tare_batches *given);

#endif
