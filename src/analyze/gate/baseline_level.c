#include "analyze/gate/baseline_level.h"

#include <stdlib.h>
#include <string.h>
#include <tare/changes.h>

#include "core/base/error.h"
#include "core/stats/sample.h"

static const double spike_deviations = 5;
/* Above this share, outliers are a second mode that a Run may fall into, not spikes. */
static const double most_spikes = 0.15;

typedef struct index_range {
    size_t first, end;
} index_range;

static index_range stretch_at(const tare_changes *changes, size_t index, size_t count)
{
    return (index_range){index > 0 ? changes->items[index - 1]->index : 0,
                         index < changes->count ? changes->items[index]->index : count};
}

static double centre_on_median(double *values, size_t count, double *scratch)
{
    double median =
        tare_select_quantile(memcpy(scratch, values, count * sizeof *values), count, 0.5);

    for (size_t i = 0; i < count; i++)
        values[i] -= median;
    return median;
}

static double spike_limit(const double *distances, size_t count, double harmless, double *scratch)
{
    double deviation =
        tare_robust_deviation(memcpy(scratch, distances, count * sizeof *scratch), count, 0);
    /* A few values may lie close together by chance. */
    double caution = 1 + 40 / ((double)count * (double)count);
    double limit = fmax(spike_deviations * caution * deviation, harmless), spikes = 0;

    for (size_t i = 0; i < count; i++)
        spikes += fabs(distances[i]) > limit;
    return spikes <= fmax(most_spikes * (double)count, count >= 5) ? limit : INFINITY;
}

/* Of the values within the limit. */
static tare_baseline_level describe(const double *values, index_range part, double limit)
{
    tare_baseline_level level = {0};

    for (size_t i = part.first; i < part.end; i++) {
        if (fabs(values[i]) > limit)
            continue;
        double step = values[i] - level.value;
        level.value += step / (double)++level.runs;
        level.spread.variance += step * (values[i] - level.value);
    }
    level.spread.dof = fmax(0, (double)level.runs - 1);
    return level;
}

static tare_baseline_level summarize(double *values, size_t count, size_t known,
                                     const tare_changes *changes, double harmless, double *scratch)
{
    index_range latest = {0, 0};
    double median = NAN, squares = 0, dof = 0;

    for (size_t i = 0; i <= changes->count; i++) {
        index_range part = stretch_at(changes, i, count);
        double centre = centre_on_median(values + part.first, part.end - part.first, scratch);
        if (part.first < known) {
            latest = (index_range){part.first, known};
            median = centre;
        }
    }

    double limit = spike_limit(values, count, harmless, scratch);
    tare_baseline_level level = describe(values, latest, limit);
    for (size_t i = 0; i <= changes->count; i++) {
        index_range part = stretch_at(changes, i, count);
        tare_baseline_level own = describe(values, part, limit);
        /* Each value is part of its own mean, which shrinks its residual. */
        double widening = own.runs > 1 ? sqrt((double)own.runs / own.spread.dof) : 1;
        for (size_t k = part.first; k < part.end; k++)
            values[k] = (values[k] - own.value) * widening;
        squares += own.spread.variance;
        dof += own.spread.dof;
    }
    return (tare_baseline_level){
        median + level.value, level.runs, {dof > 0 ? squares / dof : 0, dof}};
}

tare_status tare_find_level(tare_baseline_level *out, double *values, size_t count, size_t known,
                            double harmless)
{
    tare_changes *changes;
    TARE_TRY(tare_find_changes(&changes, values, count, NULL));

    double *scratch = malloc(count * sizeof *scratch);
    tare_status status = scratch ? TARE_OK : tare_fail_memory();
    if (scratch)
        *out = summarize(values, count, known, changes, harmless, scratch);
    free(scratch);
    tare_changes_free(changes);
    return status;
}
