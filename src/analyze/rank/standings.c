#include "analyze/rank/standings.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/number.h"
#include "core/base/options.h"

enum {
    MOST_RUNS = 1000
};

tare_status tare_standings_warn(tare_standings *standings, const char *format, ...)
{
    char text[TARE_ERROR_SIZE];
    va_list arguments;

    va_start(arguments, format);
    tare_vformat(text, sizeof text, format, arguments);
    va_end(arguments);
    if (tare_table_get(&standings->warnings, text))
        return TARE_OK;
    return tare_table_put(&standings->warnings, text, strdup(text), free);
}

tare_status tare_add_contender(const tare_contender **out, tare_standings *standings,
                               const char *label)
{
    if ((*out = tare_table_get(&standings->contenders, label)))
        return TARE_OK;

    tare_contender *added = malloc(sizeof *added);
    if (!added)
        return tare_fail_memory();
    *added = (tare_contender){label, standings->contenders.count};
    *out = added;
    return tare_table_put_named(&standings->contenders, &added->label, added, free);
}

const char *tare_rank_run_label(const tare_rank_job *job, size_t run)
{
    const char *const *labels = job->options.labels;

    return labels && labels[run] ? labels[run] : tare_run_get_info(job->runs[run])->id;
}

static tare_status check_job(const tare_rank_job *job)
{
    const tare_rank_options *options = &job->options;

    if (job->run_count == 0 || job->run_count > MOST_RUNS)
        return tare_fail(TARE_ERR_ARGUMENT, "ranking takes from 1 to %d Runs, not %zu", MOST_RUNS,
                         job->run_count);
    for (size_t i = 0; i < job->run_count; i++) {
        if (!job->runs[i])
            return tare_fail(TARE_ERR_ARGUMENT, "the Run at index %zu is NULL", i);
        for (size_t earlier = 0; earlier < i; earlier++) {
            if (strcmp(tare_rank_run_label(job, earlier), tare_rank_run_label(job, i)) == 0)
                return tare_fail(TARE_ERR_ARGUMENT, "two Runs are both called '%s'",
                                 tare_rank_run_label(job, i));
        }
    }
    if (!(options->confidence > 0 && options->confidence < 1))
        return tare_fail(TARE_ERR_ARGUMENT, "a confidence of %g is not between 0 and 1",
                         options->confidence);
    if (options->scoring > TARE_SCORING_MIN_MAX)
        return tare_fail(TARE_ERR_ARGUMENT, "unknown scoring %d", (int)options->scoring);
    if (options->scaling && options->pareto)
        return tare_fail(TARE_ERR_ARGUMENT, "ask for Pareto fronts or for scaling, not both");
    return TARE_OK;
}

static tare_status fill(const tare_rank_job *job)
{
    TARE_TRY(tare_choose_columns(job));
    if (job->options.scaling)
        return tare_fit_curves(job);
    TARE_TRY(tare_group_points(job));
    TARE_TRY(tare_rank_groups(job));
    return job->options.pareto ? tare_find_fronts(job) : tare_score_contenders(job);
}

tare_status tare_rank(tare_standings **out, const tare_run *const *runs, size_t run_count,
                      const tare_rank_options *options)
{
    tare_rank_job job = {.runs = runs, .run_count = run_count, .options = TARE_RANK_OPTIONS_INIT};
    TARE_REQUIRE(out);
    *out = NULL;
    TARE_REQUIRE(runs);
    TARE_TRY(tare_options_copy(&job.options, sizeof job.options, options));
    if (job.options.confidence == 0)
        job.options.confidence = 0.95;
    TARE_TRY(check_job(&job));

    job.standings = calloc(1, sizeof *job.standings);
    tare_status status = job.standings ? fill(&job) : tare_fail_memory();
    if (status == TARE_OK)
        *out = job.standings;
    else
        tare_standings_free(job.standings);
    return status;
}

void tare_standings_free(tare_standings *standings)
{
    if (!standings)
        return;
    tare_table_clear(&standings->columns, free);
    tare_table_clear(&standings->contenders, free);
    tare_table_clear(&standings->groups, tare_group_free);
    tare_list_clear(&standings->tables, tare_ranking_free);
    tare_list_clear(&standings->means, tare_ranking_free);
    tare_ranking_free(standings->score);
    tare_list_clear(&standings->fronts, tare_front_free);
    tare_list_clear(&standings->curves, tare_curve_free);
    tare_table_clear(&standings->warnings, free);
    free(standings);
}

const tare_ranking *tare_standings_ranking_at(const tare_standings *standings, size_t index)
{
    return standings ? tare_list_at(&standings->tables, index) : NULL;
}

const tare_ranking *tare_standings_mean_at(const tare_standings *standings, size_t index)
{
    return standings ? tare_list_at(&standings->means, index) : NULL;
}

const tare_ranking *tare_standings_score(const tare_standings *standings)
{
    return standings && standings->score ? &standings->score->ranking : NULL;
}

const tare_front *tare_standings_front_at(const tare_standings *standings, size_t index)
{
    return standings ? tare_list_at(&standings->fronts, index) : NULL;
}

const tare_curve *tare_standings_curve_at(const tare_standings *standings, size_t index)
{
    return standings ? tare_list_at(&standings->curves, index) : NULL;
}

const char *tare_standings_warning_at(const tare_standings *standings, size_t index)
{
    return standings ? tare_table_at(&standings->warnings, index) : NULL;
}
