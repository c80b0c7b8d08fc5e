#include "observe/watch/watch.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/options.h"

enum {
    DEFAULT_QUEUE_LENGTH = 256,
    LONGEST_HISTORY = 100000,
    LONGEST_QUEUE = 1 << 20
};

static const double default_patience_s = 5, export_period_s = 1;

static tare_status check_owner(const tare_watch *watch)
{
    if (!watch)
        return tare_fail(TARE_ERR_ARGUMENT, "the watch is NULL");
    if (watch->owner != getpid())
        return tare_fail(TARE_ERR_ARGUMENT, "a watch cannot be used in the child of a fork");
    return TARE_OK;
}

tare_status tare_watch_enter(tare_watch *watch)
{
    TARE_TRY(check_owner(watch));
    pthread_mutex_lock(&watch->lock);
    return TARE_OK;
}

tare_status tare_watch_take_control(tare_watch *watch)
{
    TARE_TRY(check_owner(watch));
    pthread_mutex_lock(&watch->control);
    return TARE_OK;
}

tare_status tare_watch_leave(tare_watch *watch, tare_status status)
{
    pthread_mutex_unlock(&watch->lock);
    return status;
}

/* The first alerts say how trouble began, and the last how it ended. */
static void keep(tare_watch *watch, const tare_alert *alert)
{
    const size_t half = TARE_KEPT_ALERTS / 2;
    tare_alert *slot =
        tare_list_at(&watch->kept, watch->alerts < TARE_KEPT_ALERTS ? watch->alerts
                                                                    : half + watch->alerts % half);

    watch->alerts++;
    if (!slot && tare_list_push(&watch->kept, slot = malloc(sizeof *slot), free) != TARE_OK)
        return;
    *slot = *alert;
}

static int dispatch(void *context, const tare_alert *raised)
{
    tare_watch *watch = context;
    tare_alert alert = *raised;

    alert.timestamp = tare_seconds(CLOCK_REALTIME);
    keep(watch, &alert);
    for (size_t i = 0; i < watch->handlers.count; i++)
        tare_queue_post(watch->handlers.items[i], &alert, sizeof alert);
    if (watch->inbox)
        tare_queue_post(watch->inbox, &alert, sizeof alert);
    return 0;
}

static tare_status open_parts(tare_watch *watch, const tare_watch_options *given)
{
    tare_watch_options *options = &watch->options;

    TARE_TRY(tare_options_copy(options, sizeof *options, given));
    if (options->queue_length > LONGEST_QUEUE || !(options->patience_s >= 0))
        return tare_fail(TARE_ERR_ARGUMENT,
                         "a watch needs a queue of at most %d, and patience that is not negative",
                         LONGEST_QUEUE);
    if (options->history > LONGEST_HISTORY)
        return tare_fail(TARE_ERR_ARGUMENT, "a watch keeps at most %d readings of a metric",
                         LONGEST_HISTORY);
    watch->alerter.history = options->history;
    options->queue_length = options->queue_length ? options->queue_length : DEFAULT_QUEUE_LENGTH;
    options->patience_s = options->patience_s > 0 ? options->patience_s : default_patience_s;
    options->name = watch->name = strdup(options->name ? options->name : "watch");
    if (!watch->name)
        return tare_fail_memory();
    if (options->inbox)
        TARE_TRY(tare_queue_open(&watch->inbox, (tare_recipient){0}, options->queue_length));
    watch->alerter.listener = (tare_listener){dispatch, watch};
    return tare_watch_define_builtins(watch);
}

tare_status tare_watch_open(tare_watch **out, const tare_watch_options *options)
{
    TARE_REQUIRE(out);
    tare_watch *watch = *out = calloc(1, sizeof *watch);
    if (!watch)
        return tare_fail_memory();

    pthread_mutex_init(&watch->control, NULL);
    pthread_mutex_init(&watch->lock, NULL);
    watch->owner = getpid();
    watch->origin_s = tare_now_s();
    watch->leak_seen_s = -INFINITY;
    tare_status status = open_parts(watch, options);
    if (status != TARE_OK) {
        tare_watch_close(watch);
        *out = NULL;
    }
    return status;
}

void tare_watch_close(tare_watch *watch)
{
    if (!watch || watch->owner != getpid())
        return;

    tare_monitor_close(watch->monitor);
    tare_list_clear(&watch->handlers, tare_queue_close);
    tare_queue_close(watch->inbox);
    tare_queue_close(watch->exporter);
    tare_alerter_clear(&watch->alerter);
    tare_table_clear(&watch->charts, free);
    tare_list_clear(&watch->kept, free);
    pthread_mutex_destroy(&watch->control);
    pthread_mutex_destroy(&watch->lock);
    free(watch->name);
    free(watch);
}

static void on_sample(void *context, double time_s, const double *values)
{
    tare_watch *watch = context;

    (void)time_s;
    pthread_mutex_lock(&watch->lock);
    watch->sampled_s = tare_watch_now_s(watch);
    tare_watch_observe_resources(watch, values);
    if (watch->sampled_s - watch->exported_s >= export_period_s)
        tare_watch_export(watch);
    pthread_mutex_unlock(&watch->lock);
}

static void set_sampling(tare_watch *watch, bool sampling)
{
    watch->sampling = sampling;
    if (watch->inbox)
        tare_queue_set_idle(watch->inbox, !sampling);
}

/* Returns the monitor that it displaces. Time spent stopped does not count as silence. */
static tare_monitor *begin_sampling(tare_watch *watch, tare_monitor *monitor)
{
    pthread_mutex_lock(&watch->lock);
    tare_monitor *previous = watch->monitor;
    watch->monitor = monitor;
    watch->started_s = tare_watch_now_s(watch);
    watch->exported_s = -INFINITY;
    for (size_t i = 0; tare_watch_gauge(watch, i); i++)
        tare_watch_gauge(watch, i)->last_s = watch->started_s;
    set_sampling(watch, true);
    pthread_mutex_unlock(&watch->lock);
    return previous;
}

static tare_status start(tare_watch *watch, const tare_monitor_options *options)
{
    tare_monitor_options chosen = TARE_MONITOR_OPTIONS_INIT;
    tare_monitor *monitor;
    TARE_TRY(tare_options_copy(&chosen, sizeof chosen, options));
    TARE_TRY(tare_watch_enter(watch));
    TARE_TRY(tare_watch_leave(
        watch, watch->sampling ? tare_fail(TARE_ERR_ARGUMENT, "the watch has started") : TARE_OK));

    chosen.on_sample = on_sample;
    chosen.context = watch;
    TARE_TRY(tare_monitor_open(&monitor, &chosen));
    tare_monitor_close(begin_sampling(watch, monitor));
    tare_status status = tare_monitor_start(monitor);
    if (status == TARE_OK)
        return TARE_OK;
    pthread_mutex_lock(&watch->lock);
    set_sampling(watch, false);
    return tare_watch_leave(watch, status);
}

tare_status tare_watch_start(tare_watch *watch, const tare_monitor_options *options)
{
    TARE_TRY(tare_watch_take_control(watch));

    tare_status status = start(watch, options);
    pthread_mutex_unlock(&watch->control);
    return status;
}

static tare_handler_queue *handler_at(tare_watch *watch, size_t index)
{
    pthread_mutex_lock(&watch->lock);
    tare_handler_queue *handler = tare_list_at(&watch->handlers, index);
    pthread_mutex_unlock(&watch->lock);
    return handler;
}

tare_status tare_watch_stop(tare_watch *watch)
{
    TARE_REQUIRE(watch);
    if (watch->owner != getpid())
        return TARE_OK;

    pthread_mutex_lock(&watch->control);
    tare_status status = watch->sampling ? tare_monitor_stop(watch->monitor) : TARE_OK;
    double deadline_s = tare_now_s() + watch->options.patience_s;
    tare_handler_queue *queue;
    for (size_t i = 0; (queue = handler_at(watch, i)); i++)
        tare_queue_drain(queue, deadline_s);

    pthread_mutex_lock(&watch->lock);
    set_sampling(watch, false);
    tare_watch_export(watch);
    queue = watch->exporter;
    pthread_mutex_unlock(&watch->lock);
    pthread_mutex_unlock(&watch->control);
    if (queue)
        tare_queue_drain(queue, tare_now_s() + watch->options.patience_s);
    return status;
}

tare_monitor *tare_watch_monitor(tare_watch *watch)
{
    return watch ? watch->monitor : NULL;
}

tare_alert *tare_watch_take(tare_watch *watch, double timeout_s)
{
    if (!watch || watch->owner != getpid() || !watch->inbox)
        return NULL;
    return tare_queue_take(watch->inbox, timeout_s);
}
