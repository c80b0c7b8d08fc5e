/* Finding the processes that have started since the last look, without reading all of /proc.
 * The kernel's lists of children would do, but they are optional, and one for each thread. */
#ifndef TARE_PLATFORM_SYSTEM_PID_SCANNER_H
#define TARE_PLATFORM_SYSTEM_PID_SCANNER_H

#include "platform/system/process.h"

typedef struct tare_birth {
    int pid;
    tare_process_stat stat;
} tare_birth;

typedef struct tare_births {
    tare_birth *found; /* by the latest search; some may have been found before */
    size_t count, capacity;

    const char *root;
    int loadavg_file;
    int newest_pids[2]; /* at the last search and the one before; 0 if unknown */
    double census_s;    /* when every process was last read */
} tare_births;

void tare_births_open(tare_births *births, const char *root);
void tare_births_close(tare_births *births);

/* Leaves out the processes that exist now, which otherwise the first search finds. */
void tare_births_skip_the_living(tare_births *births, double now_s);

tare_status tare_births_search(tare_births *births, double now_s);

#endif
