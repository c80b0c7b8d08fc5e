/* What every view of a history shows: the chosen trends, each with its changes. */
#ifndef TARE_ANALYZE_HISTORY_HISTORY_SELECTION_H
#define TARE_ANALYZE_HISTORY_HISTORY_SELECTION_H

#include <tare/changes.h>

#include "core/base/array.h"

typedef struct tare_surveyed {
    tare_trend trend; /* only its entries from `first_run` on */
    tare_changes *changes;
} tare_surveyed;

typedef struct tare_survey {
    const tare_history *history;
    tare_history_view view;
    size_t first_run, run_count; /* of the history's Runs, those in between are shown */
    tare_list trends;            /* of tare_surveyed */
} tare_survey;

/* Leaves nothing to clear after a failure. */
tare_status tare_survey_make(tare_survey *out, const tare_history *history,
                             const tare_history_view *view);
void tare_survey_clear(tare_survey *survey);

/* The Run behind one of a trend's values. */
const tare_run_info *tare_survey_run(const tare_survey *survey, const tare_trend *trend,
                                     size_t index);

/* The name of the `*position`th baseline or a later one that is this Run, or NULL. Moves on. */
const char *tare_survey_next_baseline(const tare_survey *survey, const tare_run_info *run,
                                      size_t *position);

/* As a share of the earlier level; NaN if that was 0. */
double tare_relative_shift(double before, double after);

/* "better" or "worse"; NULL if the trend has no direction. */
const char *tare_change_verdict(const tare_trend *trend, const tare_change *change);

#endif
