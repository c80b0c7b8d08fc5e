#include "render/point_text.h"

#include <string.h>
#include <tare/stats.h>
#include <tare/units.h>

#include "core/model/builtins.h"
#include "render/label.h"
#include "render/timeline.h"

enum {
    MOST_ALIKE = 3,
    WIDEST_NAME = 40,
    VALUE_WIDTH = 22,
    LINE_WIDTH = 96
};

static void pad(tare_buffer *out, const char *text, size_t width)
{
    size_t used = text ? tare_text_width(text) : 0;

    tare_buffer_repeat(out, " ", used < width ? width - used : 1);
}

static void begin_line(tare_screen *screen, const char *name, size_t width)
{
    tare_buffer_add(&screen->out, "  ");
    tare_add_escaped(&screen->out, name);
    pad(&screen->out, name, width + 2);
}

/* "± 0.4%" where that is faithful, and the bounds themselves where not. */
static void add_uncertainty(tare_buffer *out, const tare_metric *metric, const char *unit)
{
    double below = metric->value - metric->lower, above = metric->upper - metric->value;
    double share = 100 * fmax(below, above) / fabs(metric->value);

    if (isnan(below) || isnan(above))
        return;
    if (below >= 0 && above >= 0 && fabs(above - below) <= 0.2 * (above + below) && share < 1000)
        tare_buffer_printf(out, " ± %.*f%%", share < 0.095 ? 2 : share < 9.95, share);
    else
        tare_buffer_printf(out, " (%s to %s)", tare_format_quantity(metric->lower, unit).text,
                           tare_format_quantity(metric->upper, unit).text);
}

static void write_metric(tare_screen *screen, const tare_metric *metric, const char *unit,
                         size_t name_width)
{
    const tare_quantity value = tare_format_quantity(metric->value, unit);
    tare_buffer text = {0};
    tare_summary summary;

    begin_line(screen, metric->name, name_width);
    tare_screen_add(screen, TARE_BOLD, value.text);
    add_uncertainty(&text, metric, unit);
    if (metric->sample_count > 1 &&
        tare_summarize(&summary, metric->samples, metric->sample_count) == TARE_OK) {
        pad(&text, text.text,
            VALUE_WIDTH - (size_t)fmin(VALUE_WIDTH, (double)tare_text_width(value.text)));
        tare_screen_take(screen, TARE_PLAIN, &text);
        tare_buffer_printf(&text, "median %s, %s to %s, n=%zu",
                           tare_format_quantity(summary.median, unit).text,
                           tare_format_quantity(summary.min, unit).text,
                           tare_format_quantity(summary.max, unit).text, summary.count);
        tare_screen_take(screen, TARE_DIM, &text);
    }
    tare_screen_take(screen, TARE_PLAIN, &text);
    tare_buffer_add(&screen->out, "\n");
}

/* Background, which shares a line with its like. */
static bool is_minor(const tare_run *run, const tare_metric *metric)
{
    const tare_metric_def *def = tare_run_metric_def(run, metric->name);

    return def && def->direction == TARE_DIRECTION_INFO &&
           def->priority == TARE_PRIORITY_SECONDARY && isnan(metric->lower);
}

static void write_minor_metrics(tare_screen *screen, const tare_run *run, const tare_point *point)
{
    const tare_metric *metric;
    tare_buffer line = {0};

    for (size_t i = 0; (metric = tare_point_metric_at(point, i)); i++) {
        if (!is_minor(run, metric))
            continue;
        tare_quantity value = tare_format_quantity(metric->value, tare_unit_in(run, metric->name));
        if (line.length + strlen(metric->name) + strlen(value.text) > LINE_WIDTH)
            tare_screen_take_line(screen, TARE_DIM, &line);
        tare_buffer_printf(&line, "%s%s %s", line.length ? ", " : "  ", metric->name, value.text);
    }
    tare_screen_take_line(screen, TARE_DIM, &line);
}

/* Neighbours with one cause, such as a missing GPU, share a line. */
static void write_unavailable(tare_screen *screen, const tare_map *unavailable, size_t width)
{
    const char *name, *other;

    for (size_t i = 0, alike; (name = tare_map_key_at(unavailable, i)); i += alike) {
        const char *reason = tare_map_get(unavailable, name);
        for (alike = 1; (other = tare_map_key_at(unavailable, i + alike)) &&
                        strcmp(tare_map_get(unavailable, other), reason) == 0;)
            alike++;
        alike = alike > MOST_ALIKE ? alike : 1;
        begin_line(screen, name, width);
        if (alike > 1)
            tare_buffer_printf(&screen->out, "and %zu more ", alike - 1);
        tare_screen_add(screen, TARE_YELLOW, "unavailable: ");
        tare_screen_add_lines(screen, reason, 4);
    }
}

static size_t widen(size_t width, const char *name)
{
    size_t needed = tare_text_width(name);

    return needed > width && needed <= WIDEST_NAME ? needed : width;
}

static size_t name_column_width(const tare_run *run, const tare_point *point)
{
    const tare_metric *metric;
    const char *name;
    size_t width = 0;

    for (size_t i = 0; (metric = tare_point_metric_at(point, i)); i++)
        width = is_minor(run, metric) ? width : widen(width, metric->name);
    for (size_t i = 0; (name = tare_map_key_at(tare_point_unavailable(point), i)); i++)
        width = widen(width, name);
    return width;
}

void tare_write_point(tare_screen *screen, const tare_run *run, const tare_point *point)
{
    const tare_point_info *info = tare_point_get_info(point);
    const tare_metric *metric;
    size_t width = name_column_width(run, point);
    tare_buffer label = {0};

    tare_add_label(&label, point);
    tare_screen_take_line(screen, TARE_BOLD, &label);
    if (info->status != TARE_OUTCOME_OK) {
        bool failed = info->status == TARE_OUTCOME_FAILED;
        tare_screen_add(screen, failed ? TARE_RED : TARE_YELLOW,
                        failed ? "  failed: " : "  skipped: ");
        tare_screen_add_lines(screen, info->reason ? info->reason : "no reason given", 4);
    }

    for (size_t i = 0; (metric = tare_point_metric_at(point, i)); i++) {
        if (!is_minor(run, metric))
            write_metric(screen, metric, tare_unit_in(run, metric->name), width);
    }
    write_unavailable(screen, tare_point_unavailable(point), width);
    write_minor_metrics(screen, run, point);
    tare_write_timeline(screen, point);
}
