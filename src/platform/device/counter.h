/* The processor's own counter, which is read in a fraction of the time of CLOCK_MONOTONIC. */
#ifndef TARE_PLATFORM_DEVICE_COUNTER_H
#define TARE_PLATFORM_DEVICE_COUNTER_H

#include <tare/base.h>

/* Whether the kernel keeps time by it, having found it steady and the same on all CPUs. */
bool tare_counter_is_trusted(void);

/* Without a fence, so the processor may take the reading a few instructions early or late. */
static inline int64_t tare_counter_read(void)
{
    uint64_t ticks = 0;

#if defined(__x86_64__)
    ticks = __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
#endif
    return (int64_t)ticks;
}

/* One moment on both clocks. Two of them give the counter's rate over just the time that matters,
 * with no calibration to wait for or to go stale. */
typedef struct tare_counter_anchor {
    int64_t ticks, ns;
} tare_counter_anchor;

tare_counter_anchor tare_counter_anchor_now(void);
double tare_counter_tick_s(tare_counter_anchor since);

#endif
