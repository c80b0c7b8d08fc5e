/* A command's metrics beyond its time: peak memory, and the numbers that it prints or writes. */
#ifndef TARE_MEASURE_RUNNER_COMMAND_METRICS_H
#define TARE_MEASURE_RUNNER_COMMAND_METRICS_H

#include <regex.h>
#include <stdio.h>
#include <sys/stat.h>

#include "measure/runner/subject.h"

typedef struct tare_reported_metric {
    tare_subject_metric *metric;
    regex_t pattern;
    struct stat file_before; /* zeroed if there was none */
    tare_doubles values;
} tare_reported_metric;

typedef enum tare_metric_use {
    TARE_METRICS_KEEP,
    TARE_METRICS_CHECK, /* in a warm-up */
    TARE_METRICS_SKIP   /* a program that times itself would count the other sides' turns */
} tare_metric_use;

/* A zeroed one is closed. */
typedef struct tare_command_metrics {
    tare_subject *subject;
    const char *directory;
    tare_reported_metric *reported;
    size_t reported_count;
    FILE *capture; /* takes standard output and error, if a pattern is for those */
} tare_command_metrics;

/* Gives the subject the session's metrics, and peak memory. Close it also after a failure. */
tare_status tare_command_metrics_open(tare_command_metrics *self, tare_subject *subject,
                                      const char *directory);
void tare_command_metrics_close(tare_command_metrics *self);

/* Before each run. */
tare_status tare_command_metrics_prepare(tare_command_metrics *self);
/* After it: sets the `latest` of each reported metric, and the others' to NaN. */
tare_status tare_command_metrics_read(tare_command_metrics *self, tare_metric_use use);
/* Sets the `latest` of the metrics that tare measures. */
void tare_command_metrics_measure(tare_command_metrics *self, double cpu_s, double peak_rss_bytes);

/* Copies what the latest run printed into the capture. */
void tare_command_metrics_echo(const tare_command_metrics *self, int descriptor);
/* The end of that, for an error. */
void tare_command_metrics_tail(char *out, size_t size, const tare_command_metrics *self);

/* Adds the reported metrics to the subject's Point. */
tare_status tare_command_metrics_describe(const tare_command_metrics *self);

#endif
