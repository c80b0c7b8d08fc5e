#include "analyze/history/history_selection.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/error.h"
#include "core/base/options.h"
#include "core/base/pattern.h"

static void free_selected(void *item)
{
    tare_selected_trend *selected = item;

    if (selected)
        tare_changes_free(selected->changes);
    free(selected);
}

static bool is_chosen(const tare_history_view *view, const tare_trend *trend)
{
    return tare_pattern_matches(view->pattern, trend->name) &&
           (!view->metric || strcmp(view->metric, trend->metric) == 0);
}

static tare_status add_trend(tare_history_selection *selection, tare_trend trend)
{
    size_t old = 0;
    while (old < trend.count && trend.runs[old] < selection->first_run)
        old++;
    if (old == trend.count)
        return TARE_OK;

    trend.count -= old;
    trend.values += old;
    trend.lower += old;
    trend.upper += old;
    trend.runs += old;
    tare_selected_trend *added = calloc(1, sizeof *added);
    TARE_TRY(tare_list_push(&selection->trends, added, free_selected));
    *added = (tare_selected_trend){trend, NULL, selection->trends.count};
    return tare_find_changes(&added->changes, trend.values, trend.count, selection->view.changes);
}

static tare_status add_trends(tare_history_selection *selection)
{
    const tare_history_view *view = &selection->view;
    const tare_trend *trend;

    for (size_t i = 0; (trend = tare_history_trend_at(selection->history, i)); i++) {
        if (is_chosen(view, trend))
            TARE_TRY(add_trend(selection, *trend));
    }
    if (selection->trends.count > 0 || !(view->pattern || view->metric))
        return TARE_OK;
    if (!view->metric)
        return tare_fail(TARE_ERR_NOT_FOUND, "no benchmark matches '%s'", view->pattern);
    return tare_fail(TARE_ERR_NOT_FOUND, "no benchmark that matches '%s' has the metric '%s'",
                     view->pattern ? view->pattern : "*", view->metric);
}

tare_status tare_select_history(tare_history_selection *out, const tare_history *history,
                                const tare_history_view *view)
{
    *out = (tare_history_selection){.history = history, .view = TARE_HISTORY_VIEW_INIT};
    TARE_TRY(tare_options_copy(&out->view, sizeof out->view, view));

    while (tare_history_run_at(history, out->run_count))
        out->run_count++;
    if (out->view.last && out->view.last < out->run_count)
        out->first_run = out->run_count - out->view.last;

    tare_status status = add_trends(out);
    if (status != TARE_OK)
        tare_selection_clear(out);
    return status;
}

void tare_selection_clear(tare_history_selection *selection)
{
    tare_list_clear(&selection->trends, free_selected);
}

const tare_run_info *tare_selection_run(const tare_history_selection *selection,
                                        const tare_trend *trend, size_t index)
{
    return tare_history_run_at(selection->history, trend->runs[index]);
}

const char *tare_selection_next_baseline(const tare_history_selection *selection,
                                         const tare_run_info *run, size_t *position)
{
    const tare_map *baselines = selection->view.baselines;
    const char *name;

    while (baselines && (name = tare_map_key_at(baselines, (*position)++))) {
        if (strcmp(tare_map_get(baselines, name), run->id) == 0)
            return name;
    }
    return NULL;
}

double tare_relative_shift(double before, double after)
{
    return before == 0 ? NAN : (after - before) / fabs(before);
}

const char *tare_change_verdict(const tare_trend *trend, const tare_change *change)
{
    if (trend->direction == TARE_DIRECTION_INFO || change->shift == 0)
        return NULL;
    return (change->shift > 0) == (trend->direction == TARE_DIRECTION_HIGHER) ? "better" : "worse";
}
