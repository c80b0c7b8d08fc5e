/* A tree's memory, with shared pages counted once, and its peak.
 *
 * Only smaps_rollup tells what is shared, and it walks every page: some 10 ms for each GB. So the
 * pages are recounted only once the members have changed, and within a budget of time. In between,
 * the count is carried forward by each member's anonymous memory, which grows privately. */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/base/seconds.h"
#include "platform/system/proc_file.h"
#include "platform/system/tree.h"

static const double counting_share = 0.002; /* of one core, in the long run */
static const double reserve_s = 0.2;        /* for large changes, as when workers start */
static const double small_change = 0.01, large_change = 0.1;

static double mapped_bytes(const tare_process *process)
{
    return process->rss_bytes - process->anonymous_bytes;
}

/* Between vfork and exec, a child reports its parent's memory as its own. A true fork starts
 * with next to no file pages. */
static bool borrows_memory(const tare_tree *tree, const tare_process *child)
{
    const tare_member *parent = tare_tree_member(tree, child->stat.parent);

    return child->stat.forked && parent && child->file_bytes == parent->process.file_bytes &&
           fabs(child->rss_bytes - parent->process.rss_bytes) < large_change * child->rss_bytes;
}

static tare_page_counts share_of(const tare_process *process, double private_bytes)
{
    return (tare_page_counts){private_bytes, process->anonymous_bytes, process->rss_bytes,
                              process->stat.own.of[TARE_USE_FAULTS]};
}

/* Until it is counted, a fork owns at most the pages that it has faulted in. */
static void add_new_member(const tare_tree *tree, tare_member *member)
{
    const tare_process *process = &member->process;
    double touched_bytes = process->stat.own.of[TARE_USE_FAULTS] * getpagesize();

    member->share =
        share_of(process, process->stat.forked ? fmin(touched_bytes, process->anonymous_bytes)
                                               : process->anonymous_bytes);
    member->share.rss_bytes = 0;
    member->counted_mark_bytes = tree->counts_the_past ? 0 : process->mark_bytes;
    member->previous_rss_bytes = 0;
    member->is_new = false;
}

/* The resident members, one by one: start `*index` at 0. */
static tare_member *next_resident(const tare_tree *tree, size_t *index)
{
    tare_member *member;

    while ((member = tare_list_at(&tree->members, (*index)++)) && !member->resident)
        continue;
    return member;
}

static double estimate(const tare_tree *tree)
{
    double bytes = tree->memory.common_bytes, most_mapped = 0, sum = 0;
    const tare_member *member;

    for (size_t i = 0; (member = next_resident(tree, &i));) {
        double growth = member->process.anonymous_bytes - member->share.anonymous_bytes;
        bytes += fmax(0, member->share.private_bytes + growth);
        most_mapped = fmax(most_mapped, mapped_bytes(&member->process));
        sum += member->process.rss_bytes;
    }
    bytes += fmax(0, most_mapped - tree->memory.most_mapped_bytes);
    /* Pages shared with other processes count only in part, which could leave the whole below one.
     */
    return fmin(fmax(bytes, tree->memory.largest_bytes), sum);
}

static bool is_due(const tare_tree *tree)
{
    double moved = 0, copied = 0, departed = tree->memory.counted_rss_bytes;
    const tare_member *member;

    for (size_t i = 0; (member = next_resident(tree, &i));) {
        const tare_page_counts *share = &member->share;
        double faults = member->process.stat.own.of[TARE_USE_FAULTS] - share->faults;
        moved += fabs(member->process.rss_bytes - share->rss_bytes);
        /* Writing to a page shared by fork copies it, and leaves the RSS as it was. */
        copied +=
            fmin(faults * getpagesize(), fmax(0, share->anonymous_bytes - share->private_bytes));
        departed -= share->rss_bytes;
    }
    double change = (moved + copied + departed) / estimate(tree);
    return change > large_change ? tree->memory.credit_s > 0
                                 : change > small_change && tree->memory.credit_s >= reserve_s;
}

/* The kernel divides a library's pages among other processes too, so the members' parts can add up
 * to less than one of them maps alone. */
typedef struct file_pages {
    double parts_bytes, most_bytes;
} file_pages;

/* Returns the member's part of the pages that it shares. */
static double read_share(tare_page_counts *out, file_pages *files, tare_tree *tree,
                         const tare_process *process)
{
    char text[2048];

    bool read =
        tare_proc_read(text, sizeof text, "%s/proc/%d/smaps_rollup", tree->root, process->pid);
    double proportional_bytes = tare_proc_field(text, "Pss:");
    if (isnan(proportional_bytes)) {
        tare_process_stat stat;
        bool ended = read || errno == ESRCH ||
                     !tare_process_stat_read(&stat, tree->root, process->pid) || !stat.has_memory;
        tree->memory.sharing_unknown |= !ended;
        *out = share_of(process, ended ? 0 : process->rss_bytes);
        files->parts_bytes += ended ? 0 : process->file_bytes;
        return 0;
    }
    *out = share_of(process, tare_proc_field(text, "Private_Clean:") +
                                 tare_proc_field(text, "Private_Dirty:"));
    out->rss_bytes = tare_proc_field(text, "Rss:");
    out->anonymous_bytes = tare_proc_field(text, "Anonymous:");
    files->parts_bytes += tare_proc_field(text, "Pss_File:"); /* NaN before Linux 5.3 */
    files->most_bytes = fmax(files->most_bytes, process->file_bytes);
    return proportional_bytes - out->private_bytes;
}

static void adopt(tare_tree *tree, const tare_page_counts *shares, double common_bytes)
{
    tare_tree_memory *memory = &tree->memory;
    tare_member *member;

    memory->common_bytes = common_bytes;
    memory->most_mapped_bytes = memory->counted_rss_bytes = 0;
    for (size_t i = 0; (member = next_resident(tree, &i)); shares++) {
        member->share = *shares;
        memory->most_mapped_bytes =
            fmax(memory->most_mapped_bytes, shares->rss_bytes - shares->anonymous_bytes);
        memory->counted_rss_bytes += shares->rss_bytes;
    }
}

static void recount(tare_tree *tree, size_t residents)
{
    tare_page_counts *shares = calloc(residents, sizeof *shares), *share = shares;
    double common_bytes = 0, newly_mapped = 0, start_s = tare_seconds(CLOCK_THREAD_CPUTIME_ID);
    file_pages files = {0};
    const tare_member *member;
    if (!shares)
        return; /* the estimate stands */

    for (size_t i = 0; (member = next_resident(tree, &i)); share++) {
        common_bytes += read_share(share, &files, tree, &member->process);
        newly_mapped +=
            fmax(0, share->rss_bytes - share->anonymous_bytes - mapped_bytes(&member->process));
    }
    common_bytes += fmax(0, files.most_bytes - files.parts_bytes);
    /* A page that one member maps after another was read counts more than once. */
    bool discard = tree->memory.may_discard && newly_mapped > 5 * small_change * estimate(tree);
    if (!discard)
        adopt(tree, shares, common_bytes);
    tree->memory.may_discard = !discard;
    tree->memory.credit_s -= tare_seconds(CLOCK_THREAD_CPUTIME_ID) - start_s;
    free(shares);
}

static void count_sharing(tare_tree *tree, size_t residents, double now_s)
{
    tare_tree_memory *memory = &tree->memory;
    size_t first = 0;

    memory->credit_s =
        fmin(memory->credit_s + counting_share * (now_s - memory->credited_at_s), reserve_s);
    memory->credited_at_s = now_s;
    if (residents == 1) {
        const tare_process *only = &next_resident(tree, &first)->process;
        tare_page_counts share = share_of(only, only->anonymous_bytes);
        adopt(tree, &share, mapped_bytes(only));
    } else if (is_due(tree)) {
        recount(tree, residents);
    }
}

/* NaN unless the member has set a new record since the last update. */
static double take_new_mark(tare_tree *tree, tare_member *member)
{
    double mark_bytes = member->process.mark_bytes, counted_bytes = member->counted_mark_bytes;
    tare_peak own;

    if (tree->own_peak && member == tree->members.items[0]) {
        if (!tree->marks_are_current || tare_peak_read(&own, tree->own_peak) != TARE_OK)
            return NAN;
        tree->memory.mark_has_risen = own.exact;
        mark_bytes = own.peak_bytes;
    } else {
        tree->memory.mark_has_risen |= mark_bytes > counted_bytes;
    }
    if (!isnan(mark_bytes))
        member->counted_mark_bytes = mark_bytes;
    return mark_bytes > counted_bytes ? mark_bytes : NAN;
}

/* When a member peaked, the others are taken to have held the lesser of what they held before
 * and after: two spikes need not have coincided. */
static void count_peaks(tare_tree *tree, double previous_bytes)
{
    tare_tree_memory *memory = &tree->memory;
    tare_member *member;

    for (size_t i = 0; (member = next_resident(tree, &i));) {
        double mark_bytes = take_new_mark(tree, member);
        double others_bytes = fmin(previous_bytes - member->previous_rss_bytes,
                                   memory->bytes - member->process.rss_bytes);
        memory->peak_bytes = fmax(memory->peak_bytes, mark_bytes + fmax(others_bytes, 0));
        memory->peak_largest_bytes = fmax(memory->peak_largest_bytes, mark_bytes);
        member->previous_rss_bytes = member->process.rss_bytes;
    }
    memory->peak_bytes = fmax(memory->peak_bytes, memory->bytes);
    memory->peak_largest_bytes = fmax(memory->peak_largest_bytes, memory->largest_bytes);
}

void tare_tree_count_memory(tare_tree *tree, double now_s)
{
    tare_tree_memory *memory = &tree->memory;
    double previous_bytes = memory->bytes;
    size_t residents = 0;

    memory->bytes = memory->largest_bytes = NAN;
    for (size_t i = 0; i < tree->members.count; i++) {
        tare_member *member = tree->members.items[i];
        member->resident = member->measured && member->process.stat.has_memory &&
                           !borrows_memory(tree, &member->process);
        if (!member->resident)
            continue;
        if (member->is_new)
            add_new_member(tree, member);
        memory->largest_bytes = fmax(memory->largest_bytes, member->process.rss_bytes);
        residents++;
    }
    if (residents == 0)
        return;

    count_sharing(tree, residents, now_s);
    memory->bytes = residents == 1 ? memory->largest_bytes : estimate(tree);
    count_peaks(tree, previous_bytes);
}
