#ifndef TARE_MEASURE_TIMER_H
#define TARE_MEASURE_TIMER_H

#include "device/counter.h"
#include "measure/marks.h"

typedef enum tare_timer_state {
    TARE_TIMER_UNSTARTED,
    TARE_TIMER_COUNTING, /* running on the processor's counter, which needs no marks */
    TARE_TIMER_MARKING,  /* running on any other clock */
    TARE_TIMER_STOPPED,
    TARE_TIMER_OFF /* it was called while timers were off */
} tare_timer_state;

struct tare_timer {
    tare_timer_state state;
    tare_ledger ledger;
    tare_marks marks; /* its clock is NULL until the device is open */
    tare_counter_anchor anchor;
    tare_clock *own_clock;
    char device[16];
    void *stream;
    tare_event event; /* the one last handed out */
};

#endif
