#ifndef TARE_MEASURE_SUITE_COMPARE_H
#define TARE_MEASURE_SUITE_COMPARE_H

#include <tare/suite.h>

/* One version of each suite. */
typedef struct tare_suite_version {
    const tare_suite *suites;
    const char *place; /* for errors, as in "at v1"; or NULL */
} tare_suite_version;

/* As tare_compare_suites, for `count` suites that share the budget and the confidence. */
tare_status tare_compare_suite_versions(tare_run *run, const tare_suite_version versions[2],
                                        size_t count, const tare_suite_options *options,
                                        const tare_measure_options *sampling);

#endif
