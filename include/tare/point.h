/* A Point is one measured thing, identified by its name, scenario and tags. It belongs to a Run.
 *
 * Records are copied in. Those handed back belong to the Point and stay valid until they are
 * replaced. A lookup gives NULL for an unknown name, and an _at function past the last item. */
#ifndef TARE_POINT_H
#define TARE_POINT_H

#include <tare/map.h>

TARE_BEGIN_DECLS

typedef struct tare_point tare_point;

typedef enum tare_outcome {
    TARE_OUTCOME_OK = 0,
    TARE_OUTCOME_FAILED = 1,
    TARE_OUTCOME_SKIPPED = 2
} tare_outcome;

typedef struct tare_point_info {
    size_t size;
    const char *name, *scenario;
    tare_outcome status;
    const char *reason; /* why it failed or was skipped, or NULL */
} tare_point_info;
#define TARE_POINT_INFO_INIT                                       \
    {                                                              \
        sizeof(tare_point_info), NULL, NULL, TARE_OUTCOME_OK, NULL \
    }

TARE_API const tare_point_info *tare_point_get_info(const tare_point *point);
TARE_API tare_status tare_point_set_info(tare_point *point, const tare_point_info *info);

TARE_API tare_map *tare_point_tags(const tare_point *point);
/* How it was measured: clock, cache mode, pinning. Conflicting conditions are not comparable. */
TARE_API tare_map *tare_point_conditions(const tare_point *point);
/* For each metric that could not be read, the reason. */
TARE_API tare_map *tare_point_unavailable(const tare_point *point);

typedef struct tare_metric {
    size_t size;
    const char *name;
    double value;
    double lower, upper, confidence;
    double stddev;
    size_t n;               /* how many samples were taken, kept or not; 0 if unknown */
    const double *samples;  /* in the order measured, or NULL */
    const uint32_t *blocks; /* the process or source run of each sample, or NULL */
    size_t sample_count;
} tare_metric;
#define TARE_METRIC_INIT                                                     \
    {                                                                        \
        sizeof(tare_metric), NULL, NAN, NAN, NAN, NAN, NAN, 0, NULL, NULL, 0 \
    }

/* A value that is not finite lists the metric as unavailable instead. */
TARE_API tare_status tare_point_set_metric(tare_point *point, const tare_metric *metric);
/* Stores the samples with their mean, its 95% interval and their deviation. */
TARE_API tare_status tare_point_set_samples(tare_point *point, const char *name,
                                            const double *samples, size_t count);
TARE_API const tare_metric *tare_point_metric(const tare_point *point, const char *name);
TARE_API const tare_metric *tare_point_metric_at(const tare_point *point, size_t index);

typedef struct tare_series {
    size_t size;
    const char *name, *unit;
    const double *times;  /* seconds from the start of the measurement */
    const double *values; /* NaN marks a gap */
    size_t count;
} tare_series;
#define TARE_SERIES_INIT                               \
    {                                                  \
        sizeof(tare_series), NULL, NULL, NULL, NULL, 0 \
    }

TARE_API tare_status tare_point_set_series(tare_point *point, const tare_series *series);
TARE_API const tare_series *tare_point_series_at(const tare_point *point, size_t index);

typedef enum tare_event_kind {
    TARE_EVENT_INTERVAL = 0,
    TARE_EVENT_ALERT = 1
} tare_event_kind;

typedef struct tare_event {
    size_t size;
    tare_event_kind kind;
    const char *name; /* of the interval, or of the metric that raised the alert */
    double time_s, duration_s;
    const char *severity, *message; /* or NULL */
    double value, threshold;
} tare_event;
#define TARE_EVENT_INIT                                                               \
    {                                                                                 \
        sizeof(tare_event), TARE_EVENT_INTERVAL, NULL, NAN, NAN, NULL, NULL, NAN, NAN \
    }

TARE_API tare_status tare_point_add_event(tare_point *point, const tare_event *event);
TARE_API const tare_event *tare_point_event_at(const tare_point *point, size_t index);

/* A warning about the measurement, and what to do about it. */
TARE_API tare_status tare_point_add_warning(tare_point *point, const char *text);
TARE_API const char *tare_point_warning_at(const tare_point *point, size_t index);

TARE_END_DECLS

#endif
