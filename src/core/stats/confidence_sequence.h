/* An anytime-valid confidence sequence for the centre of a symmetric distribution. For each
 * candidate centre, a test martingale bets that the next value lies above it, and another below. At
 * the true centre, Ville's inequality bounds the chance of ever reaching 1/a by a. The interval is
 * the candidates at which neither martingale has reached that. */
#ifndef TARE_CORE_STATS_CONFIDENCE_SEQUENCE_H
#define TARE_CORE_STATS_CONFIDENCE_SEQUENCE_H

#include <tare/stats.h>

typedef struct tare_observation {
    double value;
    double inverse_clip; /* a value one clip or more from the shift wins or loses the whole stake */
} tare_observation;

/* A zeroed one is empty. */
typedef struct tare_confidence_sequence {
    tare_observation *observations;
    size_t count, capacity;
} tare_confidence_sequence;

tare_status tare_sequence_add(tare_confidence_sequence *sequence, double value);

/* Needs one value. The bounds are NaN until there are enough values to reject any shift. */
tare_interval tare_sequence_interval(const tare_confidence_sequence *sequence, double alpha);

/* Two-sided, for the centre being `shift`. */
double tare_sequence_p_value(const tare_confidence_sequence *sequence, double shift);

#endif
