/* The inside of a memory analysis, and the steps that fill it. */
#ifndef TARE_OBSERVE_MEMORY_ANALYSIS_H
#define TARE_OBSERVE_MEMORY_ANALYSIS_H

#include <tare/memory.h>

#include "core/base/array.h"
#include "core/base/buffer.h"
#include "core/base/table.h"
#include "observe/memory/pools.h"

/* A stage, or the whole call, in one pool. */
typedef struct tare_stage_usage {
    tare_memory_stage stage;
    /* While it is open: */
    tare_memory_level entered;
    double highest_bytes;
} tare_stage_usage;

typedef struct tare_stage_node {
    struct tare_stage_node *parent; /* NULL for the whole call */
    tare_table children;            /* by name */
    char *path;
    size_t last_call;          /* that entered it, from 1 */
    tare_stage_usage usages[]; /* one for each pool */
} tare_stage_node;

typedef struct tare_pool_usage {
    tare_memory_pool pool; /* owns its name, source, levels and list of stages */
    tare_memory_level baseline;
    double *kept_bytes;
    char *leak_place; /* from `explain_leak`, or NULL */
} tare_pool_usage;

struct tare_memory_analysis {
    tare_pool_usage usages[TARE_MOST_MEMORY_GAUGES + 1];
    size_t pool_count;
    char *no_device; /* why the host is the only pool, or NULL */
    tare_stage_node *root;
    tare_list suggestions, warnings;
};

/* An analysis in progress. */
typedef struct tare_memory_session {
    tare_memory_analysis *analysis;
    tare_memory_options options;
    void *context;
    tare_pools pools;
    size_t call; /* from 1 */
    bool has_failed;
    tare_stage_node *open;
    size_t stage_count;
    pid_t process;
    tare_status stage_status; /* the first failure of a marker, which cannot return it */
    char stage_error[256];
} tare_memory_session;

/* stages.c */
tare_status tare_stage_tree_new(tare_stage_node **out, size_t pool_count);
void tare_stage_tree_free(void *root);
/* Runs `body` as the outermost stage, from settled pools, up to taking the peaks. */
tare_status tare_stages_run_call(tare_memory_session *session, tare_callback *body);
/* Records the open stage, once the pools have settled again. */
void tare_stages_leave(tare_memory_session *session);
/* Copies the outermost stage into each pool, and lists the others. */
tare_status tare_stages_publish(tare_memory_analysis *analysis, size_t stage_count);
/* `hook` may be NULL. */
tare_status tare_memory_call_hook(const tare_memory_session *session, tare_callback *hook,
                                  const char *name);

/* advice.c */
/* Empties `text`. `code` and `pool` are borrowed. */
tare_status tare_suggest(tare_list *suggestions, const char *code, const char *pool, double bytes,
                         tare_buffer *text);
tare_status tare_memory_advise(tare_memory_analysis *analysis);

#endif
