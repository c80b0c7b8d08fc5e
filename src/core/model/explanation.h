/* What a Run keeps of the profiled pairs of one candidate or benchmark, beside its attributions. */
#ifndef TARE_CORE_MODEL_EXPLANATION_H
#define TARE_CORE_MODEL_EXPLANATION_H

#include <tare/attribution.h>

typedef struct tare_explanation {
    size_t size;
    const char *subject;
    size_t pairs, functions; /* that were tested */
    double seconds;          /* of profiled work, on both sides */
    double unexplained;      /* as a part of the baseline's total */
    const char *note;        /* or NULL */
    const char *stacks;      /* for the flame graph, as in docs/data/format.md; or NULL */
} tare_explanation;
#define TARE_EXPLANATION_INIT                                      \
    {                                                              \
        sizeof(tare_explanation), NULL, 0, 0, NAN, NAN, NULL, NULL \
    }

tare_status tare_run_add_attribution(tare_run *run, const tare_attribution *attribution);
tare_status tare_run_add_explanation(tare_run *run, const tare_explanation *explanation);
const tare_explanation *tare_run_explanation_at(const tare_run *run, size_t index);

#endif
