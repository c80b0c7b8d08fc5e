/* The inside of standings, and the steps that fill them, in order. */
#ifndef TARE_ANALYZE_RANK_STANDINGS_H
#define TARE_ANALYZE_RANK_STANDINGS_H

#include <tare/rank.h>

#include "core/base/array.h"
#include "core/base/buffer.h"
#include "core/model/map.h"
#include "core/model/uncertainty.h"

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

/* A contender at one benchmark. */
typedef struct tare_entrant {
    const tare_contender *contender;
    const tare_run *run;
    tare_list points; /* borrowed; more than one only if the Run repeats an identity */
} tare_entrant;

/* A benchmark, and those who took part in it. */
typedef struct tare_heat {
    tare_benchmark benchmark;
    tare_map tags;
    tare_table entrants; /* by label */
} tare_heat;

typedef struct tare_ranking_row {
    tare_rank_entry entry;
    tare_uncertainty noise;
    size_t arrival; /* keeps ties in their order */
} tare_ranking_row;

typedef struct tare_ladder {
    tare_ranking ranking; /* first, so that a ranking leads to its places */
    const tare_heat *heat;
    tare_rank_column *column;
    tare_ranking_row *places;
    size_t count, capacity;
    size_t ranked; /* how many places have a value */
} tare_ladder;

struct tare_standings {
    tare_table columns;    /* by metric */
    tare_table contenders; /* by label */
    tare_table heats;
    tare_list ladders; /* heat by heat */
    tare_list means;
    tare_ladder *score;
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
tare_status tare_line_up(const tare_rank_job *job);
tare_status tare_rank_heats(const tare_rank_job *job);
tare_status tare_score_contenders(const tare_rank_job *job);
tare_status tare_find_fronts(const tare_rank_job *job);
tare_status tare_fit_curves(const tare_rank_job *job);

void tare_heat_free(void *heat);
void tare_front_free(void *front);
void tare_curve_free(void *curve);

/* Says each thing once. */
tare_status tare_standings_warn(tare_standings *standings, const char *format, ...) TARE_PRINTF(2);
/* Finds the contender with this label, or adds one. */
tare_status tare_standings_enrol(const tare_contender **out, tare_standings *standings,
                                 const char *label);
const char *tare_rank_run_label(const tare_rank_job *job, size_t run);

/* What turns a Run's values into the column's unit. */
double tare_column_factor(const tare_rank_column *column, const tare_run *run);
/* NULL if the Point failed or was skipped. */
const tare_metric *tare_column_read(const tare_rank_column *column, const tare_point *point);
/* From the first of its Points that has one. */
const tare_metric *tare_entrant_metric(const tare_entrant *entrant, const tare_rank_column *column);

/* NULL without memory. */
tare_ladder *tare_ladder_new(tare_ranking ranking);
void tare_ladder_free(void *ladder);
tare_status tare_ladder_add(tare_ladder *ladder, const tare_contender *contender, double value,
                            tare_uncertainty noise);
/* The reason is copied, and followed by `detail` unless that is NULL. */
tare_status tare_ladder_add_absent(tare_ladder *ladder, const tare_contender *contender,
                                   const char *reason, const char *detail);
/* Orders the places, and fills in their ranks and gaps. */
void tare_ladder_settle(tare_ladder *ladder, double confidence);

#endif
