#include "ml/quant/paired_times.h"

#include <stdlib.h>

#include "core/base/error.h"
#include "core/stats/sample.h"

static const double confidence = 0.95;

/* Pieces are timed independently, so their squared half-widths add. */
static tare_status add_doubt(double *squares, const double *values, size_t count)
{
    tare_interval mean;

    TARE_TRY(tare_serial_mean_interval(&mean, values, count, confidence));
    *squares += (mean.upper - mean.estimate) * (mean.upper - mean.estimate);
    return TARE_OK;
}

/* The speed-up is a ratio of means. To first order, its logarithm varies as the difference of the
 * two sides' relative times in a round, from which a drift that they share cancels. */
static tare_status add_ratio_doubt(double *squares, const tare_paired_times *piece, double total_s,
                                   double baseline_s)
{
    double *differences = calloc(piece->rounds, sizeof *differences);
    if (!differences)
        return tare_fail_memory();

    for (size_t i = 0; i < piece->rounds; i++)
        differences[i] = piece->baseline_s[i] / baseline_s - piece->times_s[i] / total_s;
    tare_status status = add_doubt(squares, differences, piece->rounds);
    free(differences);
    return status;
}

tare_status tare_paired_speedup(tare_interval *time_s, tare_interval *speedup,
                                const tare_paired_times *pieces, size_t count)
{
    double total_s = 0, baseline_s = 0, time_doubt = 0, ratio_doubt = 0;

    for (size_t i = 0; i < count; i++) {
        TARE_TRY(add_doubt(&time_doubt, pieces[i].times_s, pieces[i].rounds));
        total_s += tare_mean(pieces[i].times_s, pieces[i].rounds);
        baseline_s += tare_mean(pieces[i].baseline_s, pieces[i].rounds);
    }
    for (size_t i = 0; i < count; i++)
        TARE_TRY(add_ratio_doubt(&ratio_doubt, &pieces[i], total_s, baseline_s));

    double ratio = baseline_s / total_s, factor = exp(sqrt(ratio_doubt));
    if (time_s)
        *time_s = (tare_interval){total_s, fmax(0, total_s - sqrt(time_doubt)),
                                  total_s + sqrt(time_doubt), confidence};
    *speedup = (tare_interval){ratio, ratio / factor, ratio * factor, confidence};
    return TARE_OK;
}
