#include "platform/system/cpus.h"

#include <stdlib.h>
#include <string.h>

#include "platform/system/cgroup.h"

void tare_cpus_format(tare_buffer *out, const cpu_set_t *cpus)
{
    const char *separator = "";

    for (int first = 0; first < CPU_SETSIZE; first++) {
        if (!CPU_ISSET(first, cpus))
            continue;
        int last = first;
        while (last + 1 < CPU_SETSIZE && CPU_ISSET(last + 1, cpus))
            last++;
        tare_buffer_printf(out, "%s%d", separator, first);
        if (last > first)
            tare_buffer_printf(out, "-%d", last);
        separator = ",";
        first = last;
    }
}

/* Returns -1 unless a CPU's number is next. */
static long take_cpu(const char **cursor)
{
    char *end;
    if (!strspn(*cursor, "0123456789"))
        return -1;

    long cpu = strtol(*cursor, &end, 10);
    *cursor = end;
    return cpu < CPU_SETSIZE ? cpu : -1;
}

static bool parse(cpu_set_t *cpus, const char *list)
{
    CPU_ZERO(cpus);
    for (;; list++) {
        long first = take_cpu(&list), last = first;
        if (*list == '-') {
            list++;
            last = take_cpu(&list);
        }
        if (first < 0 || last < first)
            return false;
        for (long cpu = first; cpu <= last; cpu++)
            CPU_SET(cpu, cpus);
        if (*list != ',')
            return !*list;
    }
}

tare_status tare_cpus_pin(cpu_set_t *previous, const char *list)
{
    cpu_set_t wanted, granted;

    if (!parse(&wanted, list))
        return tare_fail(TARE_ERR_ARGUMENT, "'%.60s' is not a list of CPUs such as 2 or 0-3,8",
                         list);
    if (sched_getaffinity(0, sizeof *previous, previous) != 0)
        return tare_fail(TARE_ERR_SYSTEM, "cannot read which CPUs this thread may use");

    /* Linux silently drops the CPUs that it cannot grant. */
    if (sched_setaffinity(0, sizeof wanted, &wanted) == 0 &&
        sched_getaffinity(0, sizeof granted, &granted) == 0 && CPU_EQUAL(&wanted, &granted))
        return TARE_OK;
    sched_setaffinity(0, sizeof *previous, previous);
    return tare_fail(TARE_ERR_ARGUMENT, "cannot pin to CPU %.60s: not available to this process",
                     list);
}

double tare_cores_of(int pid)
{
    tare_cgroups groups;
    cpu_set_t cpus;
    if (sched_getaffinity(pid, sizeof cpus, &cpus) != 0)
        return 0;

    tare_cgroups_find(&groups, "", pid);
    return fmin(CPU_COUNT(&cpus), tare_cgroups_cpu(&groups).cores);
}
