/* A running watch, for people. */
#include "observe/alert/alert_words.h"
#include "observe/monitor/monitor.h"
#include "observe/watch/watch.h"
#include "render/document.h"
#include "render/sparkline.h"
#include "render/text.h"

enum {
    MOST_ROWS = 8,
    MOST_PROCESSES = 6,
    NAME_WIDTH = 17,
    VALUE_WIDTH = 15
};

static const double shortest_view_s = 10, longest_view_s = 120;

typedef struct gauge_row {
    const char *name;
    const tare_gauge_state *gauge;
    const tare_armed_rule *worst; /* of the rules that are firing, or NULL */
    bool has_rules;
} gauge_row;

/* A resource's row stands for all its names. */
static gauge_row row_at(const tare_watch *watch, size_t index)
{
    static const char *const short_names[TARE_RESOURCE_COUNT] = {
        [TARE_RESOURCE_CPU] = "cpu",
        [TARE_RESOURCE_MEMORY] = "memory",
        [TARE_RESOURCE_GPU_MEMORY] = "gpu_memory",
        [TARE_RESOURCE_GPU_UTILIZATION] = "gpu_utilization"};
    const tare_gauge_state *gauge = tare_watch_gauge(watch, index), *other;
    gauge_row out = {index < TARE_RESOURCE_COUNT ? short_names[index] : gauge->name, gauge, NULL,
                     false};

    for (size_t i = 0; (other = tare_watch_gauge(watch, i)); i++) {
        if (i != index && (index >= TARE_RESOURCE_COUNT || tare_watch_source_of(watch, i) != index))
            continue;
        for (const tare_armed_rule *each = other->rules; each < other->rules + other->rule_count;
             each++) {
            out.has_rules = true;
            if (each->breach.announced > (out.worst ? out.worst->breach.announced : 0))
                out.worst = each;
        }
    }
    if (!out.name && out.has_rules)
        out.name = gauge->name;
    return out;
}

/* The main resources, those with rules, and what is fed. */
static size_t choose_rows(gauge_row *rows, const tare_watch *watch)
{
    size_t count = 0;

    for (size_t i = 0; count < MOST_ROWS && tare_watch_gauge(watch, i); i++) {
        if (i >= TARE_RESOURCE_COUNT && i < watch->first_fed)
            continue;
        rows[count] = row_at(watch, i);
        count += rows[count].name && (rows[count].gauge->readings > 0 || rows[count].worst);
    }
    return count;
}

static void draw_sparkline(tare_doc *doc, const tare_gauge_state *gauge, double now_s,
                           double view_s)
{
    double times[TARE_MOST_SPANS], values[TARE_MOST_SPANS];
    tare_series series = {sizeof series, NULL, gauge->unit, times, values, gauge->past.count};

    for (size_t i = 0; i < series.count; i++) {
        times[i] = gauge->past.spans[i].last_s;
        values[i] = gauge->past.spans[i].mean;
    }
    tare_add_time_sparkline(&doc->text, &series, now_s - view_s, now_s);
    tare_doc_add(doc, TARE_ACCENT, "");
}

static void draw_row(tare_doc *doc, const gauge_row *each, double now_s, double view_s)
{
    tare_quantity value = tare_format_quantity(each->gauge->latest, each->gauge->unit);
    size_t width = tare_text_width(value.text);

    tare_add_fitted(&doc->text, each->name, NAME_WIDTH);
    tare_doc_add(doc, TARE_PLAIN, " %*s", (int)(width < VALUE_WIDTH ? VALUE_WIDTH - width : 0), "");
    tare_doc_add(doc, each->worst ? TARE_WORSE : TARE_STRONG, "%s", value.text);
    tare_doc_add(doc, TARE_PLAIN, " ");
    draw_sparkline(doc, each->gauge, now_s, view_s);
    if (each->worst)
        tare_buffer_printf(&doc->text, " %s: %s",
                           tare_alert_severity_name(each->worst->breach.announced),
                           tare_condition_name(each->worst->rule.condition));
    tare_doc_line(doc, TARE_WORSE, "");
}

static void add_forecast(tare_buffer *out, const tare_watch *watch)
{
    tare_forecast leak = tare_watch_leak(watch);

    if (!isnan(leak.seconds_left))
        tare_buffer_printf(out, ", memory %s, full in about %s",
                           tare_say_rate(leak.growth_per_s, 0, "B").text,
                           tare_say_duration(leak.seconds_left).text);
}

/* A copy, which is empty without a monitor. */
static tare_process_log processes_of(const tare_watch *watch)
{
    tare_process_log log = {0};

    if (watch->monitor && tare_monitor_lock(watch->monitor, &watch->monitor->reading) == TARE_OK) {
        log = watch->monitor->findings.processes;
        pthread_mutex_unlock(&watch->monitor->reading);
    }
    return log;
}

static void add_starving(tare_buffer *out, const tare_process_log *log)
{
    if (tare_starved_share(log->lately) > 0)
        tare_buffer_printf(out, ", starved of CPU (waiting %.0f%%)",
                           100 * tare_starved_share(log->lately));
}

/* One process alone has the rows above. */
static void draw_processes(tare_doc *doc, const tare_process_log *log)
{
    size_t running = 0, shown = 0;

    for (size_t i = 0; i < log->count; i++)
        running += log->processes[i].is_running;
    for (const tare_logged_process *each = log->processes;
         running > 1 && shown < running && shown < MOST_PROCESSES; each++) {
        if (!each->is_running)
            continue;
        tare_doc_add(doc, TARE_MUTED, "%11d", each->pid);
        tare_doc_add(doc, TARE_PLAIN, " %4.0f%% %*s ", fmax(0, each->cpu_percent), VALUE_WIDTH,
                     tare_format_quantity(each->rss_bytes, "B").text);
        tare_doc_line(doc, TARE_MUTED, "%s", each->command);
        shown++;
    }
}

tare_status tare_watch_dashboard(char **out, tare_watch *watch, bool color)
{
    tare_report_options options = {sizeof options, .color = color};
    gauge_row rows[MOST_ROWS];
    tare_doc doc;
    TARE_TRY(tare_doc_open(&doc, out, &options));
    TARE_TRY(tare_watch_enter(watch));

    tare_process_log processes = processes_of(watch);
    double now_s = tare_watch_now_s(watch), elapsed_s = now_s - watch->started_s;
    tare_buffer_printf(&doc.text, "── tare %s, %zu alert%s", tare_say_clock(elapsed_s).text,
                       watch->alerts, tare_plural(watch->alerts));
    add_forecast(&doc.text, watch);
    add_starving(&doc.text, &processes);
    tare_doc_line(&doc, TARE_MUTED, " ──");
    for (size_t i = 0, count = choose_rows(rows, watch); i < count; i++)
        draw_row(&doc, &rows[i], now_s, fmin(longest_view_s, fmax(shortest_view_s, elapsed_s)));
    draw_processes(&doc, &processes);
    return tare_watch_leave(watch, tare_doc_finish(out, &doc));
}

tare_status tare_watch_status_line(char **out, tare_watch *watch)
{
    tare_buffer line = {0};
    gauge_row rows[MOST_ROWS];
    TARE_REQUIRE(out);
    *out = NULL;
    TARE_TRY(tare_watch_enter(watch));

    tare_process_log processes = processes_of(watch);
    tare_buffer_add(&line, tare_say_clock(tare_watch_now_s(watch) - watch->started_s).text);
    for (size_t i = 0, count = choose_rows(rows, watch); i < count; i++) {
        tare_buffer_printf(&line, "%s %s ", i ? "," : "", rows[i].name);
        tare_add_escaped(&line,
                         tare_format_quantity(rows[i].gauge->latest, rows[i].gauge->unit).text);
    }
    add_forecast(&line, watch);
    add_starving(&line, &processes);
    return tare_watch_leave(watch, tare_buffer_finish(out, &line));
}
