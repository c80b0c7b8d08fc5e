/* What interrupts a thread. Both sources count its CPU time, so they never cut a wait short. */
#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "platform/agent/agent.h"

/* Linux's encoding of a thread's clocks. */
enum {
    USER_AND_SYSTEM_TIME = 0,
    USER_TIME = 1,
    EXACT_TIME = 2,
    OF_A_THREAD = 4
};

enum {
    TIMER_PERIOD_NS = 500000 /* shorter than any tick, which is when the kernel checks it */
};

static clockid_t clock_of(pid_t tid, unsigned kind)
{
    return (clockid_t)(~(unsigned)tid << 3 | OF_A_THREAD | kind);
}

static int64_t read_ns(clockid_t clock)
{
    struct timespec time = {0};

    syscall(SYS_clock_gettime, clock, &time);
    return time.tv_sec * 1000000000 + time.tv_nsec;
}

tare_thread_clocks read_clocks(pid_t tid)
{
    int64_t user_ns = read_ns(clock_of(tid, USER_TIME));

    return (tare_thread_clocks){read_ns(clock_of(tid, EXACT_TIME)), user_ns,
                                read_ns(clock_of(tid, USER_AND_SYSTEM_TIME)) - user_ns};
}

static int start_timer(pid_t tid)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SAMPLE_SIGNAL};
    int timer;

    event._sigev_un._tid = tid;
    if (syscall(SYS_timer_create, clock_of(tid, EXACT_TIME), &event, &timer) != 0)
        return -1;
    syscall(SYS_timer_settime, timer, 0, &(struct itimerspec){{0, TIMER_PERIOD_NS}, {0, 1}}, NULL);
    return timer;
}

/* The mapping keeps the event alive, so the program has no descriptor of ours to close or reuse.
 * The period varies, or it could keep step with a loop. */
static void *start_perf(pid_t tid, uint64_t period_ns)
{
    uint64_t luck = tare_mix((uint64_t)tid, (uint64_t)read_ns(CLOCK_MONOTONIC));
    struct perf_event_attr event = {.type = PERF_TYPE_SOFTWARE,
                                    .size = sizeof event,
                                    .config = PERF_COUNT_SW_TASK_CLOCK,
                                    .sample_period = period_ns * 9 / 10 + luck % (period_ns / 5),
                                    .exclude_kernel = 1};
    int file = (int)syscall(SYS_perf_event_open, &event, tid, -1, -1, PERF_FLAG_FD_CLOEXEC);
    void *page = MAP_FAILED;
    if (file < 0)
        return NULL;

    if (fcntl(file, F_SETOWN_EX, &(struct f_owner_ex){F_OWNER_TID, tid}) == 0 &&
        fcntl(file, F_SETSIG, SAMPLE_SIGNAL) == 0 && fcntl(file, F_SETFL, O_ASYNC) == 0)
        page = mmap(NULL, (size_t)getpagesize(), PROT_READ, MAP_SHARED, file, 0);
    syscall(SYS_close, file); /* close() would be a point of cancellation */
    return page == MAP_FAILED ? NULL : page;
}

/* perf events cannot see the kernel, so the timer runs beside them. */
tare_thread_sources start_sources(tare_sample_pool *pool, pid_t tid)
{
    tare_thread_sources sources = {start_timer(tid), NULL};
    int64_t period_ns = pool->perf_period_ns;

    if (sources.timer < 0 && read_ns(clock_of(tid, EXACT_TIME)) > 0) /* or else it has ended */
        pool->troubles |= TARE_TROUBLE_TIMER;
    if (period_ns > 0)
        sources.perf_page = start_perf(tid, (uint64_t)period_ns);
    return sources;
}

void stop_sources(tare_thread_sources sources)
{
    if (sources.timer >= 0)
        syscall(SYS_timer_delete, sources.timer);
    if (sources.perf_page)
        munmap(sources.perf_page, (size_t)getpagesize());
}
