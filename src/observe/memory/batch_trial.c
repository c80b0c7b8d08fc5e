/* Running and timing one batch size. */
#include "core/stats/sample.h"
#include "observe/memory/batch_search.h"
#include "platform/device/clock.h"

enum {
    FEWEST_SAMPLES = 3,
    MOST_SAMPLES = 64,
    MOST_CALLS_PER_SAMPLE = 1 << 20
};

/* Each size gets this part of the time, which leaves room for slow ones and for the interleaved
 * timing. */
static const double share_of_time = 1.0 / 150, longest_span_s = 1;

static double seconds_since(const tare_batch_session *session, int64_t then_ns)
{
    return (double)(tare_clock_read_ns(session->options.clock) - then_ns) / 1e9;
}

double tare_batch_seconds_left(const tare_batch_session *session)
{
    return session->options.max_time_s - seconds_since(session, session->began_ns);
}

static bool is_stopped(tare_batch_session *session)
{
    if (!session->stopped && session->options.keep_going)
        session->stopped = !session->options.keep_going(session->function.context);
    return session->stopped;
}

/* In this file, TARE_ERR_MEMORY means that the size does not fit. */
static tare_status check(int failure, const char *step, size_t size)
{
    if (failure == TARE_OUT_OF_MEMORY)
        return TARE_ERR_MEMORY;
    if (!failure)
        return TARE_OK;
    return tare_fail(TARE_ERR_WORKLOAD, "%s failed at batch size %zu, returning %d", step, size,
                     failure);
}

tare_status tare_batch_clear(tare_batch_session *session)
{
    const tare_batch_function *function = &session->function;
    int64_t began_ns = tare_clock_read_ns(session->options.clock);
    int failure = function->release ? function->release(function->context) : 0;

    if (failure)
        return tare_fail(TARE_ERR_WORKLOAD, "release failed, returning %d", failure);
    TARE_TRY(tare_pools_settle(&session->pools));
    if (!session->held)
        return TARE_OK;
    tare_batch_lower_baselines(session);
    session->held->start_s += seconds_since(session, began_ns);
    session->held = NULL;
    return TARE_OK;
}

static tare_status time_calls(double *each_s, const tare_batch_session *session, size_t size,
                              size_t calls)
{
    const tare_batch_function *function = &session->function;
    int64_t began_ns = tare_clock_read_ns(session->options.clock);

    for (size_t i = 0; i < calls; i++)
        TARE_TRY(check(function->body(function->context, size), "the function", size));
    if (function->sync)
        TARE_TRY(check(function->sync(function->context), "sync", size));
    *each_s = fmax(seconds_since(session, began_ns), 1e-9) / (double)calls;
    return TARE_OK;
}

/* The first call of a size compiles, and faults its pages in. Only this one is polled, since
 * polling would disturb the timed ones. */
static tare_status start(tare_batch_session *session, tare_size_record *record)
{
    const tare_batch_function *function = &session->function;
    size_t size = record->trial.batch_size;
    double call_s;

    if (session->held)
        TARE_TRY(tare_batch_clear(session));
    session->held = record;

    int64_t began_ns = tare_clock_read_ns(session->options.clock);
    tare_pools_poll(&session->pools);
    if (function->prepare)
        TARE_TRY(check(function->prepare(function->context, size), "prepare", size));
    TARE_TRY(time_calls(&call_s, session, size, 1));
    record->start_s = seconds_since(session, began_ns);
    return tare_pools_take_peaks(&session->pools);
}

typedef struct samples {
    double times_s[MOST_SAMPLES];
    size_t count;
} samples;

/* Quick calls are batched, so that the samples fill the span. */
static tare_status take_samples(samples *out, tare_batch_session *session, size_t size,
                                size_t fewest, double span_s)
{
    int64_t began_ns = tare_clock_read_ns(session->options.clock);
    size_t calls = 1;

    out->count = 0;
    while (out->count < MOST_SAMPLES && !is_stopped(session) &&
           (out->count == 0 || tare_batch_seconds_left(session) > 0) &&
           (out->count < fewest || seconds_since(session, began_ns) < span_s)) {
        double *each_s = &out->times_s[out->count];
        TARE_TRY(time_calls(each_s, session, size, calls));
        if (out->count == 0 && *each_s * (double)calls < span_s / MOST_SAMPLES &&
            calls < MOST_CALLS_PER_SAMPLE)
            calls *= 2;
        else
            out->count++;
    }
    return TARE_OK;
}

tare_status tare_batch_set_times(tare_batch_trial *trial, const double *times_s, size_t count)
{
    double size = (double)trial->batch_size;
    tare_interval time;
    TARE_TRY(tare_serial_mean_interval(&time, times_s, count, 0.95));

    trial->samples = count;
    trial->items_per_second =
        (tare_interval){size / time.estimate, size / time.upper,
                        time.lower > 0 ? size / time.lower : NAN, time.confidence};
    time.lower = time.lower < 0 ? 0 : time.lower;
    trial->time_s = time;
    return TARE_OK;
}

static tare_status measure(tare_batch_session *session, tare_size_record *record)
{
    double span_s = fmin(share_of_time * session->options.max_time_s, longest_span_s);
    tare_batch_trial *trial = &record->trial;
    samples taken;

    trial->outcome = TARE_BATCH_OVER_BUDGET;
    TARE_TRY(start(session, record));
    if (!tare_batch_check_peaks(session, record))
        return TARE_OK;

    if (record == session->search->records.items[0])
        TARE_TRY(tare_pools_settle(&session->pools));
    TARE_TRY(take_samples(&taken, session, trial->batch_size, FEWEST_SAMPLES, span_s));
    TARE_TRY(tare_pools_take_peaks(&session->pools));
    if (!tare_batch_check_peaks(session, record))
        return TARE_OK;
    trial->outcome = taken.count > 0 ? TARE_BATCH_MEASURED : TARE_BATCH_NOT_RUN;
    return taken.count > 0 ? tare_batch_set_times(trial, taken.times_s, taken.count) : TARE_OK;
}

tare_status tare_batch_measure(tare_batch_session *session, tare_size_record *record)
{
    tare_status status = measure(session, record);

    if (status != TARE_ERR_MEMORY)
        return status;
    record->trial.outcome = TARE_BATCH_OUT_OF_MEMORY;
    return TARE_OK;
}

tare_status tare_batch_retime(double *time_s, tare_batch_session *session, tare_size_record *record,
                              double span_s)
{
    samples taken = {.count = 0};
    tare_status status = start(session, record);

    if (status == TARE_OK)
        status = take_samples(&taken, session, record->trial.batch_size, 1, span_s);
    *time_s = status == TARE_OK && taken.count > 0 ? tare_mean(taken.times_s, taken.count) : NAN;
    if (status != TARE_ERR_MEMORY)
        return status;
    record->trial.outcome = TARE_BATCH_OUT_OF_MEMORY;
    return TARE_OK;
}
