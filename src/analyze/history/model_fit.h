/* How well a stretch of values is explained with and without a change in it. */
#ifndef TARE_ANALYZE_HISTORY_MODEL_FIT_H
#define TARE_ANALYZE_HISTORY_MODEL_FIT_H

#include <tare/base.h>

typedef struct tare_stretch {
    const double *values;
    size_t count;
    size_t cut;   /* the first value after the supposed change */
    size_t ramp;  /* values over which a step is spread; 0 for one that is sudden */
    double noise; /* the variance from one value to the next in the whole series */
} tare_stretch;

/* How much of the step has been taken at `index`, from 0 to 1. */
static inline double tare_step_at(const tare_stretch *stretch, size_t index)
{
    double taken = 0.5 + ((double)index - (double)stretch->cut + 0.5) / (double)(stretch->ramp + 1);

    return taken < 0 ? 0 : taken > 1 ? 1 : taken;
}

/* Evidence is twice the log of a likelihood ratio, against the best model without a change. */
typedef struct tare_model_evidence {
    double step, step_size;
    bool drifts;  /* the step stands on a slope, a curve or a random walk */
    bool wanders; /* on one of the last two */
} tare_model_evidence;

tare_model_evidence tare_fit_models(const tare_stretch *stretch);

#endif
