/* A history lines up Runs, so that each metric of each Point becomes a trend over time. Build one
 * from Runs, or get one from a store. */
#ifndef TARE_HISTORY_H
#define TARE_HISTORY_H

#include <tare/run.h>

TARE_BEGIN_DECLS

typedef struct tare_history tare_history;

/* One metric of one Point, oldest first. A Run without a value for it has no entry. */
typedef struct tare_trend {
    const char *name, *scenario;
    const tare_map *tags;
    const char *metric;
    const char *unit; /* the latest, to which earlier values are converted; "" if undefined */
    tare_direction direction;
    size_t count;
    const double *values;
    const double *lower, *upper; /* NaN where unknown */
    const size_t *runs;          /* each entry's index for tare_history_run_at */
} tare_trend;

TARE_API tare_status tare_history_new(tare_history **out);
TARE_API void tare_history_free(tare_history *history);

/* Appends the Run as the latest, leaving out Points that failed or were skipped. A metric whose
 * unit cannot be converted from its earlier one starts its trend afresh. */
TARE_API tare_status tare_history_add_run(tare_history *history, const tare_run *run);

/* What comes back belongs to the history, and is valid until a Run is added. NULL past the end,
 * or if there is no such trend. */
TARE_API const tare_run_info *tare_history_run_at(const tare_history *history, size_t index);
TARE_API const tare_trend *tare_history_trend_at(const tare_history *history, size_t index);
TARE_API const tare_trend *tare_history_trend(const tare_history *history, const tare_point *point,
                                              const char *metric);

TARE_END_DECLS

#endif
