#include "measure/suite/worker_process.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "core/base/seconds.h"

static const double exit_timeout_s = 5;

static void resume(tare_worker_process *self)
{
    if (self->paused)
        kill(-self->group, SIGCONT);
    self->paused = false;
}

void tare_worker_process_pause(tare_worker_process *self)
{
    self->paused = self->group > 0 && kill(-self->group, SIGSTOP) == 0;
}

/* Closing the channel is what tells a worker to exit. */
static tare_launch_result end_process(tare_worker_process *self, double patience_s)
{
    tare_launch_result result = {0};

    resume(self);
    tare_group_unguard(&self->guard);
    tare_channel_close(&self->channel);
    if (self->group > 0 &&
        tare_launcher_finish(&result, self->worker->launcher, patience_s) == TARE_OK &&
        result.left_running)
        kill(-self->group, SIGKILL);
    self->group = 0;
    self->has_said_hello = self->worker->is_ready = false;
    return result;
}

void tare_worker_process_stop(tare_worker_process *self)
{
    end_process(self, exit_timeout_s);
}

static tare_status explain_end(tare_worker_process *self, bool hung)
{
    tare_launch_result result = end_process(self, hung ? 0 : exit_timeout_s);

    return tare_worker_fail_ended(self->worker, &result, hung);
}

static tare_status await_bytes(tare_worker_process *self)
{
    for (double deadline_s = tare_now_s() + tare_worker_timeout_s(self->worker);;) {
        tare_launch_news news = tare_launcher_poll(self->worker->launcher, self->channel.socket);
        if (news == TARE_LAUNCH_READABLE) {
            tare_status status = tare_channel_fill(&self->channel);
            return status == TARE_ERR_WORKLOAD ? explain_end(self, false) : status;
        }
        if (news == TARE_LAUNCH_ENDED || tare_now_s() > deadline_s)
            return explain_end(self, news != TARE_LAUNCH_ENDED);
        TARE_TRY(tare_session_report(self->worker->session));
    }
}

tare_status tare_worker_process_await(tare_message *out, tare_worker_process *self)
{
    for (;;) {
        TARE_TRY(tare_channel_take(out, &self->channel));
        if (tare_message_is(*out, "error"))
            return tare_fail(TARE_ERR_ARGUMENT, "%.200s: %s", self->worker->suite.name, out->text);
        if (out->word && !tare_message_is(*out, "alive"))
            return TARE_OK;
        TARE_TRY(out->word ? tare_session_report(self->worker->session) : await_bytes(self));
    }
}

tare_status tare_worker_process_send(tare_worker_process *self, const char *word, const char *text)
{
    resume(self);

    /* If it has gone, the wait finds out why. */
    tare_status status = tare_channel_send(&self->channel, word, "%s", text);
    return status == TARE_ERR_MEMORY ? status : TARE_OK;
}

tare_status tare_worker_process_launch(tare_worker_process *self)
{
    int ends[2];
    if (self->group > 0)
        return TARE_OK;
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return tare_fail(TARE_ERR_SYSTEM, "cannot make a channel for a suite: %s", strerror(errno));

    bool shown = self->worker->options.show_output;
    tare_launch plan = {.program = &self->program,
                        .directory = self->worker->suite.directory,
                        .streams = {ends[1], shown ? STDERR_FILENO : TARE_STREAM_NULL,
                                    shown ? STDERR_FILENO : TARE_STREAM_TAIL},
                        .cpu = -1};
    size_t variable_bytes = self->program.variables.length;
    if (self->worker->sampler)
        tare_stack_sampler_add_variables(self->worker->sampler, &self->program.variables);

    tare_status status = tare_launcher_begin(&self->group, self->worker->launcher, &plan);
    self->program.variables.length = variable_bytes;
    self->channel.socket = ends[0];
    close(ends[1]);
    return status == TARE_OK ? tare_group_guard(&self->guard, self->group) : status;
}

tare_status tare_worker_process_start(tare_worker_process *self)
{
    tare_message hello;
    if (self->has_said_hello)
        return TARE_OK;

    TARE_TRY(tare_worker_process_launch(self));
    tare_status status = tare_worker_process_await(&hello, self);
    if (status == TARE_ERR_WORKLOAD)
        return tare_fail(status,
                         "'%.200s' did not start as a suite, which is a program of Google "
                         "Benchmark or TARE_MAIN, a Python file, or pytest: %s",
                         self->worker->suite.name, tare_last_error());
    TARE_TRY(status);
    if (!tare_message_is(hello, "hello") || strcmp(hello.text, TARE_PROTOCOL_VERSION) != 0)
        return tare_fail(TARE_ERR_FORMAT,
                         "'%.200s' speaks version %.20s of the suite protocol, and this tare "
                         "only " TARE_PROTOCOL_VERSION ": use a later tare",
                         self->worker->suite.name, hello.text);
    self->has_said_hello = true;
    return TARE_OK;
}

void tare_worker_process_close(tare_worker_process *self)
{
    end_process(self, 0);
    tare_program_clear(&self->program);
}
