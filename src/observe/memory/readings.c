/* Advice from readings that someone else took. The limits are calibrax's. */
#include <stdlib.h>

#include "core/base/unit.h"
#include "core/stats/line_fit.h"
#include "core/stats/sample.h"
#include "observe/memory/analysis.h"

enum {
    FEWEST_READINGS = 3
};

static const double least_bytes_per_reading = 10 << 20, least_bytes_per_s = 0x1p20;
static const double full_share = 0.9, high_share = 0.8;

/* The known readings. */
typedef struct trace {
    double *bytes, *times_s; /* without times, their positions */
    size_t count;
    bool timed;
    double highest_share, highest_bytes;
    tare_line_fit shares;
} trace;

static double slope_between(const trace *known, size_t from, size_t to)
{
    return (known->bytes[to] - known->bytes[from]) / (known->times_s[to] - known->times_s[from]);
}

/* The median of the slopes across half of the trace, which one spike cannot move. Each half must
 * rise too, or a single step would pass for a leak. It overwrites the readings. */
static double steady_slope(trace *known)
{
    size_t last = known->count - 1, half = known->count / 2;
    double least = fmin(slope_between(known, 0, half), slope_between(known, half, last));

    for (size_t i = 0; i + half <= last; i++)
        known->bytes[i] = fmax(slope_between(known, i, i + half), 0);
    double slope = tare_select_quantile(known->bytes, last - half + 1, 0.5);
    return least > slope / 8 ? slope : 0;
}

static tare_status advise_on_growth(tare_list *suggestions, trace *known)
{
    if (known->count < FEWEST_READINGS)
        return TARE_OK;

    double rise = known->bytes[known->count - 1] - known->bytes[0], slope = steady_slope(known);
    tare_buffer text = {0};
    if (!isfinite(slope) || rise <= least_bytes_per_reading ||
        slope <= (known->timed ? least_bytes_per_s : least_bytes_per_reading))
        return TARE_OK;
    tare_buffer_printf(&text,
                       "Probable memory leak: use grew by %s per %s over %zu readings. Release "
                       "unused arrays.",
                       TARE_BYTES(slope), known->timed ? "second" : "reading", known->count);
    return tare_suggest(suggestions, "leak", "device", slope, &text);
}

static tare_status advise_on_fill(tare_list *suggestions, const trace *known)
{
    tare_buffer text = {0};
    bool full = known->highest_share > full_share;

    if (full)
        tare_buffer_printf(&text,
                           "High memory use: it was %.0f%% full, at %s. Reduce the batch size, or "
                           "use gradient checkpointing.",
                           100 * known->highest_share, TARE_BYTES(known->highest_bytes));
    else if (known->shares.mean > high_share)
        tare_buffer_printf(&text,
                           "Consistently high memory use: it was %.0f%% full on average, and "
                           "reached %s. Watch for out-of-memory errors.",
                           100 * known->shares.mean, TARE_BYTES(known->highest_bytes));
    else
        return TARE_OK;
    return tare_suggest(suggestions, full ? "near_limit" : "high_use", "device",
                        known->highest_bytes, &text);
}

static tare_status advise(tare_list *suggestions, const double *used_bytes, const double *shares,
                          const double *times_s, size_t count)
{
    trace known = {.bytes = calloc(count + 1, 2 * sizeof(double)), .timed = times_s != NULL};
    if (!known.bytes)
        return tare_fail_memory();

    known.times_s = known.bytes + count;
    for (size_t i = 0; i < count; i++) {
        known.bytes[known.count] = used_bytes[i];
        known.times_s[known.count] = times_s ? times_s[i] : (double)i;
        known.count += isfinite(used_bytes[i]);
        if (!shares || !isfinite(shares[i]))
            continue;
        tare_line_fit_add(&known.shares, shares[i]);
        if (shares[i] > known.highest_share) {
            known.highest_share = shares[i];
            known.highest_bytes = used_bytes[i];
        }
    }
    tare_status status = advise_on_growth(suggestions, &known);
    free(known.bytes);
    return status == TARE_OK ? advise_on_fill(suggestions, &known) : status;
}

tare_status tare_analyze_memory_readings(tare_memory_analysis **out, const double *used_bytes,
                                         const double *shares, const double *times_s, size_t count)
{
    TARE_REQUIRE(out);
    *out = NULL;
    if (count > 0)
        TARE_REQUIRE(used_bytes);
    tare_memory_analysis *analysis = calloc(1, sizeof *analysis);
    if (!analysis)
        return tare_fail_memory();

    tare_status status = advise(&analysis->suggestions, used_bytes, shares, times_s, count);
    if (status == TARE_OK)
        *out = analysis;
    else
        tare_memory_analysis_free(analysis);
    return status;
}
