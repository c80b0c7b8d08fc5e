#include "platform/system/peak.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "platform/system/proc_file.h"

struct tare_peak_window {
    tare_peak_window *next;
    tare_peak peak;
    double stale_mark_bytes; /* a mark up to this may date from before the window */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static tare_peak_window *windows;

static void take_lock(void)
{
    pthread_mutex_lock(&lock);
}

static void drop_lock(void)
{
    pthread_mutex_unlock(&lock);
}

/* Otherwise a child could inherit the lock from a thread that it does not have. */
static void guard_forks(void)
{
    pthread_atfork(take_lock, drop_lock, drop_lock);
}

static tare_status read_memory(double *rss_bytes, double *mark_bytes)
{
    char status[8192];

    if (!tare_proc_read(status, sizeof status, "/proc/self/status"))
        return tare_fail(TARE_ERR_SYSTEM, "/proc/self/status: cannot read: %s", strerror(errno));
    *rss_bytes = tare_proc_field(status, "VmRSS:");
    *mark_bytes = tare_proc_field(status, "VmHWM:");
    if (isnan(*rss_bytes))
        return tare_fail(TARE_ERR_SYSTEM, "/proc/self/status does not give the resident memory");
    return TARE_OK;
}

static tare_status credit_windows(void)
{
    double rss_bytes, mark_bytes;
    TARE_TRY(read_memory(&rss_bytes, &mark_bytes));

    for (tare_peak_window *window = windows; window; window = window->next) {
        bool fresh = mark_bytes > window->stale_mark_bytes;
        window->peak.rss_bytes = rss_bytes;
        window->peak.peak_bytes = fmax(window->peak.peak_bytes, fresh ? mark_bytes : rss_bytes);
        window->peak.exact |= fresh;
    }
    return TARE_OK;
}

static bool reset_mark(void)
{
    int file = open("/proc/self/clear_refs", O_WRONLY | O_CLOEXEC);
    bool reset = file >= 0 && write(file, "5", 1) == 1;

    tare_proc_close(&file);
    return reset;
}

static tare_status begin(tare_peak_window *window)
{
    double rss_bytes, mark_bytes;
    if (windows)
        TARE_TRY(credit_windows());

    bool reset = reset_mark();
    TARE_TRY(read_memory(&rss_bytes, &mark_bytes));
    *window = (tare_peak_window){.next = windows,
                                 .peak = {rss_bytes, rss_bytes, false},
                                 .stale_mark_bytes = reset ? 0 : mark_bytes};
    windows = window;
    return TARE_OK;
}

tare_status tare_peak_open(tare_peak_window **out)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    *out = NULL;
    tare_peak_window *window = malloc(sizeof *window);
    if (!window)
        return tare_fail_memory();

    pthread_once(&once, guard_forks);
    take_lock();
    tare_status status = begin(window);
    drop_lock();
    if (status == TARE_OK)
        *out = window;
    else
        free(window);
    return status;
}

tare_status tare_peak_read(tare_peak *out, tare_peak_window *window)
{
    take_lock();
    tare_status status = credit_windows();
    *out = window->peak;
    drop_lock();
    return status;
}

void tare_peak_close(tare_peak_window *window)
{
    if (!window)
        return;

    take_lock();
    tare_peak_window **link = &windows;
    while (*link != window)
        link = &(*link)->next;
    *link = window->next;
    drop_lock();
    free(window);
}
