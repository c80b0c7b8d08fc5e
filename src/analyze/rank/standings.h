/* The inside of standings, and the steps that fill them, in order. */
#ifndef TARE_ANALYZE_RANK_STANDINGS_H
#define TARE_ANALYZE_RANK_STANDINGS_H

#include <tare/rank.h>

#include "core/base/array.h"
#include "core/base/buffer.h"
#include "core/model/map.h"
#include "core/model/metric_uncertainty.h"

/* A criterion, with what the Runs say about its metric. */
typedef struct tare_rank_column {
    const char *metric, *unit;
    tare_direction direction;
    double weight;
    size_t terms; /* while scoring, how many of its rankings count */
} tare_rank_column;

typedef struct tare_contender {
    const char *label;
    size_t index;
} tare_contender;

/* One contender's results at one benchmark. */
typedef struct tare_participant {
    const tare_contender *contender;
    const tare_run *run;
    tare_list points; /* borrowed; more than one only if the Run repeats an identity */
} tare_participant;

/* A benchmark and the contenders that ran it. */
typedef struct tare_benchmark_group {
    tare_benchmark benchmark;
    tare_map tags;
    tare_table participants; /* by label */
} tare_benchmark_group;

typedef struct tare_ranking_row {
    tare_rank_entry entry;
    tare_uncertainty noise;
    size_t arrival; /* keeps ties in their order */
} tare_ranking_row;

typedef struct tare_ranking_table {
    tare_ranking ranking; /* first, so that a ranking leads to its rows */
    const tare_benchmark_group *group;
    tare_rank_column *column;
    tare_ranking_row *rows;
    size_t count, capacity;
    size_t ranked; /* how many rows have a value */
} tare_ranking_table;

struct tare_standings {
    tare_table columns;    /* by metric */
    tare_table contenders; /* by label */
    tare_table groups;
    tare_list tables; /* benchmark by benchmark */
    tare_list means;
    tare_ranking_table *score;
    tare_list fronts, curves;
    tare_table warnings; /* by their text */
};

/* What one call was asked to do. */
typedef struct tare_rank_job {
    tare_standings *standings;
    const tare_run *const *runs;
    size_t run_count;
    tare_rank_options options;
} tare_rank_job;

tare_status tare_choose_columns(const tare_rank_job *job);
tare_status tare_group_points(const tare_rank_job *job);
tare_status tare_rank_groups(const tare_rank_job *job);
tare_status tare_score_contenders(const tare_rank_job *job);
tare_status tare_find_fronts(const tare_rank_job *job);
tare_status tare_fit_curves(const tare_rank_job *job);

void tare_group_free(void *group);
void tare_front_free(void *front);
void tare_curve_free(void *curve);

/* Adds a warning, unless it is there already. */
tare_status tare_standings_warn(tare_standings *standings, const char *format, ...) TARE_PRINTF(2);
/* Finds the contender with this label, or adds one. */
tare_status tare_add_contender(const tare_contender **out, tare_standings *standings,
                               const char *label);
const char *tare_rank_run_label(const tare_rank_job *job, size_t run);

/* What turns a Run's values into the column's unit. */
double tare_column_factor(const tare_rank_column *column, const tare_run *run);
/* NULL if the Point failed or was skipped. */
const tare_metric *tare_column_read(const tare_rank_column *column, const tare_point *point);
/* From the first of its Points that has one. */
const tare_metric *tare_participant_metric(const tare_participant *participant,
                                           const tare_rank_column *column);

/* NULL without memory. */
tare_ranking_table *tare_ranking_new(tare_ranking ranking);
void tare_ranking_free(void *table);
tare_status tare_ranking_add(tare_ranking_table *table, const tare_contender *contender,
                             double value, tare_uncertainty noise);
/* The reason is copied, and followed by `detail` unless that is NULL. */
tare_status tare_ranking_add_absent(tare_ranking_table *table, const tare_contender *contender,
                                    const char *reason, const char *detail);
/* Orders the rows, and fills in their ranks and gaps. */
void tare_ranking_sort(tare_ranking_table *table, double confidence);

#endif
