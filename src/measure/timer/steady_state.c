/* What a pipeline does once it has settled. */
#include "measure/timer/steady_state.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/error.h"
#include "core/base/options.h"
#include "core/stats/sample.h"
#include "core/stats/warmup.h"

static const double confidence = 0.95;
/* A stall takes this many times both the median and the mean. Against the median alone, workers
 * that deliver in bursts would stall all the time. */
static const double stall_factor = 3, least_stall_s = 1e-3, least_compile_share = 0.25;

static tare_status check_column(const double *values, size_t count, const char *name)
{
    for (size_t i = 0; values && i < count; i++) {
        if (!(values[i] >= 0 && isfinite(values[i])))
            return tare_fail(TARE_ERR_ARGUMENT, "the %s of batch %zu is %g", name, i, values[i]);
    }
    return TARE_OK;
}

tare_status tare_batches_accept(tare_batches *out, const tare_batches *given)
{
    *out = (tare_batches)TARE_BATCHES_INIT;
    TARE_TRY(tare_options_copy(out, sizeof *out, given));
    if (out->count > 0 && !out->batch_s)
        return tare_fail(TARE_ERR_ARGUMENT, "the batches have no times");
    TARE_TRY(check_column(out->batch_s, out->count, "time"));
    TARE_TRY(check_column(out->fetch_s, out->count, "fetch time"));
    TARE_TRY(check_column(out->wait_s, out->count, "wait time"));
    TARE_TRY(check_column(out->compile_s, out->count, "compile time"));
    return check_column(out->elements, out->count, "element count");
}

/* A ratio of totals, so its error is that of the mean of time - elements * time per element. */
static tare_status find_throughput(tare_steady_state *steady, const tare_batches *batches,
                                   size_t first)
{
    size_t count = steady->batches;
    double each = batches->elements ? tare_mean(batches->elements + first, count)
                                    : batches->total_elements /
                                          (double)(batches->count + batches->warmup_batches);
    double mean_s = steady->batch_s.estimate;
    if (!(mean_s > 0 && each > 0))
        return TARE_OK;

    double *residuals = malloc(count * sizeof *residuals);
    if (!residuals)
        return tare_fail_memory();
    for (size_t i = 0; i < count; i++)
        residuals[i] = batches->batch_s[first + i] -
                       mean_s * (batches->elements ? batches->elements[first + i] / each : 1);

    tare_interval error;
    tare_status status =
        tare_periodic_mean_interval(&error, residuals, count, steady->period, confidence);
    free(residuals);
    TARE_TRY(status);
    steady->elements_per_second = (tare_interval){
        each / mean_s, each / (mean_s + error.upper),
        mean_s + error.lower > 0 ? each / (mean_s + error.lower) : NAN, error.confidence};
    return TARE_OK;
}

static tare_status find_latencies(tare_steady_state *steady, const double *batch_s)
{
    static const double levels[] = {0.5, 0.9, 0.99, 1};
    double at[TARE_COUNT_OF(levels)];

    TARE_TRY(tare_periodic_mean_interval(&steady->batch_s, batch_s, steady->batches, steady->period,
                                         confidence));
    TARE_TRY(tare_quantiles(at, batch_s, steady->batches, levels, TARE_COUNT_OF(levels)));
    steady->p50_s = at[0];
    steady->p90_s = at[1];
    steady->p99_s = at[2];
    steady->max_s = at[3];

    double limit_s =
        fmax(stall_factor * fmax(steady->p50_s, steady->batch_s.estimate), least_stall_s);
    steady->stall_s = 0;
    for (size_t i = 0; i < steady->batches; i++) {
        if (batch_s[i] > limit_s) {
            steady->stalls++;
            steady->stall_s += batch_s[i] - steady->p50_s;
        }
    }
    return TARE_OK;
}

static size_t count_below(const double *values, size_t count, double limit)
{
    size_t below = 0;

    for (size_t i = 0; i < count; i++)
        below += values[i] < limit;
    return below;
}

/* Early batches that were fetched far faster than later ones came from a full queue, if there are
 * more of them than the workers' period explains. */
static size_t count_prefetched(const tare_batches *batches, size_t first, double batch_s)
{
    const double *fetch_s = batches->fetch_s ? batches->fetch_s : batches->batch_s;
    size_t later = batches->count - first;
    double usual_s = tare_mean(fetch_s + first, later);
    size_t quick = count_below(fetch_s, first, usual_s / 4);
    double usual_share = (double)count_below(fetch_s + first, later, usual_s / 4) / (double)later;
    bool unexplained = (double)quick > usual_share * (double)first + 1;

    return unexplained && usual_s > 0.05 * batch_s && 2 * quick >= first ? quick : 0;
}

/* A device with a short queue throttles the host, and the drain only covers the early batches that
 * filled the queue. A longer drain is work that no batch's time includes. */
static void add_backlog(tare_steady_state *steady, const tare_batches *batches, size_t first)
{
    double mean_s = steady->batch_s.estimate;
    double owed_s = batches->drain_s - mean_s * (double)(batches->warmup_batches + 1);

    for (size_t i = 0; i < first; i++)
        owed_s -= fmax(0, mean_s - batches->batch_s[i]);
    double each_s = owed_s / (double)(batches->count + batches->warmup_batches);
    if (!(owed_s > least_stall_s && each_s > 0.05 * mean_s))
        return;

    double rate = steady->elements_per_second.estimate * mean_s / (mean_s + each_s);
    steady->backlog_s = each_s;
    steady->batch_s = (tare_interval){mean_s + each_s, NAN, NAN, NAN};
    steady->elements_per_second = (tare_interval){rate, NAN, NAN, NAN};
    steady->settled = false;
}

/* A loader that works ahead and still keeps the loop waiting sets the pace, however short the
 * wait. Fetches that cost almost nothing show that it works ahead. */
static void find_bottleneck(tare_steady_state *steady, const double *fetch_s)
{
    double mean_s = tare_mean(fetch_s, steady->batches);
    bool delivers_in_bursts =
        4 * count_below(fetch_s, steady->batches, mean_s / 4) >= steady->batches;

    steady->fetch_share = mean_s / steady->batch_s.estimate;
    bool starved = steady->fetch_share > 0.5 || steady->prefetched_batches > 0 ||
                   (delivers_in_bursts && steady->fetch_share > 0.1);
    steady->bottleneck =
        starved && steady->backlog_s == 0 ? TARE_BOTTLENECK_LOADER : TARE_BOTTLENECK_MODEL;
}

tare_recompiles tare_find_recompiles(const tare_batches *batches, const tare_steady_state *steady)
{
    tare_recompiles found = {0};

    for (size_t i = batches->count - steady->batches; batches->compile_s && i < batches->count;
         i++) {
        found.batches += batches->compile_s[i] > 0;
        found.share += batches->compile_s[i] / (steady->batch_s.estimate * (double)steady->batches);
    }
    return found;
}

static tare_status analyze(tare_steady_state *steady, const tare_batches *batches)
{
    /* The first batch pays for starting workers and compiling, so it is never steady. */
    size_t first = batches->warmup_batches == 0 && batches->count > 1;
    tare_warmup warmup;

    TARE_TRY(tare_find_warmup(&warmup, batches->batch_s + first, batches->count - first));
    first += warmup.length;
    /* A part of a cycle would bias the mean. */
    first += (batches->count - first) % warmup.period;
    steady->period = warmup.period;
    steady->batches = batches->count - first;
    steady->warmup_batches += first;
    steady->settled = warmup.settled;
    TARE_TRY(find_latencies(steady, batches->batch_s + first));
    TARE_TRY(find_throughput(steady, batches, first));
    steady->prefetched_batches = count_prefetched(batches, first, steady->batch_s.estimate);
    add_backlog(steady, batches, first);
    if (batches->fetch_s && steady->batch_s.estimate > 0)
        find_bottleneck(steady, batches->fetch_s + first);

    tare_recompiles recompiles = tare_find_recompiles(batches, steady);
    if (recompiles.batches > 1 && recompiles.share > least_compile_share)
        steady->bottleneck = TARE_BOTTLENECK_COMPILER;
    return TARE_OK;
}

tare_status tare_find_steady_state(tare_steady_state *out, const tare_batches *batches)
{
    tare_steady_state steady = TARE_STEADY_STATE_INIT;
    tare_batches accepted;
    TARE_REQUIRE(out);
    TARE_REQUIRE(batches);
    TARE_TRY(tare_batches_accept(&accepted, batches));

    steady.warmup_batches = accepted.warmup_batches;
    if (accepted.count > 0)
        TARE_TRY(analyze(&steady, &accepted));
    return tare_options_fill(out, &steady);
}
