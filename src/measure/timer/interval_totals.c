#include "measure/timer/interval_totals.h"

#include <stdlib.h>

#include "core/base/array.h"
#include "core/base/error.h"

enum {
    MOST_NAMES = 100000,
    MOST_IDLE_NAMES = 256
};

tare_status tare_ledger_open(tare_ledger *ledger, size_t entry_capacity)
{
    *ledger = (tare_ledger){.entries = reallocarray(NULL, entry_capacity, sizeof *ledger->entries),
                            .entry_capacity = entry_capacity};
    return ledger->entries ? TARE_OK : tare_fail_memory();
}

void tare_ledger_close(tare_ledger *ledger)
{
    tare_table_clear(&ledger->accounts, free);
    free(ledger->used);
    free(ledger->entries);
}

void tare_ledger_restart(tare_ledger *ledger)
{
    for (size_t i = 0; i < ledger->used_count; i++) {
        ledger->used[i]->ticks = 0;
        ledger->used[i]->interval.count = 0;
    }
    /* Names such as "step 17" never come back, and must not pile up. */
    if (ledger->accounts.count > ledger->used_count + MOST_IDLE_NAMES) {
        tare_table_clear(&ledger->accounts, free);
        memset(ledger->cache, 0, sizeof ledger->cache);
    }
    ledger->carried_over = ledger->accounts.count;
    ledger->used_count = ledger->next_entry = ledger->entry_count = 0;
    ledger->begin = ledger->end = 0;
}

static tare_status open_account(tare_account **out, tare_ledger *ledger, const char *name)
{
    if (ledger->accounts.count - ledger->carried_over == MOST_NAMES)
        return tare_fail(TARE_ERR_ARGUMENT,
                         "'%.100s' is beyond the %d names that a timer holds: use the same names "
                         "in each step, and they accumulate",
                         name, MOST_NAMES);
    TARE_TRY(tare_reserve(&ledger->used, &ledger->used_capacity, ledger->accounts.count + 1,
                          sizeof(tare_account *)));

    tare_account *account = calloc(1, sizeof *account);
    if (!account)
        return tare_fail_memory();
    account->interval.name = name;
    TARE_TRY(tare_table_put_named(&ledger->accounts, &account->interval.name, account, free));
    *out = account;
    return TARE_OK;
}

tare_status tare_ledger_look_up(tare_account **out, tare_ledger *ledger, const char *name)
{
    *out = tare_table_get(&ledger->accounts, name);
    if (!*out)
        TARE_TRY(open_account(out, ledger, name));
    *tare_ledger_guess(ledger, name) = *out;
    return TARE_OK;
}

void tare_ledger_settle(tare_ledger *ledger, double tick_s)
{
    size_t booked = 0;

    for (size_t i = 0; i < ledger->used_count; i++) {
        tare_account *account = ledger->used[i];
        account->interval.total_s = (double)account->ticks * tick_s;
        booked += account->interval.count;
    }
    ledger->tick_s = tick_s;
    ledger->entry_count = booked < ledger->entry_capacity ? booked : ledger->entry_capacity;
}

double tare_ledger_total_s(const tare_ledger *ledger)
{
    return (double)(ledger->end - ledger->begin) * ledger->tick_s;
}

bool tare_ledger_event_at(tare_event *out, const tare_ledger *ledger, size_t index)
{
    if (index >= ledger->entry_count)
        return false;

    size_t oldest = ledger->next_entry + ledger->entry_capacity - ledger->entry_count;
    const tare_ledger_entry *entry = &ledger->entries[(oldest + index) % ledger->entry_capacity];
    *out = (tare_event)TARE_EVENT_INIT;
    out->name = entry->account->interval.name;
    out->time_s = (double)(entry->begin - ledger->begin) * ledger->tick_s;
    out->duration_s = (double)(entry->end - entry->begin) * ledger->tick_s;
    return true;
}
