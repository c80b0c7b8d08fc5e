/* Measuring a check's suspects again. Their names reach the command as data, never as code. */
#include "verbs/analyze/rerun.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "arena.h"
#include "terminal/output.h"

/* Linux refuses to start a program with a longer variable than 128 KiB. */
enum {
    LONGEST_VARIABLE = 100000
};

/* If the names do not fit, the variables select everything. */
static void export_suspects(const char *const *names, size_t count)
{
    size_t room = 8;

    for (size_t i = 0; i < count; i++)
        room += 2 * strlen(names[i]) + 1;
    if (room > LONGEST_VARIABLE) {
        setenv("TARE_SUSPECTS", "", 1);
        setenv("TARE_SUSPECTS_REGEX", ".", 1);
        return;
    }

    char *lines = arena_allocate(room, 1), *regex = arena_allocate(room, 1);
    char *line = lines, *end = stpcpy(regex, "^(");
    for (size_t i = 0; i < count; i++) {
        line = stpcpy(stpcpy(line, i ? "\n" : ""), names[i]);
        end = stpcpy(end, i ? "|" : "");
        for (const char *at = names[i]; *at; *end++ = *at++)
            end = stpcpy(end, strchr("\\^$.|?*+()[{", *at) ? "\\" : "");
    }
    stpcpy(end, ")$");
    setenv("TARE_SUSPECTS", lines, 1);
    setenv("TARE_SUSPECTS_REGEX", regex, 1);
}

/* As a measured command, it ends with all that it started, however tare does. */
static tare_status run_into(int file, const char *line)
{
    tare_command command = {sizeof command,
                            arena_printf("exec > /proc/%d/fd/%d\n%s", getpid(), file, line),
                            .name = line, .output = TARE_OUTPUT_STDERR};
    tare_measure_options once = {
        .size = sizeof once, .min_samples = 1, .max_samples = 1, .warmup = TARE_NO_WARMUP};
    tare_run *unused;
    tare_status status = tare_run_new(&unused);

    if (status == TARE_OK)
        status = tare_measure_command(unused, &command, &once);
    tare_run_free(unused);
    return status;
}

tare_status rerun_with_shell(tare_run **out, void *command, const char *const *names, size_t count)
{
    int file = memfd_create("tare-rerun", MFD_CLOEXEC);
    const char *problem = NULL;

    export_suspects(names, count);
    fprintf(stderr, "Measuring %zu %s again.\n", count, count == 1 ? "suspect" : "suspects");
    if (file < 0)
        problem = "cannot keep the output of --rerun";
    else if (run_into(file, command) != TARE_OK)
        problem = arena_printf("the --rerun command failed: %s", tare_last_error());
    else if (tare_run_load(out, arena_printf("/dev/fd/%d", file)) != TARE_OK)
        problem =
            arena_printf("the --rerun command must print a result file, but %s", tare_last_error());
    if (file >= 0)
        close(file);
    if (problem)
        print_error(problem);
    return problem ? TARE_ERR_WORKLOAD : TARE_OK;
}
