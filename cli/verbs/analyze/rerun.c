/* Measuring a check's suspects again. Their names reach the command as data, never as code. */
#include "verbs/analyze/rerun.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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

tare_status rerun_with_shell(tare_run **out, void *command, const char *const *names, size_t count)
{
    export_suspects(names, count);
    fprintf(stderr, "Measuring %zu %s again.\n", count, count == 1 ? "suspect" : "suspects");

    FILE *output = popen(command, "re"); /* NOLINT(cert-env33-c): it is the user's own command */
    if (!output) {
        print_error("cannot start a shell for --rerun");
        return TARE_ERR_WORKLOAD;
    }
    tare_status status = tare_run_load(out, arena_printf("/dev/fd/%d", fileno(output)));
    bool has_failed = pclose(output) != 0;
    if (status == TARE_OK && !has_failed)
        return TARE_OK;
    print_error(has_failed ? "the --rerun command failed"
                           : arena_printf("the --rerun command must print a result file, but %s",
                                          tare_last_error()));
    return TARE_ERR_WORKLOAD;
}
