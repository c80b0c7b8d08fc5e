/* An interval for the centre of a symmetric distribution that holds however often it is looked
 * at. A gambler bets that each value lies above some shift. If the shift is the true centre, the
 * game is fair, and by Ville's inequality the wealth ever reaches 1/a with probability at most a.
 * The interval is the shifts against which neither direction has made that much. */
#ifndef TARE_CORE_STATS_CONFIDENCE_SEQUENCE_H
#define TARE_CORE_STATS_CONFIDENCE_SEQUENCE_H

#include <tare/stats.h>

typedef struct tare_bet {
    double value;
    double inverse_clip; /* a value one clip or more from the shift wins or loses the whole stake */
} tare_bet;

/* A zeroed one is empty. */
typedef struct tare_betting {
    tare_bet *bets;
    size_t count, capacity;
} tare_betting;

tare_status tare_betting_add(tare_betting *betting, double value);

/* Needs one value. The bounds are NaN until enough values exist to win against any shift. */
tare_interval tare_betting_interval(const tare_betting *betting, double alpha);

/* Two-sided, for the centre being `shift`. */
double tare_betting_p_value(const tare_betting *betting, double shift);

#endif
