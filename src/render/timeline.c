#include "render/timeline.h"

#include <string.h>

#include "core/base/number.h"
#include "render/grid.h"
#include "render/sparkline.h"

enum {
    BARS = 30,
    MOST_ALERTS = 20,
    LINE_WIDTH = 96
};

tare_quantity tare_say_clock(double seconds)
{
    tare_quantity out = {""};
    if (!(seconds >= 0 && seconds < 1e12))
        return out;

    long whole = (long)seconds;
    if (whole < 3600)
        tare_format(out.text, sizeof out.text, "%ld:%02ld", whole / 60, whole % 60);
    else
        tare_format(out.text, sizeof out.text, "%ld:%02ld:%02ld", whole / 3600, whole / 60 % 60,
                    whole % 60);
    return out;
}

void tare_add_time_sparkline(tare_buffer *out, const tare_series *series, double from_s,
                             double to_s)
{
    bool peaks = series->unit && strcmp(series->unit, "B") == 0;
    double heights[BARS] = {0}, counts[BARS] = {0};
    size_t first = BARS, end = 0;

    for (size_t i = 0; i < series->count; i++) {
        double value = series->values[i], place = (series->times[i] - from_s) / (to_s - from_s);
        if (!isfinite(value) || !(place >= 0))
            continue;
        size_t bar = (size_t)fmin(BARS - 1, BARS * place);
        double share = 1 / ++counts[bar];
        heights[bar] =
            peaks ? fmax(heights[bar], value) : heights[bar] * (1 - share) + value * share;
        first = bar < first ? bar : first;
        end = bar < end ? end : bar + 1;
    }
    for (size_t bar = first + 1; bar < end; bar++)
        heights[bar] = counts[bar] > 0 ? heights[bar] : heights[bar - 1];
    tare_buffer_repeat(out, " ", first);
    if (first < end) {
        tare_add_sparkline(out, heights + first, end - first, &(tare_changes){0});
        tare_buffer_repeat(out, " ", BARS - end);
    }
}

typedef struct range {
    double low, high;
} range;

static range widened(range known, const double *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        known = (range){fmin(known.low, values[i]), fmax(known.high, values[i])};
    return known;
}

/* Series that never moved share a line. */
static void write_constants(tare_screen *screen, const tare_point *point)
{
    const tare_series *series;
    tare_buffer line = {0};

    for (size_t i = 0; (series = tare_point_series_at(point, i)); i++) {
        range seen = widened((range){NAN, NAN}, series->values, series->count);
        if (seen.low != seen.high)
            continue;
        tare_quantity value = tare_format_quantity(seen.low, series->unit);
        if (line.length + strlen(series->name) + strlen(value.text) > LINE_WIDTH)
            tare_screen_take_line(screen, TARE_DIM, &line);
        tare_buffer_printf(&line, "%s%s %s", line.length ? ", " : "  throughout: ", series->name,
                           value.text);
    }
    tare_screen_take_line(screen, TARE_DIM, &line);
}

static void write_series(tare_screen *screen, const tare_point *point)
{
    const tare_series *series;
    range times = {NAN, NAN};
    tare_buffer bars = {0};
    tare_grid grid = {0};
    char axis[96];

    for (size_t i = 0; (series = tare_point_series_at(point, i)); i++)
        times = widened(times, series->times, series->count);
    for (size_t i = 0; (series = tare_point_series_at(point, i)); i++) {
        range seen = widened((range){NAN, NAN}, series->values, series->count);
        if (!(seen.low < seen.high))
            continue;
        if (grid.columns == 0) {
            tare_format(axis, sizeof axis, "over %s",
                        tare_format_quantity(times.high - times.low, "s").text);
            tare_buffer_add(&screen->out, "\n");
            tare_grid_column(&grid, TARE_ALIGN_LEFT, "  series");
            tare_grid_column(&grid, TARE_ALIGN_LEFT, axis);
            tare_grid_column(&grid, TARE_ALIGN_RIGHT, "lowest");
            tare_grid_column(&grid, TARE_ALIGN_RIGHT, "highest");
        }
        tare_grid_printf(&grid, TARE_PLAIN, "  %s", series->name);
        tare_add_time_sparkline(&bars, series, times.low, times.high);
        tare_grid_take(&grid, TARE_CYAN, &bars);
        tare_grid_add(&grid, TARE_PLAIN, tare_format_quantity(seen.low, series->unit).text);
        tare_grid_add(&grid, TARE_PLAIN, tare_format_quantity(seen.high, series->unit).text);
    }
    if (grid.columns > 0)
        tare_grid_write(screen, &grid);
}

static void write_alert(tare_screen *screen, const tare_event *alert)
{
    const char *severity = alert->severity ? alert->severity : "alert";
    size_t width = tare_text_width(severity);

    tare_buffer_printf(&screen->out, "  %7s  ", tare_say_clock(alert->time_s).text);
    tare_screen_add(screen,
                    strcmp(severity, "info") == 0      ? TARE_CYAN
                    : strcmp(severity, "warning") == 0 ? TARE_YELLOW
                                                       : TARE_RED,
                    severity);
    tare_buffer_repeat(&screen->out, " ", width < 10 ? 10 - width : 1);
    tare_screen_add(screen, TARE_PLAIN, alert->message ? alert->message : alert->name);
    tare_buffer_add(&screen->out, "\n");
}

static void write_events(tare_screen *screen, const tare_point *point)
{
    const tare_event *event;
    size_t alerts = 0, intervals = 0, seen = 0;
    tare_buffer line = {0};

    for (size_t i = 0; (event = tare_point_event_at(point, i)); i++)
        ++*(event->kind == TARE_EVENT_ALERT ? &alerts : &intervals);
    if (intervals > 0)
        tare_buffer_printf(&line, "  %zu interval%s", intervals, intervals == 1 ? "" : "s");
    tare_screen_take_line(screen, TARE_DIM, &line);
    if (alerts > 0)
        tare_buffer_printf(&screen->out, "\n  %zu alert%s\n", alerts, alerts == 1 ? "" : "s");
    for (size_t i = 0; (event = tare_point_event_at(point, i)); i++) {
        if (event->kind != TARE_EVENT_ALERT)
            continue;
        if (++seen <= MOST_ALERTS / 2 || alerts - seen < MOST_ALERTS / 2)
            write_alert(screen, event);
        else if (seen == MOST_ALERTS / 2 + 1)
            tare_buffer_printf(&screen->out, "  %7s  %zu more\n", "...", alerts - MOST_ALERTS);
    }
}

void tare_write_timeline(tare_screen *screen, const tare_point *point)
{
    write_series(screen, point);
    write_constants(screen, point);
    write_events(screen, point);
}
