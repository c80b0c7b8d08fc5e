/* The host's pool: this process's resident memory, as the kernel counts it. */
#include <errno.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "observe/memory/pools.h"
#include "platform/system/cgroup.h"
#include "platform/system/peak.h"
#include "platform/system/proc_file.h"

typedef struct host {
    tare_peak_window *window;
    tare_cgroups groups;
} host;

#if defined(__GLIBC__) && __GLIBC__ * 100 + __GLIBC_MINOR__ >= 233
/* The free chunks in all bins, which only malloc_info lists. NaN on failure. */
static double read_binned_bytes(void)
{
    static const char key[] = " total=\"";
    char *xml = NULL;
    size_t length;
    FILE *stream = open_memstream(&xml, &length);
    if (!stream)
        return NAN;

    bool listed = malloc_info(0, stream) == 0;
    double bytes = fclose(stream) == 0 && listed ? 0 : NAN;
    for (const char *at = xml; !isnan(bytes) && (at = strstr(at, key));) {
        at += strlen(key);
        bytes += tare_proc_take(&at);
    }
    free(xml);
    return bytes;
}

/* Memory that malloc has kept is resident already, so a call could use it unseen, or seem to have
 * retained it. Trimming returns all of it but the top of each thread's arena, which is what is free
 * and in no bin. */
static void trim_heap(tare_memory_level *level)
{
    double binned_bytes = read_binned_bytes();
    struct mallinfo2 heap = mallinfo2();

    malloc_trim(0);
    level->allocated_bytes = (double)(heap.uordblks + heap.hblkhd);
    level->idle_bytes = fmax(0, (double)(heap.fordblks - heap.keepcost) - binned_bytes);
}
#else
static void trim_heap(tare_memory_level *level)
{
#ifdef __GLIBC__
    malloc_trim(0);
#endif
    level->allocated_bytes = level->idle_bytes = 0;
}
#endif

static tare_status settle(tare_memory_level *out, void *context)
{
    const host *self = context;
    char status[8192];

    trim_heap(out);
    tare_memory_room room = tare_cgroups_memory(&self->groups);
    if (!tare_proc_read(status, sizeof status, "/proc/self/status"))
        return tare_fail(TARE_ERR_SYSTEM, "/proc/self/status: cannot read: %s", strerror(errno));
    /* Some sandboxes give only the total. */
    out->owned_bytes = tare_proc_field(status, "VmRSS:") -
                       fmax(0, tare_proc_field(status, "RssFile:")) +
                       fmax(0, tare_proc_field(status, "VmSwap:"));
    out->free_bytes = room.free_bytes;
    return TARE_OK;
}

static int reset_peak(void *context)
{
    host *self = context;

    tare_peak_close(self->window);
    return tare_peak_open(&self->window) != TARE_OK;
}

static int read_resident(void *context, tare_memory_reading *out)
{
    const host *self = context;
    tare_peak peak;
    if (tare_peak_read(&peak, self->window) != TARE_OK)
        return 1;

    out->used_bytes = peak.rss_bytes;
    out->peak_bytes = peak.exact ? peak.peak_bytes : NAN;
    return 0;
}

static void close_host(void *context)
{
    host *self = context;

    tare_peak_close(self->window);
    free(self);
}

tare_status tare_open_host_pool(tare_pool *out)
{
    host *self = calloc(1, sizeof *self);
    if (!self)
        return tare_fail_memory();

    tare_cgroups_find(&self->groups, "", getpid());
    *out = (tare_pool){.gauge = TARE_MEMORY_GAUGE_INIT("host", read_resident, self),
                       .settle = settle,
                       .close = close_host};
    out->gauge.source = "the kernel";
    out->gauge.reset_peak = reset_peak;
    out->gauge.may_poll = true;
    return TARE_OK;
}
