/* A timer's intervals in the Trace Event Format, which Perfetto and chrome://tracing open. */
#include <tare/timer.h>
#include <unistd.h>

#include "core/json/json_writer.h"

static void open_event(tare_json_writer *writer, const char *name, const char *phase)
{
    tare_json_open_one_line(writer, '{');
    tare_json_put_text(writer, "name", name);
    tare_json_put_text(writer, "ph", phase);
    /* The process's id keeps the traces of several ranks apart when they are merged. */
    tare_json_put_count(writer, "pid", (size_t)getpid());
    tare_json_put_count(writer, "tid", 1);
}

static void write_track_name(tare_json_writer *writer, const char *name)
{
    open_event(writer, "thread_name", "M");
    tare_json_open_member(writer, "args", '{');
    tare_json_put_text(writer, "name", name);
    tare_json_close(writer, '}');
    tare_json_close(writer, '}');
}

/* Both ends are rounded to nanoseconds, not the duration: a viewer takes neighbours that overlap
 * by one for badly nested. */
static void write_interval(tare_json_writer *writer, const tare_event *event, double *end_ns)
{
    double begin_ns = fmax(*end_ns, round(event->time_s * 1e9));

    *end_ns = fmax(begin_ns, round((event->time_s + event->duration_s) * 1e9));
    open_event(writer, event->name, "X");
    tare_json_put_number(writer, "ts", begin_ns / 1e3);
    tare_json_put_number(writer, "dur", (*end_ns - begin_ns) / 1e3);
    tare_json_close(writer, '}');
}

tare_status tare_timer_to_trace(char **out, tare_timer *timer)
{
    tare_json_writer writer = {0};
    const tare_event *event;
    double end_ns = 0;

    TARE_REQUIRE(out);
    *out = NULL;
    TARE_REQUIRE(timer);

    tare_json_open(&writer, '{');
    tare_json_open_member(&writer, "traceEvents", '[');
    write_track_name(&writer, tare_timer_device(timer));
    for (size_t i = 0; (event = tare_timer_event_at(timer, i)); i++)
        write_interval(&writer, event, &end_ns);
    tare_json_close(&writer, ']');
    tare_json_close(&writer, '}');
    tare_buffer_add(&writer.out, "\n");
    return tare_buffer_finish(out, &writer.out);
}
