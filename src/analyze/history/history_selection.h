/* The trends that a view of a history selects, each with its change points. */
#ifndef TARE_ANALYZE_HISTORY_HISTORY_SELECTION_H
#define TARE_ANALYZE_HISTORY_HISTORY_SELECTION_H

#include <tare/changes.h>

#include "core/base/array.h"

typedef struct tare_selected_trend {
    tare_trend trend; /* only its entries from `first_run` on */
    tare_changes *changes;
    size_t position; /* in the history */
} tare_selected_trend;

typedef struct tare_history_selection {
    const tare_history *history;
    tare_history_view view;
    size_t first_run, run_count; /* of the history's Runs, those in between are shown */
    tare_list trends;            /* of tare_selected_trend */
} tare_history_selection;

/* Leaves nothing to clear after a failure. */
tare_status tare_select_history(tare_history_selection *out, const tare_history *history,
                                const tare_history_view *view);
void tare_selection_clear(tare_history_selection *selection);

/* The Run behind one of a trend's values. */
const tare_run_info *tare_selection_run(const tare_history_selection *selection,
                                        const tare_trend *trend, size_t index);

/* The name of the `*position`th baseline or a later one that is this Run, or NULL. Moves on. */
const char *tare_selection_next_baseline(const tare_history_selection *selection,
                                         const tare_run_info *run, size_t *position);

/* As a share of the earlier level; NaN if that was 0. */
double tare_relative_shift(double before, double after);

/* "better" or "worse"; NULL if the trend has no direction. */
const char *tare_change_verdict(const tare_trend *trend, const tare_change *change);

#endif
