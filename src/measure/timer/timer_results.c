/* Reading a timer that has stopped. */
#include "core/base/buffer.h"
#include "core/model/builtins.h"
#include "core/model/point.h"
#include "measure/runner/subject.h"
#include "measure/timer/timer.h"

const tare_timer_interval *tare_timer_interval_at(const tare_timer *timer, size_t index)
{
    if (!timer || timer->state != TARE_TIMER_STOPPED || index >= timer->totals.used_count)
        return NULL;
    return &timer->totals.used[index]->interval;
}

const tare_event *tare_timer_event_at(tare_timer *timer, size_t index)
{
    if (!timer || timer->state != TARE_TIMER_STOPPED ||
        !tare_totals_event_at(&timer->event, &timer->totals, index))
        return NULL;
    return &timer->event;
}

static tare_status set_total(tare_point *point, tare_run *run, const char *name,
                             const tare_timer_interval *interval)
{
    tare_metric metric = TARE_METRIC_INIT;
    tare_metric_def def = TARE_METRIC_DEF_INIT;

    metric.name = def.name = name;
    metric.value = interval->total_s;
    metric.n = interval->count;
    def.unit = "s";
    def.direction = TARE_DIRECTION_LOWER;
    def.description = "Total of the intervals with this name";
    TARE_TRY(tare_point_set_metric(point, &metric));
    return tare_run_metric_def(run, name) ? TARE_OK : tare_run_define_metric(run, &def);
}

static tare_status describe(tare_point *point, tare_timer *timer, tare_run *run)
{
    const tare_clock *clock = timer->pending.clock;
    const tare_timer_interval *interval;
    const tare_event *event;

    TARE_TRY(tare_map_set(tare_point_conditions(point), "clock", clock->name));
    if (clock->model)
        TARE_TRY(tare_map_set(tare_point_conditions(point), "device", clock->model));
    TARE_TRY(tare_point_set_value(point, "time", tare_totals_sum_s(&timer->totals)));
    TARE_TRY(tare_define_builtin_metric(run, "time"));
    for (size_t i = 0; (interval = tare_timer_interval_at(timer, i)); i++) {
        tare_buffer name = {0};
        tare_buffer_printf(&name, "time/%s", interval->name);
        tare_status status =
            name.failed ? tare_fail_memory() : set_total(point, run, name.text, interval);
        tare_buffer_clear(&name);
        TARE_TRY(status);
    }
    for (size_t i = 0; (event = tare_timer_event_at(timer, i)); i++)
        TARE_TRY(tare_point_add_event(point, event));
    return TARE_OK;
}

tare_status tare_timer_add_point(tare_point **out, tare_timer *timer, tare_run *run,
                                 const char *name)
{
    tare_point *point;

    if (out)
        *out = NULL;
    TARE_REQUIRE(timer);
    TARE_REQUIRE(run);
    TARE_REQUIRE(name);
    if (timer->state == TARE_TIMER_COUNTING || timer->state == TARE_TIMER_MARKING)
        return tare_fail(TARE_ERR_ARGUMENT, "the timer is running: stop it first");

    TARE_TRY(tare_run_record_environment(run));
    TARE_TRY(tare_run_add_point(&point, run, name, "timer"));
    if (timer->state == TARE_TIMER_STOPPED)
        TARE_TRY(describe(point, timer, run));
    else
        TARE_TRY(tare_point_set_outcome(point, TARE_OUTCOME_SKIPPED,
                                        timer->state == TARE_TIMER_OFF ? "timers were switched off"
                                                                       : "the timer did not run"));
    if (out)
        *out = point;
    return TARE_OK;
}
