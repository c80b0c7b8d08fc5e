#include "terminal/summary.h"

#include "arena.h"
#include "terminal/output.h"

const option_group json_options = {
    "Output",
    (const option_spec[]){
        {"json", 0, NULL, OPTION_FLAG, 0, "Print JSON, and nothing else, on standard output."},
        {0},
    },
};

tare_run_summary summary_of(const tare_run *run)
{
    const tare_run_info *info = tare_run_get_info(run);
    const tare_map *environment = tare_run_environment(run);

    return (tare_run_summary){.id = info->id,
                              .timestamp = info->timestamp,
                              .commit = info->commit,
                              .branch = info->branch,
                              .machine = tare_map_get(environment, "machine"),
                              .cpu = tare_map_get(environment, "cpu"),
                              .point_count = tare_run_point_count(run)};
}

const char *summary_text(const tare_run_summary *run)
{
    const char *source = arena_printf(
        "%s%s%.8s%s", run->branch ? run->branch : "", run->branch && run->commit ? " at " : "",
        run->commit ? run->commit : "", run->branch || run->commit ? ", " : "");

    return shown(arena_printf("%s (%.10s, %s%s)", run->id, run->timestamp, source,
                              counted(run->point_count, "benchmark")));
}

const char *summary_members(const tare_run_summary *run)
{
    return arena_printf("\"id\": %s, \"timestamp\": %s, \"commit\": %s, \"branch\": %s, "
                        "\"machine\": %s, \"cpu\": %s, \"point_count\": %zu",
                        as_json(run->id), as_json(run->timestamp), as_json(run->commit),
                        as_json(run->branch), as_json(run->machine), as_json(run->cpu),
                        run->point_count);
}

void print_map_as_json(const char *name, const tare_map *map)
{
    const char *key;

    printf("{\"%s\": {", name);
    for (size_t i = 0; (key = tare_map_key_at(map, i)); i++)
        printf("%s%s: %s", i > 0 ? ", " : "", as_json(key), as_json(tare_map_get(map, key)));
    puts("}}");
}

const char *counted(size_t count, const char *noun)
{
    return arena_printf("%zu %s%s", count, noun, count == 1 ? "" : "s");
}
