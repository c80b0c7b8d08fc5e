/* The options that name a command's further metrics, and the thresholds that gate any metric. */
#ifndef CLI_OPTIONS_METRICS_H
#define CLI_OPTIONS_METRICS_H

#include "options/commands.h"

/* Fills the gate and the metrics of `options`. Each of `thresholds` is SHARE or METRIC=SHARE, as
 * given to --`option`. Exits for bad usage. */
void plan_metrics(tare_measure_options *options, const verb *self, const command_settings *settings,
                  word_list thresholds, const char *option);

#endif
