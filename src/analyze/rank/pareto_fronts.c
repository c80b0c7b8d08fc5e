/* The Pareto front of each benchmark. */
#include <stdlib.h>

#include "analyze/rank/standings.h"

typedef struct owned_front {
    tare_front front; /* first, so that a list of these is a list of fronts */
    const char **labels, **metrics, **units;
    tare_direction *directions;
    double *values;
    bool *on_front;
} owned_front;

void tare_front_free(void *front)
{
    owned_front *self = front;

    free(self->labels);
    free(self->metrics);
    free(self->units);
    free(self->directions);
    free(self->values);
    free(self->on_front);
    free(self);
}

static tare_status allocate(owned_front *self, size_t rows, size_t width)
{
    self->labels = calloc(rows, sizeof *self->labels);
    self->metrics = calloc(width, sizeof *self->metrics);
    self->units = calloc(width, sizeof *self->units);
    self->directions = calloc(width, sizeof *self->directions);
    self->values = calloc(rows, width * sizeof *self->values);
    self->on_front = calloc(rows, sizeof *self->on_front);
    if (self->labels && self->metrics && self->units && self->directions && self->values &&
        self->on_front)
        return TARE_OK;
    return tare_fail_memory();
}

/* Returns whether the participant has every metric. */
static bool read_row(double *row, const tare_participant *participant, const tare_table *columns)
{
    for (size_t i = 0; i < columns->count; i++) {
        const tare_rank_column *column = tare_table_at(columns, i);
        const tare_metric *metric = tare_participant_metric(participant, column);
        if (!metric)
            return false;
        row[i] = metric->value * tare_column_factor(column, participant->run);
    }
    return true;
}

static tare_status find_front(tare_standings *standings, const tare_benchmark_group *group)
{
    size_t width = standings->columns.count, count = 0;
    owned_front *self = calloc(1, sizeof *self);
    if (!self)
        return tare_fail_memory();
    TARE_TRY(tare_list_push(&standings->fronts, self, tare_front_free));
    TARE_TRY(allocate(self, group->participants.count, width));

    for (size_t i = 0; i < width; i++) {
        const tare_rank_column *column = tare_table_at(&standings->columns, i);
        self->metrics[i] = column->metric;
        self->units[i] = column->unit;
        self->directions[i] = column->direction;
    }
    for (size_t i = 0; i < group->participants.count; i++) {
        const tare_participant *participant = tare_table_at(&group->participants, i);
        if (read_row(&self->values[count * width], participant, &standings->columns))
            self->labels[count++] = participant->contender->label;
        else
            TARE_TRY(tare_standings_warn(standings, "%s lacks a value, so a front leaves it out",
                                         participant->contender->label));
    }
    self->front = (tare_front){&group->benchmark, count,       self->labels, self->on_front, width,
                               self->metrics,     self->units, self->values};
    return count ? tare_pareto_front(self->on_front, self->values, count, self->directions, width)
                 : TARE_OK;
}

tare_status tare_find_fronts(const tare_rank_job *job)
{
    const tare_benchmark_group *group;

    if (job->standings->columns.count < 2)
        return tare_fail(TARE_ERR_ARGUMENT, "a Pareto front needs at least two metrics");
    for (size_t i = 0; (group = tare_table_at(&job->standings->groups, i)); i++)
        TARE_TRY(find_front(job->standings, group));
    return TARE_OK;
}
