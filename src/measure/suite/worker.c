#include "measure/suite/worker.h"

#include <stdlib.h>
#include <tare/units.h>
#include <unistd.h>

#include "core/base/options.h"
#include "core/model/copy.h"
#include "core/model/point.h"
#include "platform/system/memory_file.h"

static const double default_timeout_s = 60;

double tare_worker_timeout_s(const tare_worker *self)
{
    return self->options.timeout_s > 0 ? self->options.timeout_s : default_timeout_s;
}

/* Without exec, a crash would only show as the shell's exit status, and the program would not count
 * as one thread. */
tare_status tare_worker_program(tare_program *program, const tare_worker *self, const char *line)
{
    const char *start = tare_place_for_exec(line);
    tare_buffer script = {0};

    tare_variables_add_all(&program->variables, self->suite.environment);
    if (start)
        tare_buffer_printf(&script, "%.*sexec %s", (int)(start - line), line, start);
    else
        tare_buffer_add(&script, line);
    tare_status status = script.failed
                             ? tare_fail_memory()
                             : tare_program_parse(program, script.text, TARE_DEFAULT_SHELL);
    tare_buffer_clear(&script);
    return status;
}

tare_status tare_worker_fail_ended(tare_worker *self, const tare_launch_result *result, bool hung)
{
    const char *tail = tare_launcher_tail(self->launcher);

    if (hung)
        tare_set_error(
            "did not respond for %s, and was killed. If it is only slow, raise the timeout",
            tare_format_quantity(tare_worker_timeout_s(self), "s").text);
    else
        tare_set_error("%s", tare_say_ending(result, 0).text);
    return tare_fail(TARE_ERR_WORKLOAD, "its process %s%s%s", tare_last_error(),
                     *tail ? ". Its standard error ended with:\n" : "", tail);
}

static bool keep_waiting(void *session)
{
    return tare_session_report(session) == TARE_OK;
}

/* `file` takes the standard output, unless it is -1. */
static tare_status launch_into(tare_worker *self, tare_worker_launch *launch, int file)
{
    bool shown = self->options.show_output;
    int output = shown ? STDERR_FILENO : TARE_STREAM_NULL;
    tare_launch plan = {
        &launch->program,
        self->suite.directory,
        {TARE_STREAM_NULL, file >= 0 ? file : output, shown ? STDERR_FILENO : TARE_STREAM_TAIL},
        launch->timeout_s,
        launch->cpu,
        keep_waiting,
        self->session};
    if (launch->line.failed)
        return tare_fail_memory();

    TARE_TRY(tare_worker_program(&launch->program, self, launch->line.text));
    if (self->sampler)
        tare_stack_sampler_add_variables(self->sampler, &launch->program.variables);
    TARE_TRY(tare_launcher_run(&launch->result, self->launcher, &plan));
    if (file >= 0)
        TARE_TRY(tare_memory_file_read(launch->output, file));
    if (launch->result.start_error || launch->result.wait_status != 0)
        return tare_worker_fail_ended(self, &launch->result, launch->result.timed_out);
    return TARE_OK;
}

tare_status tare_worker_launch_once(tare_worker *self, tare_worker_launch *launch)
{
    int file = -1;
    tare_status status = launch->output ? tare_memory_file_open(&file) : TARE_OK;

    if (status == TARE_OK)
        status = launch_into(self, launch, file);
    if (file >= 0)
        close(file);
    tare_buffer_clear(&launch->line);
    tare_program_clear(&launch->program);
    return status;
}

tare_status tare_worker_note_failure(tare_run **out, const tare_worker *self, const char *path,
                                     tare_status status)
{
    tare_point *point;
    if (status != TARE_ERR_WORKLOAD)
        return status;

    tare_run_free(*out);
    TARE_TRY(tare_run_new(out));
    TARE_TRY(tare_run_add_point_like(&point, *out, tare_table_get(&self->list.points, path)));
    return tare_point_set_outcome(point, TARE_OUTCOME_FAILED, tare_last_error());
}

static void drop_adapter(tare_worker *self)
{
    if (self->state)
        self->adapter->close(self);
    free(self->state);
    self->state = NULL;
}

static tare_status list_with(tare_run **listed, tare_worker *self, const tare_adapter *adapter)
{
    drop_adapter(self);
    self->adapter = adapter;
    self->state = calloc(1, adapter->state_size);
    return self->state ? adapter->open(listed, self) : tare_fail_memory();
}

tare_status tare_worker_open(tare_worker *self, tare_session *session, const tare_suite *suite,
                             const tare_suite_options *options)
{
    tare_run *listed = NULL;

    *self = (tare_worker){
        .suite = TARE_SUITE_INIT(NULL), .options = TARE_SUITE_OPTIONS_INIT, .session = session};
    TARE_TRY(tare_options_copy(&self->suite, sizeof self->suite, suite));
    TARE_TRY(tare_options_copy(&self->options, sizeof self->options, options));
    if (!self->suite.command || !*self->suite.command)
        return tare_fail(TARE_ERR_ARGUMENT, "a suite needs a command line");
    if (session->options.rank)
        return tare_fail(TARE_ERR_ARGUMENT, "ranking is for functions and commands, not suites");
    if (!(self->options.timeout_s >= 0))
        return tare_fail(TARE_ERR_ARGUMENT, "the timeout %g is negative", self->options.timeout_s);
    self->suite.name = self->suite.name ? self->suite.name : self->suite.command;
    TARE_TRY(tare_launcher_open(&self->launcher));

    tare_status status = list_with(
        &listed, self, self->suite.prints_results ? &tare_results_adapter : &tare_protocol_adapter);
    if (self->is_google)
        status = list_with(&listed, self, &tare_google_adapter);
    if (status == TARE_OK)
        return tare_benchmark_list_adopt(&self->list, listed, self->options.filters);
    tare_run_free(listed);
    return status;
}

tare_status tare_worker_prepare_round(tare_worker *self)
{
    return self->adapter->prepare_round ? self->adapter->prepare_round(self) : TARE_OK;
}

tare_status tare_worker_begin_round(tare_worker *self)
{
    TARE_TRY(self->adapter->begin_round ? self->adapter->begin_round(self) : TARE_OK);
    self->is_ready = true;
    return TARE_OK;
}

void tare_worker_end_round(tare_worker *self)
{
    if (self->adapter->end_round)
        self->adapter->end_round(self);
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
    drop_adapter(self);
    tare_launcher_close(self->launcher, true);
    tare_benchmark_list_clear(&self->list);
}
