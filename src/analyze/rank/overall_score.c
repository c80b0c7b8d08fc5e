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
    const tare_benchmark_group *latest_group;
} running_score;

typedef struct score_terms {
    const tare_rank_job *job;
    score_scale on;
    const tare_rank_column *only; /* NULL for all */
    running_score *totals;
    size_t terms, groups;
    double weight;
} score_terms;

static bool is_positive(const tare_ranking_table *table)
{
    return table->rows[0].entry.value > 0 && table->rows[table->ranked - 1].entry.value > 0;
}

/* A benchmark that only one contender entered says nothing about the others. */
static bool is_shared(const score_terms *self, const tare_ranking_table *table)
{
    bool has_rivals = self->job->standings->contenders.count > 1;

    return table->ranked > 0 && (table->group->participants.count > 1 || !has_rivals);
}

static bool counts(const score_terms *self, const tare_ranking_table *table)
{
    if (!is_shared(self, table))
        return false;
    if (self->only)
        return table->column == self->only;
    return table->column->weight > 0 && (self->on == SCALE_MIN_MAX || is_positive(table));
}

/* Also gives the scale's slope there, by which noise grows. */
static double rescale(double *slope, const tare_ranking_table *table, double value, score_scale on)
{
    double best = table->rows[0].entry.value;
    double worst = table->rows[table->ranked - 1].entry.value;
    bool level = table->rows[table->ranked - 1].entry.rank == 1;

    *slope = on == SCALE_PLAIN ? 1 : 1 / value;
    if (on == SCALE_MIN_MAX) {
        *slope = level ? 0 : 1 / (best - worst);
        return level ? 1 : fabs((value - worst) / (best - worst));
    }
    if (on == SCALE_LOG_OF_BEST)
        return -fabs(log(value) - log(best));
    return on == SCALE_LOG ? log(value) : value;
}

static void add_table(score_terms *self, const tare_ranking_table *table, double weight)
{
    for (size_t i = 0; i < table->ranked; i++) {
        const tare_ranking_row *row = &table->rows[i];
        running_score *total = &self->totals[row->entry.contender];
        double slope;

        if (total->latest_group != table->group) {
            total->earlier = tare_uncertainty_apart(total->earlier, total->latest);
            total->latest = (tare_uncertainty){0};
            total->latest_group = table->group;
        }
        total->sum += weight * rescale(&slope, table, row->entry.value, self->on);
        total->latest = tare_uncertainty_together(
            total->latest, tare_uncertainty_times(row->noise, weight * slope));
        total->terms++;
    }
    self->weight += weight;
    self->terms++;
}

/* A metric's weight is spread evenly over its benchmarks. */
static void add_tables(score_terms *self)
{
    const tare_standings *standings = self->job->standings;
    const tare_benchmark_group *last = NULL;
    const tare_ranking_table *table;

    for (size_t i = 0; (table = tare_list_at(&standings->tables, i)); i++)
        table->column->terms = 0;
    for (size_t i = 0; (table = tare_list_at(&standings->tables, i)); i++)
        table->column->terms += counts(self, table);
    for (size_t i = 0; (table = tare_list_at(&standings->tables, i)); i++) {
        if (!counts(self, table))
            continue;
        add_table(self, table,
                  (self->only ? 1 : table->column->weight) / (double)table->column->terms);
        self->groups += table->group != last;
        last = table->group;
    }
}

/* A mean over fewer benchmarks is not comparable. On the min-max scale a gap counts as last place,
 * so it never helps. */
static tare_status add_total(tare_ranking_table *out, const score_terms *self,
                             const tare_contender *contender)
{
    const running_score *total = &self->totals[contender->index];
    bool is_log = self->on == SCALE_LOG || self->on == SCALE_LOG_OF_BEST;
    double mean = total->sum / self->weight, value = is_log ? exp(mean) : mean;
    char lack[80];

    if (total->terms == 0 || (total->terms < self->terms && self->on != SCALE_MIN_MAX)) {
        tare_format(lack, sizeof lack, "has %zu of the %zu values", total->terms, self->terms);
        return tare_ranking_add_absent(out, contender, "incomplete", lack);
    }

    tare_uncertainty noise = tare_uncertainty_apart(total->earlier, total->latest);
    noise.partial |= total->terms < self->terms;
    return tare_ranking_add(out, contender, value,
                            tare_uncertainty_times(noise, (is_log ? value : 1) / self->weight));
}

/* Leaves *out NULL if no ranking counts. Otherwise it is the caller's, also after a failure. */
static tare_status combine(tare_ranking_table **out, score_terms self, tare_ranking ranking)
{
    const tare_table *contenders = &self.job->standings->contenders;
    tare_status status = TARE_OK;

    *out = NULL;
    if (!(self.totals = calloc(contenders->count + 1, sizeof *self.totals)))
        return tare_fail_memory();
    add_tables(&self);
    ranking.benchmark_count = self.groups;
    if (self.terms > 0 && !(*out = tare_ranking_new(ranking)))
        status = tare_fail_memory();
    for (size_t i = 0; *out && status == TARE_OK && i < contenders->count; i++)
        status = add_total(*out, &self, tare_table_at(contenders, i));
    if (*out && status == TARE_OK)
        tare_ranking_sort(*out, self.job->options.confidence);
    free(self.totals);
    return status;
}

static tare_status add_mean(score_terms self, const tare_rank_column *column)
{
    tare_standings *standings = self.job->standings;
    size_t shared = 0, positive = 0;
    tare_ranking_table *table;

    self.only = column;
    for (size_t i = 0; (table = tare_list_at(&standings->tables, i)); i++) {
        shared += counts(&self, table);
        positive += counts(&self, table) && is_positive(table);
    }
    /* One value is its own mean, to the last bit. */
    self.on = shared > 1 && positive == shared ? SCALE_LOG : SCALE_PLAIN;
    if (positive < shared && column->weight > 0 && standings->columns.count > 1 &&
        self.job->options.scoring == TARE_SCORING_GEOMETRIC)
        TARE_TRY(tare_standings_warn(
            standings, "the score leaves out '%s' where a value is zero or less, and has no ratio",
            column->metric));

    tare_status status =
        combine(&table, self,
                (tare_ranking){.metric = column->metric,
                               .unit = column->unit,
                               .direction = column->direction,
                               .method = positive == shared ? "geometric" : "arithmetic"});
    if (status == TARE_OK && table)
        return tare_list_push(&standings->means, table, tare_ranking_free);
    tare_ranking_free(table);
    return status;
}

tare_status tare_score_contenders(const tare_rank_job *job)
{
    tare_standings *standings = job->standings;
    bool min_max = job->options.scoring == TARE_SCORING_MIN_MAX;
    score_terms all = {.job = job, .on = min_max ? SCALE_MIN_MAX : SCALE_LOG_OF_BEST};
    const tare_rank_column *column;
    const tare_benchmark_group *group;
    size_t alone = 0;
    double weights = 0;

    for (size_t i = 0; (group = tare_table_at(&standings->groups, i)); i++)
        alone += group->participants.count < 2;
    if (alone > 0 && alone < standings->groups.count)
        TARE_TRY(tare_standings_warn(
            standings, "means and scores leave out %zu of %zu benchmarks for having one contender",
            alone, standings->groups.count));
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
