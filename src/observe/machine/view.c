/* The Points of tare_measure_machine, with what each figure means and the advice that follows. */
#include <string.h>

#include "core/base/number.h"
#include "render/view.h"

enum {
    NAME_WIDTH = 29,
    VALUE_WIDTH = 13
};

static bool is_device(const tare_point *point)
{
    return tare_point_is_in(point, "machine");
}

static void add_row(tare_doc *doc, const char *name, tare_style style, const char *value,
                    const char *note)
{
    tare_doc_cell(doc, TARE_PLAIN, "  %s", name);
    tare_doc_cell(doc, style, "%s", value);
    tare_doc_cell(doc, TARE_MUTED, "%s", note);
}

static void add_metric(tare_doc *doc, const tare_metric *metric, const tare_metric_def *def)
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
    add_row(doc, metric->name, TARE_STRONG, value.text, note);
}

static void add_advice(tare_doc *doc, const tare_map *metadata, const char *device)
{
    static const char *const facts[] = {"precision", "tile_size", "critical_batch_size"};
    char key[128];

    for (size_t i = 0; i < TARE_COUNT_OF(facts); i++) {
        tare_format(key, sizeof key, "%s/%s", device, facts[i]);
        const char *value = tare_map_get(metadata, key);
        tare_format(key, sizeof key, "%s/%s_basis", device, facts[i]);
        if (tare_map_get(metadata, key))
            add_row(doc, facts[i], TARE_ACCENT, value ? value : "-", tare_map_get(metadata, key));
    }
}

static void add_fact_row(tare_doc *doc, const tare_map *map, const char *key)
{
    if (tare_map_get(map, key))
        add_row(doc, key, TARE_PLAIN, tare_map_get(map, key), "");
}

static void add_fact(tare_doc *doc, const char *before, const tare_map *map, const char *key)
{
    if (tare_map_get(map, key))
        tare_buffer_printf(&doc->text, "%s%s", before, tare_map_get(map, key));
}

static void write_device(tare_doc *doc, const tare_run *run, const tare_point *point)
{
    const char *device = tare_point_get_info(point)->name, *name;
    const tare_map *of_cpu = strcmp(device, "cpu") == 0 ? tare_run_environment(run) : NULL;
    const tare_map *of_noise = strcmp(device, "noise") == 0 ? tare_run_environment(run) : NULL;
    const tare_map *conditions = tare_point_conditions(point);
    const tare_metric *metric;

    tare_buffer_add(&doc->text, device);
    add_fact(doc, ": ", of_cpu, "cpu");
    if (of_noise)
        tare_buffer_add(&doc->text, tare_point_warning_at(point, 0)
                                        ? ": enough to disturb measurements"
                                        : ": none to speak of");
    add_fact(doc, ": ", conditions, "device");
    add_fact(doc, ", compute capability ", conditions, "compute_capability");
    tare_doc_heading(doc, "");

    doc->grid.is_list = true;
    TARE_COLUMNS(doc, {"Figure", .width = NAME_WIDTH}, {"Value", .width = VALUE_WIDTH},
                 {"Meaning"});
    add_fact_row(doc, conditions, "threads");
    add_fact_row(doc, doc->options.environment ? conditions : NULL, "kernels");
    add_fact_row(doc, of_cpu, "instruction_sets");
    for (size_t i = 0; (metric = tare_point_metric_at(point, i)); i++)
        add_metric(doc, metric, tare_run_metric_def(run, metric->name));
    for (size_t i = 0; (name = tare_map_key_at(tare_point_unavailable(point), i)); i++)
        add_row(doc, name, TARE_PLAIN, "-", tare_map_get(tare_point_unavailable(point), name));
    add_fact_row(doc, of_noise, "governor");
    add_advice(doc, tare_run_metadata(run), device);
    tare_doc_end_table(doc);
    if (tare_map_get(of_cpu, "gpu_unavailable")) {
        tare_doc_gap(doc);
        tare_doc_add(doc, TARE_STRONG, "no GPU: ");
        tare_doc_lines(doc, TARE_PLAIN, 2, "%s", tare_map_get(of_cpu, "gpu_unavailable"));
    }
}

static void write_machine(tare_doc *doc, const tare_content *content)
{
    for (size_t i = 0; i < tare_run_point_count(content->run); i++) {
        if (is_device(tare_run_point_at(content->run, i)))
            write_device(doc, content->run, tare_run_point_at(content->run, i));
    }
}

const tare_view tare_machine_view = {
    .title = "The machine", .kind = "machine", .write = write_machine, .covers = is_device};
