/* pytest-benchmark's JSON, from --benchmark-json or --benchmark-save. */
#include "data/formats/tools/pytest.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/number.h"
#include "data/formats/text.h"

static bool recognise(const tare_json *head, const tare_json *first_row)
{
    if (!first_row)
        return tare_json_get(head, "machine_info") && tare_json_get(head, "benchmarks");
    return tare_json_get(first_row, "stats") &&
           (tare_json_get(head, "machine_info") || tare_json_get(first_row, "fullname") ||
            tare_json_get(tare_json_get(first_row, "stats"), "rounds"));
}

static tare_status read_machine(tare_map *environment, const tare_json *machine)
{
    static const char *const facts[][2] = {{"machine", "node"},
                                           {"architecture", "machine"},
                                           {"kernel", "release"},
                                           {"python", "python_version"}};
    const tare_json *cpu = tare_json_get(machine, "cpu");

    for (size_t i = 0; i < TARE_COUNT_OF(facts); i++)
        TARE_TRY(tare_copy_member(environment, facts[i][0], machine, facts[i][1]));
    TARE_TRY(tare_copy_member(environment, "cpu", cpu, "brand"));
    TARE_TRY(tare_copy_member(environment, "cpu", cpu, "brand_raw"));
    return tare_copy_member(environment, "cpu_count", cpu, "count");
}

/* Outside a repository the commit's fields hold words such as "unversioned". */
static const char *git_fact(const tare_json *commit, const char *key)
{
    const char *text = tare_json_get_text(commit, key);

    return text && !tare_is_one_of(text, "unversioned|unknown|(unknown)|(detached head)") ? text
                                                                                          : NULL;
}

static tare_status read_head(tare_json_import *import, const tare_place *head)
{
    const tare_json *commit = tare_json_get(head->value, "commit_info");
    const char *date = tare_json_get_text(head->value, "datetime");
    tare_map *environment = tare_run_environment(import->builder.run);
    char utc[64] = "";

    if (date) /* older versions wrote UTC without saying so */
        tare_format(utc, sizeof utc, "%s%s", date, strpbrk(date, "+Z") ? "" : "Z");
    TARE_TRY(tare_builder_describe(&import->builder, date, NULL, NULL));
    TARE_TRY(tare_builder_describe(&import->builder, utc, git_fact(commit, "id"),
                                   git_fact(commit, "branch")));
    if (git_fact(commit, "id"))
        TARE_TRY(tare_copy_member(environment, "git_dirty", commit, "dirty"));
    return read_machine(environment, tare_json_get(head->value, "machine_info"));
}

tare_status tare_pytest_tag_path(tare_map *tags, const char *full_name, const char *name)
{
    if (!full_name)
        return TARE_OK;

    size_t length = strlen(full_name);
    if (tare_ends_with(full_name, name) && length >= strlen(name) + strlen("::"))
        length -= strlen(name) + strlen("::");
    char *path = strndup(full_name, length);
    tare_status status = path ? tare_map_set(tags, "path", path) : tare_fail_memory();
    free(path);
    return status;
}

/* People shorten the data by hand, and then only the summary is true. */
static bool has_every_round(const tare_json *data, size_t rounds)
{
    for (size_t i = 0; i < tare_json_length(data); i++) {
        if (!isfinite(tare_json_to_number(tare_json_item(data, i))))
            return false;
    }
    return tare_json_length(data) == rounds;
}

static tare_status read_stats(tare_run_builder *builder, tare_entry *entry, const tare_json *stats)
{
    const tare_json *data = tare_json_get(stats, "data");
    tare_metric summary = TARE_METRIC_INIT;

    summary.value = tare_json_get_number(stats, "mean");
    summary.stddev = tare_json_get_number(stats, "stddev");
    summary.n = tare_count_of(tare_json_get_number(stats, "rounds"));
    TARE_TRY(tare_builder_summary(builder, entry, TARE_TIME_IN("s"), &summary));
    return has_every_round(data, summary.n)
               ? tare_sample_each(builder, entry, TARE_TIME_IN("s"), data)
               : TARE_OK;
}

static tare_status read_row(tare_json_import *import, const tare_place *row)
{
    const char *name, *group = tare_json_get_text(row->value, "group");
    const char *timer = tare_json_get_text(tare_json_get(row->value, "options"), "timer");
    const tare_json *extras = tare_json_get(row->value, "extra_info");
    tare_run_builder *builder = &import->builder;
    tare_entry *entry;

    TARE_TRY(tare_place_text(&name, row, "name"));
    TARE_TRY(
        tare_pytest_tag_path(&builder->tags, tare_json_get_text(row->value, "fullname"), name));
    TARE_TRY(tare_builder_new_entry(&entry, builder, name, group ? group : "benchmark"));
    if (timer) {
        bool is_cpu = strstr(timer, "process_time") || strstr(timer, "thread_time");
        TARE_TRY(
            tare_map_set(tare_point_conditions(entry->point), "timer", is_cpu ? "cpu" : "wall"));
    }
    TARE_TRY(read_stats(builder, entry, tare_json_get(row->value, "stats")));
    for (tare_json_member at = tare_json_first(extras); at.key; at = tare_json_next(at)) {
        if (tare_json_kind_of(at.value) == TARE_JSON_NUMBER && strcmp(at.key, "time") != 0)
            TARE_TRY(tare_builder_value(builder, entry,
                                        (tare_metric_spec){at.key, "", TARE_DIRECTION_INFO},
                                        tare_json_as_number(at.value)));
    }
    return TARE_OK;
}

const tare_file_format tare_pytest_format = {.name = "pytest-benchmark",
                                             .rows_key = "benchmarks",
                                             .recognise = recognise,
                                             .read_head = read_head,
                                             .read_row = read_row,
                                             .recognise_table = tare_is_pytest_csv,
                                             .read_table = tare_read_pytest_csv};
