/* Finding a number in what a command printed or wrote. */
#ifndef TARE_MEASURE_RUNNER_METRIC_PATTERN_H
#define TARE_MEASURE_RUNNER_METRIC_PATTERN_H

#include <regex.h>
#include <tare/base.h>

/* Release it with regfree, after success only. */
tare_status tare_metric_pattern_compile(regex_t *out, const char *pattern);

/* The number in the last match, or NaN if no line matches. TARE_ERR_WORKLOAD if what matched is no
 * finite number. `text` is followed by a zero, and may hold others. Its line ends become zeros. */
tare_status tare_metric_pattern_find(double *out, const regex_t *pattern, char *text,
                                     size_t length);

#endif
