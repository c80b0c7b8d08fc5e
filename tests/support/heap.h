/* An allocator that only counts, as a gauge in the host's place, which makes sizes exact. */
#ifndef TESTS_HEAP_H
#define TESTS_HEAP_H

#include "support.h"

#define MiB 1048576.0

static struct {
    double used, peak, capacity;
} heap;

static inline void take(double mebibytes)
{
    heap.used += mebibytes * MiB;
    heap.peak = fmax(heap.peak, heap.used);
}

static inline int read_heap(__attribute__((unused)) void *context, tare_memory_reading *out)
{
    *out = (tare_memory_reading){heap.used, heap.peak, heap.capacity - heap.used};
    return 0;
}

static inline int reset_heap_peak(__attribute__((unused)) void *context)
{
    heap.peak = heap.used;
    return 0;
}

/* It begins with 100 MiB in use, and a peak from earlier work. */
static inline const tare_memory_gauge *new_heap(double capacity_mebibytes)
{
    static const tare_memory_gauge gauge = {sizeof gauge, "host", read_heap,
                                            .reset_peak = reset_heap_peak};

    heap.used = 100 * MiB;
    heap.peak = heap.capacity = capacity_mebibytes * MiB;
    return &gauge;
}

#endif
