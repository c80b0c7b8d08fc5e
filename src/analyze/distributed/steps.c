#include "analyze/distributed/steps.h"

#include <stdlib.h>

#include "core/base/error.h"
#include "core/model/builtins.h"
#include "core/model/point.h"
#include "core/stats/sample.h"

/* A rank is named if it is the slowest in most steps, too often for chance, and by enough to
 * matter. */
static const double false_alarm_rate = 0.01, least_excess = 0.02;

typedef struct aligned_steps {
    const tare_rank_result *results;
    size_t size;
    size_t first, count; /* the steps that every rank timed */
    /* For each rank, and for each step: */
    double *means, *wins, *slowest, *ranks_of_slowest;
} aligned_steps;

/* A pipeline leaves out its warm-up, which each rank ends at a step of its own. */
static size_t first_step(const tare_point *point)
{
    double skipped = tare_point_value(point, "warmup_batches");

    return skipped > 0 && skipped < 1e15 ? (size_t)skipped : 0;
}

static size_t length_of(const tare_point *point, const char *name)
{
    const tare_metric *metric = tare_point_metric(point, name);

    return metric ? metric->sample_count : 0;
}

static bool all_have(const aligned_steps *self, const char *name)
{
    for (size_t rank = 0; rank < self->size; rank++) {
        const tare_point *point = self->results[rank].point;
        if (!tare_point_metric(point, name) || length_of(point, name) != length_of(point, "time"))
            return false;
    }
    return true;
}

/* Without shared steps, each rank's mean stands for one. */
static double time_at(const aligned_steps *self, size_t rank, const char *name, size_t step)
{
    const tare_point *point = self->results[rank].point;
    const tare_metric *metric = tare_point_metric(point, name);

    return self->count == 0 ? metric->value
                            : metric->samples[self->first + step - first_step(point)];
}

static size_t step_count(const aligned_steps *self)
{
    return self->count > 0 ? self->count : 1;
}

static tare_status find_shared_steps(aligned_steps *self, tare_point *point)
{
    size_t end = SIZE_MAX, last_end = 0;

    for (size_t rank = 0; rank < self->size; rank++) {
        const tare_point *own = self->results[rank].point;
        size_t first = first_step(own), own_end = first + length_of(own, "time");
        self->first = first > self->first ? first : self->first;
        end = own_end < end ? own_end : end;
        last_end = own_end > last_end ? own_end : last_end;
    }
    self->count = end > self->first ? end - self->first : 0;
    if (end == last_end || last_end == 0)
        return TARE_OK;
    return tare_point_warn(
        point, "The ranks took from %zu to %zu steps, and %s. Give each the same number.", end,
        last_end,
        self->count ? "only those that all took are counted"
                    : "share none, so their means are used");
}

/* Fills the arrays from the metric `name`, less the metric `less` if that is not NULL. Returns the
 * mean of the slowest, less the mean of all. */
static double scan(const aligned_steps *self, const char *name, const char *less)
{
    size_t steps = step_count(self);

    for (size_t rank = 0; rank < self->size; rank++) {
        self->means[rank] = self->wins[rank] = 0;
        for (size_t step = 0; step < steps; step++) {
            double time_s =
                time_at(self, rank, name, step) - (less ? time_at(self, rank, less, step) : 0);
            self->means[rank] += time_s / (double)steps;
            if (rank == 0 || time_s > self->slowest[step]) {
                self->slowest[step] = time_s;
                self->ranks_of_slowest[step] = (double)rank;
            }
        }
    }
    for (size_t step = 0; step < steps; step++)
        self->wins[(size_t)self->ranks_of_slowest[step]]++;
    return tare_mean(self->slowest, steps) - tare_mean(self->means, self->size);
}

/* Chernoff's bound on any of the ranks being the slowest this often, if all were alike. */
static double chance_of(double share, double steps, double size)
{
    double rest = share < 1 ? (1 - share) * log((1 - share) / (1 - 1 / size)) : 0;

    return share * size <= 1 ? 1 : size * exp(-steps * (share * log(share * size) + rest));
}

static tare_status name_straggler(tare_run *run, tare_point *point, const aligned_steps *self,
                                  double step_s)
{
    double steps = (double)step_count(self), size = (double)self->size;
    size_t worst = 0;

    for (size_t rank = 1; rank < self->size; rank++)
        worst = self->wins[rank] > self->wins[worst] ? rank : worst;

    double share = self->wins[worst] / steps, own_s = self->means[worst];
    double excess_s = own_s - (tare_mean(self->means, self->size) * size - own_s) / (size - 1);
    bool persists = share > 0.5 && chance_of(share, steps, size) < false_alarm_rate &&
                    excess_s > least_excess * step_s;
    const char *host = tare_map_get(tare_run_environment(self->results[worst].run), "machine");
    tare_metric by_rank = TARE_METRIC_INIT;

    by_rank.name = "rank_time";
    by_rank.value = tare_mean(self->means, self->size);
    by_rank.samples = self->means;
    by_rank.sample_count = self->size;
    TARE_TRY(tare_define_builtin_metric(run, by_rank.name));
    TARE_TRY(tare_point_set_metric(point, &by_rank));
    TARE_TRY(tare_record_value(run, point, "straggler_rank", (double)worst, NULL));
    TARE_TRY(tare_record_value(run, point, "straggler_share", share, NULL));
    TARE_TRY(tare_record_value(run, point, "straggler_excess_time", excess_s, NULL));
    TARE_TRY(tare_record_value(run, point, "straggler_persists", persists, NULL));
    return persists && host
               ? tare_point_warn(point, "Rank %zu holds the others up. It ran on %s.", worst, host)
               : TARE_OK;
}

/* Ranks that synchronise all take the same time, so a straggler shows only in each rank's own work:
 * the step minus its wait, or else the loading time if that varies more than the step. On entry,
 * the arrays and `lost_s` hold a scan of whole steps. */
static tare_status describe_imbalance(tare_run *run, tare_point *point, const aligned_steps *self,
                                      double lost_s, double step_s)
{
    if (all_have(self, "wait_time")) {
        lost_s = scan(self, "time", "wait_time");
    } else {
        if (all_have(self, "fetch_time")) {
            double in_loading_s = scan(self, "fetch_time", NULL);
            lost_s = in_loading_s > lost_s ? in_loading_s : scan(self, "time", NULL);
        }
        if (lost_s < least_excess * step_s && self->count > 0)
            TARE_TRY(tare_point_add_warning(
                point, "If the ranks wait for each other within a step, that hides a straggler. "
                       "Give the pipeline that wait as a step of its own."));
    }
    TARE_TRY(tare_record_value(run, point, "imbalance", fmax(0, lost_s / step_s), NULL));
    return name_straggler(run, point, self, step_s);
}

static tare_status add_totals(tare_run *run, tare_point *point, const aligned_steps *self)
{
    static const char *const rates[] = {"items_per_second", "bytes_per_second"};
    static const char *const peaks[] = {"peak_memory_bytes", "peak_rss_bytes"};

    for (size_t i = 0; i < TARE_COUNT_OF(rates); i++) {
        double amount = 0, peak = NAN;
        for (size_t rank = 0; rank < self->size; rank++) {
            const tare_point *own = self->results[rank].point;
            double own_peak = tare_point_value(own, peaks[i]);
            amount += tare_point_value(own, rates[i]) * tare_point_value(own, "time");
            peak = rank == 0 || isnan(own_peak) || own_peak > peak ? own_peak : peak;
        }
        TARE_TRY(tare_record_rate(run, point, rates[i], amount));
        TARE_TRY(tare_record_value(run, point, peaks[i], peak, NULL));
    }
    return TARE_OK;
}

static tare_status describe(tare_run *run, tare_point *point, const aligned_steps *self)
{
    double lost_s = scan(self, "time", NULL);

    TARE_TRY(tare_define_builtin_metric(run, "time"));
    TARE_TRY(tare_point_set_samples(point, "time", self->slowest, step_count(self)));
    TARE_TRY(add_totals(run, point, self));
    if (self->first > 0 && self->count > 0)
        TARE_TRY(tare_record_value(run, point, "warmup_batches", (double)self->first, NULL));
    return self->size > 1
               ? describe_imbalance(run, point, self, lost_s, tare_point_value(point, "time"))
               : TARE_OK;
}

tare_status tare_merge_steps(tare_run *run, tare_point *point, const tare_rank_result *results,
                             size_t size)
{
    aligned_steps self = {.results = results, .size = size};
    TARE_TRY(find_shared_steps(&self, point));

    self.means = calloc(size, sizeof(double));
    self.wins = calloc(size, sizeof(double));
    self.slowest = calloc(step_count(&self), sizeof(double));
    self.ranks_of_slowest = calloc(step_count(&self), sizeof(double));

    tare_status status = self.means && self.wins && self.slowest && self.ranks_of_slowest
                             ? describe(run, point, &self)
                             : tare_fail_memory();
    free(self.means);
    free(self.wins);
    free(self.slowest);
    free(self.ranks_of_slowest);
    return status;
}
