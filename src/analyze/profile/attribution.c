#include "analyze/profile/attribution.h"

#include <stdlib.h>
#include <string.h>

#include "core/stats/distribution.h"
#include "core/stats/verdict.h"

enum {
    FEWEST_FOR_STUDENT = 20
};

/* Of both sides together. A smaller function could not pass the judge's floor. */
static const double least_share = TARE_DEFAULT_FLOOR / 2;
/* A function is on one side only if the other has under this part of its time. */
static const double absent_share = 0.02;
/* Time has moved if this much of what one function gains is what another loses. */
static const double least_offset = 1.0 / 3;

typedef struct tested_function {
    const tare_frame *frame;
    double seconds[2];
    tare_attribution finding;
    bool is_shown;
    const tare_frame *anchor; /* if it is on one side only: its main caller on both, or NULL */
} tested_function;

typedef struct attribution_state {
    const tare_paired_profiles *profiles;
    const tare_call *calls;
    tare_judge_options judging;
    bool is_last_look;
    double totals_s[2];
    uint32_t *owners;       /* by call */
    double (*inclusive)[2]; /* by frame; recursion counts more than once */
    double *votes;          /* by frame */
    tested_function functions[TARE_MOST_TESTED];
    size_t count;
} attribution_state;

static double difference_at(const attribution_state *self, size_t call)
{
    return tare_weight_at(&self->profiles->self_s[1], call) -
           tare_weight_at(&self->profiles->self_s[0], call);
}

static double change_of(const tested_function *function)
{
    return function->seconds[1] - function->seconds[0];
}

static int by_falling_time(const void *a, const void *b)
{
    const tested_function *left = a, *right = b;
    double first = left->seconds[0] + left->seconds[1],
           second = right->seconds[0] + right->seconds[1];

    return first != second                            ? (first < second ? 1 : -1)
           : left->frame->index < right->frame->index ? -1
                                                      : 1;
}

/* By the sum of both sides, which says nothing of their difference. */
static tare_status choose_functions(attribution_state *self)
{
    const tare_call_tree *tree = &self->profiles->tree;
    tested_function *all = calloc(tree->frames.count + 1, sizeof *all);
    if (!all)
        return tare_fail_memory();

    for (size_t i = 0; i < tree->frames.count; i++)
        all[i].frame = tare_table_at(&tree->frames, i);
    for (uint32_t call = 1; call < tree->count; call++) {
        self->owners[call] = tare_owner_of(tree, call);
        for (size_t side = 0; side < 2; side++) {
            double seconds = tare_weight_at(&self->profiles->self_s[side], call);
            all[self->calls[self->owners[call]].frame->index].seconds[side] += seconds;
            self->totals_s[side] += seconds;
            for (uint32_t at = call; seconds > 0 && at != TARE_ROOT_CALL;
                 at = self->calls[at].caller)
                self->inclusive[self->calls[at].frame->index][side] += seconds;
        }
    }
    qsort(all, tree->frames.count, sizeof *all, by_falling_time);

    double least_s = least_share * (self->totals_s[0] + self->totals_s[1]);
    for (; self->count < TARE_MOST_TESTED &&
           all[self->count].seconds[0] + all[self->count].seconds[1] > least_s;
         self->count++)
        self->functions[self->count] = all[self->count];
    free(all);
    return TARE_OK;
}

typedef struct running_sums {
    double count, values, squares;
} running_sums;

/* The judge pays for being free to stop at any pair. Once the budget has run out, Student's
 * interval is valid too, and shows a change with a third fewer samples. */
static void take_last_look(tested_function *out, const attribution_state *self, double scale,
                           running_sums sums)
{
    double count = sums.count, mean = sums.values / count,
           variance = (sums.squares - mean * sums.values) / (count - 1);
    if (!self->is_last_look || out->is_shown || count < FEWEST_FOR_STUDENT || !(variance > 0))
        return;

    double tail = (1 - self->judging.confidence) / 2 / (double)self->judging.family_size;
    double reach = tare_student_critical(tail, count - 1) * sqrt(variance / count);
    if (fabs(mean) - reach <= TARE_DEFAULT_FLOOR)
        return;
    out->is_shown = true;
    out->finding.verdict = mean < 0 ? TARE_ATTRIBUTION_BETTER : TARE_ATTRIBUTION_WORSE;
    out->finding.share = scale * mean;
    out->finding.lower = scale * (mean - reach);
    out->finding.upper = scale * (mean + reach);
}

/* Of the members' summed time. Each difference is taken over the geometric mean of its pair's
 * totals, which treats the sides alike, and the result is scaled to the baseline's. */
static tare_status judge_sum(tested_function *out, const attribution_state *self,
                             tested_function *const *members, size_t count)
{
    const tare_profile_pair *pair;
    running_sums sums = {0};
    tare_judge *judge;
    tare_status status = tare_judge_new(&judge, &self->judging);

    for (size_t i = 0; status == TARE_OK && (pair = tare_list_at(&self->profiles->pairs, i)); i++) {
        double difference_s = 0;
        for (size_t k = 0; k < count; k++)
            difference_s += members[k]->frame->index < pair->count
                                ? pair->differences_s[members[k]->frame->index]
                                : 0;
        if (!(pair->totals_s[0] > 0 && pair->totals_s[1] > 0))
            continue;
        double value =
            fmax(-200, fmin(difference_s / sqrt(pair->totals_s[0] * pair->totals_s[1]), 200));
        status = tare_judge_add(judge, 1, exp(value));
        sums.count++;
        sums.values += value;
        sums.squares += value * value;
    }
    if (status == TARE_OK) {
        const tare_comparison *found = tare_judge_finding(judge);
        tare_evidence evidence = tare_comparison_evidence(found);
        double scale = sqrt(self->totals_s[1] / self->totals_s[0]);
        out->is_shown =
            found->verdict == TARE_VERDICT_WORSE || found->verdict == TARE_VERDICT_BETTER;
        out->finding =
            (tare_attribution){sizeof out->finding,
                               out->frame->name,
                               NULL,
                               found->verdict == TARE_VERDICT_BETTER ? TARE_ATTRIBUTION_BETTER
                                                                     : TARE_ATTRIBUTION_WORSE,
                               scale * log(evidence.ratio),
                               tare_has_enough_pairs(found) ? scale * log(evidence.lower) : NAN,
                               scale * log(evidence.upper)};
        take_last_look(out, self, scale, sums);
        /* No function can save more than all of the baseline's time. */
        out->finding.share = fmax(-1, out->finding.share);
        out->finding.lower = out->finding.lower < -1 ? -1 : out->finding.lower;
        out->finding.upper = out->finding.upper < -1 ? -1 : out->finding.upper;
    }
    tare_judge_free(judge);
    return status;
}

static bool is_on_one_side(const attribution_state *self, const tare_frame *frame)
{
    const double *seconds = self->inclusive[frame->index];

    return fmin(seconds[0], seconds[1]) <= absent_share * fmax(seconds[0], seconds[1]);
}

/* Each gives the call that one of a function's own calls votes for, or the root. */
typedef uint32_t vote_rule(const attribution_state *self, uint32_t call);

static uint32_t shared_caller_of(const attribution_state *self, uint32_t call)
{
    uint32_t at = self->owners[call];

    while (at != TARE_ROOT_CALL && is_on_one_side(self, self->calls[at].frame))
        at = self->calls[at].caller;
    return at;
}

/* Python, if there is any above it, is what its user can change. */
static uint32_t caller_of(const attribution_state *self, uint32_t call)
{
    const tare_frame *own = self->calls[self->owners[call]].frame;
    uint32_t nearest = TARE_ROOT_CALL;

    for (uint32_t at = self->owners[call]; at != TARE_ROOT_CALL; at = self->calls[at].caller) {
        const tare_frame *frame = self->calls[at].frame;
        if (frame != own && frame->kind == TARE_FRAME_PYTHON)
            return at;
        if (frame != own && frame->kind == TARE_FRAME_NATIVE && nearest == TARE_ROOT_CALL)
            nearest = at;
    }
    return nearest;
}

static uint32_t callee_of(const attribution_state *self, uint32_t call)
{
    if (call == self->owners[call] ||
        self->calls[self->owners[call]].frame->kind == TARE_FRAME_OPERATOR)
        return TARE_ROOT_CALL;
    while (self->calls[call].caller != self->owners[call])
        call = self->calls[call].caller;
    return call;
}

/* The frame that accounts for most of the function's change, if that is above `least` of it. */
static const tare_frame *elect(attribution_state *self, const tested_function *function,
                               vote_rule *rule, double least)
{
    const tare_call_tree *tree = &self->profiles->tree;
    size_t best = 0;

    memset(self->votes, 0, tree->frames.count * sizeof *self->votes);
    for (uint32_t call = 1; change_of(function) != 0 && call < tree->count; call++) {
        uint32_t chosen = self->calls[self->owners[call]].frame == function->frame
                              ? rule(self, call)
                              : TARE_ROOT_CALL;
        if (chosen != TARE_ROOT_CALL)
            self->votes[self->calls[chosen].frame->index] +=
                difference_at(self, call) / change_of(function);
    }
    for (size_t i = 0; i < tree->frames.count; i++)
        best = self->votes[i] > self->votes[best] ? i : best;
    return self->votes[best] > least ? tare_table_at(&tree->frames, best) : NULL;
}

typedef struct function_group {
    tested_function *members[TARE_MOST_TESTED], *gainer, *loser;
    size_t count;
    double gained_s, lost_s;
} function_group;

static void join(function_group *group, tested_function *function)
{
    double change_s = change_of(function);
    tested_function **extreme = change_s > 0 ? &group->gainer : &group->loser;

    group->members[group->count++] = function;
    *(change_s > 0 ? &group->gained_s : &group->lost_s) += fabs(change_s);
    if (!*extreme || fabs(change_s) > fabs(change_of(*extreme)))
        *extreme = function;
}

static bool is_offset(const function_group *group)
{
    return group->gainer && group->loser &&
           fmin(group->gained_s, group->lost_s) >=
               least_offset * fmax(group->gained_s, group->lost_s);
}

/* A renamed function vanishes, and another appears under the same caller. An inlined one vanishes
 * into that caller. Their sum is then tested, and only a change in that is a change. */
static tare_status find_move(attribution_state *self, const tare_frame *anchor)
{
    function_group group = {0};

    for (size_t i = 0; i < self->count; i++) {
        if (is_on_one_side(self, self->functions[i].frame) && self->functions[i].anchor == anchor)
            join(&group, &self->functions[i]);
    }
    for (size_t i = 0; !is_offset(&group) && i < self->count; i++) {
        tested_function *each = &self->functions[i];
        if (each->frame == anchor && change_of(each) * (group.gained_s - group.lost_s) < 0)
            join(&group, each);
    }
    if (!is_offset(&group))
        return TARE_OK;

    tested_function sum = *group.gainer;
    TARE_TRY(judge_sum(&sum, self, group.members, group.count));
    for (size_t i = 0; i < group.count; i++)
        group.members[i]->finding.verdict = TARE_ATTRIBUTION_MOVED;
    if (sum.is_shown)
        *group.gainer = sum;
    for (size_t i = 0; i < group.count; i++)
        group.members[i]->finding.counterpart =
            (change_of(group.members[i]) > 0 ? group.loser : group.gainer)->frame->name;
    return TARE_OK;
}

static tare_status find_moves(attribution_state *self)
{
    for (tested_function *each = self->functions; each < self->functions + self->count; each++) {
        if (is_on_one_side(self, each->frame))
            each->anchor = elect(self, each, shared_caller_of, 0);
    }
    for (tested_function *each = self->functions; each < self->functions + self->count; each++) {
        if (is_on_one_side(self, each->frame) && !each->finding.counterpart)
            TARE_TRY(find_move(self, each->anchor));
    }
    return TARE_OK;
}

static int by_importance(const void *a, const void *b)
{
    const tare_attribution *left = a, *right = b;
    int order =
        (left->verdict == TARE_ATTRIBUTION_MOVED) - (right->verdict == TARE_ATTRIBUTION_MOVED);

    return order ? order
                 : (fabs(left->share) < fabs(right->share)) -
                       (fabs(left->share) > fabs(right->share));
}

static void list_findings(tare_attributions *out, attribution_state *self)
{
    for (tested_function *each = self->functions; each < self->functions + self->count; each++) {
        tare_attribution *finding = &each->finding;
        out->has_enough_pairs |= !isnan(finding->lower);
        if (!each->is_shown) {
            out->widest = isnan(finding->lower)
                              ? INFINITY
                              : fmax(out->widest, fmax(-finding->lower, finding->upper));
            continue;
        }

        const tare_frame *caller = elect(self, each, caller_of, 0.5),
                         *callee = elect(self, each, callee_of, 0.3);
        finding->caller = caller ? caller->name : NULL;
        finding->callee = callee ? callee->name : NULL;
        finding->file = each->frame->line ? each->frame->file : NULL;
        finding->line = each->frame->line;
        out->explained += finding->verdict == TARE_ATTRIBUTION_MOVED ? 0 : finding->share;
        out->found[out->count++] = *finding;
    }
    qsort(out->found, out->count, sizeof *out->found, by_importance);
}

static tare_status attribute(tare_attributions *out, attribution_state *self, size_t subjects)
{
    TARE_TRY(choose_functions(self));
    /* Half of the error rate is kept for the last look. */
    self->judging.family_size = 2 * self->count * subjects;
    for (size_t i = 0; i < self->count; i++)
        TARE_TRY(
            judge_sum(&self->functions[i], self, (tested_function *[]){&self->functions[i]}, 1));
    TARE_TRY(find_moves(self));
    out->tested = self->count;
    out->change = self->totals_s[0] > 0 ? self->totals_s[1] / self->totals_s[0] - 1 : NAN;
    list_findings(out, self);
    return TARE_OK;
}

tare_status tare_attribute(tare_attributions *out, const tare_paired_profiles *profiles,
                           double confidence, size_t subjects, bool is_last_look)
{
    const tare_call_tree *tree = &profiles->tree;
    attribution_state self = {profiles,
                              tree->calls,
                              {sizeof self.judging, confidence != 0 ? confidence : 0.95},
                              is_last_look,
                              .owners = calloc(tree->count + 1, sizeof *self.owners),
                              .inclusive = calloc(tree->frames.count + 1, sizeof *self.inclusive),
                              .votes = calloc(tree->frames.count + 1, sizeof *self.votes)};

    *out = (tare_attributions){.change = NAN};
    tare_status status = self.owners && self.inclusive && self.votes
                             ? attribute(out, &self, subjects)
                             : tare_fail_memory();
    free(self.owners);
    free(self.inclusive);
    free(self.votes);
    return status;
}
