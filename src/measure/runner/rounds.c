#include "measure/runner/rounds.h"

#include <stdlib.h>

#include "core/base/error.h"

/* Rounds get shorter as entries are decided. */
enum {
    RECENT_ROUNDS = 16
};

double tare_rounds_spent_s(const tare_rounds *rounds)
{
    return tare_session_elapsed_s(rounds->session) - rounds->began_s;
}

static tare_status run_while_open(tare_rounds *rounds, size_t *order)
{
    tare_session *session = rounds->session;

    rounds->began_s = tare_session_elapsed_s(session);
    for (rounds->finished = 0;; rounds->finished++) {
        size_t open = 0;
        for (size_t i = 0; i < rounds->entries; i++) {
            if (!rounds->is_open || rounds->is_open(rounds, i))
                order[open++] = i;
        }
        if (open == 0 ||
            !tare_session_within_budget(session, rounds->budget, rounds->finished, rounds->began_s))
            return TARE_OK;
        TARE_TRY(tare_session_report(session));
        tare_random_shuffle(&session->random, order, open);

        double before_s = tare_rounds_spent_s(rounds);
        TARE_TRY(rounds->run(rounds, order, open));
        double weight = 1 / fmin((double)rounds->finished + 1, RECENT_ROUNDS);
        rounds->round_s += weight * (tare_rounds_spent_s(rounds) - before_s - rounds->round_s);
    }
}

tare_status tare_run_rounds(tare_rounds *rounds)
{
    size_t *order = calloc(rounds->entries, sizeof *order);
    tare_status status = order ? run_while_open(rounds, order) : tare_fail_memory();

    free(order);
    return status;
}
