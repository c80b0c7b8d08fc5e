#include "report/label.h"

#include <string.h>

void tare_add_pairs(tare_buffer *out, const tare_map *map)
{
    const char *key;

    for (size_t i = 0; (key = tare_map_key_at(map, i)); i++)
        tare_buffer_printf(out, "%s%s=%s", i ? ", " : "", key, tare_map_get(map, key));
}

void tare_add_label(tare_buffer *out, const tare_point *point)
{
    const tare_point_info *info = tare_point_get_info(point);
    const char *scenario = info->scenario;

    tare_buffer_add(out, info->name);
    if (strcmp(scenario, "command") != 0 && strcmp(scenario, "function") != 0 &&
        !strstr(info->name, scenario))
        tare_buffer_printf(out, " (%s)", scenario);
    if (tare_map_key_at(tare_point_tags(point), 0)) {
        tare_buffer_add(out, " [");
        tare_add_pairs(out, tare_point_tags(point));
        tare_buffer_add(out, "]");
    }
}
