/* Threads that share out the items of a job. A product can take microseconds, so they spin for a
 * moment after each job before they sleep. */
#ifndef TARE_ML_QUANT_THREAD_POOL_H
#define TARE_ML_QUANT_THREAD_POOL_H

#include <tare/base.h>

typedef struct tare_team tare_team;
typedef void tare_team_work(const void *job, size_t item);

/* `threads` counts the caller. Close the team also after a failure. */
tare_status tare_team_open(tare_team **out, size_t threads);
void tare_team_close(tare_team *team);

/* Returns when every item is done. Each thread starts on the same stretch every time, which keeps
 * its cache warm, and then helps the others. */
void tare_team_run(tare_team *team, tare_team_work *work, const void *job, size_t items);

/* All the items so far over the caller's: in effect, how many threads have worked. */
double tare_team_strength(const tare_team *team);

#endif
