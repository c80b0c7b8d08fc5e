/* Two versions of suites in rounds. Identical code differs by a few percent for the life of a
 * process, so each round has fresh processes, and gives each benchmark's judge only one value. */
#include "measure/suite/compare.h"

#include <stdlib.h>

#include "analyze/gate/limits.h"
#include "core/base/options.h"
#include "core/model/kind.h"
#include "core/stats/judge.h"
#include "measure/runner/rounds.h"
#include "measure/suite/benchmark_findings.h"
#include "measure/suite/suite_explain.h"

/* A verdict takes 8 rounds for one benchmark, 12 for twenty and 18 for a thousand. */
enum {
    LEAST_ROUNDS = 24
};
static const double default_threshold = 0.01;
static const double least_time_s = 10, time_per_benchmark_s = 1.5;

typedef struct suite_comparison {
    tare_rounds rounds;
    tare_session session;
    tare_policy policy;
    tare_suite_pair *pairs;
    size_t pair_count;
    tare_list benchmarks; /* of tare_benchmark_comparison */
} suite_comparison;

static tare_benchmark_comparison *benchmark_at(const suite_comparison *self, size_t index)
{
    return self->benchmarks.items[index];
}

static void choose_policy(suite_comparison *self)
{
    const tare_measure_options *options = &self->session.options;

    self->policy = (tare_policy){
        .name = TARE_POLICY_BEYOND_THRESHOLD,
        .threshold = options->gate ? options->fail_above
                                   : tare_rules_threshold(options->rules, default_threshold),
        .confidence = options->confidence,
        .precision = options->precision,
        .strict = self->pairs->workers->options.strict};
    for (size_t i = 0; i < self->benchmarks.count; i++)
        self->policy.family_size += !benchmark_at(self, i)->settled;
}

/* A benchmark that two suites have gets each one's name as a tag, to stay an identity. */
static tare_status tell_suites_apart(suite_comparison *self)
{
    for (size_t i = 0; self->pair_count > 1 && i < self->benchmarks.count; i++) {
        tare_benchmark_comparison *benchmark = benchmark_at(self, i);
        const char *path = benchmark->paths[TARE_CANDIDATE];
        size_t holders = 0;
        for (size_t k = 0; path && k < self->pair_count; k++)
            holders +=
                tare_table_get(&self->pairs[k].workers[TARE_CANDIDATE].list.points, path) != NULL;
        if (holders > 1)
            TARE_TRY(tare_map_set(tare_point_tags(benchmark->listed[TARE_CANDIDATE]), "suite",
                                  benchmark->workers[TARE_CANDIDATE].suite.name));
    }
    return TARE_OK;
}

/* By name only, and before any time is spent. */
static tare_status verify_limits(const suite_comparison *self)
{
    size_t count = self->pair_count * TARE_SIDES;
    const tare_run **lists = calloc(count, sizeof(tare_run *));
    if (!lists)
        return tare_fail_memory();

    for (size_t i = 0; i < count; i++)
        lists[i] = self->pairs[i / TARE_SIDES].workers[i % TARE_SIDES].list.run;
    tare_status status = tare_limits_verify(self->session.options.rules, lists, count);
    free(lists);
    return status;
}

static tare_status open_pairs(suite_comparison *self, const tare_suite_version versions[2],
                              const tare_suite_options *options)
{
    for (size_t i = 0; i < self->pair_count; i++) {
        tare_suite_pair *pair = &self->pairs[i];
        const tare_suite *suites[TARE_SIDES];
        for (size_t side = 0; side < TARE_SIDES; side++) {
            suites[side] = tare_options_at(versions[side].suites, i);
            pair->places[side] = versions[side].place;
        }
        TARE_TRY(tare_suite_pair_open(pair, &self->session, suites, options));
        TARE_TRY(tare_suite_pair_match(&self->benchmarks, pair));
    }
    TARE_TRY(verify_limits(self));
    if (self->benchmarks.count == 0)
        return tare_fail(TARE_ERR_NOT_FOUND, "the limits ignore every benchmark");
    choose_policy(self);
    return tell_suites_apart(self);
}

static tare_status block(suite_comparison *self, tare_suite_pair *pair,
                         tare_benchmark_comparison *benchmark, double overhead_s)
{
    const tare_metric_comparison *time = tare_table_get(&benchmark->metrics, "time");
    tare_block_budget budget = {overhead_s, time ? tare_judge_scatter(time->judge) : 0};
    tare_paired_block made;

    if (!pair->workers[TARE_BASELINE].is_ready || !pair->workers[TARE_CANDIDATE].is_ready)
        TARE_TRY(tare_suite_pair_begin_round(pair));

    tare_status status =
        tare_block_run(&made, pair->workers, benchmark->paths, &self->session.random, budget);
    if (status == TARE_OK)
        status = tare_benchmark_add_block(benchmark, &made, &self->policy);
    tare_block_clear(&made);
    return status;
}

static bool is_open(const tare_rounds *rounds, size_t entry)
{
    const tare_benchmark_comparison *benchmark =
        benchmark_at((const suite_comparison *)rounds, entry);

    return !benchmark->settled || (rounds->finished < rounds->session->options.min_samples &&
                                   tare_benchmark_is_comparable(benchmark));
}

static tare_status run_pair(suite_comparison *self, tare_suite_pair *pair, const size_t *order,
                            size_t count)
{
    double began_s = tare_rounds_spent_s(&self->rounds), own = 0;

    for (size_t i = 0; i < count; i++)
        own += benchmark_at(self, order[i])->workers == pair->workers;
    if (own == 0)
        return TARE_OK;
    TARE_TRY(tare_suite_pair_begin_round(pair));

    double overhead_s = (tare_rounds_spent_s(&self->rounds) - began_s) / own;
    for (size_t i = 0; i < count; i++) {
        if (benchmark_at(self, order[i])->workers == pair->workers)
            TARE_TRY(block(self, pair, benchmark_at(self, order[i]), overhead_s));
    }
    tare_suite_pair_end_round(pair);
    return TARE_OK;
}

static tare_status run_round(tare_rounds *rounds, const size_t *order, size_t count)
{
    suite_comparison *self = (suite_comparison *)rounds;

    for (size_t i = 0; i < self->pair_count; i++)
        TARE_TRY(run_pair(self, &self->pairs[i], order, count));
    return TARE_OK;
}

/* A new benchmark has no pairs, but may have bounds. The budget was for the rounds. */
static tare_status measure_new_ones(suite_comparison *self)
{
    tare_measure_options *options = &self->session.options;
    double max_time_s = options->max_time_s;

    options->max_time_s = 0;
    for (size_t i = 0; i < self->benchmarks.count; i++) {
        tare_benchmark_comparison *benchmark = benchmark_at(self, i);
        tare_worker *worker = &benchmark->workers[TARE_CANDIDATE];
        if (!benchmark->listed[TARE_BASELINE] &&
            tare_limits_bound_any(options->rules,
                                  tare_point_get_info(benchmark->listed[TARE_CANDIDATE])->name))
            TARE_TRY(worker->adapter->measure(&benchmark->latest.results[TARE_CANDIDATE], worker,
                                              benchmark->paths[TARE_CANDIDATE]));
    }
    options->max_time_s = max_time_s;
    return TARE_OK;
}

static tare_status name_suites(const suite_comparison *self, size_t side, const char *key)
{
    tare_buffer names = {0};

    for (size_t i = 0; i < self->pair_count; i++)
        tare_buffer_printf(&names, "%s%s", i ? ", " : "", self->pairs[i].workers[side].suite.name);

    tare_status status = names.failed
                             ? tare_fail_memory()
                             : tare_map_set(tare_run_metadata(self->session.run), key, names.text);
    tare_buffer_clear(&names);
    return status;
}

static tare_status record(suite_comparison *self)
{
    tare_run *run = self->session.run;
    bool has_shared_pages = false;

    TARE_TRY(tare_run_set_kind(run, "suite_comparison"));
    TARE_TRY(name_suites(self, TARE_BASELINE, "baseline_suite"));
    TARE_TRY(name_suites(self, TARE_CANDIDATE, "suite"));
    TARE_TRY(tare_map_set_number(tare_run_metadata(run), "threshold", self->policy.threshold));
    for (size_t i = 0; i < self->benchmarks.count; i++) {
        tare_benchmark_comparison *benchmark = benchmark_at(self, i);
        has_shared_pages |= benchmark->workers[TARE_BASELINE].has_shared_pages ||
                            benchmark->workers[TARE_CANDIDATE].has_shared_pages;
        TARE_TRY(tare_benchmark_record(run, benchmark, self->rounds.round_s));
    }
    if (!has_shared_pages)
        return TARE_OK;
    return tare_run_add_warning(
        run, "The system would not let workers copy their code to fresh memory, so "
             "where each file lies in the page cache may show as a few percent.");
}

static tare_status compare(suite_comparison *self)
{
    double time_s = fmax(least_time_s, time_per_benchmark_s * (double)self->policy.family_size);

    self->rounds = (tare_rounds){
        &self->session, self->benchmarks.count, {LEAST_ROUNDS, time_s}, is_open, run_round};
    tare_status status = tare_run_rounds(&self->rounds);
    if (status == TARE_OK)
        status = measure_new_ones(self);
    if (status == TARE_OK || status == TARE_ERR_INTERRUPTED)
        TARE_TRY(record(self));
    if (status == TARE_OK && self->session.options.explain)
        status = tare_explain_benchmarks(&self->session, self->pairs, self->pair_count,
                                         &self->benchmarks);
    if (status != TARE_OK || self->pairs->workers->options.filters)
        return status;
    return tare_limits_verify(self->session.options.rules, (const tare_run *[]){self->session.run},
                              1);
}

tare_status tare_compare_suite_versions(tare_run *run, const tare_suite_version versions[2],
                                        size_t count, const tare_suite_options *options,
                                        const tare_measure_options *sampling)
{
    suite_comparison self = {0};
    TARE_TRY(tare_session_open(&self.session, run, sampling));

    self.pairs = calloc(count, sizeof *self.pairs);
    self.pair_count = self.pairs ? count : 0;
    tare_status status = self.pairs ? open_pairs(&self, versions, options) : tare_fail_memory();
    if (status == TARE_OK)
        status = compare(&self);

    tare_list_clear(&self.benchmarks, tare_benchmark_comparison_free);
    for (size_t i = 0; i < self.pair_count; i++)
        tare_suite_pair_close(&self.pairs[i]);
    free(self.pairs);
    tare_session_close(&self.session);
    return status;
}

tare_status tare_compare_suites(tare_run *run, const tare_suite *baseline,
                                const tare_suite *candidate, const tare_suite_options *options,
                                const tare_measure_options *sampling)
{
    TARE_REQUIRE(run);
    TARE_REQUIRE(baseline);
    TARE_REQUIRE(candidate);
    return tare_compare_suite_versions(run, (tare_suite_version[]){{baseline}, {candidate}}, 1,
                                       options, sampling);
}
