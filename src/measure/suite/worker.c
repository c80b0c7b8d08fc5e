#include "measure/suite/worker.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <tare/json.h>
#include <tare/units.h>
#include <unistd.h>

#include "core/base/options.h"
#include "core/base/seconds.h"
#include "core/model/copy.h"
#include "core/model/point.h"

static const double default_timeout_s = 60, exit_timeout_s = 5;

static void resume(tare_worker *self)
{
    if (self->paused)
        kill(-self->group, SIGCONT);
    self->paused = false;
}

void tare_worker_pause(tare_worker *self)
{
    self->paused = self->group > 0 && kill(-self->group, SIGSTOP) == 0;
}

/* Closing the channel is what tells a worker to exit. */
static tare_launch_result end_process(tare_worker *self, double patience_s)
{
    tare_launch_result result = {0};

    resume(self);
    tare_group_unguard(&self->guard);
    tare_channel_close(&self->channel);
    if (self->group > 0 && tare_launcher_finish(&result, self->launcher, patience_s) == TARE_OK &&
        result.left_running)
        kill(-self->group, SIGKILL);
    self->group = 0;
    return result;
}

void tare_worker_stop(tare_worker *self)
{
    end_process(self, exit_timeout_s);
}

static tare_status explain_end(tare_worker *self, bool hung)
{
    tare_launch_result result = end_process(self, hung ? 0 : exit_timeout_s);
    const char *tail = tare_launcher_tail(self->launcher);

    if (hung)
        tare_set_error(
            "did not respond for %s, and was killed. If it is only slow, raise the timeout",
            tare_format_quantity(self->options.timeout_s, "s").text);
    else
        tare_set_error("%s", tare_say_ending(&result, 0).text);
    return tare_fail(TARE_ERR_WORKLOAD, "its process %s%s%s", tare_last_error(),
                     *tail ? ". Its standard error ended with:\n" : "", tail);
}

static tare_status await_bytes(tare_worker *self)
{
    for (double deadline_s = tare_now_s() + self->options.timeout_s;;) {
        tare_launch_news news = tare_launcher_poll(self->launcher, self->channel.socket);
        if (news == TARE_LAUNCH_READABLE) {
            tare_status status = tare_channel_fill(&self->channel);
            return status == TARE_ERR_WORKLOAD ? explain_end(self, false) : status;
        }
        if (news == TARE_LAUNCH_ENDED || tare_now_s() > deadline_s)
            return explain_end(self, news != TARE_LAUNCH_ENDED);
        TARE_TRY(tare_session_report(self->session));
    }
}

static tare_status await_message(tare_message *out, tare_worker *self)
{
    for (;;) {
        TARE_TRY(tare_channel_take(out, &self->channel));
        if (tare_message_is(*out, "error"))
            return tare_fail(TARE_ERR_ARGUMENT, "%.200s: %s", self->suite.name, out->text);
        if (out->word && !tare_message_is(*out, "alive"))
            return TARE_OK;
        TARE_TRY(out->word ? tare_session_report(self->session) : await_bytes(self));
    }
}

tare_status tare_worker_ask(tare_message *reply, tare_worker *self, const char *word,
                            const char *text)
{
    *reply = (tare_message){NULL, ""};
    resume(self);

    /* If it has gone, the wait finds out why. */
    tare_status status = tare_channel_send(&self->channel, word, "%s", text);
    return status == TARE_ERR_MEMORY ? status : await_message(reply, self);
}

tare_status tare_worker_assign(tare_message *reply, tare_worker *self, const char *word,
                               const char *path, const tare_measure_options *options)
{
    tare_buffer request = {0};

    tare_buffer_printf(&request, "%d %.17g %zu %zu %.17g\n%s", options->warmup, options->max_time_s,
                       options->min_samples, options->max_samples, options->precision, path);
    tare_launcher_drop_tail(self->launcher);
    self->session->progress.name = path;

    *reply = (tare_message){NULL, ""};
    tare_status status =
        request.failed ? tare_fail_memory() : tare_worker_ask(reply, self, word, request.text);
    tare_buffer_clear(&request);
    return status;
}

static tare_status read_run(tare_run **out, const tare_worker *self, tare_message reply)
{
    if (!tare_message_is(reply, "run"))
        return tare_fail(TARE_ERR_FORMAT,
                         "%.200s: protocol error: expected 'run', received '%.40s'",
                         self->suite.name, reply.word);
    return tare_run_from_json(out, reply.text, strlen(reply.text), self->suite.name);
}

tare_status tare_worker_result(tare_run **out, const tare_worker *self, const char *path,
                               tare_status status, tare_message reply)
{
    tare_point *point;

    *out = NULL;
    if (status == TARE_ERR_WORKLOAD) {
        TARE_TRY(tare_run_new(out));
        TARE_TRY(tare_run_add_point_like(&point, *out, tare_table_get(&self->list.points, path)));
        return tare_point_set_outcome(point, TARE_OUTCOME_FAILED, tare_last_error());
    }
    TARE_TRY(status);
    TARE_TRY(read_run(out, self, reply));
    if (tare_run_point_count(*out) != 1)
        return tare_fail(TARE_ERR_FORMAT, "%.200s sent no result for %.200s", self->suite.name,
                         path);
    /* The worker inherited that, and does not know of it. */
    return self->session->pinned ? tare_map_set(tare_point_conditions(tare_run_point_at(*out, 0)),
                                                "pinning", self->session->options.pin)
                                 : TARE_OK;
}

static tare_status launch(tare_worker *self)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return tare_fail(TARE_ERR_SYSTEM, "cannot make a channel for a suite: %s", strerror(errno));

    bool shown = self->options.show_output;
    tare_launch plan = {.program = &self->program,
                        .directory = self->suite.directory,
                        .streams = {ends[1], shown ? STDERR_FILENO : TARE_STREAM_NULL,
                                    shown ? STDERR_FILENO : TARE_STREAM_TAIL},
                        .cpu = -1};
    tare_status status = tare_launcher_begin(&self->group, self->launcher, &plan);
    self->channel.socket = ends[0];
    close(ends[1]);
    return status == TARE_OK ? tare_group_guard(&self->guard, self->group) : status;
}

tare_status tare_worker_start(tare_worker *self)
{
    tare_message hello;
    if (self->group > 0)
        return TARE_OK;

    TARE_TRY(launch(self));
    tare_status status = await_message(&hello, self);
    if (status == TARE_ERR_WORKLOAD)
        return tare_fail(
            status,
            "'%.200s' did not start as a suite, such as TARE_MAIN or python -m tare makes: %s",
            self->suite.name, tare_last_error());
    TARE_TRY(status);
    if (!tare_message_is(hello, "hello") || strcmp(hello.text, TARE_PROTOCOL_VERSION) != 0)
        return tare_fail(TARE_ERR_FORMAT,
                         "'%.200s' speaks version %.20s of the suite protocol, and this tare "
                         "only " TARE_PROTOCOL_VERSION ": use a later tare",
                         self->suite.name, hello.text);
    return TARE_OK;
}

static tare_status plan_program(tare_worker *self)
{
    const char *line = self->suite.command;
    size_t length = strlen(line);
    bool is_python = length > 3 && !strchr(line, ' ') && strcmp(line + length - 3, ".py") == 0;
    tare_buffer script = {0};

    tare_variables_add_all(&self->program.variables, self->suite.environment);
    tare_variables_add(&self->program.variables, TARE_WORKER_VARIABLE "=" TARE_PROTOCOL_VERSION);
    /* Without exec, a crash would only show as the shell's exit status. */
    tare_buffer_printf(&script, "%s%s%s", tare_needs_shell(line) ? "" : "exec ",
                       is_python ? "python3 -m tare " : "", line);
    tare_status status = script.failed
                             ? tare_fail_memory()
                             : tare_program_parse(&self->program, script.text, TARE_DEFAULT_SHELL);
    tare_buffer_clear(&script);
    return status;
}

tare_status tare_worker_open(tare_worker *self, tare_session *session, const tare_suite *suite,
                             const tare_suite_options *options)
{
    tare_message reply;
    tare_run *listed;

    *self = (tare_worker){.suite = TARE_SUITE_INIT(NULL),
                          .options = TARE_SUITE_OPTIONS_INIT,
                          .session = session,
                          .channel.socket = -1};
    TARE_TRY(tare_options_copy(&self->suite, sizeof self->suite, suite));
    TARE_TRY(tare_options_copy(&self->options, sizeof self->options, options));
    if (!self->suite.command || !*self->suite.command)
        return tare_fail(TARE_ERR_ARGUMENT, "a suite needs a command line");
    if (session->options.rank)
        return tare_fail(TARE_ERR_ARGUMENT, "ranking is for functions and commands, not suites");
    if (!(self->options.timeout_s >= 0))
        return tare_fail(TARE_ERR_ARGUMENT, "the timeout %g is negative", self->options.timeout_s);
    self->suite.name = self->suite.name ? self->suite.name : self->suite.command;
    self->options.timeout_s =
        self->options.timeout_s > 0 ? self->options.timeout_s : default_timeout_s;

    TARE_TRY(plan_program(self));
    TARE_TRY(tare_launcher_open(&self->launcher));
    TARE_TRY(tare_worker_start(self));
    TARE_TRY(tare_worker_ask(&reply, self, "list", ""));
    TARE_TRY(read_run(&listed, self, reply));
    return tare_benchmark_list_adopt(&self->list, listed, self->options.filters);
}

tare_status tare_worker_fail_empty(const tare_worker *self)
{
    char *example;
    const tare_point *first = tare_run_point_at(self->list.run, 0);
    if (!first)
        return tare_fail(TARE_ERR_NOT_FOUND, "'%.200s' has no benchmarks", self->suite.name);

    TARE_TRY(tare_path_of_point(&example, first));
    tare_set_error(
        "no benchmark matches '%.200s'. A filter is whole parts of a path such as '%.200s', "
        "in which * stands for any text",
        self->options.filters[0], example);
    free(example);
    return TARE_ERR_NOT_FOUND;
}

void tare_worker_close(tare_worker *self)
{
    if (!self->session)
        return;
    end_process(self, 0);
    tare_launcher_close(self->launcher, true);
    tare_program_clear(&self->program);
    tare_benchmark_list_clear(&self->list);
}
