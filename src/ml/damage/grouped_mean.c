#include "ml/damage/grouped_mean.h"

#include <stdlib.h>

#include "core/stats/distribution.h"

enum {
    STRETCHES = 10
};

static const double confidence = 0.95;

tare_status tare_grouped_end(tare_grouped *sample)
{
    double last = sample->ends.count ? sample->ends.values[sample->ends.count - 1] : 0;

    return (double)sample->values.count > last
               ? tare_doubles_push(&sample->ends, (double)sample->values.count)
               : TARE_OK;
}

void tare_grouped_clear(tare_grouped *sample)
{
    free(sample->values.values);
    free(sample->ends.values);
}

typedef struct mean_error {
    double mean, error, critical; /* the standard error, and Student's t */
} mean_error;

/* The cluster-robust standard error. */
static mean_error estimate(const tare_grouped *sample)
{
    size_t count = sample->values.count, groups = sample->ends.count;
    bool is_cut = groups < TARE_FEWEST_GROUPS;
    double mean = count ? 0 : NAN, squares = 0;

    for (size_t i = 0; i < count; i++)
        mean += sample->values.values[i];
    mean /= (double)count;
    if (count < 2)
        return (mean_error){mean, NAN, NAN};

    groups = !is_cut ? groups : count < STRETCHES ? count : STRETCHES;
    for (size_t group = 0, i = 0; group < groups; group++) {
        size_t end = is_cut ? count * (group + 1) / groups : (size_t)sample->ends.values[group];
        double excess = 0;
        for (; i < end; i++)
            excess += sample->values.values[i] - mean;
        squares += excess * excess;
    }
    double freedom = (double)groups - 1;
    return (mean_error){mean, sqrt(squares * (double)groups / freedom) / (double)count,
                        tare_student_critical((1 - confidence) / 2, freedom)};
}

tare_interval tare_grouped_mean(const tare_grouped *sample)
{
    mean_error found = estimate(sample);
    double half = found.critical * found.error;

    return (tare_interval){found.mean, found.mean - half, found.mean + half,
                           isnan(half) ? NAN : confidence};
}

/* On a logarithmic scale. */
tare_interval tare_grouped_positive_mean(const tare_grouped *sample)
{
    tare_interval plain = tare_grouped_mean(sample);
    if (!(plain.estimate > 0))
        return plain;

    double factor = exp(plain.upper / plain.estimate - 1);
    return (tare_interval){plain.estimate, plain.estimate / factor, plain.estimate * factor,
                           plain.confidence};
}

/* Wilson's interval, with as many independent values as would give the same standard error. */
tare_interval tare_grouped_proportion(const tare_grouped *sample)
{
    mean_error found = estimate(sample);
    double share = found.mean, spread = share * (1 - share);
    double count = fmin((double)sample->values.count, spread / (found.error * found.error));
    double pull = found.critical * found.critical / count, centre = (share + pull / 2) / (1 + pull);
    double half = sqrt(pull * (spread + pull / 4)) / (1 + pull);

    if (isnan(found.error))
        return (tare_interval){share, NAN, NAN, NAN};
    return (tare_interval){share, fmax(0, fmin(share, centre - half)),
                           fmin(1, fmax(share, centre + half)), confidence};
}
