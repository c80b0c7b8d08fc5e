/* A ranking for each benchmark and metric. */
#include <string.h>

#include "analyze/rank/standings.h"
#include "core/model/map.h"
#include "core/model/schema.h"

enum {
    MOST_ABSENCES = 2000000
};

const tare_metric *tare_entrant_metric(const tare_entrant *entrant, const tare_rank_column *column)
{
    const tare_metric *metric = NULL;

    for (size_t i = 0; !metric && i < entrant->points.count; i++)
        metric = tare_column_read(column, entrant->points.items[i]);
    return metric;
}

static tare_status add_absence(tare_ladder *ladder, const tare_entrant *entrant)
{
    const tare_point *point = entrant->points.items[0];
    const tare_point_info *info = tare_point_get_info(point);
    const char *why = tare_map_get(tare_point_unavailable(point), ladder->column->metric);

    if (info->status != TARE_OUTCOME_OK)
        return tare_ladder_add_absent(ladder, entrant->contender, tare_outcome_name(info->status),
                                      info->reason);
    return tare_ladder_add_absent(ladder, entrant->contender, why ? "unavailable" : "missing", why);
}

static tare_status add_entrant(tare_standings *standings, tare_ladder *ladder,
                               const tare_entrant *entrant)
{
    const tare_metric *metric = tare_entrant_metric(entrant, ladder->column);
    double factor = tare_column_factor(ladder->column, entrant->run);

    if (entrant->points.count > 1)
        TARE_TRY(tare_standings_warn(standings, "%s repeats a benchmark; its first value counts",
                                     entrant->contender->label));
    if (!metric)
        return add_absence(ladder, entrant);
    return tare_ladder_add(ladder, entrant->contender, metric->value * factor,
                           tare_uncertainty_times(tare_uncertainty_of(metric), factor));
}

/* A benchmark that simply has other metrics gets no ranking. One that failed does. */
static bool concerns(const tare_heat *heat, const tare_rank_column *column)
{
    for (size_t i = 0; i < heat->entrants.count; i++) {
        const tare_entrant *entrant = tare_table_at(&heat->entrants, i);
        const tare_point *point = entrant->points.items[0];
        if (tare_entrant_metric(entrant, column) ||
            tare_point_get_info(point)->status != TARE_OUTCOME_OK ||
            tare_map_get(tare_point_unavailable(point), column->metric))
            return true;
    }
    return false;
}

static tare_status rank_heat(const tare_rank_job *job, const tare_heat *heat,
                             tare_rank_column *column)
{
    tare_standings *standings = job->standings;
    tare_ladder *ladder = tare_ladder_new((tare_ranking){.benchmark = &heat->benchmark,
                                                         .metric = column->metric,
                                                         .unit = column->unit,
                                                         .direction = column->direction,
                                                         .benchmark_count = 1});
    if (!ladder)
        return tare_fail_memory();
    ladder->heat = heat;
    ladder->column = column;
    TARE_TRY(tare_list_push(&standings->ladders, ladder, tare_ladder_free));

    for (size_t i = 0; i < heat->entrants.count; i++)
        TARE_TRY(add_entrant(standings, ladder, tare_table_at(&heat->entrants, i)));
    for (size_t i = 0; job->run_count > 1 && i < job->run_count; i++) {
        const tare_contender *run = tare_table_at(&standings->contenders, i);
        if (!tare_table_get(&heat->entrants, run->label))
            TARE_TRY(tare_ladder_add_absent(ladder, run, "missing", NULL));
    }
    tare_ladder_settle(ladder, job->options.confidence);
    return TARE_OK;
}

static const tare_map *conditions_of(const tare_heat *heat, size_t entrant)
{
    const tare_entrant *found = tare_table_at(&heat->entrants, entrant);

    return tare_point_conditions(found->points.items[0]);
}

/* Only a warning, since another device or cache mode may be the very thing that is ranked. */
static tare_status note_conflicts(tare_standings *standings, const tare_heat *heat)
{
    for (size_t i = 1; i < heat->entrants.count; i++) {
        const tare_map *own = conditions_of(heat, i), *before = conditions_of(heat, i - 1);
        const char *key;
        for (size_t at = 0; (key = tare_map_next_conflict(own, before, &at));)
            TARE_TRY(tare_standings_warn(standings,
                                         "contenders were measured with %s=%s and with %s=%s", key,
                                         tare_map_get(before, key), key, tare_map_get(own, key)));
    }
    return TARE_OK;
}

/* Every Run is listed at every benchmark, which for unrelated Runs would be quadratic. */
static tare_status check_overlap(const tare_rank_job *job)
{
    const tare_heat *heat;
    size_t absences = 0;

    for (size_t i = 0; job->run_count > 1 && (heat = tare_table_at(&job->standings->heats, i)); i++)
        absences += (job->run_count - heat->entrants.count) * job->standings->columns.count;
    if (absences <= MOST_ABSENCES)
        return TARE_OK;
    return tare_fail(TARE_ERR_ARGUMENT,
                     "the Runs share too little: %zu missing values are over the limit of %d",
                     absences, MOST_ABSENCES);
}

tare_status tare_rank_heats(const tare_rank_job *job)
{
    tare_rank_column *column;
    const tare_heat *heat;

    TARE_TRY(check_overlap(job));
    for (size_t i = 0; (heat = tare_table_at(&job->standings->heats, i)); i++) {
        TARE_TRY(note_conflicts(job->standings, heat));
        for (size_t k = 0; (column = tare_table_at(&job->standings->columns, k)); k++) {
            if (concerns(heat, column))
                TARE_TRY(rank_heat(job, heat, column));
        }
    }
    return TARE_OK;
}
