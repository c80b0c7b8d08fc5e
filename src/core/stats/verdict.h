/* The rules that turn evidence into a verdict, a gate and a severity. docs/measure/method.md states
 * them. Ratios here are of costs, so that above 1 is worse. */
#ifndef TARE_CORE_STATS_VERDICT_H
#define TARE_CORE_STATS_VERDICT_H

#include <tare/verdict.h>

enum {
    TARE_FEWEST_PAIRS = 8,          /* for any verdict */
    TARE_FEWEST_PAIRS_FOR_SAME = 40 /* fewer would miss a slow call in every ten */
};

#define TARE_DEFAULT_MARGIN 0.01
#define TARE_DEFAULT_FLOOR (TARE_DEFAULT_MARGIN / 5)

typedef enum tare_policy_name {
    /* Functions and commands: any real change gets a verdict, and the gate is a second question. */
    TARE_POLICY_ANY_CHANGE,
    /* Suites: only a change beyond the threshold is `worse`, and that fails the gate. */
    TARE_POLICY_BEYOND_THRESHOLD
} tare_policy_name;

typedef struct tare_policy {
    tare_policy_name name;
    bool gate;   /* for TARE_POLICY_ANY_CHANGE; the other always has one */
    bool strict; /* for TARE_POLICY_BEYOND_THRESHOLD: doubt leaves the gate undecided */
    double threshold, margin, confidence;
    double precision; /* 0 unless one was asked for */
    size_t family_size;
} tare_policy;

/* The ratio and bounds that the verdict rests on. */
typedef struct tare_evidence {
    double ratio, lower, upper;
} tare_evidence;

tare_evidence tare_comparison_evidence(const tare_comparison *comparison);

/* The fraction that a difference must be shown to exceed, to count as one. */
double tare_comparison_floor(const tare_comparison *comparison);

/* Whether there is a typical interval. Many comparisons at once need more than the fewest pairs. */
bool tare_has_enough_pairs(const tare_comparison *finding);

/* Sets `verdict` and `basis` from the typical and the mean interval. */
void tare_find_verdict(tare_comparison *finding);

/* With from 4 to 7 pairs, takes Student's interval of the mean for the typical one, which may give
 * `worse` or `better`. That interval is valid for one look only. */
void tare_settle_for_few_pairs(tare_comparison *finding);

/* Takes such a finding to the policy's verdict and gate. A pair may stand for many `samples`. */
void tare_apply_policy(tare_comparison *finding, const tare_policy *policy, size_t samples);

/* Whether the interval is as narrow as the policy asks, or narrow beside the change that it shows.
 */
bool tare_is_precise(const tare_comparison *finding, const tare_policy *policy);

/* Whether the question that was asked, of the gate or else of the verdict, is still open. */
bool tare_is_undecided(const tare_comparison *finding);

/* Whether an inconclusive finding's estimate is too far beyond its threshold to pass in silence. */
bool tare_looks_far_worse(const tare_comparison *finding);

/* Roughly how many pairs in all would decide that, if the true ratio were `truth`. */
double tare_pairs_needed(const tare_comparison *finding, tare_policy_name policy, double truth);

/* The finding with its ratios turned over: from values to costs, or back, where higher is better.
 */
tare_comparison tare_comparison_inverse(tare_comparison finding);

/* A change as the threshold rule sees it, for estimators other than the paired one. */
typedef struct tare_loss {
    double amount, threshold; /* on any one scale; a gain is negative */
    bool is_real;             /* not noise */
    bool is_bounded;          /* a loss beyond the margin is ruled out */
    bool is_close;            /* near enough to be `same`, if it is bounded */
} tare_loss;

tare_verdict tare_verdict_on_loss(tare_loss loss);
/* Sets `verdict`, `gate`, `severity` and `reason`. `extra_cost` is a fraction. */
void tare_judge_loss(tare_comparison *finding, tare_loss loss, double extra_cost, bool strict);

#endif
