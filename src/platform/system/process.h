/* One process, as /proc shows it. */
#ifndef TARE_PLATFORM_SYSTEM_PROCESS_H
#define TARE_PLATFORM_SYSTEM_PROCESS_H

#include <time.h>

#include "core/base/error.h"

/* Counters that only rise. */
typedef enum tare_use {
    TARE_USE_CPU_S,
    TARE_USE_FAULTS, /* minor and major */
    TARE_USE_MAJOR_FAULTS,
    TARE_USE_READ_BYTES,
    TARE_USE_WRITE_BYTES,
    TARE_USE_COUNT
} tare_use;

typedef struct tare_usage {
    double of[TARE_USE_COUNT];
} tare_usage;

typedef struct tare_process_stat {
    int parent, group;
    char state; /* such as R, runnable; T, stopped; Z, ended */
    bool is_thread;
    bool forked;     /* and has not called exec since */
    bool has_memory; /* false once its main thread has ended */
    double start_ticks, threads, rss_bytes;
    /* `reaped` is of the children that it has waited for. Linux adds their I/O to the parent's
     * own, so all I/O is counted there. */
    tare_usage own, reaped;
} tare_process_stat;

/* `root` is put before every path: "" outside tests. Returns false with errno set. */
bool tare_process_stat_read(tare_process_stat *out, const char *root, int pid);
/* The same with the state and the counters of one thread. */
bool tare_thread_stat_read(tare_process_stat *out, int pid, long thread);

typedef struct tare_process {
    const char *root;
    int pid;
    tare_process_stat stat;
    double rss_bytes, anonymous_bytes, file_bytes, mark_bytes; /* the high-water mark may be NaN */
    bool io_known;

    bool keeps_files, has_clock;
    int stat_file, status_file, statm_file, io_file;
    clockid_t clock;
} tare_process;

/* `stat` identifies it, so that a later process with the same pid is not mistaken for it. */
void tare_process_open(tare_process *process, const char *root, int pid,
                       const tare_process_stat *stat, bool keep_files);
void tare_process_close(tare_process *process);

/* Each returns false once the process is gone. Unless `thorough`, the first skips what cannot
 * have changed by the process's own doing. The second reads only the CPU time and the RSS. */
bool tare_process_update(tare_process *process, bool thorough);
bool tare_process_glance(tare_process *process);

/* Ended, though perhaps not yet waited for. */
bool tare_process_has_ended(const tare_process *process);

#endif
