#include "core/stats/confidence_sequence.h"

#include "core/base/array.h"
#include "core/base/error.h"
#include "core/stats/sample.h"

enum {
    CLIP_WINDOW = 24,
    FEWEST_FOR_CLIP = 6,
    STAKES = 6
};

/* The martingale is a mixture over fixed betting fractions. Large ones decide a clear difference in
 * eight pairs; small ones keep narrowing the interval over thousands. */
static const double stake[STAKES] = {0.97, 0.65, 0.35, 0.16, 0.06, 0.02};
static const double first_wealth[STAKES] = {0.34, 0.18, 0.18, 0.15, 0.1, 0.05};

static const double least_clip = 1e-5;
static const double clip_quantile = 0.6;
static const double shift_tolerance = 1e-6;

/* The spread of the latest values, so that noisy periods get less weight. It must not depend on the
 * next value, or the process would not be a martingale. */
static double next_clip(const tare_confidence_sequence *sequence)
{
    double recent[CLIP_WINDOW];
    size_t count = sequence->count < CLIP_WINDOW ? sequence->count : CLIP_WINDOW;
    if (count < FEWEST_FOR_CLIP)
        return least_clip;

    for (size_t i = 0; i < count; i++)
        recent[i] = sequence->observations[sequence->count - 1 - i].value;
    double median = tare_select_quantile(recent, count, 0.5);
    for (size_t i = 0; i < count; i++)
        recent[i] = fabs(recent[i] - median);
    return fmax(least_clip, tare_select_quantile(recent, count, clip_quantile));
}

tare_status tare_sequence_add(tare_confidence_sequence *sequence, double value)
{
    tare_observation observation = {value, 1 / next_clip(sequence)};

    TARE_TRY(tare_reserve(&sequence->observations, &sequence->capacity, sequence->count + 1,
                          sizeof observation));
    sequence->observations[sequence->count++] = observation;
    return TARE_OK;
}

static double payoff(tare_observation observation, double shift)
{
    double clips = (observation.value - shift) * observation.inverse_clip;

    clips = clips < 1 ? clips : 1;
    return clips > -1 ? clips : -1;
}

/* `direction` is 1 to bet on values above the shift, and -1 for below. */
static double wealth(const tare_confidence_sequence *sequence, double shift, double direction)
{
    /* A product over this many bets can neither overflow nor underflow. */
    const size_t stretch = 128;
    double log_growth[STAKES] = {0};
    double total = 0;

    for (size_t begin = 0; begin < sequence->count; begin += stretch) {
        double growth[STAKES] = {1, 1, 1, 1, 1, 1};
        for (size_t i = begin; i < begin + stretch && i < sequence->count; i++) {
            double won = direction * payoff(sequence->observations[i], shift);
#pragma GCC unroll 6
            for (size_t k = 0; k < STAKES; k++)
                growth[k] *= 1 + stake[k] * won;
        }
        for (size_t k = 0; k < STAKES; k++)
            log_growth[k] += log(growth[k]);
    }
    for (size_t k = 0; k < STAKES; k++)
        total += first_wealth[k] * exp(log_growth[k]);
    return total;
}

/* Huber's estimate of the centre, at which no martingale has grown. */
static double find_centre(const tare_confidence_sequence *sequence, double low, double high)
{
    double tolerance = shift_tolerance / 1000;

    while (high - low > tolerance) {
        double middle = (low + high) / 2, balance = 0;
        for (size_t i = 0; i < sequence->count; i++)
            balance += payoff(sequence->observations[i], middle);
        if (balance == 0)
            return middle;
        *(balance > 0 ? &low : &high) = middle;
    }
    return (low + high) / 2;
}

/* The martingale grows as the shift moves from the centre toward `extreme`, so bisect. */
static double find_bound(const tare_confidence_sequence *sequence, double centre, double extreme,
                         double goal)
{
    double direction = extreme < centre ? 1 : -1;
    double kept = centre, rejected = extreme;

    if (wealth(sequence, extreme, direction) < goal)
        return NAN;
    while (fabs(kept - rejected) > shift_tolerance) {
        double middle = (kept + rejected) / 2;
        *(wealth(sequence, middle, direction) >= goal ? &rejected : &kept) = middle;
    }
    return rejected;
}

tare_interval tare_sequence_interval(const tare_confidence_sequence *sequence, double alpha)
{
    double low = INFINITY, high = -INFINITY;

    /* Beyond these shifts every bet is won outright. */
    for (size_t i = 0; i < sequence->count; i++) {
        tare_observation observation = sequence->observations[i];
        low = fmin(low, observation.value - 1 / observation.inverse_clip);
        high = fmax(high, observation.value + 1 / observation.inverse_clip);
    }
    double centre = find_centre(sequence, low, high);
    return (tare_interval){centre, find_bound(sequence, centre, low, 2 / alpha),
                           find_bound(sequence, centre, high, 2 / alpha), 1 - alpha};
}

double tare_sequence_p_value(const tare_confidence_sequence *sequence, double shift)
{
    return fmin(1, 2 / fmax(wealth(sequence, shift, 1), wealth(sequence, shift, -1)));
}
