#include "platform/system/time_sharing.h"

#include <stdlib.h>

#include "core/base/seconds.h"
#include "platform/system/process_groups.h"

/* Turns are long beside the cost of a switch, and short beside a neighbour's bursts. Both periods
 * vary by half each way, so that they cannot fall in step with the kernel's tick or the program. */
static const double turn_s = 0.01, sampling_period_s = 0.002;
/* The most of a CPU that reading a large process tree may take. */
static const double most_sampling_share = 0.05;

typedef enum side_state {
    NOT_STARTED,
    RUNNING,
    STOPPED,
    ENDED
} side_state;

typedef struct shared_side {
    tare_shared_run *run;
    side_state state;
    tare_descendants descendants;
    tare_process_groups groups;
    double resumed_s, sampled_s;
    size_t runnable_threads; /* at `sampled_s` */
} shared_side;

typedef struct time_sharing {
    shared_side sides[TARE_MOST_LAUNCHERS];
    size_t count, holder; /* the side whose turn it is */
    bool in_turns;
} time_sharing;

/* A sample stands for the time until the next. */
static void account_until(shared_side *side, double now_s)
{
    double span_s = fmax(0, now_s - side->sampled_s);

    if (side->runnable_threads == 0)
        side->run->idle_s += span_s;
    else
        side->run->parallel_s += span_s * (double)(side->runnable_threads - 1);
    side->sampled_s = now_s;
}

static tare_status read_descendants(shared_side *side)
{
    TARE_TRY(tare_descendants_read(&side->descendants, tare_launcher_pid(side->run->launcher)));
    tare_groups_continue_strays(&side->groups, &side->descendants);
    return TARE_OK;
}

static tare_status sample(shared_side *side)
{
    const tare_descendants *seen = &side->descendants;
    TARE_TRY(read_descendants(side));

    /* Work may have passed to a thread that was already read. */
    if (seen->runnable_threads == 0 && seen->count + seen->threads > 2)
        TARE_TRY(read_descendants(side));
    account_until(side, tare_now_s());
    side->runnable_threads = seen->threads > 0 ? seen->runnable_threads : 1;
    return TARE_OK;
}

/* Each stamp is taken before the signal, since the threads that it wakes may preempt this one. */
static tare_status resume(shared_side *side)
{
    side_state before = side->state;
    pid_t group;

    side->resumed_s = side->sampled_s = tare_now_s();
    side->runnable_threads = 1;
    if (before == NOT_STARTED)
        TARE_TRY(tare_launcher_begin(&group, side->run->launcher, &side->run->launch));
    side->state = RUNNING;
    tare_groups_continue(&side->groups);
    return TARE_OK;
}

static tare_status stop(shared_side *side)
{
    side->run->running_s += tare_now_s() - side->resumed_s;
    side->state = STOPPED;
    return tare_groups_stop(&side->groups, &side->descendants,
                            tare_launcher_pid(side->run->launcher));
}

static tare_status finish(shared_side *side, double patience_s)
{
    tare_shared_run *run = side->run;
    bool was_running = side->state == RUNNING;

    side->state = ENDED;
    tare_groups_continue(&side->groups);
    TARE_TRY(tare_launcher_finish(&run->result, run->launcher, patience_s));

    double end_s = (double)(run->result.begin_ns + run->result.wall_ns - run->result.late_ns) / 1e9;
    if (was_running) {
        run->running_s +=
            fmax(0, end_s - fmax(side->resumed_s, (double)run->result.begin_ns / 1e9));
        account_until(side, end_s);
    }
    TARE_TRY(read_descendants(side));
    run->left_processes = side->descendants.count > 0 || run->result.had_orphans;
    return TARE_OK;
}

static bool is_computing(const shared_side *side)
{
    return side->state == RUNNING && side->descendants.runnable_threads > 0;
}

/* The turn goes to the next side that can use it. */
static tare_status pass_turn(time_sharing *self)
{
    for (size_t step = 1; step <= self->count; step++) {
        size_t at = (self->holder + step) % self->count;
        shared_side *next = &self->sides[at];
        if (next->state == ENDED || (next->state == RUNNING && !is_computing(next)))
            continue;
        for (shared_side *other = self->sides; other < self->sides + self->count; other++) {
            if (other != next && is_computing(other))
                TARE_TRY(stop(other));
        }
        self->holder = at;
        return next->state == RUNNING ? TARE_OK : resume(next);
    }
    return TARE_OK;
}

/* Until the deadline, or until a side has ended. */
static tare_status wait_until(time_sharing *self, double deadline_s)
{
    tare_launcher *launchers[TARE_MOST_LAUNCHERS];
    shared_side *started[TARE_MOST_LAUNCHERS];
    bool ended[TARE_MOST_LAUNCHERS], any_ended = false;
    size_t count = 0;

    for (shared_side *side = self->sides; side < self->sides + self->count; side++) {
        if (side->state == RUNNING || side->state == STOPPED) {
            started[count] = side;
            launchers[count++] = side->run->launcher;
        }
    }
    do {
        tare_launchers_poll(ended, launchers, count, deadline_s - tare_now_s());
        for (size_t i = 0; i < count; i++) {
            if (ended[i])
                TARE_TRY(finish(started[i], INFINITY));
            any_ended |= ended[i];
        }
    } while (!any_ended && tare_now_s() < deadline_s);
    return TARE_OK;
}

static bool have_all_ended(const time_sharing *self)
{
    for (size_t i = 0; i < self->count; i++) {
        if (self->sides[i].state != ENDED)
            return false;
    }
    return true;
}

static tare_status run_to_the_end(time_sharing *self, tare_random *random)
{
    const tare_launch *first = &self->sides[0].run->launch;
    double period_s = self->in_turns ? turn_s : sampling_period_s, sampling_s = 0;

    for (size_t i = 0; i < (self->in_turns ? 1 : self->count); i++)
        TARE_TRY(resume(&self->sides[i]));
    while (!have_all_ended(self)) {
        double pause_s = fmax(period_s, sampling_s / most_sampling_share);
        TARE_TRY(wait_until(self, tare_now_s() + pause_s * (0.5 + tare_random_uniform(random))));
        if (first->keep_waiting && !first->keep_waiting(first->context))
            return tare_fail(TARE_ERR_INTERRUPTED, "interrupted");

        double cpu_s = tare_seconds(CLOCK_THREAD_CPUTIME_ID);
        for (size_t i = 0; i < self->count; i++) {
            if (self->sides[i].state == RUNNING)
                TARE_TRY(sample(&self->sides[i]));
        }
        sampling_s = tare_seconds(CLOCK_THREAD_CPUTIME_ID) - cpu_s;
        if (self->in_turns)
            TARE_TRY(pass_turn(self));
    }
    return TARE_OK;
}

tare_status tare_share_time(tare_shared_run *runs, size_t count, bool in_turns, tare_random *random)
{
    time_sharing self = {.count = count, .in_turns = in_turns};

    for (size_t i = 0; i < count; i++) {
        runs[i] = (tare_shared_run){runs[i].launcher, runs[i].launch};
        self.sides[i].run = &runs[i];
    }

    tare_status status = count > 0 ? run_to_the_end(&self, random) : TARE_OK;
    for (shared_side *side = self.sides; side < self.sides + count; side++) {
        if (side->state == RUNNING || side->state == STOPPED)
            finish(side, 0);
        tare_groups_release(&side->groups);
        free(side->descendants.processes);
    }
    return status;
}
