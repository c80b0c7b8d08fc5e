#include "render/label.h"

#include <string.h>

#include "core/base/number.h"

void tare_add_pairs(tare_buffer *out, const tare_map *map)
{
    const char *key;

    for (size_t i = 0; (key = tare_map_key_at(map, i)); i++)
        tare_buffer_printf(out, "%s%s=%s", i ? ", " : "", key, tare_map_get(map, key));
}

/* The command names a Point "gzip -c (file=big)" when a parameter is not in its command line. */
static bool name_shows_tags(const char *name, const tare_map *tags)
{
    tare_buffer pairs = {0};

    tare_add_pairs(&pairs, tags);
    bool shown = !pairs.text || strstr(name, pairs.text);
    tare_buffer_clear(&pairs);
    return shown;
}

bool tare_is_scenario_shown(const char *name, const char *scenario)
{
    return strcmp(scenario, "command") != 0 && strcmp(scenario, "function") != 0 &&
           strcmp(scenario, "benchmark") != 0 && !strstr(name, scenario);
}

void tare_add_label_of(tare_buffer *out, const char *name, const char *scenario,
                       const tare_map *tags)
{
    tare_buffer_add(out, name);
    if (tare_is_scenario_shown(name, scenario))
        tare_buffer_printf(out, " (%s)", scenario);
    if (!name_shows_tags(name, tags)) {
        tare_buffer_add(out, " [");
        tare_add_pairs(out, tags);
        tare_buffer_add(out, "]");
    }
}

void tare_add_label(tare_buffer *out, const tare_point *point)
{
    const tare_point_info *info = tare_point_get_info(point);

    tare_add_label_of(out, info->name, info->scenario, tare_point_tags(point));
}

void tare_add_run_label(tare_buffer *out, const tare_run_info *info)
{
    tare_buffer_printf(out, "Run %s, %s", info->id, info->timestamp);
    if (info->commit)
        tare_buffer_printf(out, ", commit %.12s", info->commit);
    if (info->branch)
        tare_buffer_printf(out, " on %s", info->branch);
}

void tare_add_commit(tare_buffer *out, const char *commit)
{
    size_t length = commit ? strlen(commit) : 0;
    bool is_hash = length > 12 && strspn(commit, "0123456789abcdef") == length;

    if (length)
        tare_buffer_add_bytes(out, commit, is_hash ? 10 : length);
}

tare_phrase tare_metric_title(const char *metric)
{
    static const char *const words[][2] = {{"cpu_percent", "CPU use"},
                                           {"read_bytes_per_second", "storage reads"},
                                           {"write_bytes_per_second", "storage writes"},
                                           {"bytes_per_second", "bytes per second"},
                                           {"bytes", ""},
                                           {"percent", ""},
                                           {"mb", ""},
                                           {"cpu", "CPU"},
                                           {"gpu", "GPU"},
                                           {"rss", "RSS"}};
    tare_phrase title = {""};
    size_t used = 0;

    for (const char *rest = metric; *rest && used < sizeof title.text; rest += *rest == '_') {
        const char *word = rest;
        size_t taken = strcspn(rest, "_"), length = taken;
        for (size_t i = 0; word == rest && i < TARE_COUNT_OF(words); i++) {
            size_t size = strlen(words[i][0]);
            /* A unit is dropped only from the end of a longer name. The axis shows it. */
            if (strncmp(rest, words[i][0], size) == 0 &&
                (*words[i][1] ? strchr("_", rest[size]) != NULL : !rest[size] && used > 0))
                word = words[i][1], taken = size, length = strlen(word);
        }
        used += (size_t)tare_format(title.text + used, sizeof title.text - used, "%s%.*s",
                                    used && length ? " " : "", (int)length, word);
        rest += taken;
    }
    if (*title.text >= 'a' && *title.text <= 'z' && !strpbrk(metric, "ABCDEFGHIJKLMNOPQRSTUVWXYZ"))
        *title.text -= 'a' - 'A';
    return title;
}
