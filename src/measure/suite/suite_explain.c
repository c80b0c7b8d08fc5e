/* Profiled pairs of benchmarks. As for their verdicts, each pair has fresh processes. */
#include "measure/suite/suite_explain.h"

#include <stdlib.h>

#include "core/stats/verdict.h"
#include "measure/runner/explainer.h"

typedef struct suite_explainer {
    tare_explainer explainer;
    tare_suite_pair *pairs;
    size_t pair_count;
} suite_explainer;

typedef struct changed_benchmark {
    const tare_comparison *headline;
    tare_benchmark_comparison *benchmark;
} changed_benchmark;

static void drop_samples(const suite_explainer *self)
{
    for (size_t side = 0; side < TARE_SIDES; side++)
        tare_stack_sampler_take(&(tare_sampled_time){0}, self->explainer.samplers[side], INFINITY,
                                0);
}

static tare_status fail_on_result(const tare_block_side *side)
{
    const char *reason = tare_point_get_info(tare_run_point_at(*side->result, 0))->reason;

    return tare_fail(TARE_ERR_UNAVAILABLE, "%.200s: %s", side->path,
                     reason ? reason : "it gave no time");
}

static tare_status take_turns(suite_explainer *self, tare_explained *subject,
                              tare_block_side *sides)
{
    for (size_t i = 0; i < TARE_SIDES; i++) {
        if (sides[i].worker->adapter->take_turn)
            TARE_TRY(sides[i].worker->adapter->enter(&sides[i]));
        if (*sides[i].result)
            return fail_on_result(&sides[i]);
    }
    tare_block_share_a_cpu(sides);
    drop_samples(self);
    while (tare_explained_wants_work(subject)) {
        for (size_t first = tare_random_next(&self->explainer.session.random) & 1, i = 0;
             i < TARE_SIDES; i++) {
            tare_block_side *side = &sides[first ^ i];
            tare_profiled_work work;
            TARE_TRY(side->worker->adapter->take_profiled_turn(&work, side));
            if (*side->result)
                return fail_on_result(side);
            tare_explainer_add_work(&self->explainer, subject, first ^ i, work);
        }
    }
    for (size_t i = 0; i < TARE_SIDES; i++)
        TARE_TRY(sides[i].worker->adapter->leave ? sides[i].worker->adapter->leave(&sides[i])
                                                 : TARE_OK);
    return tare_explainer_end_pair(&self->explainer, subject);
}

static tare_status take_pair(suite_explainer *self, tare_explained *subject)
{
    const tare_benchmark_comparison *benchmark = subject->context;
    tare_run *results[TARE_SIDES] = {NULL};
    tare_block_side sides[TARE_SIDES];
    int flags = ~0;

    for (size_t i = 0; i < TARE_SIDES; i++)
        sides[i] = (tare_block_side){
            &benchmark->workers[i], benchmark->paths[i], &results[i], sides, &flags, -1};

    tare_status status = take_turns(self, subject, sides);
    for (size_t i = 0; i < TARE_SIDES; i++)
        tare_run_free(results[i]);
    return status;
}

static tare_status run_suite(suite_explainer *self, tare_suite_pair *pair, const size_t *order,
                             size_t count)
{
    bool has_begun = !pair->workers->adapter->take_turn; /* a command of results has no rounds */

    for (size_t i = 0; i < count; i++) {
        tare_explained *subject = &self->explainer.subjects[order[i]];
        if (((const tare_benchmark_comparison *)subject->context)->workers != pair->workers)
            continue;
        TARE_TRY(has_begun ? TARE_OK : tare_suite_pair_begin_round(pair));
        has_begun = true;
        TARE_TRY(take_pair(self, subject));
    }
    return TARE_OK;
}

static void lend_workers(tare_suite_pair *pair, tare_session *session,
                         tare_stack_sampler *const *samplers)
{
    for (size_t side = 0; side < TARE_SIDES; side++) {
        pair->workers[side].session = session;
        pair->workers[side].sampler = samplers[side];
    }
}

static tare_status run_round(tare_rounds *rounds, const size_t *order, size_t count)
{
    suite_explainer *self = (suite_explainer *)rounds;

    for (size_t i = 0; i < self->pair_count; i++) {
        tare_suite_pair *pair = &self->pairs[i];
        tare_session *own = pair->workers->session;
        lend_workers(pair, rounds->session, self->explainer.samplers);

        tare_status status = run_suite(self, pair, order, count);
        tare_suite_pair_end_round(pair);
        lend_workers(pair, own, (tare_stack_sampler *[]){NULL, NULL});
        TARE_TRY(status == TARE_ERR_WORKLOAD ? TARE_ERR_UNAVAILABLE : status);
    }
    return TARE_OK;
}

/* Losses come first, and the larger before the smaller. */
static int by_importance(const void *a, const void *b)
{
    double ratios[] = {tare_comparison_evidence(((const changed_benchmark *)a)->headline).ratio,
                       tare_comparison_evidence(((const changed_benchmark *)b)->headline).ratio};
    int order = (ratios[0] < ratios[1]) - (ratios[0] > ratios[1]);

    return ratios[0] < 1 && ratios[1] < 1 ? -order : order;
}

/* A command of results may call its time anything. */
static const tare_comparison *change_of(const tare_run *run,
                                        const tare_benchmark_comparison *benchmark)
{
    const tare_point *point = benchmark->listed[TARE_CANDIDATE];
    const tare_metric *own =
        point && benchmark->workers->suite.prints_results && !tare_point_metric(point, "time")
            ? tare_point_metric_at(point, 0)
            : NULL;
    const tare_comparison *found =
        point ? tare_comparison_of(run, point, own ? own->name : "time") : NULL;

    return found &&
                   (found->verdict == TARE_VERDICT_WORSE ||
                    found->verdict == TARE_VERDICT_BETTER) &&
                   !isnan(found->ratio)
               ? found
               : NULL;
}

static tare_status choose(suite_explainer *self, const tare_run *run, const tare_list *benchmarks)
{
    changed_benchmark *changed = calloc(benchmarks->count + 1, sizeof *changed);
    size_t count = 0;
    if (!changed)
        return tare_fail_memory();

    for (size_t i = 0; i < benchmarks->count; i++) {
        changed[count] =
            (changed_benchmark){change_of(run, benchmarks->items[i]), benchmarks->items[i]};
        count += changed[count].headline != NULL;
    }
    qsort(changed, count, sizeof *changed, by_importance);
    for (size_t i = 0; i < count; i++) {
        const tare_worker *workers = changed[i].benchmark->workers;
        tare_comparison headline = *changed[i].headline;
        bool is_repeated = false;
        if (workers->suite.prints_results) {
            for (size_t k = 0; k < i; k++)
                is_repeated |= changed[k].benchmark->workers == workers;
            headline = (tare_comparison)TARE_COMPARISON_INIT;
            headline.name = workers[TARE_CANDIDATE].suite.name;
            headline.scenario = "command";
        }
        tare_explainer_add(&self->explainer, is_repeated ? NULL : &headline, changed[i].benchmark);
    }
    free(changed);
    return TARE_OK;
}

tare_status tare_explain_benchmarks(const tare_session *session, tare_suite_pair *pairs,
                                    size_t pair_count, const tare_list *benchmarks)
{
    suite_explainer self = {.pairs = pairs, .pair_count = pair_count};
    tare_explanation none = TARE_EXPLANATION_INIT;
    TARE_TRY(choose(&self, session->run, benchmarks));

    none.subject = "";
    none.note = "No benchmark is shown to have changed, so none was profiled.";
    return self.explainer.count > 0 ? tare_explainer_run(&self.explainer, session, false, run_round)
                                    : tare_run_add_explanation(session->run, &none);
}
