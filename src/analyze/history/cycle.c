/* Both the period and the pattern come from differences, which a step or a spike barely moves. */
#include "analyze/history/cycle.h"

#include "analyze/history/spikes.h"
#include "core/stats/sample.h"

enum {
    FEWEST_VALUES = 12,
    LONGEST_PERIOD = 400,
    MOST_FOR_PERIOD = 5000 /* values that the search for a period looks at */
};

/* The variogram at `lag`. The square root makes it robust (Cressie and Hawkins). */
static double unlikeness(const double *values, size_t count, size_t lag)
{
    double sum = 0;

    for (size_t i = lag; i < count; i++)
        sum += sqrt(fabs(values[i] - values[i - lag]));
    return sum / (double)(count - lag);
}

/* Its standard error, which is large for values that mostly repeat exactly. */
static double unlikeness_error(const double *values, size_t count, size_t lag, double mean)
{
    double square_sum = 0, pairs = (double)(count - lag);

    for (size_t i = lag; i < count; i++)
        square_sum += fabs(values[i] - values[i - lag]);
    return sqrt(fmax(square_sum / pairs - mean * mean, 0) / pairs);
}

/* A few long plateaus may be regressions and their fixes, so a longer period has to recur more. */
static bool recurs_enough(size_t period, size_t count)
{
    double cycles = (double)count / (double)period;

    return period <= LONGEST_PERIOD && cycles >= 3 && (double)period < 3 * cycles * cycles;
}

/* The lag at which values are most alike, if they are clearly more so than at shorter lags. */
static size_t find_period(const double *values, size_t count)
{
    double shorter_sum = unlikeness(values, count, 1), least = INFINITY;
    size_t best = 1;

    for (size_t lag = 2; recurs_enough(lag, count); lag++) {
        double here = unlikeness(values, count, lag), shorter = shorter_sum / (double)(lag - 1);
        double clearly = fmin(0.93, 1 - 1.7 / sqrt((double)(count - lag)));
        /* A pattern learned from fewer cycles adds more noise. */
        double charged = here * (1 + 0.5 * (double)lag / (double)count);
        if (here < clearly * shorter && charged < least &&
            here + 3 * unlikeness_error(values, count, lag, here) < shorter) {
            least = charged;
            best = lag;
        }
        shorter_sum += here;
    }
    return best;
}

static double median_distance(const double *values, size_t count, size_t lag, double *scratch)
{
    for (size_t i = lag; i < count; i++)
        scratch[i - lag] = fabs(values[i] - values[i - lag]);
    return tare_select_quantile(scratch, count - lag, 0.5);
}

/* Whether most of the jumps one way, if there are several, follow another a period earlier. */
static bool jumps_recur(const double *values, size_t count, size_t period, double least_jump)
{
    double sign = least_jump > 0 ? 1 : -1;
    size_t jumps = 0, late = 0;

    for (size_t i = period + 2; i + 1 < count; i++) {
        double move = tare_lasting_move(values, i, sign);
        if (move > fabs(least_jump)) {
            jumps++;
            late += sign * (values[i - period] - values[i - period - 1]) < move / 2;
        }
    }
    return late < 2 || 4 * late < jumps;
}

/* Subtracting a pattern that comes only roughly on time would add jumps of its own. */
static bool is_regular(const double *values, size_t count, size_t period, double *scratch)
{
    double move = median_distance(values, count, 1, scratch);

    return median_distance(values, count, period, scratch) <= 2 * move &&
           jumps_recur(values, count, period, 3 * move) &&
           jumps_recur(values, count, period, -3 * move);
}

/* Every `period`th move, from the one that arrives at `phase`. Returns how many. */
static size_t gather_moves(double *moves, const double *values, size_t count, size_t period,
                           size_t phase)
{
    size_t taken = 0;

    for (size_t i = phase ? phase : period; i < count; i += period)
        moves[taken++] = values[i] - values[i - 1];
    return taken;
}

/* The usual move into each phase: the mean of those near the median. Unlike medians, means have
 * errors that cancel when the moves are added up again. */
static void learn_moves(double *usual, const double *values, size_t count, size_t period,
                        double *scratch)
{
    size_t surprises = 0;
    for (size_t i = period + 1; i < count; i++)
        scratch[surprises++] =
            fabs(values[i] - values[i - 1] - values[i - period] + values[i - period - 1]);
    double tolerance = 4 * tare_select_quantile(scratch, surprises, 0.5);

    for (size_t phase = 0; phase < period; phase++) {
        size_t moves = gather_moves(scratch, values, count, period, phase), near = 0;
        double median = tare_select_quantile(scratch, moves, 0.5);
        for (size_t i = 0; i < moves; i++) {
            if (fabs(scratch[i] - median) <= tolerance)
                scratch[near++] = scratch[i];
        }
        usual[phase] = near ? tare_mean(scratch, near) : median;
    }
}

size_t tare_remove_cycle(double *values, size_t count, double *scratch)
{
    size_t recent = count < MOST_FOR_PERIOD ? count : MOST_FOR_PERIOD;
    size_t period = count < FEWEST_VALUES ? 1 : find_period(values + count - recent, recent);
    if (period == 1 || !is_regular(values, count, period, scratch))
        return 1;

    double pattern[LONGEST_PERIOD];
    learn_moves(pattern, values, count, period, scratch);
    double drift = tare_mean(pattern, period), level = 0;
    for (size_t phase = 0; phase < period; phase++) {
        level += pattern[phase] - drift;
        pattern[phase] = level;
    }
    double centre = tare_mean(pattern, period);
    for (size_t i = 0; i < count; i++)
        values[i] -= pattern[i % period] - centre;
    return period;
}
