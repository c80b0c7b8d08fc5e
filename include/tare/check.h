/* The regression gate: is a Run worse than its baseline? docs/analyze/checking.md explains the
 * method. */
#ifndef TARE_CHECK_H
#define TARE_CHECK_H

#include <tare/history.h>
#include <tare/rules.h>
#include <tare/store.h>

TARE_BEGIN_DECLS

/* Measures the named Points again, and any others if that is easier. The check frees the Run. */
typedef tare_status tare_rerun_callback(tare_run **out, void *context, const char *const *names,
                                        size_t count);

typedef struct tare_check_options {
    size_t size;
    double threshold; /* the loss that fails, as a fraction; 0 is a value. NaN: the rules', or 5% */
    double confidence; /* that no unchanged benchmark is called changed; default 0.95 */
    bool strict;       /* an inconclusive result leaves the gate undecided */
    const tare_rules *rules;
    /* Earlier Runs, without the one being checked. They show how results vary between Runs. */
    const tare_history *history;
    /* Compare with the history's latest level even where the baseline strays from it. */
    bool follow_history;
    tare_rerun_callback *rerun; /* called once if there are suspects, whose verdicts it settles */
    void *rerun_context;
} tare_check_options;
#define TARE_CHECK_OPTIONS_INIT                                                  \
    {                                                                            \
        sizeof(tare_check_options), NAN, 0, false, NULL, NULL, false, NULL, NULL \
    }

/* Gives a Run of comparisons, with the info and the environment of `current`. The outcome is its
 * tare_run_gate, which is TARE_GATE_NONE if nothing could be compared: that is not a pass. */
TARE_API tare_status tare_check(tare_run **out, const tare_run *baseline, const tare_run *current,
                                const tare_check_options *options);

/* Which Runs of a store a check uses. */
typedef struct tare_check_scope {
    size_t size;
    /* As for tare_store_load. By default the store's baseline, and without one its history. */
    const char *baseline;
    bool against_history; /* even if the store has a baseline */
    const char *branch;   /* of the history; default the baseline's, else main or master */
    size_t window;        /* how many Runs of history; default 50 */
} tare_check_scope;
#define TARE_CHECK_SCOPE_INIT                          \
    {                                                  \
        sizeof(tare_check_scope), NULL, false, NULL, 0 \
    }

/* The same with the store's history and aliases. `current` need not be stored. The rules default
 * to the store's config.json. A Run is never compared with itself. */
TARE_API tare_status tare_check_store(tare_run **out, tare_store *store, const tare_run *current,
                                      const tare_check_scope *scope,
                                      const tare_check_options *options);

/* A Run's comparisons as a JUnit test suite. Release it with tare_free. The views for people are
 * in <tare/report.h>. */
TARE_API tare_status tare_report_junit(char **out, const tare_run *run);

TARE_END_DECLS

#endif
