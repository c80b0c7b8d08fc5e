/* A process and its descendants: who they are, and what they have used between them. */
#ifndef TARE_PLATFORM_SYSTEM_TREE_H
#define TARE_PLATFORM_SYSTEM_TREE_H

#include <tare/monitor.h>

#include "core/base/array.h"
#include "platform/system/peak.h"
#include "platform/system/pid_scanner.h"

enum {
    TARE_TREE_MOST_MEMBERS = 8192
};

/* A member's memory when the pages that it shares were last counted. */
typedef struct tare_page_counts {
    double private_bytes, anonymous_bytes, rss_bytes, faults;
} tare_page_counts;

typedef struct tare_member {
    tare_process process;
    struct tare_member *next_in_bucket;
    bool is_new, gone;
    bool measured; /* false for a root that is left out */
    bool resident; /* measured, and has memory that is not its parent's by vfork */
    tare_usage counted_own, counted_reaped;
    double counted_mark_bytes, previous_rss_bytes;
    tare_page_counts share;
    double logged_cpu_s, logged_waited_s; /* for whoever logs each process */
} tare_member;

typedef struct tare_tree_memory {
    double bytes, largest_bytes; /* NaN if no member has memory */
    double peak_bytes, peak_largest_bytes;
    bool mark_has_risen;  /* since the tree was opened, so that it is the peak since then */
    bool sharing_unknown; /* for some member, at some time */

    double common_bytes;      /* the pages that are private to no member */
    double most_mapped_bytes; /* the most that one member had resident of files and shared memory */
    double counted_rss_bytes; /* the members' sum at the last count */
    double credit_s, credited_at_s;
    bool may_discard;
} tare_tree_memory;

typedef struct tare_tree {
    tare_list members; /* each after its parent */
    tare_usage usage;  /* since the opening or the launch */
    size_t processes;  /* measured and running */
    double threads;
    size_t processes_ever; /* a lower bound */
    bool io_known, overflowed, marks_are_current;
    tare_tree_memory memory;

    const char *root;
    tare_scope scope;
    bool counts_the_past; /* of the members that it finds */
    tare_pid_scanner scanner;
    tare_member *buckets[256];
    tare_peak_window *own_peak; /* if the root is this process */
    tare_usage fresh_debt, old_debt;
    double thorough_s;
} tare_tree;

static inline bool tare_tree_is_one_process(const tare_tree *tree)
{
    return tree->scope == TARE_SCOPE_PROCESS || tree->scope == TARE_SCOPE_MINIMAL;
}

/* `root` is put before every path: "" outside tests. Times are on any one clock. Close the tree
 * also after a failure. */
tare_status tare_tree_open(tare_tree *tree, const char *root, const tare_monitor_options *options,
                           double now_s);
void tare_tree_close(tare_tree *tree);

/* Unless `thorough`, an idle process may be up to a second out of date. */
tare_status tare_tree_update(tare_tree *tree, double now_s, bool thorough);

tare_member *tare_tree_member(const tare_tree *tree, int pid);

/* The steps of an update that have files of their own. */
void tare_tree_count_usage(tare_tree *tree);
void tare_tree_count_memory(tare_tree *tree, double now_s);

#endif
