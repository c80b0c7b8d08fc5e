/* Filling a history piece by piece, for a source that has no Runs at hand. */
#ifndef TARE_CORE_MODEL_HISTORY_H
#define TARE_CORE_MODEL_HISTORY_H

#include <tare/history.h>

/* Appends a Run that has no entries yet. */
tare_status tare_history_begin_run(tare_history *history, const tare_run_info *info);

/* Finds the trend that has the name, scenario, tags and metric of `wanted`, or makes it. It lives
 * as long as the history. */
tare_status tare_history_open_trend(tare_trend **out, tare_history *history,
                                    const tare_trend *wanted);

/* The unit and direction of the entries that follow. */
tare_status tare_trend_define(tare_trend *trend, const char *unit, tare_direction direction);

/* `run` must not be below the last entry's. Of two entries for one Run, the second counts. */
tare_status tare_trend_append(tare_trend *trend, size_t run, double value, double lower,
                              double upper);

#endif
