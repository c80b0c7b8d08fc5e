/* In lexicographic order only an earlier candidate can dominate a later one, so one sweep finds
 * the front (Kung, Luccio and Preparata, 1975). */
#include <tare/pareto.h>

#include <stdlib.h>

#include "core/base/error.h"
#include "core/stats/sample.h"

enum {
    MOST_SCANNED = 50000
};

typedef struct candidate {
    const double *costs; /* lower is better in each */
    size_t width, index;
} candidate;

typedef struct sweep {
    size_t count, width;
    double *costs;
    candidate *sorted;
    /* Up to three metrics: the second costs in order, and over them a Fenwick tree of the least
     * last cost on the front so far. */
    double *seconds, *least_last;
    /* More metrics: the front so far. */
    const double **front;
    size_t front_count;
} sweep;

static int by_costs(const void *left, const void *right)
{
    const candidate *a = left, *b = right;

    for (size_t i = 0; i < a->width; i++) {
        if (a->costs[i] != b->costs[i])
            return a->costs[i] < b->costs[i] ? -1 : 1;
    }
    return 0;
}

static size_t count_up_to(const double *sorted, size_t count, double limit)
{
    size_t low = 0;

    for (size_t high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (sorted[middle] <= limit)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool admit_by_tree(sweep *self, const double *costs)
{
    size_t row = count_up_to(self->seconds, self->count, costs[1]);
    double last = costs[self->width - 1];

    for (size_t node = row; node > 0; node &= node - 1) {
        if (self->least_last[node - 1] <= last)
            return false;
    }
    for (size_t node = row; node <= self->count; node += node & -node)
        self->least_last[node - 1] = fmin(self->least_last[node - 1], last);
    return true;
}

static bool admit_by_scan(sweep *self, const double *costs)
{
    for (size_t i = 0; i < self->front_count; i++) {
        size_t metric = 1;
        while (metric < self->width && self->front[i][metric] <= costs[metric])
            metric++;
        if (metric == self->width)
            return false;
    }
    self->front[self->front_count++] = costs;
    return true;
}

static void find_front(bool *on_front, sweep *self, const double *values,
                       const tare_direction *directions)
{
    size_t width = self->width;
    bool admitted = false;

    for (size_t i = 0; i < self->count * width; i++)
        self->costs[i] = directions[i % width] == TARE_DIRECTION_LOWER ? values[i] : -values[i];
    for (size_t i = 0; i < self->count; i++) {
        self->sorted[i] = (candidate){&self->costs[i * width], width, i};
        self->seconds[i] = self->costs[i * width + 1];
        self->least_last[i] = INFINITY;
    }
    qsort(self->sorted, self->count, sizeof *self->sorted, by_costs);
    tare_sort(self->seconds, self->count);
    for (size_t i = 0; i < self->count; i++) {
        const candidate *next = &self->sorted[i];
        if (i == 0 || by_costs(next - 1, next) != 0)
            admitted = (width <= 3 ? admit_by_tree : admit_by_scan)(self, next->costs);
        on_front[next->index] = admitted;
    }
}

static tare_status check_directions(const tare_direction *directions, size_t width)
{
    if (width < 2 || !directions)
        return tare_fail(TARE_ERR_ARGUMENT, "a Pareto front needs at least two metrics");
    for (size_t i = 0; i < width; i++) {
        if (directions[i] != TARE_DIRECTION_LOWER && directions[i] != TARE_DIRECTION_HIGHER)
            return tare_fail(TARE_ERR_ARGUMENT, "the metric at index %zu has no direction", i);
    }
    return TARE_OK;
}

static tare_status check_values(const double *values, size_t count, size_t width)
{
    if (width > 3 && count > MOST_SCANNED)
        return tare_fail(TARE_ERR_ARGUMENT,
                         "%zu candidates are over the limit of %d for more than three metrics",
                         count, MOST_SCANNED);
    for (size_t i = 0; i < count * width; i++) {
        if (!isfinite(values[i]))
            return tare_fail(TARE_ERR_ARGUMENT,
                             "the candidate at index %zu has a value that is not finite",
                             i / width);
    }
    return TARE_OK;
}

tare_status tare_pareto_front(bool *on_front, const double *values, size_t count,
                              const tare_direction *directions, size_t metric_count)
{
    TARE_TRY(check_directions(directions, metric_count));
    if (count == 0)
        return TARE_OK;
    TARE_REQUIRE(on_front);
    TARE_REQUIRE(values);
    TARE_TRY(check_values(values, count, metric_count));

    sweep self = {.count = count,
                  .width = metric_count,
                  .costs = calloc(count, metric_count * sizeof *self.costs),
                  .sorted = calloc(count, sizeof *self.sorted),
                  .seconds = calloc(count, sizeof *self.seconds),
                  .least_last = calloc(count, sizeof *self.least_last),
                  .front = calloc(count, sizeof *self.front)};
    bool ready = self.costs && self.sorted && self.seconds && self.least_last && self.front;
    if (ready)
        find_front(on_front, &self, values, directions);
    free(self.costs);
    free(self.sorted);
    free(self.seconds);
    free(self.least_last);
    free(self.front);
    return ready ? TARE_OK : tare_fail_memory();
}
