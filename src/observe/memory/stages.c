/* Stages form a tree whose root is the whole call. Each marker ends one span and starts the next,
 * and a stage's peak is the highest of the spans inside it. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/buffer.h"
#include "core/base/number.h"
#include "observe/memory/analysis.h"

enum {
    DEEPEST = 32,
    MOST_STAGES = 1000,
    LONGEST_NAME = 200
};

static _Thread_local tare_memory_session *running;

tare_status tare_stage_tree_new(tare_stage_node **out, size_t pool_count)
{
    *out = calloc(1, sizeof **out + pool_count * sizeof *(*out)->usages);
    if (!*out)
        return tare_fail_memory();

    for (size_t i = 0; i < pool_count; i++)
        (*out)->usages[i].stage = (tare_memory_stage){.first = {NAN, NAN}, .later = {NAN, NAN}};
    return TARE_OK;
}

void tare_stage_tree_free(void *root)
{
    tare_stage_node *node = root;
    if (!node)
        return;

    tare_table_clear(&node->children, tare_stage_tree_free);
    free(node->path);
    free(node);
}

static tare_status add_child(tare_stage_node **out, tare_memory_session *session, const char *name)
{
    tare_stage_node *parent = session->open, *child;
    size_t depth = parent->usages[0].stage.depth + 1;
    tare_buffer path = {0};
    if (depth > DEEPEST || session->stage_count == MOST_STAGES)
        return tare_fail(TARE_ERR_ARGUMENT, "stage '%.64s' is past the limit of %d, nested %d deep",
                         name, MOST_STAGES, DEEPEST);

    TARE_TRY(tare_stage_tree_new(&child, session->pools.count));
    TARE_TRY(tare_table_put(&parent->children, name, child, tare_stage_tree_free));
    tare_buffer_printf(&path, "%s%s%s", depth > 1 ? parent->path : "", depth > 1 ? "/" : "", name);
    TARE_TRY(tare_buffer_finish(&child->path, &path));
    child->parent = parent;
    for (size_t i = 0; i < session->pools.count; i++) {
        tare_memory_stage *stage = &child->usages[i].stage;
        stage->path = child->path;
        stage->name = child->path + strlen(child->path) - strlen(name);
        stage->depth = depth;
    }
    session->stage_count++;
    *out = child;
    return TARE_OK;
}

static void enter(tare_memory_session *session, tare_stage_node *node)
{
    for (size_t i = 0; i < session->pools.count; i++) {
        node->usages[i].entered = session->pools.each[i].level;
        node->usages[i].highest_bytes = node->usages[i].entered.used_bytes;
    }
    session->open = node;
}

void tare_stages_leave(tare_memory_session *session)
{
    tare_stage_node *node = session->open;

    for (size_t i = 0; i < session->pools.count; i++) {
        tare_stage_usage *usage = &node->usages[i];
        tare_memory_use *use = session->call == 1 ? &usage->stage.first : &usage->stage.later;
        double earlier = node->last_call == session->call ? use->retained_bytes : 0;

        usage->stage.entries++;
        use->peak_bytes = fmax(use->peak_bytes, usage->highest_bytes - usage->entered.used_bytes);
        use->retained_bytes =
            earlier + tare_kept_between(&usage->entered, &session->pools.each[i].level);
    }
    node->last_call = session->call;
    session->open = node->parent;
}

tare_status tare_memory_call_hook(const tare_memory_session *session, tare_callback *hook,
                                  const char *name)
{
    int failure = hook ? hook(session->context) : 0;

    if (!failure)
        return TARE_OK;
    return tare_fail(TARE_ERR_WORKLOAD, "%s failed at call %zu, returning %d", name, session->call,
                     failure);
}

static tare_status end_span(tare_memory_session *session)
{
    TARE_TRY(tare_memory_call_hook(session, session->options.sync, "sync"));
    TARE_TRY(tare_pools_take_peaks(&session->pools));
    for (size_t i = 0; i < session->pools.count; i++) {
        const tare_pool *pool = &session->pools.each[i];
        session->analysis->usages[i].pool.peaks_are_exact &= pool->peak_is_exact;
        for (tare_stage_node *node = session->open; node; node = node->parent)
            node->usages[i].highest_bytes = fmax(node->usages[i].highest_bytes, pool->peak_bytes);
    }
    return TARE_OK;
}

static tare_status begin_stage(tare_memory_session *session, const char *name)
{
    if (!name || !*name || strlen(name) > LONGEST_NAME || strchr(name, '/'))
        return tare_fail(TARE_ERR_ARGUMENT,
                         "'%.64s' cannot name a stage: use 1 to %d bytes, without '/'",
                         name ? name : "", LONGEST_NAME);

    tare_stage_node *node = tare_table_get(&session->open->children, name);
    if (!node)
        TARE_TRY(add_child(&node, session, name));
    TARE_TRY(end_span(session));
    TARE_TRY(tare_pools_settle(&session->pools));
    enter(session, node);
    return TARE_OK;
}

static tare_status end_stage(tare_memory_session *session)
{
    if (!session->open->parent)
        return tare_fail(TARE_ERR_ARGUMENT, "a stage was ended, but none had begun");

    TARE_TRY(end_span(session));
    TARE_TRY(tare_pools_settle(&session->pools));
    tare_stages_leave(session);
    return TARE_OK;
}

/* A forked worker inherits the session, but is not what it measures. */
static bool is_marking(void)
{
    return running && running->stage_status == TARE_OK && running->process == getpid();
}

static void resume_after_marker(tare_status status)
{
    running->stage_status = status;
    if (status == TARE_OK)
        tare_pools_poll(&running->pools);
    else
        tare_format(running->stage_error, sizeof running->stage_error, "%s", tare_last_error());
}

void tare_memory_stage_begin(const char *name)
{
    if (is_marking())
        resume_after_marker(begin_stage(running, name));
}

void tare_memory_stage_end(void)
{
    if (is_marking())
        resume_after_marker(end_stage(running));
}

tare_status tare_stages_run_call(tare_memory_session *session, tare_callback *body)
{
    tare_memory_session *outer = running;

    enter(session, session->analysis->root);
    tare_pools_poll(&session->pools);
    running = session;
    tare_status status = tare_memory_call_hook(session, body, "the function");
    running = outer;

    if (session->stage_status != TARE_OK)
        return tare_fail(session->stage_status, "%s", session->stage_error);
    TARE_TRY(status);
    if (session->open->parent)
        return tare_fail(TARE_ERR_ARGUMENT, "stage '%s' began, but had not ended when the call did",
                         session->open->path);
    return end_span(session);
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than DEEPEST */
static void list_inside(const tare_memory_stage **list, size_t *count, const tare_stage_node *node,
                        size_t pool)
{
    const tare_stage_node *child;

    for (size_t i = 0; (child = tare_table_at(&node->children, i)); i++) {
        list[(*count)++] = &child->usages[pool].stage;
        list_inside(list, count, child, pool);
    }
}

tare_status tare_stages_publish(tare_memory_analysis *analysis, size_t stage_count)
{
    for (size_t i = 0; i < analysis->pool_count; i++) {
        tare_memory_pool *pool = &analysis->usages[i].pool;
        const tare_memory_stage **list = calloc(stage_count + 1, sizeof(tare_memory_stage *));
        if (!list)
            return tare_fail_memory();

        list_inside(list, &pool->stage_count, analysis->root, i);
        pool->stages = list;
        pool->first = analysis->root->usages[i].stage.first;
        pool->later = analysis->root->usages[i].stage.later;
    }
    return TARE_OK;
}
