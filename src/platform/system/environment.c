/* The conditions that a Run records. Environment variables are never among them: they hold
 * secrets. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <tare/run.h>
#include <unistd.h>

#include "core/base/number.h"
#include "core/model/map.h"
#include "platform/system/cpus.h"
#include "platform/system/git.h"
#include "platform/system/rank.h"

typedef struct fact {
    char text[256];
} fact;

/* The first line of a file, or with a `label`, the value on its first "label : value" line. Empty
 * if there is none. */
static fact read_fact(const char *path, const char *label)
{
    fact found = {""};
    char line[sizeof found.text];
    FILE *file = fopen(path, "re");

    while (file && fgets(line, sizeof line, file)) {
        if (label && strncmp(line, label, strlen(label)) != 0)
            continue;
        const char *value = label ? line + strlen(label) : line;
        value += strspn(value, " \t:");
        tare_format(found.text, sizeof found.text, "%.*s", (int)strcspn(value, "\n"), value);
        break;
    }
    if (file)
        fclose(file);
    return found;
}

/* What could not be read is recorded as KEY_unavailable, with the reason. */
static tare_status record_fact(tare_map *environment, const char *key, fact found,
                               const char *reason)
{
    char absent_key[64];

    if (*found.text)
        return tare_map_set(environment, key, found.text);
    tare_format(absent_key, sizeof absent_key, "%s_unavailable", key);
    return tare_map_set(environment, absent_key, reason);
}

/* AArch64 kernels give a part number instead of a name. */
static fact read_cpu_model(void)
{
    fact model = read_fact("/proc/cpuinfo", "model name");
    if (*model.text)
        return model;

    fact maker = read_fact("/proc/cpuinfo", "CPU implementer");
    fact part = read_fact("/proc/cpuinfo", "CPU part");
    if (*part.text)
        tare_format(model.text, sizeof model.text, "implementer %s, part %s", maker.text,
                    part.text);
    return model;
}

static tare_status record_allowed_cpus(tare_map *environment)
{
    cpu_set_t cpus;
    tare_buffer list = {0};
    if (sched_getaffinity(0, sizeof cpus, &cpus) != 0)
        return record_fact(environment, "cores_allowed", (fact){""}, "the kernel would not say");

    TARE_TRY(tare_map_set_number(environment, "cores_allowed", CPU_COUNT(&cpus)));
    tare_cpus_format(&list, &cpus);
    tare_status status =
        list.failed ? tare_fail_memory() : tare_map_set(environment, "cpu_affinity", list.text);
    tare_buffer_clear(&list);
    return status;
}

static tare_status record_machine(tare_map *environment)
{
    struct utsname system;
    char governor_path[80];
    double load;

    TARE_TRY(record_fact(environment, "cpu", read_cpu_model(), "/proc/cpuinfo names no model"));
    TARE_TRY(tare_map_set_number(environment, "cpu_count", (double)sysconf(_SC_NPROCESSORS_ONLN)));
    TARE_TRY(record_allowed_cpus(environment));
    tare_format(governor_path, sizeof governor_path,
                "/sys/devices/system/cpu/cpu%d/cpufreq/scaling_governor", sched_getcpu());
    TARE_TRY(record_fact(environment, "governor", read_fact(governor_path, NULL),
                         "the kernel does not control this CPU's frequency"));
    if (getloadavg(&load, 1) == 1)
        TARE_TRY(tare_map_set_number(environment, "load_average", load));
    else
        TARE_TRY(record_fact(environment, "load_average", (fact){""}, "no /proc/loadavg"));

    TARE_TRY(tare_map_set(environment, "clock", "monotonic"));
    TARE_TRY(record_fact(
        environment, "clocksource",
        read_fact("/sys/devices/system/clocksource/clocksource0/current_clocksource", NULL),
        "/sys does not name it"));
    if (uname(&system) != 0)
        return TARE_OK;
    TARE_TRY(tare_map_set(environment, "machine", system.nodename));
    TARE_TRY(tare_map_set(environment, "architecture", system.machine));
    return tare_map_set(environment, "kernel", system.release);
}

/* Outside a repository nothing is amiss. Inside one, a history would silently lack its commits. */
static tare_status record_git_failure(tare_run *run, tare_status failure)
{
    char warning[TARE_ERROR_SIZE];

    tare_format(warning, sizeof warning, "The commit and the branch are unknown: %s",
                tare_last_error());
    TARE_TRY(record_fact(tare_run_environment(run), "git", (fact){""}, tare_last_error()));
    return failure == TARE_ERR_UNAVAILABLE ? TARE_OK : tare_run_add_warning(run, warning);
}

static tare_status record_git(tare_run *run)
{
    tare_run_info info = *tare_run_get_info(run);
    tare_git_state git;

    if (info.commit)
        return TARE_OK;

    tare_status status = tare_git_read_state(&git);
    if (status != TARE_OK)
        return record_git_failure(run, status);
    info.commit = *git.commit ? git.commit : NULL;
    if (!info.branch && *git.branch)
        info.branch = git.branch;
    TARE_TRY(tare_run_set_info(run, &info));
    return tare_map_put_json(tare_run_environment(run), "git_dirty", git.dirty ? "true" : "false");
}

tare_status tare_run_record_environment(tare_run *run)
{
    TARE_REQUIRE(run);

    tare_map *environment = tare_run_environment(run);
    if (tare_map_get(environment, "tare_version"))
        return TARE_OK;
    TARE_TRY(record_machine(environment));
    TARE_TRY(record_git(run));
    TARE_TRY(tare_record_rank(run));
    return tare_map_set(environment, "tare_version", TARE_VERSION);
}
