#include "measure/suite/benchmark_list.h"

#include <stdlib.h>

#include "core/base/buffer.h"
#include "core/base/options.h"
#include "core/base/pattern.h"
#include "measure/suite/axis.h"
#include "render/label.h"

enum {
    MOST_AXES = 32
};

tare_status tare_path_of(char **out, const char *name, const char *scenario, const tare_map *tags)
{
    tare_buffer path = {0};
    const char *key;

    tare_buffer_add(&path, name);
    for (size_t i = 0; (key = tare_map_key_at(tags, i)); i++)
        tare_buffer_printf(&path, "/%s=%s", key, tare_map_get(tags, key));
    if (tare_is_scenario_shown(name, scenario))
        tare_buffer_printf(&path, "/scenario=%s", scenario);
    return tare_buffer_finish(out, &path);
}

tare_status tare_path_of_point(char **out, const tare_point *point)
{
    const tare_point_info *info = tare_point_get_info(point);

    return tare_path_of(out, info->name, info->scenario, tare_point_tags(point));
}

/* The last axis changes fastest. */
static tare_status add_case(tare_benchmark_list *list, const tare_bench_entry *entry,
                            const void *given, const tare_axis *axes, size_t index, size_t total)
{
    tare_point *point;
    char *path;

    TARE_TRY(tare_run_add_point(&point, list->run, entry->name, "function"));
    for (size_t stride = total; axes->name; axes++) {
        stride /= axes->values.count;
        if (tare_map_get(tare_point_tags(point), axes->name))
            return tare_fail(TARE_ERR_ARGUMENT, "it has the axis '%.100s' twice", axes->name);
        TARE_TRY(tare_map_set(tare_point_tags(point), axes->name,
                              axes->values.items[index / stride % axes->values.count]));
    }
    TARE_TRY(tare_path_of_point(&path, point));

    tare_status status = tare_table_get(&list->points, path)
                             ? tare_fail(TARE_ERR_ARGUMENT, "'%.200s' is there twice", path)
                             : tare_table_put(&list->points, path, point, tare_keep);
    if (status == TARE_OK)
        status = tare_table_put(&list->entries, path, (void *)given, tare_keep);
    free(path);
    return status;
}

static tare_status add_cases(tare_benchmark_list *list, const tare_bench_entry *entry,
                             const void *given, tare_axis *axes)
{
    size_t total = 1;

    for (size_t i = 0; entry->axes && entry->axes[i] && total <= TARE_MOST_CASES; i++) {
        if (i == MOST_AXES)
            return tare_fail(TARE_ERR_ARGUMENT, "it has more than %d axes", MOST_AXES);
        TARE_TRY(tare_axis_parse(&axes[i], entry->axes[i]));
        total *= axes[i].values.count;
    }
    if (list->points.count + total > TARE_MOST_CASES)
        return tare_fail(TARE_ERR_ARGUMENT, "it takes the suite past %d combinations",
                         TARE_MOST_CASES);
    for (size_t i = 0; i < total; i++)
        TARE_TRY(add_case(list, entry, given, axes, i, total));
    return TARE_OK;
}

static tare_status add_entry(tare_benchmark_list *list, const tare_bench_entry *given)
{
    tare_bench_entry entry = TARE_BENCH_ENTRY_INIT(NULL, NULL, NULL);
    tare_axis axes[MOST_AXES + 1] = {{0}};
    TARE_TRY(tare_options_copy(&entry, sizeof entry, given));
    if (!entry.name || !*entry.name || !entry.function)
        return tare_fail(TARE_ERR_ARGUMENT, "a benchmark needs a name and a function");

    tare_status status = add_cases(list, &entry, given, axes);
    for (size_t i = 0; i < MOST_AXES; i++)
        tare_axis_clear(&axes[i]);
    return status == TARE_OK
               ? TARE_OK
               : tare_fail(status, "the benchmark '%.100s': %s", entry.name, tare_last_error());
}

tare_status tare_benchmark_list_expand(tare_benchmark_list *list, const tare_bench_entry *entries,
                                       size_t count)
{
    TARE_TRY(tare_run_new(&list->run));
    for (size_t i = 0; i < count; i++)
        TARE_TRY(add_entry(list, tare_options_at(entries, i)));
    return TARE_OK;
}

static tare_status is_chosen(bool *out, const char *path, const char *const *filters)
{
    tare_buffer text = {0}, pattern = {0};

    tare_buffer_printf(&text, "/%s/", path);
    for (*out = !filters || !*filters; filters && *filters && !*out; filters++) {
        pattern.length = 0;
        tare_buffer_printf(&pattern, "*/%s/*", *filters);
        *out = !text.failed && !pattern.failed && tare_pattern_matches(pattern.text, text.text);
    }

    tare_status status = text.failed || pattern.failed ? tare_fail_memory() : TARE_OK;
    tare_buffer_clear(&text);
    tare_buffer_clear(&pattern);
    return status;
}

tare_status tare_benchmark_list_adopt(tare_benchmark_list *list, tare_run *run,
                                      const char *const *filters)
{
    tare_point *point;

    list->run = run;
    for (size_t i = 0; (point = tare_run_point_at(run, i)); i++) {
        bool chosen;
        char *path;
        TARE_TRY(tare_path_of_point(&path, point));
        tare_status status = is_chosen(&chosen, path, filters);
        if (status == TARE_OK && chosen)
            status = tare_table_put(&list->points, path, point, tare_keep);
        free(path);
        TARE_TRY(status);
    }
    return TARE_OK;
}

void tare_benchmark_list_clear(tare_benchmark_list *list)
{
    tare_run_free(list->run);
    tare_table_clear(&list->points, tare_keep);
    tare_table_clear(&list->entries, tare_keep);
}
