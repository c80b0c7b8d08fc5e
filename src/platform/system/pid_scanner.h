/* Finding the processes that have started since the last look, without reading all of /proc.
 * The kernel's lists of children would do, but they are optional, and one for each thread. */
#ifndef TARE_PLATFORM_SYSTEM_PID_SCANNER_H
#define TARE_PLATFORM_SYSTEM_PID_SCANNER_H

#include "platform/system/process.h"

typedef struct tare_found_process {
    int pid;
    tare_process_stat stat;
} tare_found_process;

typedef struct tare_pid_scanner {
    tare_found_process *found; /* by the latest search; some may have been found before */
    size_t count, capacity;

    const char *root;
    int loadavg_file;
    int newest_pids[2]; /* at the last search and the one before; 0 if unknown */
    double full_scan_s; /* when every process was last read */
} tare_pid_scanner;

void tare_pid_scanner_open(tare_pid_scanner *scanner, const char *root);
void tare_pid_scanner_close(tare_pid_scanner *scanner);

/* Leaves out the processes that exist now, which otherwise the first search finds. */
void tare_pid_scanner_skip_existing(tare_pid_scanner *scanner, double now_s);

tare_status tare_pid_scanner_search(tare_pid_scanner *scanner, double now_s);

#endif
