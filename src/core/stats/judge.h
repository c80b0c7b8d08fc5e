/* The judge keeps the pairs and their intervals. verdict.c decides what those mean. */
#ifndef TARE_CORE_STATS_JUDGE_H
#define TARE_CORE_STATS_JUDGE_H

#include "core/stats/verdict.h"

/* With the policy's confidence, margin and family. */
tare_status tare_judge_for(tare_judge **out, const tare_policy *policy);

/* Adds many pairs that share a process as one: their means, and their typical logarithmic ratio. */
tare_status tare_judge_add_block(tare_judge *judge, double baseline, double candidate,
                                 double log_ratio);

/* How far the latest logarithmic ratios typically lie from their median; next to 0 at first. */
double tare_judge_scatter(const tare_judge *judge);

#endif
