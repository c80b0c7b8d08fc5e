/* What a command's Point says beyond its time. */
#include <string.h>
#include <tare/stats.h>
#include <tare/units.h>

#include "core/model/point.h"
#include "measure/runner/command_subject.h"
#include "measure/runner/self_timed.h"

static const double noticeable_shell_share = 0.05;
static const double unsteady_cv = 0.25;

static tare_status warn_of_spread(const tare_command_subject *self)
{
    const tare_doubles *times = &self->subject.times_s;
    tare_summary rest;
    if (times->count < 5)
        return TARE_OK;
    TARE_TRY(tare_summarize(&rest, times->values + 1, times->count - 1));

    if (!self->warmed_up && times->values[0] > 1.5 * rest.median && times->values[0] > rest.max &&
        times->values[0] - rest.median > 0.02 * self->subject.total_s)
        return tare_point_warn(self->subject.point,
                               "The first run took %s against %s for the rest, perhaps to fill "
                               "caches. Add a warm-up, or a prepare command that clears them.",
                               tare_format_quantity(times->values[0], "s").text,
                               tare_format_quantity(rest.median, "s").text);
    if (self->shared->is_comparison || !(rest.cv > unsteady_cv))
        return TARE_OK;
    return tare_point_warn(self->subject.point,
                           "Runs vary by %.0f%% of their mean, so the command or the machine is "
                           "unsteady. To judge a change here, use a paired comparison.",
                           100 * rest.cv);
}

static tare_status add_warnings(const tare_command_subject *self)
{
    tare_point *point = self->subject.point;
    double time_s = tare_point_metric(point, "time")->value;

    if (self->subject.failed_samples > 0)
        TARE_TRY(tare_point_warn(point, "%zu of %zu runs failed, and are timed with the rest.",
                                 self->subject.failed_samples, self->cpu_s.count));
    if (self->subject.is_self_timed
            ? !self->shared->is_comparison
            : tare_may_be_self_timed(self->command.command, self->command.directory))
        TARE_TRY(tare_point_add_warning(point, "Mind that " TARE_SELF_TIMED_ADVICE "."));
    if (self->left_running)
        TARE_TRY(tare_point_add_warning(point, "The command left processes running, and their "
                                               "time is not counted. Make it wait for them."));
    if (self->shell_s > noticeable_shell_share * time_s)
        TARE_TRY(tare_point_warn(point,
                                 "Starting the shell takes %s, which is part of this time. A "
                                 "command without shell syntax is started directly.",
                                 tare_format_quantity(self->shell_s, "s").text));
    return warn_of_spread(self);
}

/* The mean of CPU times that are all zero says that the clock is coarse, not that it was free. */
static tare_status set_cpu_time(const tare_command_subject *self)
{
    tare_point *point = self->subject.point;
    double runs = (double)self->cpu_s.count;

    if (self->user_total_s + self->system_total_s == 0)
        return tare_map_set(tare_point_unavailable(point), "cpu_time",
                            "shorter than this kernel's CPU accounting can see");
    TARE_TRY(tare_point_set_samples(point, "cpu_time", self->cpu_s.values, self->cpu_s.count));
    TARE_TRY(tare_point_set_value(point, "user_time", self->user_total_s / runs));
    return tare_point_set_value(point, "system_time", self->system_total_s / runs);
}

static tare_status set_exit_codes(const tare_command_subject *self)
{
    tare_metric codes = TARE_METRIC_INIT;

    codes.name = "exit_code";
    codes.samples = self->exit_codes.values;
    codes.n = codes.sample_count = self->exit_codes.count;
    for (size_t i = 0; i < codes.n; i++)
        codes.value = fmax(codes.value, codes.samples[i]);
    return codes.value > 0 ? tare_point_set_metric(self->subject.point, &codes) : TARE_OK;
}

tare_status tare_command_describe(tare_subject *subject)
{
    const tare_command_subject *self = (tare_command_subject *)subject;
    const tare_doubles *peaks = &self->peak_rss_bytes;
    tare_point *point = subject->point;

    TARE_TRY(tare_command_metrics_describe(&self->metrics));
    TARE_TRY(set_cpu_time(self));
    TARE_TRY(set_exit_codes(self));
    if (peaks->values[0] > 0)
        TARE_TRY(tare_point_set_samples(point, "peak_rss_bytes", peaks->values, peaks->count));
    else
        TARE_TRY(tare_map_set(tare_point_unavailable(point), "peak_rss_bytes",
                              "this kernel does not report it"));
    if (self->shell_s > 0)
        TARE_TRY(tare_point_set_value(point, "shell_time", self->shell_s));
    if (self->shared->pins_rounds)
        TARE_TRY(tare_map_set(tare_point_conditions(point), "pinning", "one CPU per round"));
    return add_warnings(self);
}
