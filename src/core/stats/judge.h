/* The rules that turn a judge's intervals into decisions. */
#ifndef TARE_CORE_STATS_JUDGE_H
#define TARE_CORE_STATS_JUDGE_H

#include <tare/verdict.h>

enum {
    TARE_FEWEST_PAIRS = 8,          /* for any verdict */
    TARE_FEWEST_PAIRS_FOR_SAME = 40 /* fewer would miss a slow call in every ten */
};

#define TARE_DEFAULT_MARGIN 0.01

/* Adds many pairs that share a process as one: their means, and their typical logarithmic ratio. */
tare_status tare_judge_add_block(tare_judge *judge, double baseline, double candidate,
                                 double log_ratio);

/* How far the latest logarithmic ratios typically lie from their median; next to 0 at first. */
double tare_judge_scatter(const tare_judge *judge);

/* The fraction that a difference must be shown to exceed, to count as one. */
double tare_comparison_floor(const tare_comparison *comparison);

/* The ratio and bounds that the verdict rests on. */
typedef struct tare_evidence {
    double ratio, lower, upper;
} tare_evidence;

tare_evidence tare_comparison_evidence(const tare_comparison *comparison);

/* Sets `threshold` and `gate`. */
void tare_comparison_apply_gate(tare_comparison *comparison, double threshold);

/* Of a regression that costs this fraction more. */
tare_severity tare_severity_of(double extra_cost);

#endif
