/* The members of a process tree. A process joins by its parent, and stays until it is gone. */
#include "platform/system/tree.h"
#include "platform/system/proc_file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MOST_WITH_OPEN_FILES = 32, /* the descriptors come out of the host program's allowance */
    THOROUGH_PERIOD_S = 1      /* the kernel can take pages from a process that never runs */
};

tare_member *tare_tree_member(const tare_tree *tree, int pid)
{
    tare_member *member = tree->buckets[(size_t)pid % TARE_COUNT_OF(tree->buckets)];

    while (member && member->process.pid != pid)
        member = member->next_in_bucket;
    return member;
}

static tare_member **bucket_of(tare_tree *tree, const tare_member *member)
{
    return &tree->buckets[(size_t)member->process.pid % TARE_COUNT_OF(tree->buckets)];
}

static void release_member(void *member)
{
    tare_process_close(&((tare_member *)member)->process);
    free(member);
}

static tare_status admit(tare_tree *tree, const tare_found_process *newcomer, bool measured)
{
    tare_member *member = calloc(1, sizeof *member);
    if (!member)
        return tare_fail_memory();

    tare_process_open(&member->process, tree->root, newcomer->pid, &newcomer->stat,
                      tree->members.count < MOST_WITH_OPEN_FILES);
    member->is_new = true;
    member->measured = measured;
    TARE_TRY(tare_list_push(&tree->members, member, release_member));
    member->next_in_bucket = *bucket_of(tree, member);
    *bucket_of(tree, member) = member;
    tree->processes_ever += measured;
    return TARE_OK;
}

/* A member's pid may have been reused by another process, whose children must not join. */
static bool is_new_child(const tare_tree *tree, const tare_found_process *newcomer)
{
    const tare_member *parent = tare_tree_member(tree, newcomer->stat.parent);
    const tare_member *known = tare_tree_member(tree, newcomer->pid);
    tare_process_stat stat;

    if (!parent || (known && known->process.stat.start_ticks == newcomer->stat.start_ticks))
        return false;
    return !tare_process_stat_read(&stat, tree->root, parent->process.pid) ||
           stat.start_ticks == parent->process.stat.start_ticks;
}

static tare_status admit_children(tare_tree *tree, double now_s)
{
    TARE_TRY(tare_pid_scanner_search(&tree->scanner, now_s));

    /* Once pids have wrapped round, a child can come before its parent. */
    for (size_t before = 0; before != tree->members.count;) {
        before = tree->members.count;
        for (size_t i = 0; i < tree->scanner.count; i++) {
            if (!is_new_child(tree, &tree->scanner.found[i]))
                continue;
            if (tree->members.count < TARE_TREE_MOST_MEMBERS)
                TARE_TRY(admit(tree, &tree->scanner.found[i], true));
            else
                tree->overflowed = true;
        }
    }
    return TARE_OK;
}

/* Parents come first, so a child that is reaped meanwhile is never read in both places. */
static void read_members(tare_tree *tree, bool thorough)
{
    for (size_t i = 0; i < tree->members.count; i++) {
        tare_member *member = tree->members.items[i];
        tare_process *process = &member->process;
        bool had_ended = tare_process_has_ended(process), was_forked = process->stat.forked;

        member->gone = tree->scope == TARE_SCOPE_MINIMAL && !thorough
                           ? !tare_process_glance(process)
                           : !tare_process_update(process, thorough);
        if (was_forked && !process->stat.forked)
            member->is_new = true; /* its memory, after exec */
        /* Its children have a new parent, even those that are idle. */
        thorough |= member->gone || (!had_ended && tare_process_has_ended(process));
    }
}

static void drop_the_gone(tare_tree *tree)
{
    size_t kept = 0;

    for (size_t i = 0; i < tree->members.count; i++) {
        tare_member *member = tree->members.items[i], **link = bucket_of(tree, member);
        if (!member->gone) {
            tree->members.items[kept++] = member;
            continue;
        }
        while (*link != member)
            link = &(*link)->next_in_bucket;
        *link = member->next_in_bucket;
        release_member(member);
    }
    tree->members.count = kept;
}

static void count_heads(tare_tree *tree)
{
    tree->processes = 0;
    tree->threads = 0;
    for (size_t i = 0; i < tree->members.count; i++) {
        const tare_member *member = tree->members.items[i];
        if (member->measured && !tare_process_has_ended(&member->process)) {
            tree->processes++;
            tree->threads += member->process.stat.threads;
        }
    }
}

tare_status tare_tree_update(tare_tree *tree, double now_s, bool thorough)
{
    bool minimal = tree->scope == TARE_SCOPE_MINIMAL;
    size_t known = tree->members.count;
    tare_status status = TARE_OK;

    if (!tare_tree_is_one_process(tree))
        status = admit_children(tree, now_s);
    thorough |=
        tree->members.count > known || (!minimal && now_s - tree->thorough_s >= THOROUGH_PERIOD_S);
    if (thorough)
        tree->thorough_s = now_s;

    read_members(tree, thorough);
    tare_tree_count_usage(tree);
    drop_the_gone(tree);
    count_heads(tree);
    tree->marks_are_current = tree->processes > 0 && (thorough || !minimal);
    tare_tree_count_memory(tree, now_s);
    return status;
}

/* Reading all of /proc takes milliseconds, and is needless for a root without children. One that
 * is born between the two steps has a later pid. */
static void skip_full_scan(tare_tree *tree, const tare_found_process *first, double now_s)
{
    char children[2];

    tare_pid_scanner_skip_existing(&tree->scanner, now_s);
    if (first->stat.threads > 1 ||
        !tare_proc_read(children, sizeof children, "%s/proc/%d/task/%d/children", tree->root,
                        first->pid, first->pid) ||
        *children)
        tree->scanner.full_scan_s = -INFINITY;
}

tare_status tare_tree_open(tare_tree *tree, const char *root, const tare_monitor_options *options,
                           double now_s)
{
    tare_found_process first = {.pid = options->pid};
    bool measured = options->scope != TARE_SCOPE_DESCENDANTS;

    *tree = (tare_tree){.root = root,
                        .scope = options->scope,
                        .counts_the_past = options->since_launch,
                        .memory = {.bytes = NAN,
                                   .peak_bytes = NAN,
                                   .peak_largest_bytes = NAN,
                                   .credited_at_s = -INFINITY}};
    tare_pid_scanner_open(&tree->scanner, root);
    if (!tare_process_stat_read(&first.stat, root, first.pid))
        return errno == ENOENT || errno == ESRCH
                   ? tare_fail(TARE_ERR_NOT_FOUND, "there is no process %d", first.pid)
                   : tare_fail(TARE_ERR_SYSTEM, "/proc/%d/stat: cannot read: %s", first.pid,
                               strerror(errno));
    if (first.stat.is_thread)
        return tare_fail(TARE_ERR_ARGUMENT, "%d is a thread: give its process's id", first.pid);
    if (!*root && first.pid == getpid() && measured && !options->since_launch)
        TARE_TRY(tare_peak_open(&tree->own_peak));

    if (!tare_tree_is_one_process(tree))
        skip_full_scan(tree, &first, now_s);
    TARE_TRY(admit(tree, &first, measured));
    TARE_TRY(tare_tree_update(tree, now_s, true));
    tree->counts_the_past = true; /* whoever joins from now on has none before the opening */
    return TARE_OK;
}

void tare_tree_close(tare_tree *tree)
{
    if (!tree->root)
        return;
    tare_list_clear(&tree->members, release_member);
    tare_pid_scanner_close(&tree->scanner);
    tare_peak_close(tree->own_peak);
}
