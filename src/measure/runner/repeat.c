#include "measure/runner/repeat.h"

#include <tare/stats.h>

#include "core/base/error.h"

enum {
    LEAST_SAMPLES = 10
};

static const double default_precision = 0.01;
/* Ten samples that happen to agree say little, so part of the budget is spent regardless. */
static const double least_budget_share = 0.25;
/* Someone who asks for a precision is prepared to wait for it. */
static const double precision_budget_factor = 20;

/* The half-width of the mean's interval, over the mean. */
static double precision_of(const tare_subject *subject)
{
    tare_interval mean;

    if (tare_serial_mean_interval(&mean, subject->times_s.values, subject->times_s.count, 0.95) !=
        TARE_OK)
        return NAN;
    return (mean.upper - mean.estimate) / mean.estimate;
}

tare_status tare_repeat(tare_subject *subject, double default_time_s)
{
    tare_session *session = subject->session;
    double asked = session->options.precision;
    double wanted = asked > 0 ? asked : default_precision;
    tare_budget budget = {LEAST_SAMPLES,
                          default_time_s * (asked > 0 ? precision_budget_factor : 1)};
    double began_s = tare_session_elapsed_s(session);
    double earliest_end_s = began_s + least_budget_share * default_time_s;
    size_t next_look =
        session->options.min_samples > LEAST_SAMPLES ? session->options.min_samples : LEAST_SAMPLES;

    while (tare_session_within_budget(session, budget, subject->times_s.count, began_s)) {
        tare_timing reading;
        TARE_TRY(tare_session_report(session));
        TARE_TRY(tare_subject_sample(&reading, subject));

        size_t count = subject->times_s.count;
        session->progress.time_s = subject->total_s / (double)count;
        if (count < next_look || tare_session_elapsed_s(session) < earliest_end_s)
            continue;
        if (precision_of(subject) <= wanted)
            return TARE_OK;
        next_look = tare_next_look(count);
    }

    if (asked > 0 && !(precision_of(subject) <= asked))
        return tare_subject_warn_imprecise(subject);
    return TARE_OK;
}
