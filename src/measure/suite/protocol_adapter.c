/* Suites that serve their benchmarks over the suite protocol, as TARE_MAIN, `python -m tare` and
 * the plugin for pytest do. */
#include <stdlib.h>
#include <string.h>
#include <tare/json.h>
#include <unistd.h>

#include "core/base/number.h"
#include "core/base/seconds.h"
#include "measure/suite/google_program.h"
#include "measure/suite/worker_process.h"

#define PYTEST_PLUGIN "tare_pytest"

enum {
    MOST_SAMPLES_IN_A_TURN = 100,
    MOST_SAMPLES_IN_A_PROFILED_TURN = 1000
};

/* A turn is short, so that both sides see the same noise. */
static const double turn_s = 0.6e-3;
/* The warm-up takes at most a share of this. */
static const double warmup_limit_s = 0.25;

typedef struct protocol_state {
    tare_worker_process process;
    double calls; /* in a sample of the benchmark that is open */
    bool is_pinned;
} protocol_state;

static protocol_state *state_of(const tare_worker *worker)
{
    return worker->state;
}

static tare_status ask(tare_message *reply, const tare_worker *worker, const char *word,
                       const char *text)
{
    *reply = (tare_message){NULL, ""};
    TARE_TRY(tare_worker_process_send(&state_of(worker)->process, word, text));
    return tare_worker_process_await(reply, &state_of(worker)->process);
}

/* Asks it to "measure" or to "open" a benchmark. */
static tare_status assign(tare_message *reply, tare_worker *worker, const char *word,
                          const char *path, const tare_measure_options *options)
{
    tare_buffer request = {0};

    tare_buffer_printf(&request, "%d %.17g %zu %zu %.17g\n%s", options->warmup, options->max_time_s,
                       options->min_samples, options->max_samples, options->precision, path);
    tare_launcher_drop_tail(worker->launcher);

    *reply = (tare_message){NULL, ""};
    tare_status status =
        request.failed ? tare_fail_memory() : ask(reply, worker, word, request.text);
    tare_buffer_clear(&request);
    return status;
}

static tare_status read_run(tare_run **out, const tare_worker *worker, tare_message reply)
{
    if (!tare_message_is(reply, "run"))
        return tare_fail(TARE_ERR_FORMAT,
                         "%.200s: protocol error: expected 'run', received '%.40s'",
                         worker->suite.name, reply.word);
    return tare_run_from_json(out, reply.text, strlen(reply.text), worker->suite.name);
}

static tare_status take_result(tare_run **out, const tare_worker *worker, const char *path,
                               tare_status status, tare_message reply)
{
    if (status != TARE_OK)
        return tare_worker_note_failure(out, worker, path, status);
    TARE_TRY(read_run(out, worker, reply));
    if (tare_run_point_count(*out) != 1)
        return tare_fail(TARE_ERR_FORMAT, "%.200s sent no result for %.200s", worker->suite.name,
                         path);
    /* The worker inherited that, and does not know of it. */
    return worker->session->pinned ? tare_map_set(tare_point_conditions(tare_run_point_at(*out, 0)),
                                                  "pinning", worker->session->options.pin)
                                   : TARE_OK;
}

static bool starts_pytest(const char *line)
{
    for (const char *at = line; (at = strstr(at, "pytest")); at++) {
        if ((at == line || strchr(" /", at[-1])) && strchr(" ", at[strlen("pytest")]))
            return true;
    }
    return false;
}

/* Installed, the plugin loads by itself. Naming it makes pytest stop at once where it is not. */
static void require_plugin(tare_buffer *variables)
{
    const char *others = getenv("PYTEST_PLUGINS");

    tare_variables_add(variables, "PYTEST_PLUGINS=" PYTEST_PLUGIN "%s%s",
                       others && *others ? "," : "", others ? others : "");
}

/* With `probe`, for the first start, which may meet a program of Google Benchmark. */
static tare_status plan_program(tare_program *program, const tare_worker *worker, int *probe)
{
    const char *command = worker->suite.command;
    size_t length = strlen(command);
    bool is_python =
        length > 3 && !strchr(command, ' ') && strcmp(command + length - 3, ".py") == 0;
    tare_buffer line = {0};

    tare_program_clear(program);
    tare_variables_add(&program->variables, TARE_WORKER_VARIABLE "=" TARE_PROTOCOL_VERSION);
    if (starts_pytest(command))
        require_plugin(&program->variables);
    tare_buffer_printf(&line, "%s%s", is_python ? "python3 -m tare " : "", command);
    tare_status status =
        probe ? tare_google_plan_probe(probe, &program->variables, &line) : TARE_OK;
    if (status == TARE_OK)
        status = line.failed ? tare_fail_memory() : tare_worker_program(program, worker, line.text);
    tare_buffer_clear(&line);
    return status;
}

static tare_status open_suite(tare_run **listed, tare_worker *worker)
{
    tare_worker_process *process = &state_of(worker)->process;
    tare_message reply;
    int probe = -1;

    *process = (tare_worker_process){worker, .channel.socket = -1};
    tare_status status = plan_program(&process->program, worker, &probe);
    if (status == TARE_OK)
        status = tare_worker_process_start(process);
    worker->is_google = status == TARE_ERR_WORKLOAD && tare_google_answered(probe);
    if (probe >= 0)
        close(probe);
    if (status == TARE_ERR_WORKLOAD &&
        strstr(tare_last_error(), "importing plugin \"" PYTEST_PLUGIN))
        return tare_fail(status,
                         "'%.200s' needs tare's plugin for pytest: install the package tarebench "
                         "where that pytest is",
                         worker->suite.name);
    TARE_TRY(status);

    TARE_TRY(ask(&reply, worker, "list", ""));
    TARE_TRY(read_run(listed, worker, reply));
    tare_worker_process_stop(process);
    return plan_program(&process->program, worker, NULL);
}

static void close_suite(tare_worker *worker)
{
    tare_worker_process_close(&state_of(worker)->process);
}

static void stop(tare_worker *worker)
{
    tare_worker_process_stop(&state_of(worker)->process);
}

/* In a process of its own, since one that inherits a heap can be twice as fast for it. */
static tare_status measure(tare_run **out, tare_worker *worker, const char *path)
{
    tare_message reply;
    TARE_TRY(tare_worker_process_start(&state_of(worker)->process));

    tare_status status = assign(&reply, worker, "measure", path, &worker->session->options);
    TARE_TRY(take_result(out, worker, path, status, reply));
    stop(worker);
    return TARE_OK;
}

/* Starting pytest is most of a round, so both sides do that at once. Its set-up is in fixtures,
 * which still take turns. Other suites may set up as they start, in files that the sides share. */
static tare_status prepare_round(tare_worker *worker)
{
    if (!starts_pytest(worker->suite.command))
        return TARE_OK;
    TARE_TRY(tare_worker_process_launch(&state_of(worker)->process));
    return tare_worker_process_send(&state_of(worker)->process, "stage", "");
}

static tare_status begin_round(tare_worker *worker)
{
    tare_worker_process *process = &state_of(worker)->process;
    tare_message reply;

    TARE_TRY(tare_worker_process_start(process));
    if (!starts_pytest(worker->suite.command))
        TARE_TRY(tare_worker_process_send(process, "stage", ""));
    TARE_TRY(tare_worker_process_await(&reply, process));
    worker->has_shared_pages |= *reply.text != '1';
    return TARE_OK;
}

/* Threads that spin or load ahead would take from the other side's turn. */
static void rest(const tare_block_side *side)
{
    if (!(*side->flags & TARE_IS_ALONE))
        tare_worker_process_pause(&state_of(side->worker)->process);
}

static tare_status enter(tare_block_side *side)
{
    tare_measure_options options = {.warmup = side->worker->session->options.warmup,
                                    .max_time_s = warmup_limit_s};
    tare_message reply;
    double numbers[3];

    tare_status status = assign(&reply, side->worker, "open", side->path, &options);
    tare_message_numbers(numbers, TARE_COUNT_OF(numbers), reply);
    if (status != TARE_OK || !tare_message_is(reply, "ready") ||
        !(numbers[0] > 0 && numbers[1] >= 1))
        return take_result(side->result, side->worker, side->path, status, reply);
    side->call_s = numbers[0];
    state_of(side->worker)->calls = numbers[1];
    state_of(side->worker)->is_pinned = false;
    *side->flags &= (int)numbers[2];
    rest(side);
    return TARE_OK;
}

/* `*made` is the number of calls. */
static tare_status run_turn(tare_turn *out, double *made, tare_block_side *side, double length_s,
                            double most_samples)
{
    protocol_state *state = state_of(side->worker);
    bool are_alike = side->baseline->worker->adapter == side->worker->adapter &&
                     fabs(log2(side->call_s / side->baseline->call_s)) < 1;
    const tare_block_side *model = are_alike ? side->baseline : side;
    double calls = state_of(model->worker)->calls, time_s;
    double samples = fmin(round(length_s / (model->call_s * calls)), most_samples);
    tare_message reply;
    char request[64];

    if (side->cpu >= 0 && !state->is_pinned)
        state->is_pinned =
            tare_channel_send(&state->process.channel, "pin", "%d", side->cpu) == TARE_OK;
    tare_format(request, sizeof request, "%.0f %.0f %d", samples, calls, *side->flags);
    tare_status status = ask(&reply, side->worker, "sample", request);
    tare_message_numbers(&time_s, 1, reply);
    if (status != TARE_OK || !tare_message_is(reply, "time") || !(time_s > 0))
        return take_result(side->result, side->worker, side->path, status, reply);
    *out = (tare_turn){{time_s}, {time_s}};
    *made = calls * (samples > 1 ? samples + 1 : 1); /* with the sample that refills the caches */
    rest(side);
    return TARE_OK;
}

static tare_status take_turn(tare_turn *out, tare_block_side *side)
{
    double calls;

    return run_turn(out, &calls, side, turn_s, MOST_SAMPLES_IN_A_TURN);
}

static tare_status take_profiled_turn(tare_profiled_work *out, tare_block_side *side)
{
    tare_turn turn = {0};

    *out = (tare_profiled_work){tare_now_s(), INFINITY, .cpu_s = NAN};
    TARE_TRY(
        run_turn(&turn, &out->calls, side, TARE_PROFILED_TURN_S, MOST_SAMPLES_IN_A_PROFILED_TURN));
    out->time_s = turn.mean.time_s * out->calls;
    return TARE_OK;
}

static tare_status leave(tare_block_side *side)
{
    tare_message reply;
    tare_status status = ask(&reply, side->worker, "close", "");

    rest(side);
    return take_result(side->result, side->worker, side->path, status, reply);
}

const tare_adapter tare_protocol_adapter = {sizeof(protocol_state),
                                            open_suite,
                                            close_suite,
                                            measure,
                                            begin_round,
                                            stop,
                                            enter,
                                            take_turn,
                                            leave,
                                            prepare_round,
                                            take_profiled_turn};
