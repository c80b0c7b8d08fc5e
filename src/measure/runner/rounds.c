#include "measure/runner/rounds.h"

#include <stdlib.h>

#include "core/base/error.h"
#include "core/base/random.h"
#include "core/stats/verdict.h"
#include "measure/runner/paired_comparison.h"

/* Slow subjects get enough rounds for a verdict, and enough for "same" if those fit a minute. */
enum {
    LEAST_ROUNDS = 2 * TARE_FEWEST_PAIRS,
    ROUNDS_FOR_SAME = TARE_FEWEST_PAIRS_FOR_SAME + 10
};
static const double longest_stretch_s = 60;

typedef struct round_entry {
    tare_subject *subject;
    tare_paired_comparison paired; /* unused for the baseline */
    tare_timing reading;
} round_entry;

typedef struct round_state {
    tare_session *session;
    round_entry *entries;
    size_t count;
    size_t *order;
    tare_random random;
} round_state;

tare_status tare_check_subject_count(size_t count)
{
    if (count >= 2 && count <= TARE_MOST_SUBJECTS)
        return TARE_OK;
    return tare_fail(TARE_ERR_ARGUMENT, "a comparison takes from 2 to %d things, not %zu",
                     TARE_MOST_SUBJECTS, count);
}

/* Decided candidates are skipped, which leaves the time to the undecided ones. */
static tare_status run_round(round_state *state)
{
    round_entry *baseline = &state->entries[0];
    size_t active = 0;

    for (size_t i = 0; i < state->count; i++) {
        if (!state->entries[i].paired.settled)
            state->order[active++] = i;
    }
    tare_random_shuffle(&state->random, state->order, active);
    if (baseline->subject->ops->begin_round)
        baseline->subject->ops->begin_round(baseline->subject);
    for (size_t i = 0; i < active; i++) {
        round_entry *next = &state->entries[state->order[i]];
        TARE_TRY(tare_subject_sample(&next->reading, next->subject));
    }
    for (round_entry *each = baseline + 1; each < baseline + state->count; each++) {
        if (!each->paired.settled)
            TARE_TRY(tare_paired_add(&each->paired, baseline->reading, each->reading));
    }
    return TARE_OK;
}

static bool settle_all(round_state *state, double spent_s)
{
    bool all = true;

    for (size_t i = 1; i < state->count; i++) {
        tare_paired_comparison *paired = &state->entries[i].paired;
        paired->settled = paired->settled || tare_paired_is_settled(paired, spent_s);
        if (all && !paired->settled)
            state->session->progress.ratio = tare_paired_headline(paired).ratio;
        all &= paired->settled;
    }
    return all;
}

static tare_status run_until_settled(round_state *state, double default_time_s)
{
    tare_budget budget = {LEAST_ROUNDS, default_time_s};
    double began_s = tare_session_elapsed_s(state->session);
    size_t rounds = 0, next_look = 1;

    while (tare_session_within_budget(state->session, budget, rounds, began_s)) {
        TARE_TRY(tare_session_report(state->session));
        TARE_TRY(run_round(state));
        if (++rounds < next_look)
            continue;

        double spent_s = tare_session_elapsed_s(state->session) - began_s;
        if (settle_all(state, spent_s))
            break;
        budget.time_s = fmax(default_time_s,
                             fmin(ROUNDS_FOR_SAME * spent_s / (double)rounds, longest_stretch_s));
        next_look = tare_next_look(rounds);
    }
    return TARE_OK;
}

tare_status tare_run_rounds(tare_subject *const *subjects, size_t count, double default_time_s)
{
    tare_session *session = subjects[0]->session;
    round_state state = {
        .session = session,
        .entries = calloc(count, sizeof *state.entries),
        .count = count,
        .order = calloc(count, sizeof *state.order),
        .random = {session->options.seed ? session->options.seed : tare_random_seed()}};
    tare_status status = state.entries && state.order ? TARE_OK : tare_fail_memory();

    for (size_t i = 0; status == TARE_OK && i < count; i++) {
        state.entries[i].subject = subjects[i];
        if (i > 0)
            status =
                tare_paired_open(&state.entries[i].paired, subjects[0], subjects[i], count - 1);
    }
    if (status == TARE_OK)
        status = run_until_settled(&state, default_time_s);

    for (size_t i = 1; state.entries && i < count; i++) {
        if (status == TARE_OK || status == TARE_ERR_INTERRUPTED) {
            tare_status recorded = tare_paired_record(&state.entries[i].paired);
            status = recorded != TARE_OK ? recorded : status;
        }
        tare_paired_close(&state.entries[i].paired);
    }
    free(state.entries);
    free(state.order);
    return status;
}
