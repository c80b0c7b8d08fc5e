/* What each process of a tree uses, and how long their threads wait for a CPU. */
#ifndef TARE_OBSERVE_MONITOR_PROCESS_LOG_H
#define TARE_OBSERVE_MONITOR_PROCESS_LOG_H

#include <tare/run.h>

#include "platform/system/tree.h"

/* The key of the Run's metadata. */
#define TARE_PROCESSES_KEY "processes"

enum {
    TARE_LOGGED_PROCESSES = 64
};

typedef struct tare_logged_process {
    int pid;
    double start_ticks;
    char command[96];
    bool is_running;
    double cpu_s, cpu_percent; /* in all, and lately */
    double rss_bytes, peak_rss_bytes;
} tare_logged_process;

/* Over all threads. */
typedef struct tare_cpu_demand {
    double span_s, ran_s, waited_s;
} tare_cpu_demand;

/* A zeroed one is empty. When it is full, the processes with the least CPU time are dropped. */
typedef struct tare_process_log {
    tare_logged_process processes[TARE_LOGGED_PROCESSES]; /* the most CPU time first */
    size_t count;
    tare_cpu_demand whole, lately;
    bool knows_waits;
    double cores;
    double read_at_s, due_s;
} tare_process_log;

/* For each sample. It reads every thread, and so leaves at least half a second between readings. */
void tare_process_log_update(tare_process_log *self, tare_tree *tree, double now_s, bool closing);

/* Of the time for which threads could have run, the share that they waited. 0 unless it matters. */
double tare_starved_share(tare_cpu_demand demand);

/* The table in the metadata, `cpu_wait_time`, and a warning if the job was starved. */
tare_status tare_record_processes(tare_run *run, tare_point *point, const tare_process_log *log);

#endif
