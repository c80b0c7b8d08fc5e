/* Alerts, the rules that raise them, and the metrics that those are about. <tare/watch.h> applies
 * them to a running process. */
#ifndef TARE_ALERTS_H
#define TARE_ALERTS_H

#include <tare/base.h>

TARE_BEGIN_DECLS

typedef enum tare_alert_severity {
    TARE_ALERT_AUTOMATIC = 0, /* in a rule: by how far the limit is passed */
    TARE_ALERT_INFO = 1,
    TARE_ALERT_WARNING = 2,
    TARE_ALERT_ERROR = 3,
    TARE_ALERT_CRITICAL = 4
} tare_alert_severity;

/* "info", "warning", "error" or "critical". */
TARE_API const char *tare_alert_severity_name(tare_alert_severity severity);

typedef enum tare_condition {
    TARE_ABOVE = 0,
    TARE_BELOW = 1,
    TARE_SILENT = 2, /* no value has come for too long */
    TARE_FILLING = 3 /* steady growth will reach the limit soon */
} tare_condition;

typedef enum tare_alert_state {
    TARE_ALERT_FIRING = 0,
    TARE_ALERT_WORSENED = 1, /* only a forecast: once for each higher severity */
    TARE_ALERT_RECOVERED = 2
} tare_alert_state;

typedef enum tare_gauge_trend {
    TARE_TREND_STABLE = 0,
    TARE_TREND_INCREASING = 1,
    TARE_TREND_DECREASING = 2
} tare_gauge_trend;

typedef struct tare_alert {
    size_t size;
    tare_alert_state state;
    tare_condition condition;
    tare_alert_severity severity; /* a recovery is INFO */
    tare_gauge_trend trend;
    double time_s;     /* on the clock of the readings */
    double timestamp;  /* Unix seconds; NaN unless a watch raised it */
    double duration_s; /* since the breach began */
    double value, limit, slope_per_s;
    double seconds_left; /* for TARE_FILLING; otherwise NaN */
    char metric[256], unit[32], message[512];
} tare_alert;

/* Returns 0, or anything else if it failed to deal with the alert. */
typedef int tare_alert_handler(void *context, const tare_alert *alert);

/* One line without its newline, in the shape of calibrax's Alert. Release it with tare_free. */
TARE_API tare_status tare_alert_to_json(char **out, const tare_alert *alert);

typedef struct tare_rule {
    size_t size;
    const char *metric;
    tare_condition condition;
    double limit; /* in the metric's unit; for TARE_FILLING, zero is the metric's ceiling */
    /* How long a breach must last; by default, two readings in a row. For TARE_SILENT, how long a
     * silence may be; by default ten times the longest so far, and at least 30 s. */
    double for_s;
    bool at_once;    /* fire at the first reading instead */
    double within_s; /* how far TARE_FILLING looks ahead; default 1 h */
    tare_alert_severity severity;
} tare_rule;
#define TARE_RULE_INIT(metric)                                                      \
    {                                                                               \
        sizeof(tare_rule), metric, TARE_ABOVE, 0, 0, false, 0, TARE_ALERT_AUTOMATIC \
    }

typedef struct tare_gauge_def {
    size_t size;
    const char *name; /* at most 63 letters, digits and _ . / : -, beginning with a letter */
    const char *unit; /* default none */
    double ceiling;   /* what it cannot exceed, such as 100 for a utilisation; default none */
} tare_gauge_def;
#define TARE_GAUGE_DEF_INIT(name)             \
    {                                         \
        sizeof(tare_gauge_def), name, NULL, 0 \
    }

/* Where a metric stands. */
typedef struct tare_gauge {
    size_t size;
    const char *name, *unit; /* valid until the metric is defined again */
    size_t readings, recent; /* ever, and how many of them the next line covers */
    double latest, min, max, mean;
    tare_gauge_trend trend; /* over the last 30 s */
    double slope_per_s;
    /* If it has a TARE_FILLING rule and grows steadily: how fast, and when it meets that limit. */
    double growth_per_s, seconds_left;
    size_t firing; /* how many of its rules are */
} tare_gauge;
#define TARE_GAUGE_INIT                                                                        \
    {                                                                                          \
        sizeof(tare_gauge), NULL, NULL, 0, 0, NAN, NAN, NAN, NAN, TARE_TREND_STABLE, NAN, NAN, \
            NAN, 0                                                                             \
    }

typedef enum tare_health {
    TARE_HEALTH_GOOD = 0,
    TARE_HEALTH_DEGRADED = 1,
    TARE_HEALTH_CRITICAL = 2
} tare_health;

/* The runs of a recurring job, in constant memory. Zeroed, with `size` set, it has none. */
typedef struct tare_track_record {
    size_t size;
    size_t runs, failures;
    double mean_s, min_s, max_s; /* of the runs that succeeded, if any did */
    /* From the shares of all runs and of the last 20 that failed, and of the last 20 successes that
     * were slow. */
    tare_health health;
    uint32_t recent_failures, recent_slow; /* a bit for each run, the latest lowest */
    bool failing, slow;                    /* whether each alert stands */
} tare_track_record;
#define TARE_TRACK_RECORD_INIT                                                         \
    {                                                                                  \
        sizeof(tare_track_record), 0, 0, 0, 0, 0, TARE_HEALTH_GOOD, 0, 0, false, false \
    }

typedef struct tare_execution {
    size_t size;
    const char *name; /* of the job; at most 200 bytes */
    double seconds;
    bool failed;
    double baseline_s; /* a run that takes over 20% longer is slow; default none */
} tare_execution;
#define TARE_EXECUTION_INIT(name)                 \
    {                                             \
        sizeof(tare_execution), name, 0, false, 0 \
    }

/* Calls `handler` when the job turns slow or starts failing, and when it recovers. */
TARE_API tare_status tare_track_record_add(tare_track_record *record,
                                           const tare_execution *execution,
                                           tare_alert_handler *handler, void *context);

TARE_END_DECLS

#endif
