#include "render/label.h"

#include <string.h>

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

void tare_add_label_of(tare_buffer *out, const char *name, const char *scenario,
                       const tare_map *tags)
{
    tare_buffer_add(out, name);
    if (strcmp(scenario, "command") != 0 && strcmp(scenario, "function") != 0 &&
        strcmp(scenario, "benchmark") != 0 && !strstr(name, scenario))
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
