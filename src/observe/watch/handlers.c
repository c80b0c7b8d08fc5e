/* Callbacks and logs, and the handlers' delivery counts. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/file.h"
#include "core/base/options.h"
#include "observe/watch/watch.h"

tare_status tare_watch_add_recipient(tare_watch *watch, tare_recipient recipient)
{
    tare_handler_queue *queue;
    tare_status status = tare_watch_enter(watch);
    if (status != TARE_OK) {
        recipient.release(recipient.state);
        return status;
    }

    status = tare_queue_open(&queue, recipient, watch->options.queue_length);
    if (status == TARE_OK)
        status = tare_list_push(&watch->handlers, queue, tare_queue_close);
    return tare_watch_leave(watch, status);
}

static tare_status call_back(void *state, const void *alert, const atomic_bool *abandoned)
{
    const tare_listener *listener = state;
    int result = listener->handler(listener->context, alert);

    (void)abandoned;
    return result ? tare_fail(TARE_ERR_WORKLOAD, "the callback returned %d", result) : TARE_OK;
}

tare_status tare_watch_add_handler(tare_watch *watch, tare_alert_handler *handler, void *context)
{
    TARE_REQUIRE(handler);
    tare_listener *listener = malloc(sizeof *listener);
    if (!listener)
        return tare_fail_memory();

    *listener = (tare_listener){handler, context};
    return tare_watch_add_recipient(watch, (tare_recipient){call_back, free, listener});
}

/* One write a line, so that several jobs can share a log. */
static tare_status append_to_log(void *state, const void *alert, const atomic_bool *abandoned)
{
    char *line;

    (void)abandoned;
    TARE_TRY(tare_alert_to_json(&line, alert));
    size_t length = strlen(line);
    line[length] = '\n';
    tare_status status = TARE_OK;
    if (!tare_write_all(*(int *)state, line, length + 1))
        status = tare_fail(TARE_ERR_SYSTEM, "cannot write to the log: %s", strerror(errno));
    free(line);
    return status;
}

static void close_log(void *state)
{
    close(*(int *)state);
    free(state);
}

tare_status tare_watch_add_log(tare_watch *watch, const char *path)
{
    TARE_REQUIRE(path);
    /* A pipe that nobody reads must fail here, not hang. */
    int file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_NONBLOCK | O_CLOEXEC, 0666);
    if (file < 0)
        return tare_fail(TARE_ERR_SYSTEM, "%s: cannot write: %s", path, strerror(errno));

    int *state = malloc(sizeof *state);
    if (!state) {
        close(file);
        return tare_fail_memory();
    }
    fcntl(file, F_SETFL, O_APPEND);
    *state = file;
    return tare_watch_add_recipient(watch, (tare_recipient){append_to_log, close_log, state});
}

tare_watch_counts tare_watch_count_all(const tare_watch *watch)
{
    tare_watch_counts counts = TARE_WATCH_COUNTS_INIT;

    counts.alerts = watch->alerts;
    counts.dropped = watch->inbox ? tare_queue_count(watch->inbox).dropped : 0;
    for (size_t i = 0; i < watch->handlers.count; i++) {
        tare_queue_counts tally = tare_queue_count(watch->handlers.items[i]);
        counts.dropped += tally.dropped;
        counts.failed += tally.failed;
    }
    return counts;
}

tare_status tare_watch_count(tare_watch_counts *out, tare_watch *watch)
{
    TARE_REQUIRE(out);
    TARE_TRY(tare_watch_enter(watch));

    tare_watch_counts counts = tare_watch_count_all(watch);
    return tare_watch_leave(watch, tare_options_fill(out, &counts));
}
