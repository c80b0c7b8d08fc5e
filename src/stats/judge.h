/* The rules that turn a judge's intervals into decisions. */
#ifndef TARE_STATS_JUDGE_H
#define TARE_STATS_JUDGE_H

#include <tare/verdict.h>

enum {
    TARE_FEWEST_PAIRS = 8,          /* for any verdict */
    TARE_FEWEST_PAIRS_FOR_SAME = 40 /* fewer would miss a slow call in every ten */
};

#define TARE_DEFAULT_MARGIN 0.01

/* The fraction that a difference must be shown to exceed, to count as one. */
double tare_comparison_floor(const tare_comparison *comparison);

/* The ratio and bounds that the verdict rests on. */
typedef struct tare_evidence {
    double ratio, lower, upper;
} tare_evidence;

tare_evidence tare_comparison_evidence(const tare_comparison *comparison);

/* Sets `threshold` and `gate`. */
void tare_comparison_apply_gate(tare_comparison *comparison, double threshold);

#endif
