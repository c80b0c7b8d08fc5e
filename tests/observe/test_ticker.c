/* Times are real here, so only what no delay can break is asserted. */
#include <semaphore.h>

#include "core/base/seconds.h"
#include "observe/monitor/ticker.h"
#include "support.h"

enum {
    CALLS = 4
};

static const double interval_s = 0.01;
static size_t calls, deadlines[CALLS];
static double began_at_s[CALLS], ended_at_s[CALLS];
static sem_t done;

/* Every call overruns, so a ticker that waited an interval after each would fall behind. */
static void tick(__attribute__((unused)) void *context, size_t missed)
{
    if (calls == CALLS)
        return;
    began_at_s[calls] = tare_now_s();
    deadlines[calls] = (calls ? deadlines[calls - 1] : 0) + 1 + missed;
    tare_sleep(2.5 * interval_s);
    ended_at_s[calls] = tare_now_s();
    if (++calls == CALLS)
        sem_post(&done);
}

TEST(deadlines_are_fixed_and_those_that_were_missed_are_counted)
{
    tare_ticker ticker;
    double start_s = tare_now_s();

    sem_init(&done, 0, 0);
    assert_ok(tare_ticker_start(&ticker, start_s, interval_s, tick, NULL));
    sem_wait(&done);
    tare_ticker_stop(&ticker);
    for (size_t i = 1; i < CALLS; i++)
        assert_in_range(deadlines[i], (size_t)((ended_at_s[i - 1] - start_s) / interval_s),
                        (size_t)((began_at_s[i] - start_s) / interval_s));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(deadlines_are_fixed_and_those_that_were_missed_are_counted),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
