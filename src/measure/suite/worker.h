/* A suite's process, as its driver sees it. */
#ifndef TARE_MEASURE_SUITE_WORKER_H
#define TARE_MEASURE_SUITE_WORKER_H

#include <tare/suite.h>

#include "measure/runner/session.h"
#include "measure/suite/benchmark_list.h"
#include "measure/suite/channel.h"
#include "platform/system/launcher.h"
#include "platform/system/process_groups.h"

typedef struct tare_worker {
    tare_suite suite;
    tare_suite_options options;
    tare_session *session;
    tare_benchmark_list list; /* what the filters leave */
    tare_program program;
    tare_launcher *launcher;
    tare_channel channel;
    pid_t group; /* 0 while no process runs */
    tare_guarded_group guard;
    bool paused;
} tare_worker;

/* Starts a process and reads its list of benchmarks. Close it after a failure too. */
tare_status tare_worker_open(tare_worker *self, tare_session *session, const tare_suite *suite,
                             const tare_suite_options *options);
/* Accepts a zeroed one. */
void tare_worker_close(tare_worker *self);

/* Does nothing if a process runs already. */
tare_status tare_worker_start(tare_worker *self);
/* Lets the process clean up, for a while. */
void tare_worker_stop(tare_worker *self);
/* Stops all of its threads and children until the next request. */
void tare_worker_pause(tare_worker *self);

/* TARE_ERR_WORKLOAD says that the process crashed or hung, and is gone. */
tare_status tare_worker_ask(tare_message *reply, tare_worker *self, const char *word,
                            const char *text);
/* Asks it to "measure" or to "open" a benchmark. */
tare_status tare_worker_assign(tare_message *reply, tare_worker *self, const char *word,
                               const char *path, const tare_measure_options *options);
/* Converts a reply to the benchmark's Run. A crash becomes a failed Point. */
tare_status tare_worker_result(tare_run **out, const tare_worker *self, const char *path,
                               tare_status status, tare_message reply);

/* Fails, saying why the list of benchmarks is empty. */
tare_status tare_worker_fail_empty(const tare_worker *self);

#endif
