/* This process's place in a distributed job, from what its launcher put in the environment. */
#ifndef TARE_PLATFORM_SYSTEM_RANK_H
#define TARE_PLATFORM_SYSTEM_RANK_H

#include <tare/job.h>

/* Does nothing outside a job, or if the Run has one. */
tare_status tare_record_rank(tare_run *run);

#endif
