/* The search. Each commit is compared with the good end, and is bad if it has over half of the
 * loss. That best separates the two sides of a single culprit, and finds the middle of a gradual
 * loss. The commit that it ends at is then measured against its parent, and if that contradicts the
 * steps that led there, they are tested again. */
#include <stdlib.h>
#include <string.h>

#include "core/base/number.h"
#include "core/base/options.h"
#include "measure/git/bisection.h"
#include "measure/git/commit_comparison.h"
#include "measure/git/sides.h"

enum {
    MOST_UNSURE_STEPS = 2,
    MOST_REVISITS = 3
};

/* Around one culprit a commit has none of the loss or all of it. So it is enough to rule out a
 * share within this much of the other answer, which can be done even for a commit that has half. */
static const double share_tolerance = 0.25;

typedef struct built_commit {
    tare_checkout *checkout;
    size_t index;
} built_commit;

typedef struct search {
    tare_bisect_options options;
    tare_bisection *result;
    tare_checkout *origin;
    built_commit low, high; /* kept for the last measurement */
    size_t unsure_steps;
} search;

const tare_run *tare_bisection_ends(const tare_bisection *bisection)
{
    const tare_bisect_step *bad_end = tare_list_at(&bisection->steps, 1);

    return bad_end ? bad_end->run : NULL;
}

static void free_step(void *step)
{
    tare_run_free(((tare_bisect_step *)step)->run);
    free(((tare_bisect_step *)step)->reason);
    free(step);
}

static tare_status begin_step(tare_bisect_step **out, tare_bisection *result, size_t index)
{
    TARE_TRY(tare_list_push(&result->steps, *out = calloc(1, sizeof **out), free_step));
    (*out)->commit = &result->commits[index];
    result->commits[index].latest = *out;
    return TARE_OK;
}

static void announce(const search *self, const tare_bisect_step *step)
{
    tare_buffer line = {0};

    tare_add_bisect_step(&line, step);
    if (self->options.on_step && !line.failed)
        self->options.on_step(self->options.context, line.text);
    tare_buffer_clear(&line);
}

static tare_commit_state state_of(const tare_bisection *result, size_t index)
{
    const tare_bisect_step *step = result->commits[index].latest;

    return step ? step->state : TARE_COMMIT_SKIPPED;
}

static void find_bounds(tare_bisection *result)
{
    result->low = 0;
    for (result->high = 1;
         result->high < result->count - 1 && state_of(result, result->high) != TARE_COMMIT_BAD;
         result->high++) {
        if (state_of(result, result->high) == TARE_COMMIT_GOOD)
            result->low = result->high;
    }
}

static tare_status check_out(tare_checkout **out, const search *self, size_t index)
{
    const tare_bisect_options *options = &self->options;
    const char *id = self->result->commits[index].id;
    char label[sizeof "1234567890"];

    tare_format(label, sizeof label, "%s", id);
    return tare_side_open(
        out, id, label,
        &(tare_sides_plan){{0, options->checkout, options->command, options->suite}, 1});
}

static tare_status build(built_commit *built, const search *self, size_t index)
{
    if (built->checkout && built->index == index)
        return TARE_OK;
    tare_checkout_close(built->checkout);
    *built = (built_commit){NULL, index};
    return check_out(&built->checkout, self, index);
}

static bool is_good_or_bad(tare_loss_share share)
{
    return share.estimate > 0.5 ? share.lower > share_tolerance : share.upper < 1 - share_tolerance;
}

static tare_status judge(search *self, tare_bisect_step *step, const tare_checkout *checkout)
{
    const tare_comparison *total = self->result->info.total;
    if (self->options.test)
        return self->options.test(&step->state, self->options.context,
                                  tare_checkout_get_info(checkout));

    TARE_TRY(tare_compare_commits(&step->finding, &step->run, &self->options,
                                  (const tare_checkout *[]){self->origin, checkout}, total,
                                  is_good_or_bad));
    tare_loss_share share = tare_share_of(step->finding, total);
    step->is_unsure = !is_good_or_bad(share);
    self->unsure_steps += step->is_unsure;
    if (!step->is_unsure)
        step->state = share.estimate > 0.5 ? TARE_COMMIT_BAD : TARE_COMMIT_GOOD;
    return TARE_OK;
}

static tare_status judge_bad_end(search *self, tare_bisect_step *step)
{
    tare_ends ends;
    TARE_TRY(
        tare_compare_ends(&ends, &step->run, &self->options, self->origin, self->high.checkout));

    step->finding = self->result->info.total = ends.loss;
    self->result->other_losses = ends.losses - (ends.loss != NULL);
    step->is_unsure = !ends.loss && ends.undecided > 0;
    if (!step->is_unsure)
        step->state = ends.loss ? TARE_COMMIT_BAD : TARE_COMMIT_GOOD;
    return TARE_OK;
}

static tare_status test_end(search *self, size_t index)
{
    tare_bisect_step *step;
    TARE_TRY(begin_step(&step, self->result, index));
    TARE_TRY(index == 0 ? check_out(&self->origin, self, 0) : build(&self->high, self, index));

    if (self->options.test)
        TARE_TRY(judge(self, step, index == 0 ? self->origin : self->high.checkout));
    else if (index > 0)
        TARE_TRY(judge_bad_end(self, step));
    else
        step->state = TARE_COMMIT_GOOD;
    if (step->state == TARE_COMMIT_SKIPPED && !step->is_unsure)
        return tare_fail(TARE_ERR_WORKLOAD, "%.12s was skipped, but both ends must be tested",
                         step->commit->id);
    announce(self, step);
    return TARE_OK;
}

static tare_status test_commit(search *self, built_commit *built, size_t index)
{
    tare_bisect_step *step;
    TARE_TRY(begin_step(&step, self->result, index));

    tare_status status = build(built, self, index);
    if (status == TARE_OK)
        status = judge(self, step, built->checkout);
    if (status == TARE_ERR_WORKLOAD && !(built->checkout && self->options.test))
        status = (step->reason = strdup(tare_last_error())) ? TARE_OK : tare_fail_memory();
    if (status == TARE_OK)
        announce(self, step);
    return status;
}

/* Broken commits come in stretches, so after a skip it splits the longest run of untested ones.
 * 0 if there are none. */
static size_t choose_next(const tare_bisection *result)
{
    size_t best = 0, longest = 0;

    for (size_t i = result->low + 1, length = 0; i < result->high; i++) {
        length = result->commits[i].latest ? 0 : length + 1;
        if (length > longest) {
            longest = length;
            best = i - length / 2;
        }
    }
    return best;
}

static tare_status narrow(search *self)
{
    tare_bisection *result = self->result;

    find_bounds(result);
    for (size_t next; self->unsure_steps < MOST_UNSURE_STEPS && (next = choose_next(result));) {
        built_commit built = {0};
        tare_status status = test_commit(self, &built, next);
        if (status == TARE_OK && state_of(result, next) != TARE_COMMIT_SKIPPED) {
            built_commit *bound =
                state_of(result, next) == TARE_COMMIT_GOOD ? &self->low : &self->high;
            built_commit earlier = *bound;
            *bound = built;
            built = earlier;
        }
        tare_checkout_close(built.checkout);
        TARE_TRY(status);
        find_bounds(result);
    }
    return TARE_OK;
}

/* Whether only commits that were skipped for good lie between the bounds. */
static bool is_narrowed(const tare_bisection *result)
{
    for (size_t i = result->low + 1; i < result->high; i++) {
        if (!result->commits[i].latest || result->commits[i].latest->is_unsure)
            return false;
    }
    return state_of(result, result->high) == TARE_COMMIT_BAD;
}

static bool is_large_or_small(tare_loss_share share)
{
    return share.lower > share_tolerance || share.upper < 0.5;
}

static tare_status build_sides(const tare_checkout *out[2], search *self, size_t low, size_t high)
{
    if (low > 0)
        TARE_TRY(build(&self->low, self, low));
    TARE_TRY(build(&self->high, self, high));
    out[0] = low > 0 ? self->low.checkout : self->origin;
    out[1] = self->high.checkout;
    return TARE_OK;
}

/* Measured afresh, since the search's own results have selection bias. */
static tare_status measure_effect(search *self)
{
    tare_bisection *result = self->result;
    tare_bisection_info *info = &result->info;

    if (result->low == 0 && result->high == result->count - 1) {
        info->effect = info->total;
        return TARE_OK;
    }

    const tare_checkout *sides[2];
    TARE_TRY(build_sides(sides, self, result->low, result->high));
    return tare_compare_commits(&info->effect, &result->effect_run, &self->options, sides,
                                info->total, is_large_or_small);
}

static bool has_part_of_the_loss(const tare_bisection *result, size_t index)
{
    const tare_comparison *finding = result->commits[index].latest->finding;
    tare_loss_share share =
        finding ? tare_share_of(finding, result->info.total) : (tare_loss_share){0};

    return share.lower > 0 && share.upper < 1;
}

/* The bounds differ by little, so the loss is gradual or one of them was misjudged. `*moved` says
 * that the search goes on from other bounds. */
static tare_status revisit(bool *moved, search *self)
{
    tare_bisection *result = self->result;
    size_t low = result->low, high = result->high;

    if (low > 0)
        TARE_TRY(test_commit(self, &self->low, low));
    TARE_TRY(test_commit(self, &self->high, high));
    if (has_part_of_the_loss(result, low) || has_part_of_the_loss(result, high))
        result->info.outcome = TARE_BISECT_GRADUAL;
    else
        *moved =
            state_of(result, low) != TARE_COMMIT_GOOD || state_of(result, high) != TARE_COMMIT_BAD;
    return TARE_OK;
}

/* Leaves the outcome unsure unless the measurements bear out another. */
static tare_status conclude(bool *moved, search *self, bool may_revisit)
{
    tare_bisection *result = self->result;
    tare_bisection_info *info = &result->info;
    if (!is_narrowed(result))
        return TARE_OK;

    if (!self->options.test) {
        TARE_TRY(measure_effect(self));
        tare_loss_share share = tare_share_of(info->effect, info->total);
        if (share.upper < 0.5)
            return may_revisit ? revisit(moved, self) : TARE_OK;
        if (info->effect != info->total &&
            (!is_large_or_small(share) || info->effect->verdict == TARE_VERDICT_INCONCLUSIVE))
            return TARE_OK;
    }
    info->outcome = result->high - result->low == 1 ? TARE_BISECT_FOUND : TARE_BISECT_AMBIGUOUS;
    return TARE_OK;
}

/* A gradual loss is explained between the ends, where it is largest. */
static tare_status explain(search *self)
{
    tare_bisection *result = self->result;
    tare_measure_options asked = TARE_MEASURE_OPTIONS_INIT;
    TARE_TRY(tare_options_copy(&asked, sizeof asked, self->options.sampling));
    if (!asked.explain || !result->info.total)
        return TARE_OK;

    bool is_gradual = result->info.outcome == TARE_BISECT_GRADUAL;
    const tare_checkout *sides[2];
    TARE_TRY(build_sides(sides, self, is_gradual ? 0 : result->low,
                         is_gradual ? result->count - 1 : result->high));
    return tare_explain_commits(&result->explained, &self->options, sides, result->info.total);
}

static tare_status run_search(search *self, const char *good, const char *bad)
{
    tare_bisection *result = self->result;

    TARE_TRY(tare_list_commits(result, self->options.checkout, good, bad));
    if (result->count < 2)
        return TARE_OK;

    size_t last = result->count - 1;
    TARE_TRY(test_end(self, 0));
    TARE_TRY(test_end(self, last));
    if (state_of(result, 0) != TARE_COMMIT_GOOD || state_of(result, last) == TARE_COMMIT_GOOD)
        return TARE_OK;
    result->info.outcome = TARE_BISECT_UNSURE;

    bool moved = true;
    for (size_t revisits = 0; moved; revisits++) {
        moved = false;
        result->info.effect = NULL;
        if (state_of(result, last) != TARE_COMMIT_BAD)
            return TARE_OK;
        TARE_TRY(narrow(self));
        TARE_TRY(conclude(&moved, self, revisits < MOST_REVISITS));
    }
    /* Bounds that their own comparison contradicts say nothing of where the loss is. */
    if (result->info.outcome == TARE_BISECT_UNSURE && result->info.effect &&
        tare_share_of(result->info.effect, result->info.total).upper < 0.5) {
        result->low = 0;
        result->high = last;
        result->info.effect = NULL;
    }
    result->info.last_good = result->commits[result->low].id;
    result->info.first_bad = result->commits[result->high].id;
    return explain(self);
}

tare_status tare_bisect(tare_bisection **out, const char *good, const char *bad,
                        const tare_bisect_options *options)
{
    search self = {.options = TARE_BISECT_OPTIONS_INIT};
    TARE_REQUIRE(out);
    *out = NULL;
    TARE_REQUIRE(good);
    TARE_REQUIRE(bad);
    TARE_TRY(tare_options_copy(&self.options, sizeof self.options, options));
    if (!!self.options.command + !!self.options.suite + !!self.options.test != 1)
        return tare_fail(TARE_ERR_ARGUMENT,
                         "a bisection needs one of a command, a suite and a test");

    self.result = calloc(1, sizeof *self.result);
    tare_status status = self.result ? run_search(&self, good, bad) : tare_fail_memory();
    tare_checkout_close(self.origin);
    tare_checkout_close(self.low.checkout);
    tare_checkout_close(self.high.checkout);
    if (status == TARE_OK)
        *out = self.result;
    else
        tare_bisection_free(self.result);
    return status;
}

void tare_bisection_free(tare_bisection *bisection)
{
    if (!bisection)
        return;
    free(bisection->commits);
    tare_list_clear(&bisection->steps, free_step);
    tare_buffer_clear(&bisection->log);
    tare_run_free(bisection->effect_run);
    tare_run_free(bisection->explained);
    free(bisection);
}

const tare_bisection_info *tare_bisection_get_info(const tare_bisection *bisection)
{
    return bisection ? &bisection->info : NULL;
}
