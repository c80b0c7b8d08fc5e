#include "measure/runner/launch_gate.h"

#include "core/base/error.h"
#include "core/base/thread.h"

static const double longest_limit_s = 1e6; /* keeps deadlines within 64 bits */

static bool open_locked(tare_launch_gate *gate)
{
    bool was_closed = gate->closed;

    if (was_closed)
        gate->clock->ops->device->release(gate->clock);
    gate->closed = false;
    return was_closed;
}

/* It never sleeps for longer than the limit, so closing the gate need not wake it. */
static void *watch(void *argument)
{
    tare_launch_gate *gate = argument;

    pthread_mutex_lock(&gate->lock);
    while (!gate->ending) {
        int64_t now_ns = tare_read_monotonic_ns(NULL);
        if (now_ns - gate->closed_at_ns >= gate->limit_ns)
            open_locked(gate);

        int64_t until_ns = (gate->closed ? gate->closed_at_ns : now_ns) + gate->limit_ns;
        struct timespec until = {until_ns / 1000000000, until_ns % 1000000000};
        pthread_cond_timedwait(&gate->wake, &gate->lock, &until);
    }
    pthread_mutex_unlock(&gate->lock);
    return NULL;
}

tare_status tare_launch_gate_start(tare_launch_gate *gate, tare_clock *clock, double limit_s)
{
    *gate = (tare_launch_gate){.clock = clock,
                               .limit_ns = (int64_t)(fmin(limit_s, longest_limit_s) * 1e9),
                               .lock = PTHREAD_MUTEX_INITIALIZER};
    tare_condition_init(&gate->wake);
    tare_status status = tare_thread_start(&gate->watchdog, "tare-watchdog", watch, gate);
    if (status != TARE_OK) {
        pthread_cond_destroy(&gate->wake);
        gate->clock = NULL;
    }
    return status;
}

void tare_launch_gate_end(tare_launch_gate *gate)
{
    if (!gate->clock)
        return;
    pthread_mutex_lock(&gate->lock);
    gate->ending = true;
    pthread_cond_signal(&gate->wake);
    pthread_mutex_unlock(&gate->lock);
    pthread_join(gate->watchdog, NULL);
    pthread_cond_destroy(&gate->wake);
}

tare_status tare_launch_gate_close(tare_launch_gate *gate, void *stream)
{
    TARE_TRY(gate->clock->ops->device->hold(gate->clock, stream));
    pthread_mutex_lock(&gate->lock);
    gate->closed = true;
    gate->closed_at_ns = tare_read_monotonic_ns(NULL);
    pthread_mutex_unlock(&gate->lock);
    return TARE_OK;
}

bool tare_launch_gate_open(tare_launch_gate *gate)
{
    pthread_mutex_lock(&gate->lock);
    bool in_time = open_locked(gate);
    pthread_mutex_unlock(&gate->lock);
    return in_time;
}
