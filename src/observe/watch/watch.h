/* What the files of a watch share. Functions declared here need its lock held. */
#ifndef TARE_OBSERVE_WATCH_WATCH_H
#define TARE_OBSERVE_WATCH_WATCH_H

#include <pthread.h>
#include <tare/watch.h>

#include "core/base/array.h"
#include "core/base/buffer.h"
#include "core/base/seconds.h"
#include "observe/alert/alerter.h"
#include "observe/watch/handler_queue.h"

enum {
    TARE_KEPT_ALERTS = 1000,
    TARE_LONGEST_FEED_LINE = 4096
};

/* Gauges are defined in this order: one for each resource, other names for resources, fed ones. */
struct tare_watch {
    pthread_mutex_t control; /* keeps `monitor` from being replaced; taken before `lock` */
    pthread_mutex_t lock;
    int owner; /* the process that opened it */
    char *name;
    tare_watch_options options;
    double origin_s; /* the zero of the alerter's clock */
    tare_alerter alerter;
    size_t first_fed;
    tare_table charts; /* an even tare_downsampled_series for each metric that was fed */

    tare_monitor *monitor;
    bool sampling;
    double started_s, sampled_s;
    tare_forecast leak; /* the latest that was seen */
    double leak_seen_s;

    tare_list handlers; /* of tare_handler_queue */
    tare_handler_queue *inbox, *exporter;
    double exported_s;
    tare_list kept; /* of tare_alert; its second half is a ring */
    size_t alerts;

    char line[TARE_LONGEST_FEED_LINE + 1];
    size_t line_length, lines, bad_lines;
    char first_bad_line[320];
};

/* Takes the lock, unless `watch` is NULL or belongs to another process. */
tare_status tare_watch_enter(tare_watch *watch);
/* The same for `control`. */
tare_status tare_watch_take_control(tare_watch *watch);
/* Releases `lock`, and returns `status`. */
tare_status tare_watch_leave(tare_watch *watch, tare_status status);

static inline double tare_watch_now_s(const tare_watch *watch)
{
    return tare_now_s() - watch->origin_s;
}

static inline tare_gauge_state *tare_watch_gauge(const tare_watch *watch, size_t index)
{
    return tare_table_at(&watch->alerter.gauges, index);
}

tare_status tare_watch_define_builtins(tare_watch *watch);
void tare_watch_observe_resources(tare_watch *watch, const double *values);
/* Whether the name is free for a metric that is fed in. */
bool tare_watch_is_fed(const tare_watch *watch, const char *name);
/* The resource behind a gauge, or TARE_RESOURCE_COUNT for a fed one. */
tare_resource tare_watch_source_of(const tare_watch *watch, size_t index);

/* The growth of memory, if it was steady a moment ago. */
tare_forecast tare_watch_leak(const tare_watch *watch);
tare_watch_counts tare_watch_count_all(const tare_watch *watch);
void tare_watch_add_warnings(tare_buffer *lines, const tare_watch *watch);
/* Posts the Prometheus text, if anyone wants it. */
void tare_watch_export(tare_watch *watch);

/* This one takes the lock itself. */
tare_status tare_watch_add_recipient(tare_watch *watch, tare_recipient recipient);

#endif
