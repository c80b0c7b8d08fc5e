/* A ranking for each benchmark and metric. */
#include <string.h>

#include "analyze/rank/standings.h"
#include "core/model/map.h"
#include "core/model/schema.h"

enum {
    MOST_ABSENCES = 2000000
};

const tare_metric *tare_participant_metric(const tare_participant *participant,
                                           const tare_rank_column *column)
{
    const tare_metric *metric = NULL;

    for (size_t i = 0; !metric && i < participant->points.count; i++)
        metric = tare_column_read(column, participant->points.items[i]);
    return metric;
}

static tare_status add_absence(tare_ranking_table *table, const tare_participant *participant)
{
    const tare_point *point = participant->points.items[0];
    const tare_point_info *info = tare_point_get_info(point);
    const char *why = tare_map_get(tare_point_unavailable(point), table->column->metric);

    if (info->status != TARE_OUTCOME_OK)
        return tare_ranking_add_absent(table, participant->contender,
                                       tare_outcome_name(info->status), info->reason);
    return tare_ranking_add_absent(table, participant->contender, why ? "unavailable" : "missing",
                                   why);
}

static tare_status add_participant(tare_standings *standings, tare_ranking_table *table,
                                   const tare_participant *participant)
{
    const tare_metric *metric = tare_participant_metric(participant, table->column);
    double factor = tare_column_factor(table->column, participant->run);

    if (participant->points.count > 1)
        TARE_TRY(tare_standings_warn(standings, "%s repeats a benchmark; its first value counts",
                                     participant->contender->label));
    if (!metric)
        return add_absence(table, participant);
    return tare_ranking_add(table, participant->contender, metric->value * factor,
                            tare_uncertainty_times(tare_uncertainty_of(metric), factor));
}

/* A benchmark that simply has other metrics gets no ranking. One that failed does. */
static bool concerns(const tare_benchmark_group *group, const tare_rank_column *column)
{
    for (size_t i = 0; i < group->participants.count; i++) {
        const tare_participant *participant = tare_table_at(&group->participants, i);
        const tare_point *point = participant->points.items[0];
        if (tare_participant_metric(participant, column) ||
            tare_point_get_info(point)->status != TARE_OUTCOME_OK ||
            tare_map_get(tare_point_unavailable(point), column->metric))
            return true;
    }
    return false;
}

static tare_status rank_group(const tare_rank_job *job, const tare_benchmark_group *group,
                              tare_rank_column *column)
{
    TARE_TRY(tare_check_interrupt());

    tare_standings *standings = job->standings;
    tare_ranking_table *table = tare_ranking_new((tare_ranking){.benchmark = &group->benchmark,
                                                                .metric = column->metric,
                                                                .unit = column->unit,
                                                                .direction = column->direction,
                                                                .benchmark_count = 1});
    if (!table)
        return tare_fail_memory();
    table->group = group;
    table->column = column;
    TARE_TRY(tare_list_push(&standings->tables, table, tare_ranking_free));

    for (size_t i = 0; i < group->participants.count; i++)
        TARE_TRY(add_participant(standings, table, tare_table_at(&group->participants, i)));
    for (size_t i = 0; job->run_count > 1 && i < job->run_count; i++) {
        const tare_contender *run = tare_table_at(&standings->contenders, i);
        if (!tare_table_get(&group->participants, run->label))
            TARE_TRY(tare_ranking_add_absent(table, run, "missing", NULL));
    }
    tare_ranking_sort(table, job->options.confidence);
    return TARE_OK;
}

static const tare_map *conditions_of(const tare_benchmark_group *group, size_t participant)
{
    const tare_participant *found = tare_table_at(&group->participants, participant);

    return tare_point_conditions(found->points.items[0]);
}

/* Only a warning: the device or the cache mode may be what is being ranked. */
static tare_status note_conflicts(tare_standings *standings, const tare_benchmark_group *group)
{
    for (size_t i = 1; i < group->participants.count; i++) {
        const tare_map *own = conditions_of(group, i), *before = conditions_of(group, i - 1);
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
    const tare_benchmark_group *group;
    size_t absences = 0;

    for (size_t i = 0; job->run_count > 1 && (group = tare_table_at(&job->standings->groups, i));
         i++)
        absences += (job->run_count - group->participants.count) * job->standings->columns.count;
    if (absences <= MOST_ABSENCES)
        return TARE_OK;
    return tare_fail(TARE_ERR_ARGUMENT,
                     "the Runs share too little: %zu missing values are over the limit of %d",
                     absences, MOST_ABSENCES);
}

tare_status tare_rank_groups(const tare_rank_job *job)
{
    tare_rank_column *column;
    const tare_benchmark_group *group;

    TARE_TRY(check_overlap(job));
    for (size_t i = 0; (group = tare_table_at(&job->standings->groups, i)); i++) {
        TARE_TRY(note_conflicts(job->standings, group));
        for (size_t k = 0; (column = tare_table_at(&job->standings->columns, k)); k++) {
            if (concerns(group, column))
                TARE_TRY(rank_group(job, group, column));
        }
    }
    return TARE_OK;
}
