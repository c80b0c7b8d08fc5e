/* The steps of a check, and the Run that it gives. */
#include <stdlib.h>
#include <string.h>

#include "analyze/gate/case.h"
#include "analyze/gate/limits.h"
#include "core/base/buffer.h"
#include "core/base/number.h"
#include "core/base/options.h"
#include "core/base/table.h"
#include "core/model/kind.h"
#include "core/model/map.h"
#include "core/model/rules.h"
#include "core/stats/sample.h"

enum {
    FEWEST_FOR_BROAD_LOSS = 10
};

static tare_status choose_options(tare_check_options *chosen, const tare_check_options *given)
{
    *chosen = (tare_check_options)TARE_CHECK_OPTIONS_INIT;
    TARE_TRY(tare_options_copy(chosen, sizeof *chosen, given));

    if (isnan(chosen->threshold))
        chosen->threshold = tare_rules_threshold(chosen->rules, 0.05);
    if (chosen->threshold < 0)
        return tare_fail(TARE_ERR_ARGUMENT, "the threshold is %g: it must not be negative",
                         chosen->threshold);
    chosen->confidence = chosen->confidence == 0 ? 0.95 : chosen->confidence;
    return tare_check_confidence(chosen->confidence);
}

static bool varies_anyway(const char *key)
{
    static const char *const keys[] = {"load_average", "git_dirty", "tare_version", "cpu_affinity"};

    for (size_t i = 0; i < TARE_COUNT_OF(keys); i++) {
        if (strcmp(key, keys[i]) == 0)
            return true;
    }
    return strstr(key, "_unavailable");
}

static tare_status name_changed_machine(const tare_check_state *check)
{
    const tare_map *now = tare_run_environment(check->current);
    const tare_map *then = tare_run_environment(check->baseline);
    tare_buffer text = {0};
    const char *key;

    for (size_t at = 0; (key = tare_map_next_conflict(now, then, &at));) {
        if (!varies_anyway(key))
            tare_buffer_printf(&text, "%s%.40s was '%.80s' and is '%.80s'",
                               text.text ? "; " : "The machine changed since the baseline: ", key,
                               tare_map_get(then, key), tare_map_get(now, key));
    }
    if (text.text)
        tare_buffer_add(&text, ".");

    tare_status status = text.failed ? tare_fail_memory()
                         : text.text ? tare_run_add_warning(check->result, text.text)
                                     : TARE_OK;
    tare_buffer_clear(&text);
    return status;
}

/* Both Runs often have the same ones. */
static tare_status pass_on_warnings(const tare_check_state *check)
{
    const tare_run *sides[] = {check->baseline, check->current};
    tare_table seen = {0};
    tare_status status = TARE_OK;
    const char *warning;

    for (size_t side = 0; side < TARE_COUNT_OF(sides); side++) {
        for (size_t i = 0; status == TARE_OK && (warning = tare_run_warning_at(sides[side], i));
             i++) {
            if (tare_table_get(&seen, warning))
                continue;
            status = tare_table_put(&seen, warning, (void *)warning, tare_keep);
            if (status == TARE_OK)
                status = tare_run_add_warning(check->result, warning);
        }
    }
    tare_table_clear(&seen, tare_keep);
    return status;
}

static tare_status begin_result(tare_check_state *check)
{
    const tare_run_info *baseline = tare_run_get_info(check->baseline);
    tare_run_info info = *tare_run_get_info(check->current);
    TARE_TRY(tare_run_new(&check->result));

    tare_map *metadata = tare_run_metadata(check->result);
    TARE_TRY(tare_run_set_kind(check->result, "check"));
    TARE_TRY(tare_map_set(metadata, "current_id", info.id));
    TARE_TRY(tare_map_set(metadata, "baseline_id", baseline->id));
    if (baseline->commit)
        TARE_TRY(tare_map_set(metadata, "baseline_commit", baseline->commit));
    TARE_TRY(
        tare_map_set(metadata, "against", check->options.follow_history ? "history" : "baseline"));
    TARE_TRY(tare_map_set_number(metadata, "threshold", check->options.threshold));
    info.id = tare_run_get_info(check->result)->id;
    TARE_TRY(tare_run_set_info(check->result, &info));
    TARE_TRY(
        tare_map_update(tare_run_environment(check->result), tare_run_environment(check->current)));
    TARE_TRY(pass_on_warnings(check));
    return name_changed_machine(check);
}

static bool is_suspect(const tare_case *each)
{
    return each->comparable && (each->result.verdict == TARE_VERDICT_WORSE ||
                                (each->result.verdict == TARE_VERDICT_INCONCLUSIVE &&
                                 tare_case_loss(each) > each->result.threshold));
}

static tare_status list_suspects(tare_list *suspects, tare_list *names, const tare_list *cases)
{
    for (size_t i = 0; i < cases->count; i++) {
        tare_case *each = cases->items[i];
        const char *last = tare_list_at(names, names->count - 1);
        if (!is_suspect(each))
            continue;
        TARE_TRY(tare_list_push(suspects, each, tare_keep));
        if (!last || strcmp(last, each->result.name) != 0)
            TARE_TRY(tare_list_push(names, (void *)each->result.name, tare_keep));
    }
    return TARE_OK;
}

/* The rerun played no part in selecting the suspects, so correct only for their number. */
static tare_status settle_suspects(const tare_check_state *check)
{
    const tare_check_options *options = &check->options;
    tare_list suspects = {0}, names = {0}, remeasured = {0};
    tare_run *rerun = NULL;
    tare_status status = list_suspects(&suspects, &names, &check->cases);

    if (status == TARE_OK && suspects.count > 0)
        status = options->rerun(&rerun, options->rerun_context, (const char *const *)names.items,
                                names.count);
    if (status == TARE_OK)
        status = tare_pair_rerun(&remeasured, &suspects, rerun);
    if (status == TARE_OK)
        status = tare_decide(&remeasured, options);
    if (status == TARE_OK && remeasured.count < suspects.count)
        status = tare_run_add_warning(check->result, "The rerun had no result for some suspects, "
                                                     "so their first verdicts stand.");
    tare_run_free(rerun);
    free(suspects.items);
    free(names.items);
    free(remeasured.items);
    return status;
}

/* Saved results cannot tell a change that slows everything from a machine that was busy. */
static tare_status warn_of_broad_loss(const tare_check_state *check)
{
    size_t compared = 0, worse = 0;
    char text[200];

    for (size_t i = 0; i < check->cases.count; i++) {
        const tare_case *each = check->cases.items[i];
        compared += each->comparable;
        worse += each->comparable && each->result.verdict == TARE_VERDICT_WORSE;
    }
    if (worse < FEWEST_FOR_BROAD_LOSS || 5 * worse < compared)
        return TARE_OK;
    tare_format(text, sizeof text,
                "%zu of %zu results are worse at once. A busy machine does that too, which a rerun "
                "would show.",
                worse, compared);
    return tare_run_add_warning(check->result, text);
}

static tare_status run_steps(tare_check_state *check, const tare_check_options *options)
{
    TARE_TRY(choose_options(&check->options, options));
    TARE_TRY(begin_result(check));
    TARE_TRY(tare_pair_points(check));
    TARE_TRY(tare_find_references(check));
    TARE_TRY(tare_decide(&check->cases, &check->options));
    TARE_TRY(check->options.rerun ? settle_suspects(check) : warn_of_broad_loss(check));
    for (size_t i = 0; i < check->cases.count; i++)
        TARE_TRY(
            tare_run_add_comparison(check->result, &((tare_case *)check->cases.items[i])->result));
    return TARE_OK;
}

tare_status tare_check(tare_run **out, const tare_run *baseline, const tare_run *current,
                       const tare_check_options *options)
{
    tare_check_state check = {.baseline = baseline, .current = current};
    TARE_REQUIRE(out);
    *out = NULL;
    TARE_REQUIRE(baseline);
    TARE_REQUIRE(current);

    tare_status status = run_steps(&check, options);
    tare_list_clear(&check.cases, free);
    if (status == TARE_OK)
        *out = check.result;
    else
        tare_run_free(check.result);
    return status;
}
