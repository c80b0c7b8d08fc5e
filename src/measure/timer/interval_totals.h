/* A timer's books: a total for each name, and the latest intervals. Times are in ticks, whose
 * length is known only at the end. */
#ifndef TARE_MEASURE_TIMER_INTERVAL_TOTALS_H
#define TARE_MEASURE_TIMER_INTERVAL_TOTALS_H

#include <string.h>
#include <tare/timer.h>

#include "core/base/table.h"

enum {
    TARE_NAME_CACHE_BITS = 6
};

typedef struct tare_account {
    tare_timer_interval interval;
    int64_t ticks;
} tare_account;

typedef struct tare_ledger_entry {
    const tare_account *account;
    int64_t begin, end;
} tare_ledger_entry;

typedef struct tare_ledger {
    int64_t begin, end;         /* the first mark and the latest */
    tare_ledger_entry *entries; /* a ring */
    size_t next_entry, entry_capacity;
    tare_account *cache[1 << TARE_NAME_CACHE_BITS]; /* by the address of a name: only a guess */

    /* Accounts outlive a restart, so that a timer in a loop allocates in its first pass only. */
    tare_table accounts;
    tare_account **used; /* since the restart, in order; has room for all the accounts */
    size_t used_count, used_capacity;
    size_t carried_over;

    /* Set by tare_ledger_settle: */
    double tick_s;
    size_t entry_count;
} tare_ledger;

/* Close it even after a failure. */
tare_status tare_ledger_open(tare_ledger *ledger, size_t entry_capacity);
void tare_ledger_close(tare_ledger *ledger);

/* Empties the books. The first interval begins at tick 0, unless `begin` and `end` are moved. */
void tare_ledger_restart(tare_ledger *ledger);

static inline tare_account **tare_ledger_guess(tare_ledger *ledger, const char *name)
{
    return &ledger->cache[(uintptr_t)name * 0x9e3779b97f4a7c15 >> (64 - TARE_NAME_CACHE_BITS)];
}

tare_status tare_ledger_look_up(tare_account **out, tare_ledger *ledger, const char *name);

/* The account of a name, which is opened if need be. */
static inline tare_status tare_ledger_account(tare_account **out, tare_ledger *ledger,
                                              const char *name)
{
    *out = *tare_ledger_guess(ledger, name);
    if (*out && strcmp((*out)->interval.name, name) == 0)
        return TARE_OK;
    return tare_ledger_look_up(out, ledger, name);
}

/* Books the time since the latest mark. A mark never counts as earlier than the one before. */
static inline void tare_ledger_book(tare_ledger *ledger, tare_account *account, int64_t now)
{
    int64_t begin = ledger->end, end = now > begin ? now : begin;

    ledger->end = end;
    if (!account)
        return;
    if (account->interval.count++ == 0)
        ledger->used[ledger->used_count++] = account;
    account->ticks += end - begin;
    ledger->entries[ledger->next_entry] = (tare_ledger_entry){account, begin, end};
    if (++ledger->next_entry == ledger->entry_capacity)
        ledger->next_entry = 0;
}

/* Turns the totals into seconds. */
void tare_ledger_settle(tare_ledger *ledger, double tick_s);
double tare_ledger_total_s(const tare_ledger *ledger);
/* Oldest first. False past the last. */
bool tare_ledger_event_at(tare_event *out, const tare_ledger *ledger, size_t index);

#endif
