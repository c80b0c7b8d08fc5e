/* A monitor with alerts: it samples a process tree, takes metrics that the program feeds in, and
 * hands alerts to handlers, each on a thread of its own behind a bounded queue.
 *
 * Any thread may use a watch, but start, stop and close it from one at a time, and not from a
 * handler. In the child of a fork, stopping and closing do nothing and other calls fail. */
#ifndef TARE_WATCH_H
#define TARE_WATCH_H

#include <tare/alerts.h>
#include <tare/monitor.h>

TARE_BEGIN_DECLS

/* Names the pipe that `tare watch` reads metrics from. */
#define TARE_FEED_VARIABLE "TARE_METRICS"

/* Sends a value to the `tare watch` that runs this program, and never waits. Gives
 * TARE_ERR_UNAVAILABLE if there is none, which a program may well ignore. */
TARE_API tare_status tare_feed(const char *metric, double value);

typedef struct tare_watch tare_watch;

typedef struct tare_watch_options {
    size_t size;
    const char *name;    /* of the Point, and a label in Prometheus text; default "watch" */
    size_t queue_length; /* alerts that may wait for a handler; default 256. The oldest gives way */
    double patience_s;   /* how long stopping waits for the handlers; default 5 */
    bool inbox;          /* also queue alerts for tare_watch_take */
    size_t history;      /* the readings that a tare_gauge covers; default 100, at most 100,000 */
} tare_watch_options;
#define TARE_WATCH_OPTIONS_INIT                          \
    {                                                    \
        sizeof(tare_watch_options), NULL, 0, 0, false, 0 \
    }

/* It has no rules yet. It knows every resource, their short names (`memory`, `cpu`, `gpu_memory`),
 * calibrax's names for them, and `throughput`, `step_time` and `loss` to be fed. */
TARE_API tare_status tare_watch_open(tare_watch **out, const tare_watch_options *options);
/* A callback that still hangs is left behind, so its context must stay valid until it returns. */
TARE_API void tare_watch_close(tare_watch *watch);

/* Declares a metric to be fed. Defining one again keeps its readings and rules. A watch holds 256
 * metrics with 16 rules each, in memory that does not grow with time. */
TARE_API tare_status tare_watch_define(tare_watch *watch, const tare_gauge_def *def);

/* Replaces any rule of the same metric, condition and severity. An unknown metric is an error. A
 * lower limit on a fed metric also brings a TARE_SILENT rule, since a job that hangs reports no
 * low throughput. */
TARE_API tare_status tare_watch_set_rule(tare_watch *watch, const tare_rule *rule);
/* The same from text, in one of these forms:
 *     memory > 2GiB [for 10s]        throughput < 100 [for 10s]        throughput silent [for 1min]
 *     memory full [within 1h] [for 10s]            queue reaches 5000 [within 1h] [for 10s]
 * Each may end in "as SEVERITY". A limit in % on a metric of another unit is of its ceiling. */
TARE_API tare_status tare_watch_parse_rule(tare_watch *watch, const char *text);

/* In the order defined. False past the last. */
TARE_API bool tare_watch_gauge_at(tare_gauge *out, tare_watch *watch, size_t index);

TARE_API tare_status tare_watch_add_handler(tare_watch *watch, tare_alert_handler *handler,
                                            void *context);
/* Appends a line of JSON for each alert. */
TARE_API tare_status tare_watch_add_log(tare_watch *watch, const char *path);
/* Has /bin/sh run the line for each alert, for at most 30 s, with that JSON on standard input and
 * its fields in TARE_ALERT_* variables. What it prints goes to standard error. */
TARE_API tare_status tare_watch_add_command(tare_watch *watch, const char *command_line);
/* Replaces the file with the metrics in Prometheus's text format: now, at most once a second while
 * sampling, and on stopping. */
TARE_API tare_status tare_watch_add_prometheus(tare_watch *watch, const char *path);

/* The options' callback is not used. Starting again keeps rules, readings and standing alerts. */
TARE_API tare_status tare_watch_start(tare_watch *watch, const tare_monitor_options *options);
TARE_API tare_status tare_watch_stop(tare_watch *watch);
/* That of the latest start, or NULL. Valid until the next. */
TARE_API tare_monitor *tare_watch_monitor(tare_watch *watch);

/* A new name defines a metric. One that is being sampled is refused. A value that is not finite,
 * such as a loss that has diverged, breaks upper and lower limits alike. */
TARE_API tare_status tare_watch_feed(tare_watch *watch, const char *metric, double value);
/* The next piece of a stream of lines such as "loss 0.3" or "loss=0.3 throughput=120", each of at
 * most 4096 bytes. Lines that cannot be read become a warning, not a failure. */
TARE_API tare_status tare_watch_feed_text(tare_watch *watch, const char *bytes, size_t length);

/* The oldest alert in the inbox, to release with tare_free. While the watch is sampling, it waits
 * up to `timeout_s` for one. NULL if there is none. */
TARE_API tare_alert *tare_watch_take(tare_watch *watch, double timeout_s);

typedef struct tare_watch_counts {
    size_t size;
    size_t alerts;
    size_t dropped, failed; /* deliveries, summed over the handlers and the inbox */
} tare_watch_counts;
#define TARE_WATCH_COUNTS_INIT             \
    {                                      \
        sizeof(tare_watch_counts), 0, 0, 0 \
    }

TARE_API tare_status tare_watch_count(tare_watch_counts *out, tare_watch *watch);

/* These return text to release with tare_free. A warning a line: rules that cannot fire, handlers
 * that failed, input that was not understood. */
TARE_API tare_status tare_watch_warnings(char **out, tare_watch *watch);
/* A few lines with a sparkline for each main metric, to redraw on a terminal. */
TARE_API tare_status tare_watch_dashboard(char **out, tare_watch *watch, bool color);
/* The latest values on one line, for a log. */
TARE_API tare_status tare_watch_status_line(char **out, tare_watch *watch);

/* Adds the monitor's Point, with the fed metrics, the alerts as events (the first and the last
 * 500), any forecast and the warnings. `out` may be NULL. */
TARE_API tare_status tare_run_add_watch(tare_point **out, tare_run *run, tare_watch *watch);

TARE_END_DECLS

#endif
