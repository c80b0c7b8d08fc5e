/* What a metric's samples, deviation or bounds say about how well its value is known. */
#ifndef TARE_CORE_MODEL_METRIC_UNCERTAINTY_H
#define TARE_CORE_MODEL_METRIC_UNCERTAINTY_H

#include <tare/point.h>

#include "core/stats/uncertainty.h"

tare_uncertainty tare_uncertainty_of(const tare_metric *metric);

#endif
