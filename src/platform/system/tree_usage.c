/* A tree's CPU time, faults and I/O, with nothing lost or counted twice when a process ends.
 *
 * A child's counters pass to whoever waits for it. That brings in its last moments, and children
 * too brief to be seen at all, but also all that was counted while it lived. So that part becomes
 * a debt, which is paid from what the members reap. A debt that is not paid by the next update
 * lapses: nobody in the tree waited for that child. */
#include <unistd.h>

#include "platform/system/tree.h"

static void add_rise(tare_usage *sum, const tare_usage *from, const tare_usage *to)
{
    for (int use = 0; use < TARE_USE_COUNT; use++)
        sum->of[use] += to->of[use] - from->of[use];
}

static void count_member(tare_tree *tree, tare_member *member, tare_usage *reaped)
{
    static const tare_usage nothing;
    const tare_process_stat *stat = &member->process.stat;

    if (tree->counts_the_past) {
        add_rise(reaped, &member->counted_reaped, &stat->reaped);
        if (member->measured) {
            add_rise(&tree->usage, &member->counted_own, &stat->own);
            if (stat->reaped.of[TARE_USE_FAULTS] > member->counted_reaped.of[TARE_USE_FAULTS] &&
                tree->processes_ever == 1 && !tare_tree_is_one_process(tree))
                tree->processes_ever++;
        }
    }
    member->counted_own = stat->own;
    member->counted_reaped = stat->reaped;
    tree->io_known |= member->process.io_known;
    if (member->gone && tare_tree_member(tree, stat->parent)) {
        add_rise(&tree->fresh_debt, &nothing, &stat->own);
        add_rise(&tree->fresh_debt, &nothing, &stat->reaped);
    }
}

static void pay(double *debt, double *income)
{
    double paid = fmin(*debt, *income);

    *debt -= paid;
    *income -= paid;
}

void tare_tree_count_usage(tare_tree *tree)
{
    tare_usage reaped = {0};

    for (size_t i = 0; i < tree->members.count; i++)
        count_member(tree, tree->members.items[i], &reaped);

    for (int use = tare_tree_is_one_process(tree) ? TARE_USE_READ_BYTES : 0; use < TARE_USE_COUNT;
         use++) {
        double income = fmax(reaped.of[use], 0);
        pay(&tree->old_debt.of[use], &income);
        pay(&tree->fresh_debt.of[use], &income);
        tree->usage.of[use] += income;

        /* Reaped user and system times are each cut to whole ticks, so that much comes late. */
        double late = use == TARE_USE_CPU_S ? 2.0 / (double)sysconf(_SC_CLK_TCK) : 0;
        tree->old_debt.of[use] = fmin(tree->old_debt.of[use], late) + tree->fresh_debt.of[use];
        tree->fresh_debt.of[use] = 0;
    }
}
