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
    MOST_PROBES = 128,        /* past this many pids, listing /proc is cheaper than trying each */
    CENSUS_PERIOD_S = 60,     /* in case the pids went full circle between two looks */
    BLIND_CENSUS_PERIOD_S = 1 /* in sandboxes that do not tell the newest pid */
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

void tare_births_open(tare_births *births, const char *root)
{
    *births = (tare_births){.root = root, .loadavg_file = -1, .census_s = -INFINITY};
}

void tare_births_close(tare_births *births)
{
    tare_proc_close(&births->loadavg_file);
    free(births->found);
}

static int read_newest_pid(tare_births *births)
{
    char text[128];

    tare_proc_reread(text, sizeof text, &births->loadavg_file, "%s/proc/loadavg", births->root);
    const char *last_word = strrchr(text, ' ');
    return last_word ? (int)strtol(last_word, NULL, 10) : 0;
}

void tare_births_skip_the_living(tare_births *births, double now_s)
{
    int newest = read_newest_pid(births);

    births->newest_pids[0] = births->newest_pids[1] = newest;
    births->census_s = newest ? now_s : -INFINITY;
}

static tare_status probe(tare_births *births, int pid)
{
    tare_birth birth = {.pid = pid};
    if (!tare_process_stat_read(&birth.stat, births->root, pid) || birth.stat.is_thread)
        return TARE_OK;

    TARE_TRY(tare_reserve(&births->found, &births->capacity, births->count + 1, sizeof birth));
    births->found[births->count++] = birth;
    return TARE_OK;
}

static tare_status probe_listed(tare_births *births, pid_range range)
{
    char path[PATH_MAX];
    tare_format(path, sizeof path, "%s/proc", births->root);
    DIR *folder = opendir(path);
    if (!folder)
        return tare_fail(TARE_ERR_SYSTEM, "%s: cannot list: %s", path, strerror(errno));

    tare_status status = TARE_OK;
    for (const struct dirent *entry; status == TARE_OK && (entry = readdir(folder));) {
        int pid = (int)strtol(entry->d_name, NULL, 10);
        if (pid > 0 && holds(range, pid))
            status = probe(births, pid);
    }
    closedir(folder);
    return status;
}

static tare_status probe_range(tare_births *births, pid_range range)
{
    if (range.last < range.after || range.last - range.after > MOST_PROBES)
        return probe_listed(births, range);
    for (int pid = range.after + 1; pid <= range.last; pid++)
        TARE_TRY(probe(births, pid));
    return TARE_OK;
}

tare_status tare_births_search(tare_births *births, double now_s)
{
    /* A pid is taken a moment before its process appears, so each is tried in two searches. */
    int newest = read_newest_pid(births);
    pid_range range = {births->newest_pids[1], newest};

    births->count = 0;
    if (now_s - births->census_s >= (newest ? CENSUS_PERIOD_S : BLIND_CENSUS_PERIOD_S)) {
        TARE_TRY(probe_listed(births, (pid_range){0, 0}));
        births->census_s = now_s;
    } else if (newest) {
        TARE_TRY(probe_range(births, range));
    }
    births->newest_pids[1] =
        births->newest_pids[0] ? births->newest_pids[0] : newest - (newest > 0);
    births->newest_pids[0] = newest;
    return TARE_OK;
}
