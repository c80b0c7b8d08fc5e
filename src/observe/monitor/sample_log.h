/* Every sample of a monitor, in bounded memory: exact statistics, and rows that thin out. */
#ifndef TARE_OBSERVE_MONITOR_SAMPLE_LOG_H
#define TARE_OBSERVE_MONITOR_SAMPLE_LOG_H

#include <tare/monitor.h>

#include "observe/monitor/sample.h"

typedef struct tare_sample_row {
    double time_s;
    double values[TARE_RESOURCE_COUNT];
} tare_sample_row;

typedef struct tare_running_stats {
    tare_resource_stats stats; /* all but the mean */
    double weighted_sum, weight;
    bool asked_for;
} tare_running_stats;

typedef struct tare_sample_log {
    size_t samples;
    tare_running_stats running[TARE_RESOURCE_COUNT];
    /* Each pair of rows stands for `stride` samples; the last pair, so far, for `pending`. */
    tare_sample_row *rows;
    size_t count, capacity, most_rows, stride, pending;
} tare_sample_log;

void tare_sample_log_open(tare_sample_log *log, size_t most_rows);
void tare_sample_log_close(tare_sample_log *log);

/* `rate_span_s` is the time that the sample's rates are over; 0 if they only repeat the last. */
tare_status tare_sample_log_add(tare_sample_log *log, const tare_sample *sample,
                                double rate_span_s);

tare_resource_stats tare_sample_log_stats(const tare_sample_log *log, tare_resource resource);

#endif
