/* Named laps on any clock. Unlike a tare_timer it cannot be switched off, since a plan needs it. */
#ifndef TARE_ML_CHECKPOINT_STOPWATCH_H
#define TARE_ML_CHECKPOINT_STOPWATCH_H

#include "measure/timer/pending_events.h"

typedef struct tare_stopwatch {
    tare_interval_totals totals;
    tare_pending_events pending;
} tare_stopwatch;

/* `clock` is NULL for the host. Close it even after a failure; a zeroed one may be closed too. */
tare_status tare_stopwatch_open(tare_stopwatch *watch, const tare_clock *clock);
void tare_stopwatch_close(tare_stopwatch *watch);

tare_status tare_stopwatch_start(tare_stopwatch *watch);
/* Adds the time since the previous lap to `name`, or drops it if that is NULL. Never waits. */
tare_status tare_stopwatch_lap(tare_stopwatch *watch, const char *name);
tare_status tare_stopwatch_stop(tare_stopwatch *watch);
/* After the stop. 0 for a name that had no lap. */
double tare_stopwatch_seconds(const tare_stopwatch *watch, const char *name);

#endif
