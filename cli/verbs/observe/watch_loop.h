/* The event loop of `tare watch`: signals, fed metrics and the live view. */
#ifndef CLI_VERBS_OBSERVE_WATCH_LOOP_H
#define CLI_VERBS_OBSERVE_WATCH_LOOP_H

#include "verbs/observe/subreaper.h"

typedef struct watch_loop {
    tare_watch *watch;
    const subreaper *job; /* NULL for a process that we did not start */
    double max_time_s;    /* for such a process; 0 for no limit */
    bool quiet;
    int signals;
} watch_loop;

/* From here on, signals wait for watch_loop_run. Returns false with errno set. */
bool watch_loop_begin(watch_loop *self);
/* Without a job, a signal ends it too. */
void watch_loop_run(const watch_loop *self);

#endif
