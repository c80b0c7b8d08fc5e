/* Two suites in rounds. Identical code differs by a few percent for the life of a process, so each
 * round has fresh workers, and gives each benchmark's judge only one value. */
#include <stdlib.h>

#include "core/base/seconds.h"
#include "core/model/kind.h"
#include "core/stats/judge.h"
#include "measure/suite/benchmark_comparison.h"

/* A verdict takes 8 rounds for one benchmark, 12 for twenty and 18 for a thousand. */
enum {
    LEAST_ROUNDS = 24
};
static const double default_threshold = 0.01;
static const double least_time_s = 10, time_per_benchmark_s = 1.5;

typedef struct suite_comparison {
    tare_session session;
    tare_worker workers[TARE_SIDES];
    tare_policy policy;
    tare_benchmark_comparison *benchmarks;
    size_t count, *order;
    tare_random random;
    bool has_shared_pages;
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
    if (old->count + now->count == 0)
        return tare_worker_fail_empty(&self->workers[TARE_CANDIDATE]);

    self->benchmarks = calloc(old->count + now->count, sizeof *self->benchmarks);
    self->order = calloc(old->count + now->count, sizeof *self->order);
    if (!self->benchmarks || !self->order)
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
    size_t first = tare_random_next(&self->random) & 1;

    for (size_t i = 0; i < TARE_SIDES; i++)
        tare_worker_stop(&self->workers[first ^ i]);
    first = tare_random_next(&self->random) & 1;
    for (size_t i = 0; i < TARE_SIDES; i++) {
        tare_worker *worker = &self->workers[first ^ i];
        tare_message reply;
        TARE_TRY(tare_worker_start(worker));
        TARE_TRY(tare_worker_ask(&reply, worker, "stage", ""));
        self->has_shared_pages |= *reply.text != '1';
    }
    return TARE_OK;
}

static tare_status block(suite_comparison *self, tare_benchmark_comparison *benchmark,
                         double overhead_s)
{
    const tare_metric_comparison *time = tare_table_get(&benchmark->metrics, "time");
    tare_block_budget budget = {overhead_s, time ? tare_judge_scatter(time->judge) : 0};
    tare_paired_block made;

    if (!self->workers[TARE_BASELINE].group || !self->workers[TARE_CANDIDATE].group)
        TARE_TRY(restart_workers(self));

    tare_status status =
        tare_block_run(&made, self->workers, benchmark->path, &self->random, budget);
    if (status == TARE_OK)
        status = tare_benchmark_add_block(benchmark, &made, &self->policy);
    tare_block_clear(&made);
    return status;
}

/* Decided benchmarks are skipped, which leaves the time to the undecided ones. */
static size_t choose_undecided(suite_comparison *self, size_t rounds)
{
    size_t count = 0;

    for (size_t i = 0; i < self->count; i++) {
        const tare_benchmark_comparison *benchmark = &self->benchmarks[i];
        if (!benchmark->settled ||
            (rounds < self->session.options.min_samples && tare_benchmark_is_comparable(benchmark)))
            self->order[count++] = i;
    }
    tare_random_shuffle(&self->random, self->order, count);
    return count;
}

static tare_status play_rounds(suite_comparison *self)
{
    tare_budget budget = {
        LEAST_ROUNDS, fmax(least_time_s, time_per_benchmark_s * (double)self->policy.family_size)};
    double began_s = tare_session_elapsed_s(&self->session);

    for (size_t rounds = 0, undecided;
         (undecided = choose_undecided(self, rounds)) > 0 &&
         tare_session_within_budget(&self->session, budget, rounds, began_s);
         rounds++) {
        double restarted_s = tare_now_s();
        TARE_TRY(restart_workers(self));
        double overhead_s = (tare_now_s() - restarted_s) / (double)undecided;
        for (size_t i = 0; i < undecided; i++)
            TARE_TRY(block(self, &self->benchmarks[self->order[i]], overhead_s));
    }
    for (size_t i = 0; i < TARE_SIDES; i++)
        tare_worker_stop(&self->workers[i]);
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
        TARE_TRY(tare_benchmark_record(run, &self->benchmarks[i]));
    if (!self->has_shared_pages)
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

    self.random.state = self.session.options.seed ? self.session.options.seed : tare_random_seed();
    tare_status status =
        tare_worker_open(&self.workers[TARE_BASELINE], &self.session, baseline, options);
    if (status == TARE_OK)
        status = tare_worker_open(&self.workers[TARE_CANDIDATE], &self.session, candidate, options);
    if (status == TARE_OK)
        status = pair_benchmarks(&self);
    if (status == TARE_OK)
        status = play_rounds(&self);
    if (self.count > 0 && (status == TARE_OK || status == TARE_ERR_INTERRUPTED)) {
        tare_status recorded = record(&self);
        status = recorded != TARE_OK ? recorded : status;
    }

    for (size_t i = 0; i < self.count; i++)
        tare_benchmark_comparison_clear(&self.benchmarks[i]);
    for (size_t i = 0; i < TARE_SIDES; i++)
        tare_worker_close(&self.workers[i]);
    free(self.benchmarks);
    free(self.order);
    tare_session_close(&self.session);
    return status;
}
