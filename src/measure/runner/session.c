#include "measure/runner/session.h"

#include <string.h>

#include "core/base/options.h"
#include "core/stats/sample.h"
#include "platform/device/clock.h"
#include "platform/system/cpus.h"

static const double report_period_s = 0.08;

static tare_status check_amount(double value, const char *name)
{
    if (value >= 0 && isfinite(value))
        return TARE_OK;
    return tare_fail(TARE_ERR_ARGUMENT, "%s is %g: it must be finite and not negative", name,
                     value);
}

static tare_status check_device_options(const tare_measure_options *options)
{
    TARE_TRY(check_amount(options->watchdog_s, "the watchdog's limit"));
    if ((unsigned)options->cache > TARE_CACHE_WARM)
        return tare_fail(TARE_ERR_ARGUMENT, "%d is not a cache mode", (int)options->cache);
    if ((options->cache == TARE_CACHE_COLD || options->launch_gate) &&
        !(options->clock && options->clock->ops->device))
        return tare_fail(TARE_ERR_ARGUMENT, "%s needs the clock of a device, such as cuda",
                         options->launch_gate ? "the launch gate" : "a cold cache");
    if (options->explain && options->clock && options->clock->ops->device)
        return tare_fail(TARE_ERR_ARGUMENT, "a profile of the host cannot explain a device's time");
    return TARE_OK;
}

static tare_status check_options(const tare_measure_options *options)
{
    TARE_TRY(check_amount(options->max_time_s, "the time limit"));
    TARE_TRY(check_amount(options->precision, "the precision"));
    TARE_TRY(check_amount(options->margin, "the margin"));
    TARE_TRY(check_amount(options->fail_above, "the gate's threshold"));
    if (options->confidence != 0)
        TARE_TRY(tare_check_confidence(options->confidence));
    if (options->warmup < TARE_NO_WARMUP)
        return tare_fail(TARE_ERR_ARGUMENT, "the warm-up count %d is negative", options->warmup);
    if (options->min_samples > TARE_MOST_SAMPLES || options->max_samples > TARE_MOST_SAMPLES)
        return tare_fail(TARE_ERR_ARGUMENT, "the limit is %d samples", TARE_MOST_SAMPLES);
    if (options->max_samples && options->min_samples > options->max_samples)
        return tare_fail(TARE_ERR_ARGUMENT, "the least count, %zu, exceeds the most, %zu",
                         options->min_samples, options->max_samples);
    return check_device_options(options);
}

void tare_session_begin(tare_session *session, const tare_measure_options *options)
{
    *session =
        (tare_session){.options = *options,
                       .clock = options->clock ? options->clock : &tare_host_clock,
                       .random = {options->seed ? options->seed : tare_random_seed()},
                       .progress = {.name = "", .warming_up = true, .time_s = NAN, .ratio = NAN},
                       .expected_end_s = NAN};
    tare_session_restart(session);
}

tare_status tare_session_open_for_commands(tare_session *session, tare_run *run,
                                           const tare_measure_options *options)
{
    tare_measure_options chosen = TARE_MEASURE_OPTIONS_INIT;
    TARE_TRY(tare_options_copy(&chosen, sizeof chosen, options));
    TARE_TRY(check_options(&chosen));
    TARE_TRY(tare_run_record_environment(run));

    tare_session_begin(session, &chosen);
    session->run = run;
    session->pinned = chosen.pin && strcmp(chosen.pin, "none") != 0;
    return session->pinned ? tare_cpus_pin(&session->unpinned_cpus, chosen.pin) : TARE_OK;
}

tare_status tare_session_open(tare_session *session, tare_run *run,
                              const tare_measure_options *options)
{
    tare_measure_options chosen = TARE_MEASURE_OPTIONS_INIT;
    TARE_TRY(tare_options_copy(&chosen, sizeof chosen, options));
    if (chosen.metric_count > 0)
        return tare_fail(TARE_ERR_ARGUMENT, "metrics with patterns or gates of their own are for "
                                            "commands. A suite's benchmarks set theirs in code");
    if (chosen.together)
        return tare_fail(TARE_ERR_ARGUMENT, "running together is for commands. Functions and a "
                                            "suite's benchmarks always take short turns");
    return tare_session_open_for_commands(session, run, &chosen);
}

void tare_session_close(tare_session *session)
{
    if (session->pinned)
        sched_setaffinity(0, sizeof session->unpinned_cpus, &session->unpinned_cpus);
}

void tare_session_restart(tare_session *session)
{
    session->begin_ns = tare_clock_read_ns(session->clock);
    session->reported_at_s = 0;
}

double tare_session_elapsed_s(const tare_session *session)
{
    return (double)(tare_clock_read_ns(session->clock) - session->begin_ns) * 1e-9;
}

tare_status tare_session_report(tare_session *session)
{
    if (!session->options.progress)
        return TARE_OK;

    double now_s = tare_session_elapsed_s(session);
    if (now_s - session->reported_at_s < report_period_s)
        return TARE_OK;
    session->reported_at_s = now_s;
    session->progress.elapsed_s = now_s;
    session->progress.remaining_s =
        session->expected_end_s < now_s ? 0 : session->expected_end_s - now_s;
    if (session->options.progress(session->options.progress_context, &session->progress))
        return TARE_OK;
    return tare_fail(TARE_ERR_INTERRUPTED, "interrupted");
}

bool tare_session_within_budget(tare_session *session, tare_budget defaults, size_t samples,
                                double sampling_began_s)
{
    const tare_measure_options *options = &session->options;

    session->progress.warming_up = false;
    session->progress.samples = samples;
    if (samples == 0)
        return true;

    double now_s = tare_session_elapsed_s(session), taken = (double)samples;
    double each_s = fmax((now_s - sampling_began_s) / taken, 1e-9);
    double more = options->max_time_s > 0
                      ? floor((options->max_time_s - now_s) / each_s)
                      : fmax(ceil((sampling_began_s + defaults.time_s - now_s) / each_s),
                             (options->min_samples ? 0 : (double)defaults.least_samples) - taken);
    more = fmax(more, (double)options->min_samples - taken);
    more = fmin(more,
                (double)(options->max_samples ? options->max_samples : TARE_MOST_SAMPLES) - taken);
    session->expected_end_s = now_s + more * each_s;
    return more > 0;
}

size_t tare_next_look(size_t samples)
{
    return samples + 1 + samples / 10;
}
