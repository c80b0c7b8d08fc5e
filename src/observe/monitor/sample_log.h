/* Every sample of a monitor, in bounded memory: exact statistics, and rows that thin out. */
#ifndef TARE_OBSERVE_MONITOR_SAMPLE_LOG_H
#define TARE_OBSERVE_MONITOR_SAMPLE_LOG_H

#include <tare/monitor.h>

#include "observe/monitor/sample.h"

typedef struct tare_row {
    double time_s;
    double values[TARE_RESOURCE_COUNT];
} tare_row;

typedef struct tare_tally {
    tare_resource_stats stats; /* all but the mean */
    double weighted_sum, weight;
    bool asked_for;
} tare_tally;

typedef struct tare_chronicle {
    size_t samples;
    tare_tally tallies[TARE_RESOURCE_COUNT];
    /* Each pair of rows stands for `stride` samples; the last pair, so far, for `pending`. */
    tare_row *rows;
    size_t count, capacity, most_rows, stride, pending;
} tare_chronicle;

void tare_chronicle_open(tare_chronicle *chronicle, size_t most_rows);
void tare_chronicle_close(tare_chronicle *chronicle);

/* `rate_span_s` is the time that the sample's rates are over; 0 if they only repeat the last. */
tare_status tare_chronicle_add(tare_chronicle *chronicle, const tare_sample *sample,
                               double rate_span_s);

tare_resource_stats tare_chronicle_stats(const tare_chronicle *chronicle, tare_resource resource);

#endif
