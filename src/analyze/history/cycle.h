/* Patterns that repeat, such as a weekly load. */
#ifndef TARE_ANALYZE_HISTORY_CYCLE_H
#define TARE_ANALYZE_HISTORY_CYCLE_H

#include <tare/base.h>

/* Subtracts the pattern and returns its period, or 1 if there is none. Steps, trends and spikes
 * stay. `scratch` has room for `count` values. */
size_t tare_remove_cycle(double *values, size_t count, double *scratch);

#endif
