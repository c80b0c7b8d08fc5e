/* Is a candidate slower than its baseline? docs/measure/method.md explains how the answer is
 * reached. */
#ifndef TARE_VERDICT_H
#define TARE_VERDICT_H

#include <tare/map.h>

TARE_BEGIN_DECLS

typedef enum tare_verdict {
    TARE_VERDICT_INCONCLUSIVE = 0,
    TARE_VERDICT_SAME = 1, /* within the margin */
    TARE_VERDICT_BETTER = 2,
    TARE_VERDICT_WORSE = 3,
    /* Between saved Runs: */
    TARE_VERDICT_MISSING = 4,
    TARE_VERDICT_NEW = 5,
    TARE_VERDICT_FAILED = 6,
    TARE_VERDICT_INCOMPARABLE = 7
} tare_verdict;

/* The evidence that a verdict rests on. */
typedef enum tare_basis {
    TARE_BASIS_TYPICAL = 0, /* `ratio` */
    TARE_BASIS_MEAN = 1,    /* `mean_ratio`: occasional slow calls outweigh the typical one */
    TARE_BASIS_CPU_TIME =
        2, /* the ratios are of CPU time: the work is CPU-bound, the clock noisy */
    /* Between saved Runs, what is known of the noise: */
    TARE_BASIS_THRESHOLD = 3, /* nothing, so the threshold alone decides */
    TARE_BASIS_SAMPLES = 4,   /* how samples vary within each Run */
    TARE_BASIS_SUITE = 5,     /* how the other benchmarks differ between the two Runs */
    TARE_BASIS_HISTORY = 6    /* how this benchmark varied over earlier Runs */
} tare_basis;

typedef enum tare_gate {
    TARE_GATE_NONE = 0,
    TARE_GATE_PASSED = 1,
    TARE_GATE_UNDECIDED = 2,
    TARE_GATE_FAILED = 3
} tare_gate;

/* How much more a regression costs: under 15%, under 50%, or more. */
typedef enum tare_severity {
    TARE_SEVERITY_NONE = 0,
    TARE_SEVERITY_MINOR = 1,
    TARE_SEVERITY_MAJOR = 2,
    TARE_SEVERITY_CRITICAL = 3
} tare_severity;

/* Ratios are the candidate's over the baseline's. */
typedef struct tare_comparison {
    size_t size;
    const char *name, *scenario; /* with the tags, the candidate's Point */
    const tare_map *tags;
    const char *metric;
    const char *baseline; /* the name of the baseline's Point, or NULL */
    tare_verdict verdict;
    tare_basis basis;
    double ratio, lower, upper;                /* of a typical pair; valid under early stopping */
    double mean_ratio, mean_lower, mean_upper; /* of the totals; the bounds are approximate */
    double confidence;                         /* holds for all verdicts of one call together */
    double margin;                             /* what "same" means, as a fraction */
    size_t pairs;
    double threshold; /* the slowdown that fails the gate, as a fraction */
    tare_gate gate;
    double p_value; /* for a typical ratio of 1; valid under early stopping; not adjusted */
    double value, baseline_value; /* in the metric's unit */
    double first_value;           /* between saved Runs, if `value` is from a rerun */
    size_t runs;                  /* how many Runs `baseline_value` is the level of */
    /* Of a regression. With an undecided gate: of one that is evident, but has too few pairs to
     * fail it. */
    tare_severity severity;
    const char *reason; /* or NULL */
    double pair_time_s; /* what one more pair would take, if it is undecided */
} tare_comparison;
#define TARE_COMPARISON_INIT                                                                    \
    {                                                                                           \
        sizeof(tare_comparison), NULL, NULL, NULL, NULL, NULL, TARE_VERDICT_INCONCLUSIVE,       \
            TARE_BASIS_TYPICAL, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, 0, NAN, TARE_GATE_NONE, \
            NAN, NAN, NAN, NAN, 0, TARE_SEVERITY_NONE, NULL, NAN                                \
    }

/* The verdict as it is spelled in JSON, such as "worse". */
TARE_API const char *tare_verdict_name(tare_verdict verdict);

/* Judges pairs of times from a harness of your own; <tare/function.h> and <tare/command.h> use
 * one for you. Measure the two sides back to back, and flip a coin for which goes first. */
typedef struct tare_judge tare_judge;

typedef struct tare_judge_options {
    size_t size;
    double confidence;  /* default 0.95 */
    double margin;      /* default 0.01 */
    size_t family_size; /* how many comparisons share the confidence; default 1 */
} tare_judge_options;
#define TARE_JUDGE_OPTIONS_INIT             \
    {                                       \
        sizeof(tare_judge_options), 0, 0, 0 \
    }

TARE_API tare_status tare_judge_new(tare_judge **out, const tare_judge_options *options);
TARE_API void tare_judge_free(tare_judge *judge);

/* Both must be positive and finite. */
TARE_API tare_status tare_judge_add(tare_judge *judge, double baseline, double candidate);

/* The finding so far, without names; valid until the judge is next used. Ask as often as you
 * like, and stop when you like. Each call takes time in proportion to the pairs added. */
TARE_API const tare_comparison *tare_judge_finding(tare_judge *judge);

TARE_END_DECLS

#endif
