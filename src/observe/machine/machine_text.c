#include "observe/machine/machine_text.h"

#include <string.h>
#include <tare/stats.h>
#include <tare/units.h>

#include "core/base/number.h"
#include "core/model/kind.h"

enum {
    NAME_WIDTH = 29,
    VALUE_WIDTH = 15
};

static void write_row(tare_screen *screen, const char *name, const char *style, const char *value,
                      const char *note)
{
    tare_buffer text = {0};

    tare_buffer_add(&screen->out, "  ");
    tare_add_fitted(&screen->out, name, NAME_WIDTH);
    if (*note)
        tare_add_fitted(&text, value, VALUE_WIDTH);
    else
        tare_buffer_add(&text, value);
    tare_screen_take(screen, style, &text);
    if (*note)
        tare_screen_add(screen, TARE_DIM, note);
    tare_buffer_add(&screen->out, "\n");
}

static void write_metric(tare_screen *screen, const tare_metric *metric, const tare_metric_def *def)
{
    const char *unit = def ? def->unit : "", *description = def ? def->description : "";
    tare_quantity value = tare_format_quantity(metric->value, unit);
    tare_summary windows;
    char note[256];

    if (strcmp(unit, "%") == 0)
        tare_format(value.text, sizeof value.text, "%.1f%%", metric->value);
    if (metric->sample_count > 1 &&
        tare_summarize(&windows, metric->samples, metric->sample_count) == TARE_OK)
        tare_format(note, sizeof note, "%s; median %s", description,
                    tare_format_quantity(windows.median, unit).text);
    else
        tare_format(note, sizeof note, "%s", description);
    note[0] = (char)(note[0] >= 'A' && note[0] <= 'Z' ? note[0] - 'A' + 'a' : note[0]);
    write_row(screen, metric->name, TARE_BOLD, value.text, note);
}

static const char *advice_of(const tare_run *run, const char *device, const char *fact,
                             const char *suffix)
{
    char key[128];

    tare_format(key, sizeof key, "%s/%s%s", device, fact, suffix);
    return tare_map_get(tare_run_metadata(run), key);
}

static void write_advice(tare_screen *screen, const tare_run *run, const char *device)
{
    static const char *const facts[] = {"precision", "tile_size", "critical_batch_size"};

    for (size_t i = 0; i < TARE_COUNT_OF(facts); i++) {
        const char *value = advice_of(run, device, facts[i], "");
        const char *basis = advice_of(run, device, facts[i], "_basis");
        if (basis)
            write_row(screen, facts[i], TARE_CYAN, value ? value : "-", basis);
    }
}

static void add_fact(tare_buffer *line, const char *before, const tare_map *map, const char *key)
{
    if (tare_map_get(map, key))
        tare_buffer_printf(line, "%s%s", before, tare_map_get(map, key));
}

static void write_heading(tare_screen *screen, const tare_run *run, const tare_point *point)
{
    const char *name = tare_point_get_info(point)->name;
    const tare_map *conditions = tare_point_conditions(point);
    tare_buffer line = {0};

    if (point != tare_run_point_at(run, 0))
        tare_buffer_add(&screen->out, "\n");
    tare_buffer_add(&line, name);
    if (strcmp(name, "cpu") == 0)
        add_fact(&line, ": ", tare_run_environment(run), "cpu");
    if (strcmp(name, "noise") == 0)
        tare_buffer_add(&line, tare_point_warning_at(point, 0) ? ": enough to disturb measurements"
                                                               : ": none to speak of");
    add_fact(&line, ": ", conditions, "device");
    add_fact(&line, ", compute capability ", conditions, "compute_capability");
    tare_screen_take_line(screen, TARE_BOLD, &line);
}

static void write_fact(tare_screen *screen, const tare_map *map, const char *key)
{
    if (tare_map_get(map, key))
        write_row(screen, key, TARE_PLAIN, tare_map_get(map, key), "");
}

bool tare_write_machine_point(tare_screen *screen, const tare_run *run, const tare_point *point)
{
    const tare_point_info *info = tare_point_get_info(point);
    const tare_map *environment = tare_run_environment(run);
    const tare_map *unavailable = tare_point_unavailable(point);
    bool is_cpu = strcmp(info->name, "cpu") == 0;
    const tare_metric *metric;
    const char *name;

    if (strcmp(info->scenario, "machine") != 0 || !tare_run_is(run, "machine"))
        return false;
    write_heading(screen, run, point);
    write_fact(screen, tare_point_conditions(point), "threads");
    write_fact(screen, is_cpu ? environment : NULL, "instruction_sets");
    for (size_t i = 0; (metric = tare_point_metric_at(point, i)); i++)
        write_metric(screen, metric, tare_run_metric_def(run, metric->name));
    for (size_t i = 0; (name = tare_map_key_at(unavailable, i)); i++)
        write_row(screen, name, TARE_PLAIN, "-", tare_map_get(unavailable, name));
    write_fact(screen, strcmp(info->name, "noise") == 0 ? environment : NULL, "governor");
    write_advice(screen, run, info->name);
    if (is_cpu && tare_map_get(environment, "gpu_unavailable")) {
        tare_buffer_add(&screen->out, "\n");
        tare_screen_add(screen, TARE_BOLD, "no GPU: ");
        tare_screen_add_lines(screen, tare_map_get(environment, "gpu_unavailable"), 2);
    }
    return true;
}
