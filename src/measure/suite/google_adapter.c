/* Programs of Google Benchmark. They take no requests, so each turn is a process that runs one
 * benchmark for a few short repetitions. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/number.h"
#include "core/base/seconds.h"
#include "core/model/builtins.h"
#include "core/model/copy.h"
#include "core/model/map.h"
#include "core/model/point.h"
#include "measure/suite/channel.h"
#include "measure/suite/google_program.h"

enum {
    FEWEST_IN_A_TURN = 3,
    MOST_IN_A_TURN = 15,
    REPETITIONS_ALONE = 10
};

/* The median of repetitions this short leaves out those that were preempted. Each runs the
 * benchmark's set-up again, so a costly one gets a single, longer repetition. */
static const double repetition_s = 0.1e-3, turn_s = 4e-3, costly_s = 0.05,
                    longest_repetition_s = 0.5;
static const double profiled_repetition_s = 0.15;
/* Finding the number of iterations takes about half as long again. */
static const double time_alone_s = 1, search_factor = 1.5;

/* What a benchmark's first run showed. */
typedef struct google_benchmark {
    double call_s, process_s;
    bool has_one_thread;
} google_benchmark;

typedef struct google_state {
    tare_table known; /* by name */
    tare_run *latest; /* of the benchmark that is open */
    char version[32]; /* of the library; empty before 1.8.4 */
    int preload;
} google_state;

static google_state *state_of(const tare_worker *worker)
{
    return worker->state;
}

/* A repeated name is numbered as the reader of the results does it. */
static tare_status index_line(tare_table *lines, char *line)
{
    tare_buffer name = {0};

    tare_buffer_add(&name, line);
    for (size_t number = 2; !name.failed && tare_table_get(lines, name.text); number++) {
        name.length = strlen(line);
        tare_buffer_printf(&name, " #%zu", number);
    }

    tare_status status =
        name.failed ? tare_fail_memory() : tare_table_put(lines, name.text, line, tare_keep);
    tare_buffer_clear(&name);
    return status;
}

static tare_status index_lines(tare_table *lines, char *text)
{
    for (char *line; (line = strsep(&text, "\n"));)
        TARE_TRY(*line ? index_line(lines, line) : TARE_OK);
    return TARE_OK;
}

static tare_status add_names(tare_run **listed, const tare_table *printed, const tare_table *others)
{
    tare_point *point;

    TARE_TRY(tare_run_new(listed));
    for (size_t i = 0; i < printed->count; i++) {
        if (!tare_table_get(others, printed->entries[i].key))
            TARE_TRY(tare_run_add_point(&point, *listed, printed->entries[i].key, "benchmark"));
    }
    return TARE_OK;
}

/* What the program's own main prints is there in an empty list too. */
static tare_status open_suite(tare_run **listed, tare_worker *worker)
{
    tare_buffer texts[2] = {{0}};
    tare_table lines[2] = {{0}};
    tare_status status = tare_google_open_preload(&state_of(worker)->preload);

    for (size_t i = 0; status == TARE_OK && i < 2; i++) {
        status = tare_google_list(&texts[i], worker, i == 1);
        if (status == TARE_OK || (status == TARE_ERR_WORKLOAD && i == 1))
            status = index_lines(&lines[i], texts[i].text);
    }
    if (status == TARE_OK)
        status = add_names(listed, &lines[0], &lines[1]);
    if (status == TARE_ERR_WORKLOAD)
        tare_set_error("'%.200s' did not list its benchmarks: %s", worker->suite.name,
                       tare_last_error());
    for (size_t i = 0; i < 2; i++) {
        tare_table_clear(&lines[i], tare_keep);
        tare_buffer_clear(&texts[i]);
    }
    return status;
}

static void close_suite(tare_worker *worker)
{
    tare_table_clear(&state_of(worker)->known, free);
    tare_run_free(state_of(worker)->latest);
    if (state_of(worker)->preload >= 0)
        close(state_of(worker)->preload);
}

static bool has_manual_time(const char *name)
{
    return strstr(name, "/manual_time");
}

static tare_status describe(tare_run *run, tare_point *point, const tare_worker *worker)
{
    const char *name = tare_point_get_info(point)->name, *threads = strstr(name, "/threads:");
    tare_map *conditions = tare_point_conditions(point);

    TARE_TRY(tare_map_set(conditions, "clock", has_manual_time(name) ? "manual" : "monotonic"));
    TARE_TRY(tare_map_set(conditions, "pinning",
                          worker->session->pinned ? worker->session->options.pin : "none"));
    if (threads && strcmp(threads, "/threads:1") != 0)
        TARE_TRY(tare_map_set(conditions, "threaded_time",
                              strverscmp(state_of(worker)->version, "v1.9") >= 0
                                  ? "of each thread"
                                  : "divided among threads"));
    for (size_t i = 0; tare_run_metric_def_at(run, i); i++) {
        tare_metric_def counter = *tare_run_metric_def_at(run, i);
        counter.group = TARE_OWN_METRICS;
        if (counter.direction == TARE_DIRECTION_INFO)
            TARE_TRY(tare_run_define_metric(run, &counter));
    }
    return TARE_OK;
}

static tare_status pick_result(tare_run **out, const tare_run *all, tare_worker *worker,
                               const char *name)
{
    const tare_point *found;
    tare_point *point;
    TARE_TRY(tare_run_new(out));

    for (size_t i = 0; (found = tare_run_point_at(all, i)); i++) {
        if (strcmp(tare_point_get_info(found)->name, name) != 0)
            continue;
        tare_format(state_of(worker)->version, sizeof state_of(worker)->version, "%s",
                    tare_map_text(tare_run_metadata(all), "library_version"));
        TARE_TRY(tare_run_copy_point(&point, *out, all, found));
        return describe(*out, point, worker);
    }
    TARE_TRY(tare_run_add_point(&point, *out, name, "benchmark"));
    return tare_point_set_outcome(point, TARE_OUTCOME_SKIPPED,
                                  "the program listed it, but did not run it");
}

/* `process->never_blocked` then says whether CPU time is the benchmark's time, less preemption. */
static tare_status run_once(tare_run **out, tare_timing *process, tare_worker *worker,
                            const char *name, tare_google_plan plan)
{
    tare_run *all;

    plan.needs_unit = *state_of(worker)->version;
    plan.preload = state_of(worker)->preload;
    tare_status status = tare_google_run(&all, process, worker, name, plan);
    if (status == TARE_OK)
        status = pick_result(out, all, worker, name);
    tare_run_free(all);
    TARE_TRY(tare_worker_note_failure(out, worker, name, status));

    const tare_point *point = tare_run_point_at(*out, 0);
    process->never_blocked &= !has_manual_time(name) && tare_point_value(point, "cpu_time") > 0;
    return TARE_OK;
}

static tare_status remove_preemption(tare_point *point, tare_timing process)
{
    const tare_metric *cpu = tare_point_metric(point, "cpu_time");
    if (!process.never_blocked)
        return TARE_OK;

    tare_metric time = *cpu;
    time.name = "time";
    return tare_point_set_metric(point, &time);
}

static tare_status measure(tare_run **out, tare_worker *worker, const char *name)
{
    const tare_measure_options *options = &worker->session->options;
    double repetitions = fmax(REPETITIONS_ALONE, (double)options->min_samples);
    tare_timing process;

    repetitions =
        options->max_samples ? fmin(repetitions, (double)options->max_samples) : repetitions;
    double each_s = (options->max_time_s > 0 ? options->max_time_s : time_alone_s) / search_factor /
                    repetitions;
    TARE_TRY(run_once(out, &process, worker, name,
                      (tare_google_plan){repetitions, fmax(each_s, repetition_s), -1}));
    return remove_preemption(tare_run_point_at(*out, 0), process);
}

/* It has had no turn if the other side failed at once. */
static tare_status leave(tare_block_side *side)
{
    google_state *state = state_of(side->worker);
    tare_timing process;

    *side->result = state->latest;
    state->latest = NULL;
    return *side->result ? TARE_OK
                         : run_once(side->result, &process, side->worker, side->path,
                                    (tare_google_plan){1, repetition_s, -1});
}

static tare_status median_of(double *out, const tare_metric *metric)
{
    *out = metric ? metric->value : NAN;
    return metric && metric->sample_count
               ? tare_quantiles(out, metric->samples, metric->sample_count, &(double){0.5}, 1)
               : TARE_OK;
}

/* Leaves the block if the benchmark gave no time. */
static tare_status run_turn(tare_turn *out, tare_timing *process, tare_block_side *side,
                            tare_google_plan plan)
{
    tare_run **latest = &state_of(side->worker)->latest;

    tare_run_free(*latest);
    *latest = NULL;
    TARE_TRY(run_once(latest, process, side->worker, side->path, plan));

    tare_point *point = tare_run_point_at(*latest, 0);
    out->mean = (tare_timing){tare_point_value(point, "time"), tare_point_value(point, "cpu_time"),
                              .never_blocked = process->never_blocked};
    out->typical = out->mean;
    TARE_TRY(median_of(&out->typical.time_s, tare_point_metric(point, "time")));
    TARE_TRY(median_of(&out->typical.cpu_s, tare_point_metric(point, "cpu_time")));
    if (out->typical.time_s > 0)
        return remove_preemption(point, *process);
    if (tare_point_get_info(point)->status == TARE_OUTCOME_OK)
        TARE_TRY(tare_point_set_outcome(point, TARE_OUTCOME_SKIPPED, "its time is zero"));
    return leave(side);
}

/* On any CPU, to see whether it uses several. It is the warm-up too. */
static tare_status run_first(tare_block_side *side)
{
    tare_timing process;
    tare_turn turn;
    TARE_TRY(run_turn(&turn, &process, side, (tare_google_plan){1, repetition_s, -1}));
    if (*side->result)
        return TARE_OK;

    google_benchmark *known = malloc(sizeof *known);
    TARE_TRY(tare_table_put(&state_of(side->worker)->known, side->path, known, free));
    *known = (google_benchmark){turn.mean.time_s, tare_time_less_wait_s(process, process),
                                process.knows_wait};
    return TARE_OK;
}

static tare_status enter(tare_block_side *side)
{
    const tare_table *known = &state_of(side->worker)->known;
    if (!tare_table_get(known, side->path))
        TARE_TRY(run_first(side));

    const google_benchmark *benchmark = tare_table_get(known, side->path);
    *side->flags &= benchmark && benchmark->has_one_thread ? ~0 : ~TARE_USES_ONE_CPU;
    return TARE_OK;
}

/* Both sides get the baseline's plan, since the number of iterations can change the time of each.
 */
static tare_status take_turn(tare_turn *out, tare_block_side *side)
{
    const tare_block_side *model =
        side->baseline->worker->adapter == side->worker->adapter ? side->baseline : side;
    const google_benchmark *benchmark =
        tare_table_get(&state_of(model->worker)->known, model->path);
    double each_s = fmax(repetition_s, benchmark->process_s / 48);
    double repetitions = round(turn_s / fmax(each_s, benchmark->call_s));
    tare_google_plan plan = {fmax(FEWEST_IN_A_TURN, fmin(repetitions, MOST_IN_A_TURN)), each_s,
                             side->cpu};
    tare_timing process;

    if (benchmark->process_s > costly_s)
        plan = (tare_google_plan){
            1, fmin(fmax(benchmark->process_s / 2, 2 * benchmark->call_s), longest_repetition_s),
            side->cpu};
    return run_turn(out, &process, side, plan);
}

/* A process first sets up and searches for the number of iterations. The repetition that counts is
 * the last that it does, and lasts at least as long as was asked, so only that time is taken. */
static tare_status take_profiled_turn(tare_profiled_work *out, tare_block_side *side)
{
    const google_benchmark *benchmark = tare_table_get(&state_of(side->worker)->known, side->path);
    double length_s =
        fmax(profiled_repetition_s, fmin(4 * benchmark->process_s, 4 * longest_repetition_s));
    tare_timing process;
    tare_turn turn;
    TARE_TRY(run_turn(&turn, &process, side, (tare_google_plan){1, length_s, side->cpu}));

    double end_s = tare_now_s();
    *out = (tare_profiled_work){end_s - length_s, end_s - fmin(benchmark->process_s, length_s / 4),
                                turn.mean.time_s, turn.mean.never_blocked ? turn.mean.cpu_s : NAN};
    return TARE_OK;
}

const tare_adapter tare_google_adapter = {sizeof(google_state),
                                          open_suite,
                                          close_suite,
                                          measure,
                                          .enter = enter,
                                          .take_turn = take_turn,
                                          .take_profiled_turn = take_profiled_turn,
                                          .leave = leave};
