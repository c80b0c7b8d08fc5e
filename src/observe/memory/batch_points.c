/* A finished batch-size search: reading it, releasing it, and adding it to a Run. */
#include <stdlib.h>

#include "core/base/number.h"
#include "core/model/builtins.h"
#include "core/model/point.h"
#include "observe/memory/batch_search.h"

const char *tare_batch_outcome_name(tare_batch_outcome outcome)
{
    static const char *const names[] = {"measured", "over_budget", "out_of_memory", "not_run"};

    return (size_t)outcome < TARE_COUNT_OF(names) ? names[outcome] : "unknown";
}

const char *tare_batch_limit_name(tare_batch_limit limit)
{
    static const char *const names[] = {"plateau", "memory", "max_size", "time", "stopped"};

    return (size_t)limit < TARE_COUNT_OF(names) ? names[limit] : "unknown";
}

const tare_batch_choice *tare_batch_search_choice(const tare_batch_search *search)
{
    return search ? &search->choice : NULL;
}

const tare_batch_trial *tare_batch_trial_at(const tare_batch_search *search, size_t index)
{
    const tare_size_record *record = search ? tare_list_at(&search->records, index) : NULL;

    return record ? &record->trial : NULL;
}

const char *tare_batch_search_warning_at(const tare_batch_search *search, size_t index)
{
    return search ? tare_list_at(&search->warnings, index) : NULL;
}

void tare_batch_search_free(tare_batch_search *search)
{
    if (!search)
        return;

    tare_list_clear(&search->records, free);
    tare_list_clear(&search->pool_names, free);
    tare_list_clear(&search->warnings, free);
    free(search);
}

/* Not fitting is an expected result, so the size is marked skipped, not failed. */
static tare_status add_trial(tare_run *run, const char *name, const tare_batch_trial *trial)
{
    static const char *const reasons[] = {[TARE_BATCH_OVER_BUDGET] = "over the memory budget",
                                          [TARE_BATCH_OUT_OF_MEMORY] = "out of memory",
                                          [TARE_BATCH_NOT_RUN] = "predicted not to fit"};
    tare_point *point;
    char size[24];

    tare_format(size, sizeof size, "%zu", trial->batch_size);
    TARE_TRY(tare_run_add_point(&point, run, name, "batch_search"));
    TARE_TRY(tare_map_set(tare_point_tags(point), "batch_size", size));
    TARE_TRY(tare_map_set(tare_point_conditions(point), "pool", trial->pool));
    if (trial->outcome == TARE_BATCH_MEASURED) {
        TARE_TRY(tare_record_interval(run, point, "time", trial->time_s, trial->samples, NULL));
        TARE_TRY(tare_record_interval(run, point, "items_per_second", trial->items_per_second,
                                      trial->samples, NULL));
    } else {
        TARE_TRY(tare_point_set_outcome(point, TARE_OUTCOME_SKIPPED, reasons[trial->outcome]));
    }
    TARE_TRY(tare_record_value(run, point, "peak_usage_bytes", trial->peak_bytes, NULL));
    TARE_TRY(tare_record_value(run, point, "predicted_usage_bytes", trial->predicted_bytes, NULL));
    return tare_record_value(run, point, "budget_bytes", trial->budget_bytes, NULL);
}

tare_status tare_run_add_batch_search(tare_run *run, const char *name,
                                      const tare_batch_search *search)
{
    const tare_batch_trial *trial;
    const char *warning;
    TARE_REQUIRE(run);
    TARE_REQUIRE(search);

    TARE_TRY(tare_run_record_environment(run));
    for (size_t i = 0; (trial = tare_batch_trial_at(search, i)); i++)
        TARE_TRY(add_trial(run, name, trial));
    for (size_t i = 0; (warning = tare_batch_search_warning_at(search, i)); i++)
        TARE_TRY(tare_run_add_warning(run, warning));
    if (!search->choice.best)
        return TARE_OK;
    return tare_map_set_number(tare_run_metadata(run), "best_batch_size",
                               (double)search->choice.best->batch_size);
}
