#include "verbs/observe/watch_loop.h"

#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "terminal/progress.h"
#include "verbs/observe/dashboard.h"
#include "verbs/observe/job.h"

enum {
    PERIOD_MS = 125,
    MOST_FEED_READS = 32 /* in one turn, so that a flood cannot hold up a signal */
};

bool watch_loop_begin(watch_loop *self)
{
    static char frame[1 << 14];

    /* One write for each frame, so that the command's output cannot land inside it. */
    setvbuf(stderr, frame, _IOFBF, sizeof frame);
    self->signals = job_signals_open();
    return self->signals >= 0;
}

/* Returns whether to go on. */
static bool take_signal(const watch_loop *self, dashboard *view)
{
    int number = job_pass_signal(self->signals, self->job);
    if (number != SIGTSTP)
        return number == 0 || self->job;

    dashboard_erase(view);
    job_suspend(self->job);
    return true;
}

static void take_metrics(const watch_loop *self)
{
    char bytes[1 << 16];
    ssize_t length;

    for (int i = 0;
         i < MOST_FEED_READS && (length = read(self->job->feed, bytes, sizeof bytes)) > 0; i++)
        tare_watch_feed_text(self->watch, bytes, (size_t)length);
}

static bool is_over(const watch_loop *self, double elapsed_s)
{
    tare_monitor_summary summary = TARE_MONITOR_SUMMARY_INIT;

    tare_monitor_summarize(&summary, tare_watch_monitor(self->watch));
    return summary.ended || (self->max_time_s > 0 && elapsed_s >= self->max_time_s);
}

void watch_loop_run(const watch_loop *self)
{
    struct pollfd sources[] = {{self->signals, POLLIN, 0},
                               {self->job ? self->job->feed : -1, POLLIN, 0},
                               {self->job ? self->job->channel : -1, POLLIN, 0}};
    dashboard view = {.quiet = self->quiet};
    double began_s = monotonic_s();

    for (bool going = true; going;) {
        poll(sources, 3, PERIOD_MS);
        double elapsed_s = monotonic_s() - began_s;
        going = self->job ? !sources[2].revents : !is_over(self, elapsed_s);
        if (sources[0].revents)
            going &= take_signal(self, &view);
        if (self->job && (sources[1].revents || !going))
            take_metrics(self);
        view.quiet |= !going;
        dashboard_update(&view, self->watch, elapsed_s);
    }
    tare_watch_feed_text(self->watch, "\n", 1); /* the last line may lack its own */
    dashboard_erase(&view);
}
