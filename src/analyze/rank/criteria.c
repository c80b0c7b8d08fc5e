/* Which metrics are ranked, in which unit and which direction. */
#include <stdlib.h>
#include <string.h>

#include "analyze/rank/standings.h"
#include "core/base/options.h"
#include "core/base/unit.h"

enum {
    MOST_COLUMNS = 1000,
    MOST_SUGGESTED = 12
};

/* The metrics that the Points mention, in order of appearance. */
typedef struct metric_names {
    tare_map measured, unavailable;
} metric_names;

const tare_metric *tare_column_read(const tare_rank_column *column, const tare_point *point)
{
    bool succeeded = tare_point_get_info(point)->status == TARE_OUTCOME_OK;

    return succeeded ? tare_point_metric(point, column->metric) : NULL;
}

double tare_column_factor(const tare_rank_column *column, const tare_run *run)
{
    const tare_metric_def *def = tare_run_metric_def(run, column->metric);

    return def && *def->unit ? tare_unit_ratio(def->unit, column->unit) : 1;
}

static tare_status take_inventory(metric_names *found, const tare_run *run)
{
    const tare_point *point;
    const tare_metric *metric;

    for (size_t i = 0; (point = tare_run_point_at(run, i)); i++) {
        if (tare_point_get_info(point)->status != TARE_OUTCOME_OK)
            continue;
        TARE_TRY(tare_map_update(&found->unavailable, tare_point_unavailable(point)));
        for (size_t k = 0; (metric = tare_point_metric_at(point, k)); k++) {
            if (!tare_map_get(&found->measured, metric->name))
                TARE_TRY(tare_map_set(&found->measured, metric->name, ""));
        }
    }
    return TARE_OK;
}

static tare_status refuse_unknown(const metric_names *found, const char *metric)
{
    const char *name;

    tare_set_error("no point has a metric called '%s'; they have", metric);
    for (size_t i = 0; i < MOST_SUGGESTED && (name = tare_map_key_at(&found->measured, i)); i++)
        tare_set_error("%s%s %s", tare_last_error(), i ? "," : "", name);
    return tare_fail(TARE_ERR_ARGUMENT, "%s%s", tare_last_error(),
                     tare_map_key_at(&found->measured, MOST_SUGGESTED) ? " and more" : "");
}

/* The first Run that names a unit sets the column's. */
static tare_status settle_unit(tare_rank_column *column, const tare_rank_job *job)
{
    size_t source = 0, silent = job->run_count;

    for (size_t i = 0; i < job->run_count; i++) {
        const tare_metric_def *def = tare_run_metric_def(job->runs[i], column->metric);
        if (!def || !*def->unit) {
            silent = def ? i : silent;
        } else if (!*column->unit) {
            column->unit = def->unit;
            source = i;
        } else if (isnan(tare_unit_ratio(def->unit, column->unit))) {
            return tare_fail(TARE_ERR_ARGUMENT,
                             "'%s' is in %s in %s and in %s in %s, which cannot be compared",
                             column->metric, column->unit, tare_rank_run_label(job, source),
                             def->unit, tare_rank_run_label(job, i));
        }
    }
    if (silent == job->run_count || !*column->unit)
        return TARE_OK;
    return tare_standings_warn(job->standings, "%s gives '%s' no unit; it is taken to be in %s",
                               tare_rank_run_label(job, silent), column->metric, column->unit);
}

/* The directions that the Runs give, as bits. */
static unsigned directions_of(const tare_rank_job *job, const char *metric)
{
    unsigned directions = 0;

    for (size_t i = 0; i < job->run_count; i++) {
        const tare_metric_def *def = tare_run_metric_def(job->runs[i], metric);
        directions |= def ? def->direction : 0;
    }
    return directions;
}

static tare_status settle_direction(tare_rank_column *column, const tare_rank_job *job,
                                    bool is_needed)
{
    unsigned directions = directions_of(job, column->metric);

    if (column->direction != TARE_DIRECTION_INFO)
        return TARE_OK;
    if (directions == TARE_DIRECTION_LOWER || directions == TARE_DIRECTION_HIGHER)
        column->direction = (tare_direction)directions;
    else if (is_needed)
        return tare_fail(TARE_ERR_ARGUMENT,
                         "%s whether lower or higher is better for '%s'; give its direction",
                         directions ? "the Runs disagree on" : "nothing says", column->metric);
    return TARE_OK;
}

static tare_status check_criterion(const tare_criterion *wanted, const tare_table *columns)
{
    if (!wanted->metric || wanted->direction > TARE_DIRECTION_HIGHER)
        return tare_fail(TARE_ERR_ARGUMENT, "a criterion needs a metric and a known direction");
    if (!(wanted->weight >= 0) || isinf(wanted->weight))
        return tare_fail(TARE_ERR_ARGUMENT,
                         "the weight of '%s' is %g, but must be finite and not negative",
                         wanted->metric, wanted->weight);
    if (tare_table_get(columns, wanted->metric))
        return tare_fail(TARE_ERR_ARGUMENT, "'%s' is asked for twice", wanted->metric);
    if (columns->count == MOST_COLUMNS)
        return tare_fail(TARE_ERR_ARGUMENT, "over the limit of %d metrics", MOST_COLUMNS);
    return TARE_OK;
}

/* Where nothing was measured any metric will do, so that the failures are listed. */
static tare_status add_column(const tare_rank_job *job, const metric_names *found,
                              const tare_criterion *wanted)
{
    tare_table *columns = &job->standings->columns;
    TARE_TRY(check_criterion(wanted, columns));

    bool measured = tare_map_get(&found->measured, wanted->metric);
    if (!measured && !tare_map_get(&found->unavailable, wanted->metric) &&
        tare_map_key_at(&found->measured, 0))
        return refuse_unknown(found, wanted->metric);

    tare_rank_column *column = malloc(sizeof *column);
    if (!column)
        return tare_fail_memory();
    *column = (tare_rank_column){wanted->metric, "", wanted->direction, wanted->weight, 0};
    TARE_TRY(tare_table_put_named(columns, &column->metric, column, free));
    TARE_TRY(settle_unit(column, job));
    return settle_direction(column, job, measured && !job->options.scaling);
}

static bool is_time(__attribute__((unused)) const tare_rank_job *job, const char *metric)
{
    return strcmp(metric, "time") == 0;
}

static bool has_direction(const tare_rank_job *job, const char *metric)
{
    return directions_of(job, metric) != 0;
}

static bool is_primary(const tare_rank_job *job, const char *metric)
{
    for (size_t i = 0; i < job->run_count; i++) {
        const tare_metric_def *def = tare_run_metric_def(job->runs[i], metric);
        if (def && def->priority == TARE_PRIORITY_PRIMARY)
            return has_direction(job, metric);
    }
    return false;
}

static tare_status add_those(const tare_rank_job *job, const metric_names *found,
                             bool (*qualifies)(const tare_rank_job *, const char *))
{
    const char *name;

    for (size_t i = 0; (name = tare_map_key_at(&found->measured, i)); i++) {
        if (qualifies(job, name) && !tare_table_get(&job->standings->columns, name))
            TARE_TRY(add_column(job, found, &(tare_criterion)TARE_CRITERION_INIT(name)));
    }
    return TARE_OK;
}

static tare_status choose(const tare_rank_job *job, metric_names *found)
{
    const tare_rank_options *options = &job->options;
    const tare_table *columns = &job->standings->columns;

    for (size_t i = 0; i < job->run_count; i++)
        TARE_TRY(take_inventory(found, job->runs[i]));
    for (size_t i = 0; options->criteria && i < options->criterion_count; i++) {
        tare_criterion wanted = TARE_CRITERION_INIT(NULL);
        TARE_TRY(tare_options_copy(&wanted, sizeof wanted, tare_options_at(options->criteria, i)));
        TARE_TRY(add_column(job, found, &wanted));
    }
    if (columns->count == 0 && !options->all_metrics)
        TARE_TRY(add_those(job, found, is_time));
    if (columns->count == 0 && !options->all_metrics)
        TARE_TRY(add_those(job, found, is_primary));
    if (columns->count == 0 || options->all_metrics)
        TARE_TRY(add_those(job, found, has_direction));
    if (columns->count > 0)
        return TARE_OK;

    /* This explains why a metric will not do, or lists what failed. */
    const char *first = tare_map_key_at(&found->measured, 0);
    return add_column(job, found, &(tare_criterion)TARE_CRITERION_INIT(first ? first : "time"));
}

tare_status tare_choose_columns(const tare_rank_job *job)
{
    metric_names found = {0};
    tare_status status = choose(job, &found);

    tare_map_clear(&found.measured);
    tare_map_clear(&found.unavailable);
    return status;
}
