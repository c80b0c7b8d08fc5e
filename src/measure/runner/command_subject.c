#include "measure/runner/command_subject.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "measure/runner/self_timed.h"

/* How a shell says that it could not run the command at all, or that a signal ended it. */
enum {
    SHELL_NOT_EXECUTABLE = 126,
    SHELL_NOT_FOUND = 127,
    SHELL_SIGNAL_BASE = 128
};

enum {
    CAPTURED_TAIL_BYTES = 1000
};

static bool keep_waiting(void *session)
{
    return tare_session_report(session) == TARE_OK;
}

static tare_launch plan_launch(const tare_command_subject *self, const tare_program *program)
{
    static const int outputs[][2] = {[TARE_OUTPUT_DISCARD] = {TARE_STREAM_NULL, TARE_STREAM_TAIL},
                                     [TARE_OUTPUT_PIPE] = {TARE_STREAM_DRAIN, TARE_STREAM_TAIL},
                                     [TARE_OUTPUT_INHERIT] = {STDOUT_FILENO, STDERR_FILENO},
                                     [TARE_OUTPUT_STDERR] = {STDERR_FILENO, STDERR_FILENO}};
    const int *output = outputs[self->command.output];

    return (tare_launch){.program = program,
                         .directory = self->command.directory,
                         .streams = {TARE_STREAM_NULL, output[0], output[1]},
                         .cpu = -1,
                         .keep_waiting = keep_waiting,
                         .context = self->subject.session};
}

static tare_status parse(tare_program *program, const tare_command_subject *self, const char *line,
                         const char *shell)
{
    tare_variables_add_all(&program->variables, self->command.environment);
    return tare_program_parse(program, line, shell);
}

static tare_status explain_failure(const tare_command_subject *self, const char *role,
                                   const char *line, const tare_launch_result *result,
                                   const char *stream, const char *tail)
{
    tare_ending ending = tare_say_ending(result, self->command.timeout_s);

    if (!*tail)
        return tare_fail(TARE_ERR_WORKLOAD, "%s '%.300s' %s", role, line, ending.text);
    return tare_fail(TARE_ERR_WORKLOAD, "%s '%.300s' %s. Its %s ended with:\n%s", role, line,
                     ending.text, stream, tail);
}

tare_status tare_command_run_hook(tare_command_subject *self, const char *line, const char *role)
{
    if (!line)
        return TARE_OK;

    tare_program program = {0};
    tare_launch launch = plan_launch(self, &program);
    tare_launch_result result;
    /* Going without a shell is for the sake of the timing, and a hook is not timed. */
    bool own_shell = strcmp(self->shell, TARE_NO_SHELL) != 0;
    tare_status status = parse(&program, self, line, own_shell ? self->shell : TARE_DEFAULT_SHELL);

    if (status == TARE_OK)
        status = tare_launcher_run(&result, self->shared->launcher, &launch);
    if (status == TARE_OK && (result.start_error || result.wait_status != 0))
        status = explain_failure(self, role, line, &result, "standard error",
                                 tare_launcher_tail(self->shared->launcher));
    tare_program_clear(&program);
    return status;
}

tare_status tare_command_time_shell(tare_command_subject *self)
{
    if (strcmp(self->shell, TARE_NO_SHELL) == 0)
        return TARE_OK;

    tare_program program = {0};
    tare_launch launch = plan_launch(self, &program);
    tare_launch_result result;
    tare_status status = parse(&program, self, "true", self->shell);

    launch.streams[STDOUT_FILENO] = launch.streams[STDERR_FILENO] = TARE_STREAM_NULL;
    for (int attempt = 0; status == TARE_OK && attempt < 5; attempt++) {
        status = tare_launcher_run(&result, self->shared->launcher, &launch);
        if (status != TARE_OK || result.wait_status != 0)
            break; /* an interpreter that has no "true" */
        double took_s = (double)result.wall_ns / 1e9;
        self->shell_s = attempt == 0 ? took_s : fmin(self->shell_s, took_s);
    }
    tare_program_clear(&program);
    return status;
}

static bool is_failure(const tare_command_subject *self, const tare_launch_result *result)
{
    int code = WIFEXITED(result->wait_status) ? WEXITSTATUS(result->wait_status) : 0;
    bool never_ran =
        result->start_error || (strcmp(self->shell, TARE_NO_SHELL) != 0 &&
                                (code == SHELL_NOT_FOUND || code == SHELL_NOT_EXECUTABLE));

    return never_ran || result->timed_out || result->wanted_terminal ||
           (result->wait_status != 0 && !self->command.ignore_failure);
}

static void set_iteration(tare_command_subject *self)
{
    bool is_warm = self->shared->is_warm;

    self->program.variables.length = self->variable_bytes;
    tare_variables_add(&self->program.variables, "HYPERFINE_ITERATION=%s%zu",
                       is_warm ? "" : "warmup-",
                       is_warm ? self->runs - self->warmup_runs : self->warmup_runs++);
}

static tare_status open_stream(int *out, const char *path, int flags, const char *role)
{
    *out = open(path, flags | O_CLOEXEC, DEFFILEMODE);
    return *out >= 0 ? TARE_OK
                     : tare_fail(TARE_ERR_SYSTEM, "%s: cannot open the %s: %s", path, role,
                                 strerror(errno));
}

tare_status tare_command_begin_run(tare_launch *out, tare_command_subject *self)
{
    const tare_command *command = &self->command;
    TARE_TRY(tare_command_run_hook(self, command->prepare, "the prepare command"));
    if (!self->program.words.text) {
        TARE_TRY(parse(&self->program, self, command->command, self->shell));
        self->variable_bytes = self->program.variables.length;
    }
    set_iteration(self);
    TARE_TRY(tare_command_metrics_prepare(&self->metrics));

    *out = plan_launch(self, &self->program);
    out->timeout_s = command->timeout_s;
    out->cpu = self->shared->cpu;
    if (command->input) {
        TARE_TRY(open_stream(&self->input, command->input, O_RDONLY, "input"));
        out->streams[STDIN_FILENO] = self->input;
    }
    if (command->output_file) {
        TARE_TRY(open_stream(&self->output, command->output_file, O_WRONLY | O_CREAT | O_TRUNC,
                             "output"));
        out->streams[STDOUT_FILENO] = self->output;
    }
    if (self->metrics.capture)
        out->streams[STDOUT_FILENO] = out->streams[STDERR_FILENO] = fileno(self->metrics.capture);
    return TARE_OK;
}

static void close_streams(tare_command_subject *self)
{
    if (self->subject.session && self->input >= 0)
        close(self->input);
    if (self->subject.session && self->output >= 0)
        close(self->output);
    self->input = self->output = -1;
}

static tare_status check_result(tare_command_subject *self, const tare_launch_result *result)
{
    char captured[CAPTURED_TAIL_BYTES];
    if (!is_failure(self, result))
        return TARE_OK;

    if (!self->metrics.capture)
        return explain_failure(self, "the command", self->command.command, result, "standard error",
                               tare_launcher_tail(self->launcher));
    tare_command_metrics_tail(captured, sizeof captured, &self->metrics);
    return explain_failure(self, "the command", self->command.command, result, "output", captured);
}

tare_status tare_command_end_run(tare_command_subject *self, tare_status status,
                                 const tare_launch_result *result, tare_metric_use use)
{
    int shown_on =
        self->output >= 0 ? self->output : plan_launch(self, NULL).streams[STDOUT_FILENO];

    if (self->metrics.capture && shown_on >= 0)
        tare_command_metrics_echo(&self->metrics, shown_on);
    close_streams(self);
    TARE_TRY(status);
    TARE_TRY(check_result(self, result));
    self->subject.is_self_timed |=
        tare_is_self_timed(self->command.command, tare_launcher_messages(self->launcher));
    TARE_TRY(tare_command_metrics_read(&self->metrics, use));
    TARE_TRY(tare_command_run_hook(self, self->command.conclude, "the conclude command"));

    self->runs++;
    self->waits += (double)result->waits;
    self->busiest_share = fmax(self->busiest_share, (double)(result->user_ns + result->system_ns) /
                                                        (double)result->wall_ns);
    self->left_running |= result->left_running != 0;
    return TARE_OK;
}

tare_status tare_command_run(tare_launch_result *out, tare_command_subject *self,
                             tare_metric_use use)
{
    tare_launch launch;
    TARE_TRY(tare_command_begin_run(&launch, self));
    return tare_command_end_run(self, tare_launcher_run(out, self->launcher, &launch), out, use);
}

/* Exiting counts as one voluntary switch. */
tare_timing tare_command_timing(const tare_launch_result *result)
{
    tare_timing timing = {.time_s = (double)result->wall_ns / 1e9,
                          .cpu_s = (double)(result->user_ns + result->system_ns) / 1e9,
                          .knows_wait = tare_ran_in_one_thread(result)};

    timing.never_blocked = timing.knows_wait && result->waits <= 1;
    timing.cpu_wait_s = fmin((double)(result->thread_wait_ns + result->late_ns) / 1e9,
                             fmax(0, timing.time_s - timing.cpu_s));
    return timing;
}

tare_status tare_command_keep_usage(tare_command_subject *self, const tare_launch_result *result)
{
    double cpu_s = tare_command_timing(result).cpu_s;
    int ending = result->wait_status;

    self->user_total_s += (double)result->user_ns / 1e9;
    self->system_total_s += (double)result->system_ns / 1e9;
    self->subject.failed_samples += result->wait_status != 0;
    tare_command_metrics_measure(&self->metrics, cpu_s, (double)result->peak_rss_bytes);
    TARE_TRY(tare_doubles_push(&self->cpu_s, cpu_s));
    TARE_TRY(tare_doubles_push(&self->exit_codes, WIFEXITED(ending)
                                                      ? WEXITSTATUS(ending)
                                                      : SHELL_SIGNAL_BASE + WTERMSIG(ending)));
    return tare_doubles_push(&self->peak_rss_bytes, (double)result->peak_rss_bytes);
}

static tare_status sample(tare_timing *out, tare_subject *subject)
{
    tare_command_subject *self = (tare_command_subject *)subject;
    tare_launch_result result;
    TARE_TRY(tare_command_run(&result, self, TARE_METRICS_KEEP));

    *out = tare_command_timing(&result);
    self->shared->crowded |= out->time_s > 1.25 * out->cpu_s;
    return tare_command_keep_usage(self, &result);
}

/* Moving costs the next run its caches, so stay until the CPU has to be shared. Then go where the
 * scheduler has just found room for this thread. */
static void begin_round(tare_subject *baseline)
{
    tare_command_context *shared = ((tare_command_subject *)baseline)->shared;

    if (shared->pins_rounds && (shared->cpu < 0 || shared->crowded))
        shared->cpu = sched_getcpu();
    shared->crowded = false;
}

/* Each keeps one core busy when left alone, and neither blocks more often than the other. */
static bool cpu_decides(const tare_subject *baseline, const tare_subject *candidate)
{
    const tare_command_subject *a = (const tare_command_subject *)baseline;
    const tare_command_subject *b = (const tare_command_subject *)candidate;

    return fabs(a->busiest_share - 1) < 0.1 && fabs(b->busiest_share - 1) < 0.1 &&
           fabs(a->waits / (double)a->runs - b->waits / (double)b->runs) < 0.05;
}

const tare_subject_ops tare_command_ops = {sample, tare_command_describe, begin_round, cpu_decides};

tare_status tare_command_subject_open(tare_command_subject *self, tare_session *session,
                                      tare_command_context *shared, const tare_command *command,
                                      const tare_subject_ops *ops)
{
    *self =
        (tare_command_subject){.command = *command,
                               .shared = shared,
                               .launcher = shared->launcher,
                               .input = -1,
                               .output = -1,
                               .shell = command->shell ? command->shell : shared->default_shell};
    TARE_TRY(tare_subject_open(&self->subject, ops, session,
                               command->name ? command->name : command->command, "command",
                               command->tags));
    TARE_TRY(tare_command_metrics_open(&self->metrics, &self->subject, command->directory));
    return tare_map_set(tare_point_conditions(self->subject.point), "shell", self->shell);
}

tare_status tare_command_subject_close(tare_command_subject *self, tare_status status)
{
    status = tare_subject_close(&self->subject, status);
    close_streams(self);
    tare_command_metrics_close(&self->metrics);
    tare_program_clear(&self->program);
    free(self->cpu_s.values);
    free(self->exit_codes.values);
    free(self->peak_rss_bytes.values);
    return status;
}
