/* Means over benchmarks and the score over metrics. Each is a weighted sum of the rankings on some
 * scale, so their noise carries through and the winner can be tested. */
#include <stdlib.h>

#include "analyze/rank/standings.h"
#include "core/base/number.h"

typedef enum score_scale {
    SCALE_PLAIN,
    SCALE_LOG,
    SCALE_LOG_OF_BEST, /* 0 for the best, and below that for the rest */
    SCALE_MIN_MAX
} score_scale;

/* One contender's sum. Its metrics at one benchmark may move together. Benchmarks do not. */
typedef struct running_score {
    double sum;
    size_t terms;
    tare_uncertainty earlier, latest;
    const tare_heat *latest_heat;
} running_score;

typedef struct score_terms {
    const tare_rank_job *job;
    score_scale on;
    const tare_rank_column *only; /* NULL for all */
    running_score *tallies;
    size_t terms, heats;
    double weight;
} score_terms;

static bool is_positive(const tare_ladder *ladder)
{
    return ladder->places[0].entry.value > 0 && ladder->places[ladder->ranked - 1].entry.value > 0;
}

/* A benchmark that only one contender entered says nothing about the others. */
static bool is_shared(const score_terms *self, const tare_ladder *ladder)
{
    bool has_rivals = self->job->standings->contenders.count > 1;

    return ladder->ranked > 0 && (ladder->heat->entrants.count > 1 || !has_rivals);
}

static bool counts(const score_terms *self, const tare_ladder *ladder)
{
    if (!is_shared(self, ladder))
        return false;
    if (self->only)
        return ladder->column == self->only;
    return ladder->column->weight > 0 && (self->on == SCALE_MIN_MAX || is_positive(ladder));
}

/* Also gives the scale's slope there, by which noise grows. */
static double rescale(double *slope, const tare_ladder *ladder, double value, score_scale on)
{
    double best = ladder->places[0].entry.value;
    double worst = ladder->places[ladder->ranked - 1].entry.value;
    bool level = ladder->places[ladder->ranked - 1].entry.rank == 1;

    *slope = on == SCALE_PLAIN ? 1 : 1 / value;
    if (on == SCALE_MIN_MAX) {
        *slope = level ? 0 : 1 / (best - worst);
        return level ? 1 : fabs((value - worst) / (best - worst));
    }
    if (on == SCALE_LOG_OF_BEST)
        return -fabs(log(value) - log(best));
    return on == SCALE_LOG ? log(value) : value;
}

static void add_ladder(score_terms *self, const tare_ladder *ladder, double weight)
{
    for (size_t i = 0; i < ladder->ranked; i++) {
        const tare_ranking_row *place = &ladder->places[i];
        running_score *total = &self->tallies[place->entry.contender];
        double slope;

        if (total->latest_heat != ladder->heat) {
            total->earlier = tare_uncertainty_apart(total->earlier, total->latest);
            total->latest = (tare_uncertainty){0};
            total->latest_heat = ladder->heat;
        }
        total->sum += weight * rescale(&slope, ladder, place->entry.value, self->on);
        total->latest = tare_uncertainty_together(
            total->latest, tare_uncertainty_times(place->noise, weight * slope));
        total->terms++;
    }
    self->weight += weight;
    self->terms++;
}

/* A metric's weight is spread evenly over its benchmarks. */
static void add_ladders(score_terms *self)
{
    const tare_standings *standings = self->job->standings;
    const tare_heat *last = NULL;
    const tare_ladder *ladder;

    for (size_t i = 0; (ladder = tare_list_at(&standings->ladders, i)); i++)
        ladder->column->terms = 0;
    for (size_t i = 0; (ladder = tare_list_at(&standings->ladders, i)); i++)
        ladder->column->terms += counts(self, ladder);
    for (size_t i = 0; (ladder = tare_list_at(&standings->ladders, i)); i++) {
        if (!counts(self, ladder))
            continue;
        add_ladder(self, ladder,
                   (self->only ? 1 : ladder->column->weight) / (double)ladder->column->terms);
        self->heats += ladder->heat != last;
        last = ladder->heat;
    }
}

/* A mean over fewer benchmarks is not comparable. On the min-max scale a gap counts as last place,
 * which cannot flatter. */
static tare_status add_total(tare_ladder *out, const score_terms *self,
                             const tare_contender *contender)
{
    const running_score *total = &self->tallies[contender->index];
    bool is_log = self->on == SCALE_LOG || self->on == SCALE_LOG_OF_BEST;
    double mean = total->sum / self->weight, value = is_log ? exp(mean) : mean;
    char lack[80];

    if (total->terms == 0 || (total->terms < self->terms && self->on != SCALE_MIN_MAX)) {
        tare_format(lack, sizeof lack, "has %zu of the %zu values", total->terms, self->terms);
        return tare_ladder_add_absent(out, contender, "incomplete", lack);
    }

    tare_uncertainty noise = tare_uncertainty_apart(total->earlier, total->latest);
    noise.partial |= total->terms < self->terms;
    return tare_ladder_add(out, contender, value,
                           tare_uncertainty_times(noise, (is_log ? value : 1) / self->weight));
}

/* Leaves *out NULL if no ranking counts. Otherwise it is the caller's, also after a failure. */
static tare_status combine(tare_ladder **out, score_terms self, tare_ranking ranking)
{
    const tare_table *contenders = &self.job->standings->contenders;
    tare_status status = TARE_OK;

    *out = NULL;
    if (!(self.tallies = calloc(contenders->count + 1, sizeof *self.tallies)))
        return tare_fail_memory();
    add_ladders(&self);
    ranking.benchmark_count = self.heats;
    if (self.terms > 0 && !(*out = tare_ladder_new(ranking)))
        status = tare_fail_memory();
    for (size_t i = 0; *out && status == TARE_OK && i < contenders->count; i++)
        status = add_total(*out, &self, tare_table_at(contenders, i));
    if (*out && status == TARE_OK)
        tare_ladder_settle(*out, self.job->options.confidence);
    free(self.tallies);
    return status;
}

static tare_status add_mean(score_terms self, const tare_rank_column *column)
{
    tare_standings *standings = self.job->standings;
    size_t shared = 0, positive = 0;
    tare_ladder *ladder;

    self.only = column;
    for (size_t i = 0; (ladder = tare_list_at(&standings->ladders, i)); i++) {
        shared += counts(&self, ladder);
        positive += counts(&self, ladder) && is_positive(ladder);
    }
    /* One value is its own mean, to the last bit. */
    self.on = shared > 1 && positive == shared ? SCALE_LOG : SCALE_PLAIN;
    if (positive < shared && column->weight > 0 && standings->columns.count > 1 &&
        self.job->options.scoring == TARE_SCORING_GEOMETRIC)
        TARE_TRY(tare_standings_warn(
            standings, "the score leaves out '%s' where a value is zero or less, and has no ratio",
            column->metric));

    tare_status status =
        combine(&ladder, self,
                (tare_ranking){.metric = column->metric,
                               .unit = column->unit,
                               .direction = column->direction,
                               .method = positive == shared ? "geometric" : "arithmetic"});
    if (status == TARE_OK && ladder)
        return tare_list_push(&standings->means, ladder, tare_ladder_free);
    tare_ladder_free(ladder);
    return status;
}

tare_status tare_score_contenders(const tare_rank_job *job)
{
    tare_standings *standings = job->standings;
    bool min_max = job->options.scoring == TARE_SCORING_MIN_MAX;
    score_terms all = {.job = job, .on = min_max ? SCALE_MIN_MAX : SCALE_LOG_OF_BEST};
    const tare_rank_column *column;
    const tare_heat *heat;
    size_t alone = 0;
    double weights = 0;

    for (size_t i = 0; (heat = tare_table_at(&standings->heats, i)); i++)
        alone += heat->entrants.count < 2;
    if (alone > 0 && alone < standings->heats.count)
        TARE_TRY(tare_standings_warn(
            standings, "means and scores leave out %zu of %zu benchmarks for having one contender",
            alone, standings->heats.count));
    for (size_t i = 0; (column = tare_table_at(&standings->columns, i)); i++) {
        weights += column->weight;
        TARE_TRY(add_mean(all, column));
    }
    if (weights == 0 || isinf(weights))
        return tare_fail(TARE_ERR_ARGUMENT, "the weights add up to %g", weights);
    return combine(&standings->score, all,
                   (tare_ranking){.metric = "score",
                                  .unit = "",
                                  .direction = TARE_DIRECTION_HIGHER,
                                  .method = min_max ? "min_max" : "geometric"});
}
