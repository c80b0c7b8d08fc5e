/* tare.json. */
#ifndef TARE_MEASURE_CI_CONFIG_H
#define TARE_MEASURE_CI_CONFIG_H

#include <tare/rules.h>
#include <tare/suite.h>

#include "core/json/json.h"

/* Its text points into the document. A zeroed one is empty. */
typedef struct tare_ci_config {
    tare_json *document;
    tare_rules *rules;
    const char *build, *base;
    tare_suite *suites;
    size_t suite_count;
    const char **overlays, **links;
    double max_time_s, timeout_s;
    bool strict, explain;
} tare_ci_config;

/* Clear it after a failure too. */
tare_status tare_ci_config_load(tare_ci_config *self, const char *path);
void tare_ci_config_clear(tare_ci_config *self);

#endif
