/* Standings say which contender is best at each benchmark and overall, and which gaps are only
 * noise. docs/analyze/ranking.md says how Points are matched and scored.
 *
 * Records belong to the standings. An _at function gives NULL past the last item. */
#ifndef TARE_RANK_H
#define TARE_RANK_H

#include <tare/pareto.h>
#include <tare/report.h>
#include <tare/scaling.h>

TARE_BEGIN_DECLS

typedef struct tare_standings tare_standings;

typedef struct tare_criterion {
    size_t size;
    const char *metric;
    tare_direction direction; /* by default the metric's own, without which it is refused */
    double weight;            /* in the score; not negative */
} tare_criterion;
#define TARE_CRITERION_INIT(metric)                            \
    {                                                          \
        sizeof(tare_criterion), metric, TARE_DIRECTION_INFO, 1 \
    }

typedef enum tare_scoring {
    TARE_SCORING_GEOMETRIC = 0, /* the weighted geometric mean of the ratios to the best */
    TARE_SCORING_MIN_MAX = 1    /* the weighted mean, with the worst at 0 and the best at 1 */
} tare_scoring;

typedef struct tare_rank_options {
    size_t size;
    const char *const *labels; /* one for each of several Runs; default their ids */
    const char *by;            /* the tag that names contenders in one Run; default "framework" */
    /* By default `time`, or else the primary metrics, or else all that have a direction. */
    const tare_criterion *criteria;
    size_t criterion_count;
    bool all_metrics; /* add every other metric that has a direction, with a weight of 1 */
    tare_scoring scoring;
    double confidence;    /* that no gap in a ranking is wrongly called clear; default 0.95 */
    bool pareto;          /* find each benchmark's front instead of means and a score */
    bool scaling;         /* fit curves instead of ranking */
    const char *size_tag; /* for curves; by default any number in the names or tags */
} tare_rank_options;
#define TARE_RANK_OPTIONS_INIT                                                                   \
    {                                                                                            \
        sizeof(tare_rank_options), NULL, NULL, NULL, 0, false, TARE_SCORING_GEOMETRIC, 0, false, \
            false, NULL                                                                          \
    }

/* The contenders are the Runs if there are several. The Runs must outlive the standings,
 * unchanged. At most 1,000 Runs and 1,000 metrics, with two million values missing. */
TARE_API tare_status tare_rank(tare_standings **out, const tare_run *const *runs, size_t run_count,
                               const tare_rank_options *options);
TARE_API void tare_standings_free(tare_standings *standings);

/* What the contenders in a ranking have in common. */
typedef struct tare_benchmark {
    const char *name; /* NULL if their names differ */
    const char *scenario;
    const tare_map *tags;
} tare_benchmark;

typedef enum tare_gap {
    TARE_GAP_UNKNOWN = 0, /* a side has no samples, deviation or bounds */
    TARE_GAP_TIE = 1,     /* none, or within noise */
    TARE_GAP_CLEAR = 2
} tare_gap;

typedef struct tare_rank_entry {
    const char *label;
    size_t contender;      /* the label's place in order of first appearance */
    size_t rank;           /* from 1, shared by equal values; 0 without a value */
    const char *reason;    /* why there is no value, or NULL */
    double value;          /* in the ranking's unit */
    double standard_error; /* of the value */
    double ratio;          /* how many times worse than the best; NaN for negative values */
    double behind;         /* the distance from the best, as a share of the best */
    double p_value;        /* against the best, adjusted for every pair in the ranking */
    tare_gap to_best, to_previous;
} tare_rank_entry;

typedef struct tare_ranking {
    const tare_benchmark *benchmark; /* NULL for a mean or a score */
    const char *metric, *unit;
    tare_direction direction;
    const char *method;     /* NULL, "geometric", "arithmetic" or "min_max" */
    size_t benchmark_count; /* that went into it */
    tare_gap lead;          /* of the first entry over all the others */
} tare_ranking;

/* Best first, then those without a value. */
TARE_API const tare_rank_entry *tare_ranking_entry_at(const tare_ranking *ranking, size_t index);

/* One for each benchmark and metric. */
TARE_API const tare_ranking *tare_standings_ranking_at(const tare_standings *standings,
                                                       size_t index);
/* One for each metric, over the benchmarks that contenders share. */
TARE_API const tare_ranking *tare_standings_mean_at(const tare_standings *standings, size_t index);
/* Over all metrics, from 0 to 1. NULL if nothing can be scored. */
TARE_API const tare_ranking *tare_standings_score(const tare_standings *standings);

typedef struct tare_front {
    const tare_benchmark *benchmark;
    size_t count; /* of the contenders that have every metric */
    const char *const *labels;
    const bool *on_front;
    size_t metric_count;
    const char *const *metrics, *const *units;
    const double *values; /* a row for each contender */
} tare_front;

TARE_API const tare_front *tare_standings_front_at(const tare_standings *standings, size_t index);

typedef struct tare_curve {
    const tare_benchmark *benchmark; /* with "{n}" where its name had the size */
    const char *label;               /* of the Run if there are several, or NULL */
    const char *size_tag;            /* or NULL */
    const char *metric, *unit;
    double least_size, greatest_size;
    tare_scaling_law law;
    size_t count; /* with the pairs that the fit dropped */
    const double *sizes, *values;
} tare_curve;

TARE_API const tare_curve *tare_standings_curve_at(const tare_standings *standings, size_t index);

/* What was left out, or may not be comparable. */
TARE_API const char *tare_standings_warning_at(const tare_standings *standings, size_t index);

/* Release the text with tare_free. */
TARE_API tare_status tare_standings_to_json(char **out, const tare_standings *standings);
TARE_API tare_status tare_report_standings(char **out, const tare_standings *standings,
                                           const tare_report_options *options);

TARE_END_DECLS

#endif
