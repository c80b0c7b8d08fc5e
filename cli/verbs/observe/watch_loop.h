/* Staying with a watched job until it ends: its signals, its metrics and the live view. */
#ifndef CLI_VERBS_OBSERVE_WATCH_LOOP_H
#define CLI_VERBS_OBSERVE_WATCH_LOOP_H

#include "verbs/observe/subreaper.h"

typedef struct vigil {
    tare_watch *watch;
    const keeper *job; /* NULL for a process that we did not start */
    double max_time_s; /* for such a process; 0 for no limit */
    bool quiet;
    int signals;
} vigil;

/* From here on, signals wait for keep_vigil. Returns false with errno set. */
bool begin_vigil(vigil *self);
/* Without a job, a signal ends it too. */
void keep_vigil(const vigil *self);

#endif
