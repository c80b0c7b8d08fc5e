/* Telling noise from values that leave their level briefly. */
#ifndef TARE_ANALYZE_HISTORY_SPIKES_H
#define TARE_ANALYZE_HISTORY_SPIKES_H

#include <tare/base.h>

/* The standard deviation of the noise from one value to the next, which steps and spikes do not
 * inflate. Zero for a series that mostly repeats its values exactly. `scratch` has room for `count`
 * values, of which there are at least two. */
double tare_noise_deviation(const double *values, size_t count, double *scratch);

/* The part of the move into `index`, in the direction of `sign`, that neither a spike before it nor
 * one at it explains. Reads two values before `index` and one after. */
double tare_lasting_move(const double *values, size_t index, double sign);

/* Copies the values to `out`, with spikes replaced by the median of their neighbours. A spike is
 * shorter than `min_size`, or than the runs that frequent spikes form by chance. Returns the
 * fewest values that make a level. */
size_t tare_remove_spikes(double *out, const double *values, size_t count, size_t min_size,
                          double *scratch);

#endif
