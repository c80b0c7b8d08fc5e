#include "measure/runner/subject_comparison.h"

#include <stdlib.h>

#include "core/base/error.h"
#include "measure/runner/paired_comparison.h"
#include "measure/runner/rounds.h"

/* Slow subjects get enough rounds for a verdict, and enough for "same" if those fit a minute. */
enum {
    LEAST_ROUNDS = 2 * TARE_FEWEST_PAIRS,
    ROUNDS_FOR_SAME = TARE_FEWEST_PAIRS_FOR_SAME + 10
};
static const double longest_stretch_s = 60;

typedef struct subject_comparison {
    tare_rounds rounds;
    tare_subject *const *subjects;
    tare_paired_comparison *paired; /* for each subject; the baseline's only says when to stop */
    tare_evidence *ratios;          /* of each subject to the baseline, if they are ranked */
    double default_time_s;
    size_t next_look;
} subject_comparison;

tare_status tare_check_subject_count(size_t count)
{
    if (count >= 2 && count <= TARE_MOST_SUBJECTS)
        return TARE_OK;
    return tare_fail(TARE_ERR_ARGUMENT, "a comparison takes from 2 to %d things, not %zu",
                     TARE_MOST_SUBJECTS, count);
}

static bool is_open(const tare_rounds *rounds, size_t entry)
{
    return !((const subject_comparison *)rounds)->paired[entry].settled;
}

static void read_ratios(subject_comparison *self)
{
    self->ratios[0] = (tare_evidence){1, 1, 1};
    for (size_t i = 1; i < self->rounds.entries; i++) {
        tare_comparison headline = tare_paired_headline(&self->paired[i]);
        self->ratios[i] = tare_comparison_evidence(&headline);
    }
}

/* The intervals hold together, so two that do not overlap order their sides. */
static bool is_faster(const subject_comparison *self, size_t one, size_t other)
{
    return self->ratios[one].upper * (1 + TARE_DEFAULT_FLOOR) < self->ratios[other].lower;
}

/* Whether a narrower interval could still tell it from another candidate. */
static bool has_open_tie(const subject_comparison *self, size_t at)
{
    if (self->ratios[at].upper / self->ratios[at].lower <= 1 + self->paired[at].policy.margin)
        return false;
    for (size_t i = 1; i < self->rounds.entries; i++) {
        if (i != at && !is_faster(self, at, i) && !is_faster(self, i, at))
            return true;
    }
    return false;
}

static void give_ranks(subject_comparison *self)
{
    read_ratios(self);
    for (size_t i = 0; i < self->rounds.entries; i++) {
        double rank = 1;
        for (size_t other = 0; other < self->rounds.entries; other++)
            rank += is_faster(self, other, i);
        self->subjects[i]->rank = rank;
    }
}

static void settle(subject_comparison *self, size_t rounds_done)
{
    double spent_s = tare_rounds_spent_s(&self->rounds);
    bool all = true;

    if (self->ratios)
        read_ratios(self);
    for (size_t i = 1; i < self->rounds.entries; i++) {
        tare_paired_comparison *paired = &self->paired[i];
        paired->settled = (paired->settled || tare_paired_is_settled(paired, spent_s)) &&
                          !(self->ratios && has_open_tie(self, i));
        if (all && !paired->settled)
            self->rounds.session->progress.ratio = tare_paired_headline(paired).ratio;
        all &= paired->settled;
    }
    self->paired[0].settled = all;
    self->rounds.budget.time_s =
        fmax(self->default_time_s,
             fmin(ROUNDS_FOR_SAME * spent_s / (double)rounds_done, longest_stretch_s));
    self->next_look = tare_next_look(rounds_done);
}

typedef tare_status pair_sink(tare_paired_comparison *paired, tare_timing baseline,
                              tare_timing candidate);

static tare_status add_pairs(subject_comparison *self, const size_t *order, size_t count,
                             pair_sink *add)
{
    for (size_t i = 0; i < count; i++) {
        tare_paired_comparison *paired = &self->paired[order[i]];
        if (order[i] == 0)
            continue;
        TARE_TRY(add(paired, paired->baseline->latest, paired->candidate->latest));
        TARE_TRY(tare_paired_add_metrics(paired));
    }
    return TARE_OK;
}

static tare_status run_one_by_one(subject_comparison *self, const size_t *order, size_t count)
{
    tare_subject *baseline = self->subjects[0];

    if (baseline->ops->begin_round)
        baseline->ops->begin_round(baseline);
    for (size_t i = 0; i < count; i++)
        TARE_TRY(tare_subject_sample(&self->subjects[order[i]]->latest, self->subjects[order[i]]));
    return add_pairs(self, order, count, tare_paired_add);
}

static tare_status run_together(subject_comparison *self, const size_t *order, size_t count)
{
    const tare_subject_ops *ops = self->subjects[0]->ops;
    bool wants_apart = false;
    TARE_TRY(ops->sample_together(self->subjects, order, count));
    TARE_TRY(add_pairs(self, order, count, tare_paired_add));

    for (size_t i = 0; i < count; i++)
        wants_apart |= order[i] > 0 && tare_paired_wants_apart(&self->paired[order[i]]);
    if (!wants_apart)
        return TARE_OK;
    for (size_t i = 0; i < count; i++) {
        tare_subject *each = self->subjects[order[i]];
        TARE_TRY(tare_subject_note_failure(each, ops->run_apart(&each->latest, each)));
    }
    return add_pairs(self, order, count, tare_paired_add_apart);
}

static tare_status run_round(tare_rounds *rounds, const size_t *order, size_t count)
{
    subject_comparison *self = (subject_comparison *)rounds;

    TARE_TRY(rounds->session->options.together ? run_together(self, order, count)
                                               : run_one_by_one(self, order, count));
    if (rounds->finished + 1 >= self->next_look)
        settle(self, rounds->finished + 1);
    return TARE_OK;
}

static tare_status record(subject_comparison *self)
{
    if (self->ratios)
        give_ranks(self);
    for (size_t i = 1; i < self->rounds.entries; i++)
        TARE_TRY(tare_paired_record_times(&self->paired[i], self->rounds.round_s));
    for (size_t i = 1; i < self->rounds.entries; i++)
        TARE_TRY(tare_paired_record_metrics(&self->paired[i], self->rounds.round_s));
    return TARE_OK;
}

tare_status tare_compare_subjects(tare_subject *const *subjects, size_t count,
                                  double default_time_s)
{
    tare_evidence ratios[TARE_MOST_SUBJECTS];
    subject_comparison self = {
        .rounds = {subjects[0]->session, count, {LEAST_ROUNDS, default_time_s}, is_open, run_round},
        .subjects = subjects,
        .paired = calloc(count, sizeof *self.paired),
        .ratios = subjects[0]->session->options.rank ? ratios : NULL,
        .default_time_s = default_time_s};
    if (!self.paired)
        return tare_fail_memory();

    tare_status status = TARE_OK;
    for (size_t i = 1; status == TARE_OK && i < count; i++)
        status = tare_paired_open(&self.paired[i], subjects[0], subjects[i], count - 1);
    if (status == TARE_OK)
        status = tare_run_rounds(&self.rounds);
    if (status == TARE_OK || status == TARE_ERR_INTERRUPTED) {
        tare_status recorded = record(&self);
        status = recorded != TARE_OK ? recorded : status;
    }
    for (size_t i = 1; i < count; i++)
        tare_paired_close(&self.paired[i]);
    free(self.paired);
    return status;
}
