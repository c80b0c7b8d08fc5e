#ifndef TARE_OBSERVE_MONITOR_MONITOR_H
#define TARE_OBSERVE_MONITOR_MONITOR_H

#include "observe/monitor/sample_log.h"
#include "observe/monitor/sampler.h"
#include "observe/monitor/ticker.h"

/* What readers see. It changes only briefly, so they never wait for /proc or a GPU. */
typedef struct tare_findings {
    tare_sample_log log;
    tare_monitor_summary summary;
    tare_final_usage final;
    tare_process_log processes;
    size_t processes_ever;
    bool sharing_unknown, overflowed;
    const char *throttling_cause;
    bool is_supplied[TARE_RESOURCE_COUNT];
    double supplied[TARE_RESOURCE_COUNT];
} tare_findings;

struct tare_monitor {
    tare_monitor_options options;
    int owner; /* the process that opened it */
    double start_s;

    pthread_mutex_t control; /* held while starting or stopping; taken before the others */
    tare_ticker ticker;
    tare_status failure; /* the thread's first */
    char failure_text[256];

    pthread_mutex_t sampling; /* guards the next two; taken before `reading` */
    tare_sampler sampler;
    bool stopped;

    pthread_mutex_t reading;
    tare_findings findings;
};

/* `root` is put before every path: "" outside tests. */
tare_status tare_monitor_open_under(tare_monitor **out, const char *root,
                                    const tare_monitor_options *options);

/* Fails in the child of a fork, where a lock may be held for ever. */
tare_status tare_monitor_lock(tare_monitor *monitor, pthread_mutex_t *lock);

/* With the final usage folded in. */
tare_monitor_summary tare_findings_summary(const tare_findings *findings);

tare_status tare_findings_warn(tare_point *point, const tare_findings *findings);

#endif
