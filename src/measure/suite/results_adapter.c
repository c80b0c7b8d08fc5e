/* Any command that prints results in a format that tare reads. It runs once in each round, and a
 * benchmark's block only looks up what it printed. */
#include <string.h>
#include <tare/read.h>
#include <unistd.h>

#include "core/base/number.h"
#include "core/model/builtins.h"
#include "core/model/copy.h"
#include "measure/runner/command_subject.h"
#include "measure/suite/worker.h"

static const tare_budget budget_alone = {.least_samples = 3, .time_s = 3};

typedef struct results_state {
    tare_benchmark_list latest;
    char failure[TARE_ERROR_SIZE]; /* why there is none */
    tare_timing timing;            /* of the latest run */
} results_state;

static results_state *state_of(const tare_worker *worker)
{
    return worker->state;
}

static bool has_failed_point(const tare_run *run)
{
    const tare_point *point;

    for (size_t i = 0; (point = tare_run_point_at(run, i)); i++) {
        if (tare_point_get_info(point)->status == TARE_OUTCOME_FAILED)
            return true;
    }
    return false;
}

/* Some tools exit with an error if one benchmark fails, and still print all results. */
static tare_status read_output(tare_run **out, const tare_buffer *output, tare_status ending)
{
    char cause[TARE_ERROR_SIZE];

    tare_format(cause, sizeof cause, "%s", tare_last_error());
    tare_status status = output->length
                             ? tare_run_parse(out, output->text, output->length, "its output", NULL)
                             : tare_fail(TARE_ERR_FORMAT, "it printed nothing on standard output");
    if (ending != TARE_OK && !(status == TARE_OK && has_failed_point(*out)))
        return tare_fail(ending, "%s", cause);
    return status == TARE_ERR_FORMAT ? TARE_ERR_WORKLOAD : status;
}

/* Free the Run after a failure too. */
static tare_status run_command(tare_run **out, tare_worker *worker)
{
    tare_buffer output = {0};
    tare_worker_launch launch = {
        .timeout_s = worker->options.timeout_s, .cpu = -1, .output = &output};

    *out = NULL;
    worker->session->progress.name = worker->suite.name;
    tare_buffer_add(&launch.line, worker->suite.command);
    tare_status status = tare_worker_launch_once(worker, &launch);
    state_of(worker)->timing = tare_command_timing(&launch.result);
    if (worker->options.show_output)
        tare_write_all(STDERR_FILENO, output.text, output.length);
    if (status == TARE_OK || status == TARE_ERR_WORKLOAD)
        status = read_output(out, &output, status);
    tare_buffer_clear(&output);
    return status;
}

/* This first run is the warm-up too. */
static tare_status open_suite(tare_run **listed, tare_worker *worker)
{
    tare_status status = run_command(listed, worker);

    if (status == TARE_ERR_WORKLOAD)
        tare_set_error("'%.200s' gave no results: %s", worker->suite.name, tare_last_error());
    return status;
}

static void forget(tare_worker *worker)
{
    tare_benchmark_list_clear(&state_of(worker)->latest);
    *state_of(worker) = (results_state){0};
}

/* Takes the Run. A failure of the command becomes that of each benchmark. */
static tare_status keep(tare_worker *worker, tare_run *run, tare_status status)
{
    results_state *state = state_of(worker);

    forget(worker);
    if (status == TARE_OK)
        return tare_benchmark_list_adopt(&state->latest, run, NULL);
    tare_run_free(run);
    tare_format(state->failure, sizeof state->failure, "%s", tare_last_error());
    return status == TARE_ERR_WORKLOAD ? TARE_OK : status;
}

static tare_status begin_round(tare_worker *worker)
{
    tare_run *run;
    tare_status status = run_command(&run, worker);

    return keep(worker, run, status);
}

/* tare measured none of them, so all are the benchmark's own. */
static tare_status mark_as_own(tare_run *run)
{
    const tare_metric *metric;

    for (size_t i = 0; (metric = tare_point_metric_at(tare_run_point_at(run, 0), i)); i++) {
        const tare_metric_def *given = tare_run_metric_def(run, metric->name);
        tare_metric_def def = given ? *given : (tare_metric_def){sizeof def, metric->name, ""};
        def.group = TARE_OWN_METRICS;
        TARE_TRY(tare_run_define_metric(run, &def));
    }
    return TARE_OK;
}

static tare_status look_up(tare_run **out, const tare_worker *worker, const char *path)
{
    const results_state *state = state_of(worker);
    const tare_point *found = tare_table_get(&state->latest.points, path);
    tare_point *point;
    if (!found) {
        tare_set_error("%s", *state->failure
                                 ? state->failure
                                 : "the command printed it in one run, and not in another");
        return tare_worker_note_failure(out, worker, path, TARE_ERR_WORKLOAD);
    }

    TARE_TRY(tare_run_new(out));
    TARE_TRY(tare_run_copy_point(&point, *out, state->latest.run, found));
    return mark_as_own(*out);
}

static tare_status enter(tare_block_side *side)
{
    return look_up(side->result, side->worker, side->path);
}

static void free_run(void *run)
{
    tare_run_free(run);
}

static tare_status repeat(tare_list *runs, tare_worker *worker)
{
    double began_s = tare_session_elapsed_s(worker->session);

    while (tare_session_within_budget(worker->session, budget_alone, runs->count, began_s)) {
        tare_run *run;
        tare_status status = run_command(&run, worker);
        if (run)
            TARE_TRY(tare_list_push(runs, run, free_run));
        TARE_TRY(status);
    }
    return TARE_OK;
}

/* The first call runs the command for all benchmarks. */
static tare_status measure(tare_run **out, tare_worker *worker, const char *path)
{
    if (!state_of(worker)->latest.run && !*state_of(worker)->failure) {
        tare_list runs = {0};
        tare_run *merged = NULL;
        tare_status status = repeat(&runs, worker);
        if (status == TARE_OK)
            status = tare_run_merge(&merged, (const tare_run *const *)runs.items, runs.count);
        tare_list_clear(&runs, free_run);
        TARE_TRY(keep(worker, merged, status));
    }
    return look_up(out, worker, path);
}

/* Nothing tells which of its time is one benchmark's. */
static tare_status take_profiled_turn(tare_profiled_work *out, tare_block_side *side)
{
    tare_run *run;
    tare_status status = run_command(&run, side->worker);
    tare_timing timing = state_of(side->worker)->timing;

    *out =
        (tare_profiled_work){0, INFINITY, tare_time_less_wait_s(timing, timing), timing.cpu_s, 1};
    tare_run_free(run);
    return status;
}

const tare_adapter tare_results_adapter = {sizeof(results_state),
                                           open_suite,
                                           forget,
                                           measure,
                                           begin_round,
                                           .enter = enter,
                                           .take_profiled_turn = take_profiled_turn};
