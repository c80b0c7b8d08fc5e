#include "measure/runner/function.h"

#include <stdlib.h>

#include "core/base/options.h"
#include "core/model/point.h"
#include "measure/runner/kernel.h"
#include "measure/runner/repeat.h"
#include "measure/runner/subject_comparison.h"
#include "platform/device/clock.h"

static const double measure_time_s = 1, compare_time_s = 5;
static const double warmup_share = 0.2;
/* Identical machine code at two addresses has been seen to differ by up to this much. */
static const double placement_effect = 0.06;

/* Apply the same corrections to both sides, or they would show up as a difference. */
static void treat_alike(tare_function_subject *functions, size_t count)
{
    bool removes_harness_cost = true, removes_preemption = true;
    size_t baseline_calls = functions[0].calls;

    for (size_t i = 0; i < count; i++) {
        removes_harness_cost &= functions[i].removes_harness_cost;
        removes_preemption &= functions[i].removes_preemption;
    }
    for (size_t i = 0; i < count; i++) {
        tare_function_subject *each = &functions[i];
        each->removes_harness_cost = removes_harness_cost;
        each->removes_preemption = removes_preemption;
        tare_function_take_calls(each, baseline_calls);
    }
}

static tare_status warn_of_placement(const tare_function_subject *functions, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        double difference = functions[i].subject.difference;
        if (difference > 0 && difference < placement_effect &&
            functions[i].function.body != functions[0].function.body)
            TARE_TRY(tare_point_add_warning(
                functions[i].subject.point,
                "Where code lands in memory can by itself cause a difference of a few percent. "
                "Confirm it with another build, such as one with -falign-functions=64."));
    }
    return TARE_OK;
}

static tare_status warm_and_sample(tare_function_subject *functions, size_t count,
                                   tare_function_driver *driver, void *context)
{
    tare_subject *subjects[TARE_MOST_SUBJECTS];
    const tare_measure_options *options = &functions[0].subject.session->options;
    double limit_s = options->max_time_s;
    double budget_s = limit_s > 0 ? limit_s : count > 1 ? compare_time_s : measure_time_s;

    for (size_t i = 0; i < count; i++) {
        TARE_TRY(tare_function_warm_up(&functions[i], warmup_share * budget_s / (double)count));
        subjects[i] = &functions[i].subject;
    }
    treat_alike(functions, count);
    if (options->launch_gate)
        TARE_TRY(tare_kernel_try_gate(functions, count));
    if (driver)
        return tare_subject_note_failure(subjects[0], driver(functions, context));
    if (count == 1)
        return tare_repeat(subjects[0], measure_time_s);
    TARE_TRY(tare_compare_subjects(subjects, count, compare_time_s));
    TARE_TRY(functions[0].calibration->timer ? TARE_OK : warn_of_placement(functions, count));
    return options->explain ? tare_explain_functions(functions, count) : TARE_OK;
}

static tare_status calibrate(tare_calibration *out, tare_device_timer *timer,
                             const tare_session *session)
{
    *out = (tare_calibration){.resolution_s = tare_clock_resolution_s(session->clock)};
    if (!session->clock->ops->device) {
        out->cost = tare_measure_harness_cost(session->clock);
        return TARE_OK;
    }
    out->timer = timer;
    return tare_device_timer_open(timer, &session->options);
}

static tare_status time_functions(tare_run *run, const tare_function *given, size_t count,
                                  const tare_measure_options *options, tare_function_driver *driver,
                                  void *context)
{
    tare_session session;
    TARE_TRY(tare_session_open(&session, run, options));

    tare_calibration calibration;
    tare_device_timer timer = {0};
    tare_function_subject *functions = calloc(count, sizeof *functions);
    tare_status status = functions ? calibrate(&calibration, &timer, &session) : tare_fail_memory();

    tare_session_restart(&session);
    for (size_t i = 0; status == TARE_OK && i < count; i++)
        status = tare_function_subject_open(&functions[i], &session, &calibration,
                                            tare_options_at(given, i));
    if (status == TARE_OK)
        status = warm_and_sample(functions, count, driver, context);
    for (size_t i = 0; functions && i < count; i++)
        status = tare_subject_close(&functions[i].subject, status);
    free(functions);
    tare_device_timer_close(&timer);
    tare_session_close(&session);
    return status;
}

tare_status tare_drive_function(tare_run *run, const tare_function *function,
                                const tare_measure_options *options, tare_function_driver *driver,
                                void *context)
{
    return time_functions(run, function, 1, options, driver, context);
}

tare_status tare_measure_function(tare_run *run, const tare_function *function,
                                  const tare_measure_options *options)
{
    TARE_REQUIRE(run);
    TARE_REQUIRE(function);
    return time_functions(run, function, 1, options, NULL, NULL);
}

tare_status tare_compare_functions(tare_run *run, const tare_function *functions, size_t count,
                                   const tare_measure_options *options)
{
    TARE_REQUIRE(run);
    TARE_REQUIRE(functions);
    TARE_TRY(tare_check_subject_count(count));
    return time_functions(run, functions, count, options, NULL, NULL);
}
