/* A process that speaks the suite protocol, from the driver's end. */
#ifndef TARE_MEASURE_SUITE_WORKER_PROCESS_H
#define TARE_MEASURE_SUITE_WORKER_PROCESS_H

#include "measure/suite/channel.h"
#include "measure/suite/worker.h"
#include "platform/system/process_groups.h"

typedef struct tare_worker_process {
    tare_worker *worker;
    tare_program program;
    tare_channel channel;
    pid_t group; /* 0 while none runs */
    tare_guarded_group guard;
    bool paused, has_said_hello;
} tare_worker_process;

/* Each does nothing if it runs already. Only the second waits until it is ready for requests. */
tare_status tare_worker_process_launch(tare_worker_process *self);
tare_status tare_worker_process_start(tare_worker_process *self);
/* Lets it clean up, for a while. */
void tare_worker_process_stop(tare_worker_process *self);
/* Stops all of its threads and children until the next request. */
void tare_worker_process_pause(tare_worker_process *self);
void tare_worker_process_close(tare_worker_process *self);

tare_status tare_worker_process_send(tare_worker_process *self, const char *word, const char *text);
/* TARE_ERR_WORKLOAD says that it crashed or hung, and is gone. */
tare_status tare_worker_process_await(tare_message *out, tare_worker_process *self);

#endif
