#include "measure/runner/explainer.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/number.h"
#include "core/model/map.h"
#include "core/stats/verdict.h"
#include "render/label.h"

/* A verdict over a hundred functions takes 16 pairs, however large the change. */
enum {
    LEAST_PAIRS = 24
};

static const double perf_rate_hz = 2000;
/* A side has a few dozen samples even from the timer. */
static const double least_side_s = 0.1;
static const double usual_time_s = 60, time_for_same_s = 10;
static const double smallest_of_interest = 0.005;

void tare_explainer_add(tare_explainer *self, const tare_comparison *headline, void *context)
{
    if (headline && self->count < TARE_MOST_EXPLAINED)
        self->subjects[self->count++] = (tare_explained){*headline, context};
    else
        self->left_out += headline != NULL;
}

const tare_comparison *tare_comparison_of(const tare_run *run, const tare_point *point,
                                          const char *metric)
{
    const tare_comparison *each, *found = NULL;

    for (size_t i = 0; (each = tare_run_comparison_at(run, i)); i++) {
        if (strcmp(each->metric, metric) == 0 &&
            strcmp(each->name, tare_point_get_info(point)->name) == 0 &&
            tare_map_equal(each->tags, tare_point_tags(point)))
            found = each;
    }
    return found;
}

void tare_explainer_add_candidate(tare_explainer *self, tare_subject *candidate)
{
    tare_explainer_add(self, tare_comparison_of(candidate->session->run, candidate->point, "time"),
                       candidate);
}

bool tare_explained_wants_work(const tare_explained *subject)
{
    return subject->sides[0].work.time_s + subject->sides[1].work.time_s < 2 * least_side_s;
}

void tare_explainer_add_work(tare_explainer *self, tare_explained *subject, size_t side,
                             tare_profiled_work work)
{
    tare_profiled_work *sum = &subject->sides[side].work;
    tare_sampled_time *sampled = &subject->sides[side].sampled;
    double before_s = tare_weights_sum(&sampled->self_s);

    tare_stack_sampler_take(sampled, self->samplers[side], work.from_s, work.to_s);
    if (work.calls == 0) {
        double by_cpu = (tare_weights_sum(&sampled->self_s) - before_s) / work.cpu_s;
        work.calls = by_cpu > 0 ? by_cpu : (work.to_s - work.from_s) / work.time_s;
        work.time_s = work.calls * (by_cpu > 0 ? work.cpu_s : work.time_s);
        work.cpu_s = NAN;
    }
    sum->time_s += work.time_s;
    sum->cpu_s += work.cpu_s;
    sum->calls += work.calls;
}

/* Threads that work side by side make the profiles' total more than the time. */
static bool is_parallel(const tare_explained *subject)
{
    return subject->profiled_s > 1.2 * subject->time_s;
}

static double change_of(const tare_explained *subject, const tare_attributions *found)
{
    return is_parallel(subject) || isnan(subject->headline.ratio)
               ? found->change
               : tare_comparison_evidence(&subject->headline).ratio - 1;
}

/* Whether what is named accounts for the change, or nothing that matters can still be hidden. */
static bool is_enough(const tare_explainer *self, const tare_explained *subject,
                      const tare_attributions *found)
{
    tare_evidence headline = tare_comparison_evidence(&subject->headline);
    double change = change_of(subject, found);
    bool is_precise = found->explained != 0;

    for (size_t i = 0; i < found->count; i++) {
        const tare_attribution *each = &found->found[i];
        is_precise &= each->upper - each->lower < 1.5 * fabs(each->share) ||
                      fabs(each->share) < fabs(found->explained) / 4;
    }
    if (is_precise &&
        (fabs(change - found->explained) < fabs(change) / 3 ||
         (found->explained > headline.lower - 1 && found->explained < headline.upper - 1)))
        return true;
    if (subject->profiles.pairs.count < LEAST_PAIRS)
        return false;
    return found->widest < fmax(smallest_of_interest, fabs(change) / 10) ||
           (subject->headline.verdict == TARE_VERDICT_SAME &&
            tare_rounds_spent_s(&self->rounds) > time_for_same_s);
}

static tare_status attribute(tare_attributions *out, const tare_explainer *self,
                             const tare_explained *subject, bool is_last_look)
{
    return tare_attribute(out, &subject->profiles, self->session.options.confidence, self->count,
                          is_last_look);
}

static void drop_pair(tare_explained *subject)
{
    for (size_t side = 0; side < 2; side++)
        free(subject->sides[side].sampled.self_s.values);
    memset(subject->sides, 0, sizeof subject->sides);
}

static tare_status add_side(tare_explainer *self, tare_explained *subject, size_t side)
{
    tare_sampled_time *sampled = &subject->sides[side].sampled;
    tare_profiled_work work = subject->sides[side].work;
    tare_call_tree *tree = tare_stack_sampler_lock(self->samplers[side]);
    double missed_s = tare_settle_weights(sampled, tree, work.cpu_s, work.time_s);
    tare_list warnings = {0};

    tare_paired_profiles_set(&subject->profiles, side, tree, &sampled->self_s, 1 / work.calls);
    tare_stack_sampler_unlock(self->samplers[side]);
    subject->time_s += work.time_s;
    subject->profiled_s += tare_weights_sum(&sampled->self_s);

    /* Once is enough: later pairs run the same programs. */
    tare_status status =
        subject->profiles.pairs.count == 0
            ? tare_stack_sampler_check(&warnings, self->samplers[side], work.cpu_s, missed_s)
            : TARE_OK;
    for (size_t i = 0;
         status == TARE_OK && side == 1 && subject == self->subjects && i < warnings.count; i++)
        status = tare_run_add_warning(self->session.run, warnings.items[i]);
    tare_list_clear(&warnings, free);
    return status;
}

tare_status tare_explainer_end_pair(tare_explainer *self, tare_explained *subject)
{
    tare_attributions found;

    for (size_t side = 0; side < 2; side++)
        TARE_TRY(add_side(self, subject, side));
    drop_pair(subject);
    TARE_TRY(tare_paired_profiles_end_pair(&subject->profiles));

    size_t pairs = subject->profiles.pairs.count;
    if (pairs < TARE_FEWEST_PAIRS || pairs < subject->next_look)
        return TARE_OK;
    subject->next_look = tare_next_look(pairs);
    TARE_TRY(attribute(&found, self, subject, false));
    subject->is_settled = is_enough(self, subject, &found);
    return TARE_OK;
}

static void add_notes(tare_buffer *out, const tare_explainer *self, const tare_explained *subject,
                      const tare_attributions *found)
{
    if (found->tested > 0 && !found->has_enough_pairs)
        tare_buffer_add(out,
                        " That is too few pairs for any verdict on a function: give it more time.");
    else if (found->count == 0 && found->tested > 0 &&
             subject->headline.verdict != TARE_VERDICT_SAME && isfinite(found->widest))
        tare_buffer_printf(out, " A change of up to %.1f%% in one of them could have gone unseen.",
                           100 * found->widest);
    if (is_parallel(subject) && found->count > 0)
        tare_buffer_add(out, " The shares are of the CPU time of all threads.");
    if (isnan(subject->headline.ratio))
        tare_buffer_add(out, " The shares are of the whole command, with all of its benchmarks.");
    if (self->left_out > 0 && subject == &self->subjects[self->count - 1])
        tare_buffer_printf(out, " %zu more went unexplained, since the limit is %d.",
                           self->left_out, TARE_MOST_EXPLAINED);
}

/* `failure` is why the rounds ended early, or NULL. */
static tare_status record(const tare_explainer *self, const tare_explained *subject,
                          const char *failure)
{
    const tare_comparison *headline = &subject->headline;
    tare_buffer label = {0}, notes = {0}, stacks = {0};
    tare_attributions found;
    TARE_TRY(attribute(&found, self, subject, !subject->is_settled));

    tare_add_label_of(&label, headline->name, headline->scenario, headline->tags);
    tare_add_differential_stacks(&stacks, &subject->profiles, &found);
    if (failure)
        tare_buffer_printf(&notes, " Profiling stopped: %s.", failure);
    else
        add_notes(&notes, self, subject, &found);

    tare_status status =
        label.failed || notes.failed || stacks.failed ? tare_fail_memory() : TARE_OK;
    for (size_t i = 0; status == TARE_OK && i < found.count; i++) {
        found.found[i].subject = label.text;
        status = tare_run_add_attribution(self->session.run, &found.found[i]);
    }
    if (status == TARE_OK)
        status = tare_run_add_explanation(
            self->session.run,
            &(tare_explanation){sizeof(tare_explanation), label.text, subject->profiles.pairs.count,
                                found.tested, subject->profiled_s,
                                found.tested ? change_of(subject, &found) - found.explained : NAN,
                                notes.text ? notes.text + 1 : NULL, stacks.text});
    tare_buffer_clear(&label);
    tare_buffer_clear(&notes);
    tare_buffer_clear(&stacks);
    return status;
}

static bool is_open(const tare_rounds *rounds, size_t entry)
{
    return !((const tare_explainer *)rounds)->subjects[entry].is_settled;
}

static tare_status take_pairs(tare_explainer *self, bool in_this_process)
{
    for (size_t side = 0; side < (in_this_process ? 1U : 2U); side++) {
        TARE_TRY(tare_stack_sampler_open(&self->samplers[side], perf_rate_hz));
        TARE_TRY(tare_stack_sampler_start(self->samplers[side], in_this_process));
    }
    if (in_this_process)
        self->samplers[1] = self->samplers[0];
    return tare_run_rounds(&self->rounds);
}

/* A count of runs is for the verdict, and may be too few to name anything. */
static void begin_session(tare_explainer *self, const tare_session *session)
{
    tare_measure_options options = session->options;

    options.clock = NULL;
    options.min_samples = 0;
    if (options.max_samples > 0 && options.max_samples < LEAST_PAIRS)
        options.max_samples = LEAST_PAIRS;
    tare_session_begin(&self->session, &options);
    self->session.run = session->run;
    self->session.progress.name = "profiled pairs";
}

tare_status tare_explainer_run(tare_explainer *self, const tare_session *session,
                               bool in_this_process, tare_profiled_round *round)
{
    char cause[TARE_ERROR_SIZE];

    begin_session(self, session);
    self->rounds =
        (tare_rounds){&self->session, self->count, {LEAST_PAIRS, usual_time_s}, is_open, round};

    tare_status ending = take_pairs(self, in_this_process), status = TARE_OK;
    tare_format(cause, sizeof cause, "%s", tare_last_error());
    if (self->samplers[1] != self->samplers[0])
        tare_stack_sampler_close(self->samplers[1]);
    tare_stack_sampler_close(self->samplers[0]);
    for (tare_explained *each = self->subjects; each < self->subjects + self->count; each++) {
        if (status == TARE_OK)
            status = record(self, each, ending == TARE_OK ? NULL : cause);
        drop_pair(each);
        tare_paired_profiles_clear(&each->profiles);
    }
    TARE_TRY(status);
    return ending == TARE_OK || ending == TARE_ERR_UNAVAILABLE || ending == TARE_ERR_SYSTEM
               ? TARE_OK
               : tare_fail(ending, "%s", cause);
}
