/* Which functions a difference is in, from a comparison with `explain`. See
 * docs/measure/explaining.md. */
#ifndef TARE_ATTRIBUTION_H
#define TARE_ATTRIBUTION_H

#include <tare/run.h>

TARE_BEGIN_DECLS

typedef enum tare_attribution_verdict {
    TARE_ATTRIBUTION_WORSE = 0,
    TARE_ATTRIBUTION_BETTER = 1,
    TARE_ATTRIBUTION_MOVED = 2 /* to or from another function, as by renaming or inlining */
} tare_attribution_verdict;

/* A function whose time is shown to have changed. */
typedef struct tare_attribution {
    size_t size;
    const char *name;
    const char *subject; /* the candidate or the benchmark */
    tare_attribution_verdict verdict;
    double share, lower, upper; /* the change, as parts of the baseline's total */
    /* Each may be NULL, or 0: */
    const char *caller;
    const char *callee;      /* such as "malloc": what it calls, if most of the change is there */
    const char *counterpart; /* where the time came from, or went */
    const char *file;        /* of a Python function */
    size_t line;
} tare_attribution;
#define TARE_ATTRIBUTION_INIT                                                                    \
    {                                                                                            \
        sizeof(tare_attribution), NULL, NULL, TARE_ATTRIBUTION_WORSE, NAN, NAN, NAN, NULL, NULL, \
            NULL, NULL, 0                                                                        \
    }

/* NULL past the last. */
TARE_API const tare_attribution *tare_run_attribution_at(const tare_run *run, size_t index);

TARE_END_DECLS

#endif
