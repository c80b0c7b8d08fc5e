/* A command as a handler. An alert reaches it as data, and is never part of its command line. */
#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/file.h"
#include "core/base/number.h"
#include "observe/alert/alert_words.h"
#include "observe/watch/watch.h"
#include "platform/system/process_groups.h"
#include "platform/system/program.h"

#define PREFIX "TARE_ALERT_"

static const double time_limit_s = 30;

static tare_status set_variable(tare_list *variables, const char *name, const char *value)
{
    char text[sizeof(tare_alert)];

    tare_format(text, sizeof text, PREFIX "%s=%s", name, value);
    return tare_list_push(variables, strdup(text), free);
}

static tare_status set_number(tare_list *variables, const char *name, double value)
{
    return set_variable(variables, name, isfinite(value) ? tare_format_exactly(value).text : "");
}

/* Ends in NULL. `inherited` is a copy, since the host may be changing its environment. */
static tare_status make_environment(char ***out, tare_list *own, const tare_list *inherited,
                                    const tare_alert *alert)
{
    TARE_TRY(set_variable(own, "MESSAGE", alert->message));
    TARE_TRY(set_variable(own, "METRIC", alert->metric));
    TARE_TRY(set_variable(own, "SEVERITY", tare_alert_severity_name(alert->severity)));
    TARE_TRY(set_variable(own, "STATE", tare_alert_state_name(alert->state)));
    TARE_TRY(set_number(own, "VALUE", alert->value));
    TARE_TRY(set_number(own, "THRESHOLD", alert->limit));
    *out = calloc(own->count + inherited->count + 1, sizeof **out);
    if (!*out)
        return tare_fail_memory();
    for (size_t i = 0; i < own->count + inherited->count; i++)
        (*out)[i] = i < own->count ? own->items[i] : inherited->items[i - own->count];
    return TARE_OK;
}

/* A file rather than a pipe, so that a command need not read it. */
static tare_status make_input(int *file, const tare_alert *alert)
{
    char *line;

    TARE_TRY(tare_alert_to_json(&line, alert));
    *file = memfd_create("tare-alert", MFD_CLOEXEC);
    bool ready = *file >= 0 && tare_write_all(*file, line, strlen(line)) &&
                 tare_write_all(*file, "\n", 1) && lseek(*file, 0, SEEK_SET) == 0;
    free(line);
    return ready ? TARE_OK
                 : tare_fail(TARE_ERR_SYSTEM, "cannot pass on an alert: %s", strerror(errno));
}

/* In a group of its own, it is out of Ctrl-C's reach and can be ended with all that it started. */
static tare_status spawn(pid_t *out, char *line, int input, char **environment)
{
    static char shell[] = TARE_DEFAULT_SHELL, flag[] = "-c";
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t signals;

    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    posix_spawnattr_init(&attributes);
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK |
                                              POSIX_SPAWN_SETPGROUP);
    int error = posix_spawn(out, shell, &actions, &attributes, (char *[]){shell, flag, line, NULL},
                            environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return error ? tare_fail(TARE_ERR_SYSTEM, "cannot start %s: %s", shell, strerror(error))
                 : TARE_OK;
}

static tare_status await_exit(pid_t child, const char *line, const atomic_bool *abandoned)
{
    double deadline_s = tare_now_s() + time_limit_s;
    int status = 0; /* stays so if the host reaps children itself */

    while (waitpid(child, &status, WNOHANG) == 0) {
        if (*abandoned || tare_now_s() > deadline_s) {
            kill(-child, SIGKILL);
            waitpid(child, NULL, 0);
            return tare_fail(TARE_ERR_WORKLOAD, "`%.100s` was ended after %g s", line,
                             time_limit_s);
        }
        tare_sleep(0.005);
    }
    if (WIFSIGNALED(status))
        return tare_fail(TARE_ERR_WORKLOAD, "`%.100s` got signal %d", line, WTERMSIG(status));
    if (status != 0)
        return tare_fail(TARE_ERR_WORKLOAD, "`%.100s` exited with %d", line, WEXITSTATUS(status));
    return TARE_OK;
}

typedef struct command {
    char *line;
    tare_list environment;
} command;

static tare_status run_command(void *state, const void *alert, const atomic_bool *abandoned)
{
    const command *self = state;
    tare_list variables = {0};
    char **environment = NULL;
    int input = -1;
    pid_t child;

    tare_status status = make_environment(&environment, &variables, &self->environment, alert);
    if (status == TARE_OK)
        status = make_input(&input, alert);
    if (status == TARE_OK)
        status = spawn(&child, self->line, input, environment);
    if (input >= 0)
        close(input);
    free(environment);
    tare_list_clear(&variables, free);
    TARE_TRY(status);

    /* It still runs if it cannot be made to end with this process. */
    tare_guarded_group guard = {0};
    tare_group_guard(&guard, child);
    status = await_exit(child, self->line, abandoned);
    tare_group_unguard(&guard);
    return status;
}

static void free_command(void *state)
{
    command *self = state;

    tare_list_clear(&self->environment, free);
    free(self->line);
    free(self);
}

tare_status tare_watch_add_command(tare_watch *watch, const char *command_line)
{
    TARE_REQUIRE(command_line);
    command *self = calloc(1, sizeof *self);
    if (!self)
        return tare_fail_memory();

    self->line = strdup(command_line);
    tare_status status = self->line ? TARE_OK : tare_fail_memory();
    for (char **each = environ; status == TARE_OK && each && *each; each++) {
        if (strncmp(*each, PREFIX, strlen(PREFIX)) != 0)
            status = tare_list_push(&self->environment, strdup(*each), free);
    }
    if (status == TARE_OK)
        return tare_watch_add_recipient(watch, (tare_recipient){run_command, free_command, self});
    free_command(self);
    return status;
}
