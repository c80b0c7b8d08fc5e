#include "observe/machine/processor.h"

#include <string.h>
#include <unistd.h>

#include "core/base/number.h"
#include "platform/system/cgroup.h"
#include "platform/system/proc_file.h"

static const char *const notable_sets[] = {
    "sse4_2",      "avx",         "avx2",        "fma",      "f16c",     "avx_vnni", "avx512f",
    "avx512_vnni", "avx512_bf16", "avx512_fp16", "amx_int8", "amx_bf16", "asimd",    "asimdhp",
    "asimddp",     "i8mm",        "bf16",        "sve",      "sve2",     "sme"};

static bool has_word(const char *words, const char *word)
{
    for (size_t length; *(words += strspn(words, " \t:")); words += length) {
        length = strcspn(words, " \t:");
        if (length == strlen(word) && strncmp(words, word, length) == 0)
            return true;
    }
    return false;
}

bool tare_processor_has(const tare_processor *processor, const char *instruction_set)
{
    return has_word(processor->instruction_sets, instruction_set);
}

static void read_instruction_sets(tare_processor *out, const char *root)
{
    char text[8192] = "";
    size_t length = 0;

    tare_proc_read(text, sizeof text, "%s/proc/cpuinfo", root);
    char *line = strstr(text, "\nflags");
    if (!line && !(line = strstr(text, "\nFeatures")))
        return;
    line[1 + strcspn(line + 1, "\n")] = '\0';
    for (size_t i = 0; i < TARE_COUNT_OF(notable_sets); i++) {
        if (has_word(line, notable_sets[i]))
            length +=
                tare_format(out->instruction_sets + length, sizeof out->instruction_sets - length,
                            "%s%s", length ? " " : "", notable_sets[i]);
    }
}

typedef struct cache {
    char folder[1024];
    double level; /* NaN if there is no such cache */
    double bytes; /* NaN if it holds only instructions */
} cache;

static double read_number(const cache *from, const char *file)
{
    char text[64] = "";
    const char *cursor = text;

    tare_proc_read(text, sizeof text, "%s/%s", from->folder, file);
    double number = tare_proc_take(&cursor);
    return number * (*cursor == 'K' ? 0x1p10 : *cursor == 'M' ? 0x1p20 : 1);
}

static cache read_cache(const char *root, int cpu, int index)
{
    char type[32] = "";
    cache found;

    tare_format(found.folder, sizeof found.folder, "%s/sys/devices/system/cpu/cpu%d/cache/index%d",
                root, cpu, index);
    tare_proc_read(type, sizeof type, "%s/type", found.folder);
    found.level = read_number(&found, "level");
    found.bytes = type[0] == 'I' ? NAN : read_number(&found, "size");
    return found;
}

/* Returns the index of the last level, or -1. */
static int read_own_caches(tare_processor *out, const char *root, int cpu)
{
    int last = -1;
    cache each;

    for (int index = 0; !isnan((each = read_cache(root, cpu, index)).level); index++) {
        if (!(each.bytes > 0) || each.level < 1 || each.level > TARE_CACHE_LEVELS)
            continue;
        out->last_cache_bytes = out->cache_bytes[(int)each.level - 1] = each.bytes;
        out->cache_line_bytes = read_number(&each, "coherency_line_size");
        last = index;
    }
    return last;
}

/* A server has several last caches. Each is known by the first CPU that shares it. */
static double add_up_caches(const cpu_set_t *cpus, const char *root, int index)
{
    cpu_set_t counted;
    double bytes = 0;

    CPU_ZERO(&counted);
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        if (!CPU_ISSET(cpu, cpus))
            continue;
        cache each = read_cache(root, cpu, index);
        double sharer = read_number(&each, "shared_cpu_list");
        int first = sharer < CPU_SETSIZE ? (int)sharer : cpu;
        if (each.bytes > 0 && !CPU_ISSET(first, &counted))
            bytes += each.bytes;
        CPU_SET(first, &counted);
    }
    return bytes;
}

void tare_read_processor(tare_processor *out, const char *root)
{
    tare_cgroups groups;
    int first = 0;

    *out = (tare_processor){.cache_bytes = {NAN, NAN, NAN},
                            .cache_line_bytes = NAN,
                            .last_cache_bytes = NAN,
                            .all_last_caches_bytes = NAN};
    if (sched_getaffinity(0, sizeof out->allowed, &out->allowed) != 0)
        CPU_SET(0, &out->allowed);
    tare_cgroups_find(&groups, root, getpid());
    out->threads =
        (size_t)fmax(1, fmin(CPU_COUNT(&out->allowed), ceil(tare_cgroups_cpu(&groups).cores)));

    read_instruction_sets(out, root);
    while (!CPU_ISSET(first, &out->allowed))
        first++;
    int last = read_own_caches(out, root, first);
    if (last >= 0)
        out->all_last_caches_bytes = add_up_caches(&out->allowed, root, last);
}
