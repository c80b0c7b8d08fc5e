/* Running several programs at the same time, and keeping the time that each one had. */
#ifndef TARE_PLATFORM_SYSTEM_TIME_SHARING_H
#define TARE_PLATFORM_SYSTEM_TIME_SHARING_H

#include "core/base/random.h"
#include "platform/system/launcher.h"

typedef struct tare_shared_run {
    tare_launcher *launcher; /* its own, so that its processes can be told from the others' */
    tare_launch launch;

    tare_launch_result result;
    double running_s; /* the wall time in which it was not stopped */
    /* Estimated from samples of its threads: */
    double idle_s;     /* none was runnable */
    double parallel_s; /* the time of those that were runnable beside a first */
    bool left_processes;
} tare_shared_run;

/* Starts them in that order, and waits for all. With `in_turns`, only one computes at a time and
 * the others are stopped. One that is waiting is never stopped, since its wait would elapse for
 * free. Nothing is left stopped on return. */
tare_status tare_share_time(tare_shared_run *runs, size_t count, bool in_turns,
                            tare_random *random);

#endif
