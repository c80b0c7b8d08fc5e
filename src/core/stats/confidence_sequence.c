#include "core/stats/confidence_sequence.h"

#include "core/base/array.h"
#include "core/base/error.h"
#include "core/stats/sample.h"

enum {
    CLIP_WINDOW = 24,
    FEWEST_FOR_CLIP = 6,
    STAKES = 6
};

/* Wealth is split among gamblers who each stake a fixed share. The bold ones decide a clear
 * difference in eight pairs; the timid ones keep narrowing the interval over thousands. */
static const double stake[STAKES] = {0.97, 0.65, 0.35, 0.16, 0.06, 0.02};
static const double first_wealth[STAKES] = {0.34, 0.18, 0.18, 0.15, 0.1, 0.05};

static const double least_clip = 1e-5;
static const double clip_quantile = 0.6;
static const double shift_tolerance = 1e-6;

/* The spread of the latest values, so that a burst of noise is given little weight and a quiet
 * spell much. It must not depend on the value about to be bet on, or the game would be unfair. */
static double next_clip(const tare_betting *betting)
{
    double recent[CLIP_WINDOW];
    size_t count = betting->count < CLIP_WINDOW ? betting->count : CLIP_WINDOW;
    if (count < FEWEST_FOR_CLIP)
        return least_clip;

    for (size_t i = 0; i < count; i++)
        recent[i] = betting->bets[betting->count - 1 - i].value;
    double median = tare_select_quantile(recent, count, 0.5);
    for (size_t i = 0; i < count; i++)
        recent[i] = fabs(recent[i] - median);
    return fmax(least_clip, tare_select_quantile(recent, count, clip_quantile));
}

tare_status tare_betting_add(tare_betting *betting, double value)
{
    tare_bet bet = {value, 1 / next_clip(betting)};

    TARE_TRY(tare_reserve(&betting->bets, &betting->capacity, betting->count + 1, sizeof bet));
    betting->bets[betting->count++] = bet;
    return TARE_OK;
}

static double payoff(tare_bet bet, double shift)
{
    double clips = (bet.value - shift) * bet.inverse_clip;

    clips = clips < 1 ? clips : 1;
    return clips > -1 ? clips : -1;
}

/* `direction` is 1 to bet on values above the shift, and -1 for below. */
static double wealth(const tare_betting *betting, double shift, double direction)
{
    /* A product over this many bets can neither overflow nor underflow. */
    const size_t stretch = 128;
    double log_growth[STAKES] = {0};
    double total = 0;

    for (size_t begin = 0; begin < betting->count; begin += stretch) {
        double growth[STAKES] = {1, 1, 1, 1, 1, 1};
        for (size_t i = begin; i < begin + stretch && i < betting->count; i++) {
            double won = direction * payoff(betting->bets[i], shift);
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

/* Where wins and losses balance: Huber's estimate, at which no gambler has gained. */
static double find_centre(const tare_betting *betting, double low, double high)
{
    double tolerance = shift_tolerance / 1000;

    while (high - low > tolerance) {
        double middle = (low + high) / 2, balance = 0;
        for (size_t i = 0; i < betting->count; i++)
            balance += payoff(betting->bets[i], middle);
        if (balance == 0)
            return middle;
        *(balance > 0 ? &low : &high) = middle;
    }
    return (low + high) / 2;
}

/* Wealth only grows as the shift moves from the centre toward `extreme`, so bisect. */
static double find_bound(const tare_betting *betting, double centre, double extreme, double goal)
{
    double direction = extreme < centre ? 1 : -1;
    double kept = centre, rejected = extreme;

    if (wealth(betting, extreme, direction) < goal)
        return NAN;
    while (fabs(kept - rejected) > shift_tolerance) {
        double middle = (kept + rejected) / 2;
        *(wealth(betting, middle, direction) >= goal ? &rejected : &kept) = middle;
    }
    return rejected;
}

tare_interval tare_betting_interval(const tare_betting *betting, double alpha)
{
    double low = INFINITY, high = -INFINITY;

    /* Beyond these shifts every bet is won outright. */
    for (size_t i = 0; i < betting->count; i++) {
        tare_bet bet = betting->bets[i];
        low = fmin(low, bet.value - 1 / bet.inverse_clip);
        high = fmax(high, bet.value + 1 / bet.inverse_clip);
    }
    double centre = find_centre(betting, low, high);
    return (tare_interval){centre, find_bound(betting, centre, low, 2 / alpha),
                           find_bound(betting, centre, high, 2 / alpha), 1 - alpha};
}

double tare_betting_p_value(const tare_betting *betting, double shift)
{
    return fmin(1, 2 / fmax(wealth(betting, shift, 1), wealth(betting, shift, -1)));
}
