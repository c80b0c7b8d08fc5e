#ifndef TARE_MEASURE_TIMER_TIMER_H
#define TARE_MEASURE_TIMER_TIMER_H

#include "measure/timer/pending_events.h"
#include "platform/device/counter.h"

enum {
    TARE_TIMER_OFF = 0, /* it was called while timers were off */
    TARE_TIMER_UNSTARTED,
    TARE_TIMER_COUNTING, /* running on the processor's counter, which needs no marks */
    TARE_TIMER_MARKING,  /* running on any other clock */
    TARE_TIMER_STOPPED
};

struct tare_timer {
    unsigned char state; /* first, where <tare/timer.h> looks for TARE_TIMER_OFF */
    tare_interval_totals totals;
    tare_pending_events pending; /* its clock is NULL until the device is open */
    tare_counter_anchor anchor;
    tare_clock *own_clock;
    char device[16];
    void *stream;
    tare_event event; /* the one last handed out */
};

#endif
