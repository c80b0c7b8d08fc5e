/* Two suites in rounds. Identical code differs by a few percent for the life of a process, so each
 * round has fresh workers, and gives each benchmark's judge only one value. */
#include <stdlib.h>

#include "core/model/kind.h"
#include "core/stats/judge.h"
#include "measure/runner/rounds.h"
#include "measure/suite/benchmark_comparison.h"

/* A verdict takes 8 rounds for one benchmark, 12 for twenty and 18 for a thousand. */
enum {
    LEAST_ROUNDS = 24
};
static const double default_threshold = 0.01;
static const double least_time_s = 10, time_per_benchmark_s = 1.5;

typedef struct suite_comparison {
    tare_rounds rounds;
    tare_session session;
    tare_worker workers[TARE_SIDES];
    tare_policy policy;
    tare_benchmark_comparison *benchmarks;
    size_t count;
} suite_comparison;

static void choose_policy(suite_comparison *self)
{
    const tare_measure_options *options = &self->session.options;
    double threshold = options->gate ? options->fail_above : default_threshold;

    self->policy = (tare_policy){
        .name = TARE_POLICY_BEYOND_THRESHOLD,
        .threshold = threshold,
        .margin = options->margin > 0 ? options->margin : fmax(2 * threshold, TARE_DEFAULT_MARGIN),
        .confidence = options->confidence,
        .precision = options->precision,
        .strict = self->workers[TARE_CANDIDATE].options.strict};
    for (size_t i = 0; i < self->count; i++)
        self->policy.family_size += !self->benchmarks[i].settled;
}

static tare_status pair_benchmarks(suite_comparison *self)
{
    const tare_table *old = &self->workers[TARE_BASELINE].list.points;
    const tare_table *now = &self->workers[TARE_CANDIDATE].list.points;
    if (self->workers[TARE_BASELINE].suite.prints_results !=
        self->workers[TARE_CANDIDATE].suite.prints_results)
        return tare_fail(TARE_ERR_ARGUMENT,
                         "a command that prints results compares only with another");
    if (old->count + now->count == 0)
        return tare_worker_fail_empty(&self->workers[TARE_CANDIDATE]);

    self->benchmarks = calloc(old->count + now->count, sizeof *self->benchmarks);
    if (!self->benchmarks)
        return tare_fail_memory();
    for (size_t i = 0; i < now->count + old->count; i++) {
        const char *path = i < now->count ? now->entries[i].key : old->entries[i - now->count].key;
        const tare_point *baseline = tare_table_get(old, path),
                         *candidate = tare_table_get(now, path);
        if (i < now->count || !candidate)
            self->benchmarks[self->count++] = (tare_benchmark_comparison){
                .path = path, .listed = {baseline, candidate}, .settled = !baseline || !candidate};
    }
    choose_policy(self);
    return TARE_OK;
}

static tare_status restart_workers(suite_comparison *self)
{
    size_t first = tare_random_next(&self->session.random) & 1;

    for (size_t i = 0; i < TARE_SIDES; i++)
        tare_worker_end_round(&self->workers[first ^ i]);
    first = tare_random_next(&self->session.random) & 1;
    for (size_t i = 0; i < TARE_SIDES; i++)
        TARE_TRY(tare_worker_begin_round(&self->workers[first ^ i]));
    return TARE_OK;
}

static tare_status block(suite_comparison *self, tare_benchmark_comparison *benchmark,
                         double overhead_s)
{
    const tare_metric_comparison *time = tare_table_get(&benchmark->metrics, "time");
    tare_block_budget budget = {overhead_s, time ? tare_judge_scatter(time->judge) : 0};
    tare_paired_block made;

    if (!self->workers[TARE_BASELINE].is_ready || !self->workers[TARE_CANDIDATE].is_ready)
        TARE_TRY(restart_workers(self));

    tare_status status =
        tare_block_run(&made, self->workers, benchmark->path, &self->session.random, budget);
    if (status == TARE_OK)
        status = tare_benchmark_add_block(benchmark, &made, &self->policy);
    tare_block_clear(&made);
    return status;
}

static bool is_open(const tare_rounds *rounds, size_t entry)
{
    const tare_benchmark_comparison *benchmark =
        &((const suite_comparison *)rounds)->benchmarks[entry];

    return !benchmark->settled || (rounds->finished < rounds->session->options.min_samples &&
                                   tare_benchmark_is_comparable(benchmark));
}

static tare_status run_round(tare_rounds *rounds, const size_t *order, size_t count)
{
    suite_comparison *self = (suite_comparison *)rounds;
    double began_s = tare_rounds_spent_s(rounds);
    TARE_TRY(restart_workers(self));

    double overhead_s = (tare_rounds_spent_s(rounds) - began_s) / (double)count;
    for (size_t i = 0; i < count; i++)
        TARE_TRY(block(self, &self->benchmarks[order[i]], overhead_s));
    return TARE_OK;
}

static tare_status run_all(suite_comparison *self)
{
    double time_s = fmax(least_time_s, time_per_benchmark_s * (double)self->policy.family_size);

    self->rounds =
        (tare_rounds){&self->session, self->count, {LEAST_ROUNDS, time_s}, is_open, run_round};
    TARE_TRY(tare_run_rounds(&self->rounds));
    for (size_t i = 0; i < TARE_SIDES; i++)
        tare_worker_end_round(&self->workers[i]);
    return TARE_OK;
}

static tare_status record(suite_comparison *self)
{
    tare_run *run = self->session.run;
    tare_map *metadata = tare_run_metadata(run);

    TARE_TRY(tare_run_set_kind(run, "suite_comparison"));
    TARE_TRY(tare_map_set(metadata, "baseline_suite", self->workers[TARE_BASELINE].suite.name));
    TARE_TRY(tare_map_set(metadata, "suite", self->workers[TARE_CANDIDATE].suite.name));
    TARE_TRY(tare_map_set_number(metadata, "threshold", self->policy.threshold));
    for (size_t i = 0; i < self->count; i++)
        TARE_TRY(tare_benchmark_record(run, &self->benchmarks[i], self->rounds.round_s));
    if (!self->workers[TARE_BASELINE].has_shared_pages &&
        !self->workers[TARE_CANDIDATE].has_shared_pages)
        return TARE_OK;
    return tare_run_add_warning(
        run, "The system would not let workers copy their code to fresh memory, so "
             "where each file lies in the page cache may show as a few percent.");
}

tare_status tare_compare_suites(tare_run *run, const tare_suite *baseline,
                                const tare_suite *candidate, const tare_suite_options *options,
                                const tare_measure_options *sampling)
{
    suite_comparison self = {0};
    TARE_REQUIRE(run);
    TARE_REQUIRE(baseline);
    TARE_REQUIRE(candidate);
    TARE_TRY(tare_session_open(&self.session, run, sampling));

    tare_status status =
        tare_worker_open(&self.workers[TARE_BASELINE], &self.session, baseline, options);
    if (status == TARE_OK)
        status = tare_worker_open(&self.workers[TARE_CANDIDATE], &self.session, candidate, options);
    if (status == TARE_OK)
        status = pair_benchmarks(&self);
    if (status == TARE_OK)
        status = run_all(&self);
    if (self.count > 0 && (status == TARE_OK || status == TARE_ERR_INTERRUPTED)) {
        tare_status recorded = record(&self);
        status = recorded != TARE_OK ? recorded : status;
    }

    for (size_t i = 0; i < self.count; i++)
        tare_benchmark_comparison_clear(&self.benchmarks[i]);
    for (size_t i = 0; i < TARE_SIDES; i++)
        tare_worker_close(&self.workers[i]);
    free(self.benchmarks);
    tare_session_close(&self.session);
    return status;
}
