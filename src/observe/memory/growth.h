/* Telling a leak from a cache. */
#ifndef TARE_OBSERVE_MEMORY_GROWTH_H
#define TARE_OBSERVE_MEMORY_GROWTH_H

#include <tare/memory.h>

enum {
    TARE_FEWEST_GROWTH_CALLS = 4
};

/* Sets the trend and the growth from `kept_bytes`. */
void tare_judge_growth(tare_memory_pool *pool);

#endif
