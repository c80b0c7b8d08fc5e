#include "ml/checkpoint/stopwatch.h"

#include "core/base/error.h"

enum {
    MOST_PENDING = 1 << 20
};

tare_status tare_stopwatch_open(tare_stopwatch *watch, const tare_clock *clock)
{
    /* The host's clock has no state to change. */
    watch->marks = (tare_marks){.clock = (tare_clock *)(clock ? clock : &tare_host_clock),
                                .ledger = &watch->ledger,
                                .max_pending = MOST_PENDING};
    return tare_ledger_open(&watch->ledger, 1);
}

void tare_stopwatch_close(tare_stopwatch *watch)
{
    tare_marks_close(&watch->marks);
    tare_ledger_close(&watch->ledger);
}

tare_status tare_stopwatch_start(tare_stopwatch *watch)
{
    tare_ledger_restart(&watch->ledger);
    return tare_marks_start(&watch->marks, NULL);
}

tare_status tare_stopwatch_lap(tare_stopwatch *watch, const char *name)
{
    tare_account *account = NULL;

    if (name)
        TARE_TRY(tare_ledger_account(&account, &watch->ledger, name));
    return tare_marks_add(&watch->marks, account, NULL);
}

tare_status tare_stopwatch_stop(tare_stopwatch *watch)
{
    return tare_marks_finish(&watch->marks);
}

double tare_stopwatch_seconds(const tare_stopwatch *watch, const char *name)
{
    const tare_account *account = tare_table_get(&watch->ledger.accounts, name);

    return account ? 1e-9 * (double)account->ticks : 0;
}
