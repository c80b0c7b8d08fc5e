/* A history as JSON. docs/analyze/history.md lists the fields. */
#include "analyze/history/history_selection.h"
#include "core/json/json_writer.h"
#include "core/model/schema.h"

static void write_text(tare_json_writer *writer, const char *key, const char *text)
{
    tare_json_put_text(writer, key, text && *text ? text : NULL);
}

static void write_indexes(tare_json_writer *writer, const char *key, const size_t *indexes,
                          size_t count, size_t origin)
{
    tare_json_key(writer, key);
    tare_json_open_one_line(writer, '[');
    for (size_t i = 0; i < count; i++)
        tare_json_count(writer, indexes[i] - origin);
    tare_json_close(writer, ']');
}

static void write_run(tare_json_writer *writer, const tare_history_selection *selection,
                      const tare_run_info *run)
{
    const char *name;

    tare_json_open_one_line(writer, '{');
    write_text(writer, "id", run->id);
    write_text(writer, "timestamp", run->timestamp);
    write_text(writer, "commit", run->commit);
    write_text(writer, "branch", run->branch);
    tare_json_open_member(writer, "baselines", '[');
    for (size_t at = 0; (name = tare_selection_next_baseline(selection, run, &at));)
        tare_json_text(writer, name);
    tare_json_close(writer, ']');
    tare_json_close(writer, '}');
}

static void write_change(tare_json_writer *writer, const tare_history_selection *selection,
                         const tare_trend *trend, const tare_change *change)
{
    const tare_run_info *run = tare_selection_run(selection, trend, change->index);

    tare_json_open(writer, '{');
    tare_json_put_count(writer, "index", change->index);
    write_text(writer, "kind", change->bend ? "bend" : "step");
    tare_json_put_number(writer, "before", change->before);
    tare_json_put_number(writer, "after", change->after);
    tare_json_put_number(writer, "shift", change->shift);
    tare_json_put_number(writer, "relative_shift",
                         tare_relative_shift(change->before, change->after));
    write_text(writer, "verdict", tare_change_verdict(trend, change));
    write_text(writer, "run_id", run->id);
    write_text(writer, "timestamp", run->timestamp);
    write_text(writer, "commit", run->commit);
    write_text(writer, "previous_commit",
               tare_selection_run(selection, trend, change->index - 1)->commit);
    tare_json_close(writer, '}');
}

static void write_identity(tare_json_writer *writer, const tare_trend *trend)
{
    tare_json_put_text(writer, "name", trend->name);
    tare_json_put_text(writer, "scenario", trend->scenario);
    tare_json_key(writer, "tags");
    tare_json_texts(writer, trend->tags);
    write_text(writer, "metric", trend->metric);
    write_text(writer, "unit", trend->unit);
    write_text(writer, "direction", tare_direction_name(trend->direction));
}

static void write_series(tare_json_writer *writer, const tare_history_selection *selection,
                         const tare_selected_trend *selected)
{
    const tare_trend *trend = &selected->trend;
    const tare_changes *changes = selected->changes;

    tare_json_open(writer, '{');
    write_identity(writer, trend);
    tare_json_open_member(writer, "changes", '[');
    for (size_t i = 0; i < changes->count; i++)
        write_change(writer, selection, trend, changes->items[i]);
    tare_json_close(writer, ']');
    tare_json_key(writer, "searched");
    tare_json_verbatim(writer, changes->searched ? "true" : "false");
    write_indexes(writer, "outliers", changes->outliers, changes->outlier_count, 0);
    if (changes->period > 1) {
        tare_json_put_count(writer, "period", changes->period);
    }
    tare_json_key(writer, "values");
    tare_json_open_one_line(writer, '[');
    for (size_t i = 0; i < trend->count; i++)
        tare_json_number(writer, trend->values[i]);
    tare_json_close(writer, ']');
    write_indexes(writer, "runs", trend->runs, trend->count, selection->first_run);
    tare_json_close(writer, '}');
}

tare_status tare_history_to_json(char **out, const tare_history *history,
                                 const tare_history_view *view)
{
    tare_json_writer writer = {0};
    tare_history_selection selection;

    TARE_REQUIRE(out);
    *out = NULL;
    TARE_REQUIRE(history);
    TARE_TRY(tare_select_history(&selection, history, view));

    tare_json_open(&writer, '{');
    tare_json_open_member(&writer, "series", '[');
    for (size_t i = 0; i < selection.trends.count; i++)
        write_series(&writer, &selection, selection.trends.items[i]);
    tare_json_close(&writer, ']');
    tare_json_open_member(&writer, "runs", '[');
    for (size_t i = selection.first_run; i < selection.run_count; i++)
        write_run(&writer, &selection, tare_history_run_at(history, i));
    tare_json_close(&writer, ']');
    tare_json_close(&writer, '}');
    tare_buffer_add(&writer.out, "\n");
    tare_selection_clear(&selection);
    return tare_buffer_finish(out, &writer.out);
}
