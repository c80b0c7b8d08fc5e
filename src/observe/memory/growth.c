#include "observe/memory/growth.h"

#include "core/base/error.h"
#include "core/stats/distribution.h"
#include "core/stats/line_fit.h"

enum {
    FEWEST_LEVELS = TARE_FEWEST_GROWTH_CALLS - 1 /* the first call is never evidence */
};

/* An interpreter's free lists and partly used pages move the level by some pages on their own. */
static const double least_leak_bytes = 256 << 10, flat_bytes_per_call = 4 << 10;
static const double least_cache_bytes = 1 << 20;

typedef struct level_range {
    const double *levels;
    size_t count;
} level_range;

/* The last of so many parts of the calls. */
static level_range last_part(const tare_memory_pool *pool, size_t parts)
{
    size_t count = pool->calls / parts + 1;

    count = count < FEWEST_LEVELS ? FEWEST_LEVELS : count;
    return (level_range){pool->kept_bytes + pool->calls - count, count};
}

static tare_interval slope_of(level_range calls)
{
    tare_line_fit line = tare_line_fit_through(calls.levels, calls.count);
    double n = line.count, slope = tare_line_fit_slope(&line);
    double variance = fmax(tare_line_fit_error(&line), 0) / (n - 2) * 12 / (n * (n * n - 1));
    double half_width = tare_student_critical(0.025, n - 2) * sqrt(variance);

    return (tare_interval){slope, slope - half_width, slope + half_width, 0.95};
}

static double rise_of(level_range calls)
{
    tare_line_fit line = tare_line_fit_through(calls.levels, calls.count);

    return tare_line_fit_rise(&line);
}

static bool is_flat(level_range calls)
{
    double rise = rise_of(calls);

    return rise < least_leak_bytes && rise < flat_bytes_per_call * (double)(calls.count - 1);
}

/* A single step tilts a line too, so each half must do its part. */
static bool keeps_rising(level_range calls)
{
    size_t middle = calls.count / 2;
    double rise = rise_of(calls);

    return rise >= least_leak_bytes && slope_of(calls).lower > 0 &&
           rise_of((level_range){calls.levels, middle + 1}) > rise / 8 &&
           rise_of((level_range){calls.levels + middle, calls.count - middle}) > rise / 8;
}

void tare_judge_growth(tare_memory_pool *pool)
{
    pool->trend = TARE_MEMORY_UNKNOWN;
    pool->growth_bytes = (tare_interval){NAN, NAN, NAN, NAN};
    pool->growth_calls = 0;
    if (pool->calls < TARE_FEWEST_GROWTH_CALLS)
        return;

    level_range evidence = last_part(pool, 2), end = last_part(pool, 4);
    if (keeps_rising(evidence)) {
        pool->trend = TARE_MEMORY_LEAK;
    } else if (is_flat(evidence) || (end.count > FEWEST_LEVELS && is_flat(end))) {
        bool grew = pool->kept_bytes[pool->calls - 1] >= least_cache_bytes;
        pool->trend = grew ? TARE_MEMORY_CACHE : TARE_MEMORY_STEADY;
        evidence = is_flat(evidence) ? evidence : end;
    }
    pool->growth_bytes = slope_of(evidence);
    pool->growth_calls = evidence.count;
}

const char *tare_memory_trend_name(tare_memory_trend trend)
{
    static const char *const names[] = {"unknown", "steady", "cache", "leak"};

    return names[(size_t)trend < TARE_COUNT_OF(names) ? trend : 0];
}
