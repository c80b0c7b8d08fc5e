/* Linux hands out pids in a cycle, and /proc/loadavg ends with the newest. So only the pids since
 * the last look need reading, and on a quiet machine there are none. */
#include "platform/system/pid_scanner.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/array.h"
#include "core/base/number.h"
#include "platform/system/proc_file.h"

enum {
    MOST_PROBES = 128,       /* past this many pids, listing /proc is cheaper than trying each */
    FULL_SCAN_PERIOD_S = 60, /* in case the pids went full circle between two looks */
    BLIND_SCAN_PERIOD_S = 1  /* in sandboxes that do not tell the newest pid */
};

/* The pids after `after`, up to `last`, round the cycle. If they are equal, all pids. */
typedef struct pid_range {
    int after, last;
} pid_range;

static bool holds(pid_range range, int pid)
{
    return range.after < range.last ? pid > range.after && pid <= range.last
                                    : pid > range.after || pid <= range.last;
}

void tare_pid_scanner_open(tare_pid_scanner *scanner, const char *root)
{
    *scanner = (tare_pid_scanner){.root = root, .loadavg_file = -1, .full_scan_s = -INFINITY};
}

void tare_pid_scanner_close(tare_pid_scanner *scanner)
{
    tare_proc_close(&scanner->loadavg_file);
    free(scanner->found);
}

static int read_newest_pid(tare_pid_scanner *scanner)
{
    char text[128];

    tare_proc_reread(text, sizeof text, &scanner->loadavg_file, "%s/proc/loadavg", scanner->root);
    const char *last_word = strrchr(text, ' ');
    return last_word ? (int)strtol(last_word, NULL, 10) : 0;
}

void tare_pid_scanner_skip_existing(tare_pid_scanner *scanner, double now_s)
{
    int newest = read_newest_pid(scanner);

    scanner->newest_pids[0] = scanner->newest_pids[1] = newest;
    scanner->full_scan_s = newest ? now_s : -INFINITY;
}

static tare_status probe(tare_pid_scanner *scanner, int pid)
{
    tare_found_process newcomer = {.pid = pid};
    if (!tare_process_stat_read(&newcomer.stat, scanner->root, pid) || newcomer.stat.is_thread)
        return TARE_OK;

    TARE_TRY(
        tare_reserve(&scanner->found, &scanner->capacity, scanner->count + 1, sizeof newcomer));
    scanner->found[scanner->count++] = newcomer;
    return TARE_OK;
}

static tare_status probe_listed(tare_pid_scanner *scanner, pid_range range)
{
    char path[PATH_MAX];
    tare_format(path, sizeof path, "%s/proc", scanner->root);
    DIR *folder = opendir(path);
    if (!folder)
        return tare_fail(TARE_ERR_SYSTEM, "%s: cannot list: %s", path, strerror(errno));

    tare_status status = TARE_OK;
    for (const struct dirent *entry; status == TARE_OK && (entry = readdir(folder));) {
        int pid = (int)strtol(entry->d_name, NULL, 10);
        if (pid > 0 && holds(range, pid))
            status = probe(scanner, pid);
    }
    closedir(folder);
    return status;
}

static tare_status probe_range(tare_pid_scanner *scanner, pid_range range)
{
    if (range.last < range.after || range.last - range.after > MOST_PROBES)
        return probe_listed(scanner, range);
    for (int pid = range.after + 1; pid <= range.last; pid++)
        TARE_TRY(probe(scanner, pid));
    return TARE_OK;
}

tare_status tare_pid_scanner_search(tare_pid_scanner *scanner, double now_s)
{
    /* A pid is taken a moment before its process appears, so each is tried in two searches. */
    int newest = read_newest_pid(scanner);
    pid_range range = {scanner->newest_pids[1], newest};

    scanner->count = 0;
    if (now_s - scanner->full_scan_s >= (newest ? FULL_SCAN_PERIOD_S : BLIND_SCAN_PERIOD_S)) {
        TARE_TRY(probe_listed(scanner, (pid_range){0, 0}));
        scanner->full_scan_s = now_s;
    } else if (newest) {
        TARE_TRY(probe_range(scanner, range));
    }
    scanner->newest_pids[1] =
        scanner->newest_pids[0] ? scanner->newest_pids[0] : newest - (newest > 0);
    scanner->newest_pids[0] = newest;
    return TARE_OK;
}
