#include "measure/git/commit_comparison.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/buffer.h"
#include "core/base/options.h"
#include "core/model/map.h"
#include "core/stats/verdict.h"
#include "measure/suite/benchmark_list.h"

static double size_of(const tare_comparison *finding)
{
    return fabs(log(tare_comparison_evidence(finding).ratio));
}

/* `baseline_name` may be NULL. */
static tare_status compare(tare_run *run, const tare_revision_options *options,
                           const tare_checkout *const *checkouts, const char *baseline_name)
{
    tare_command commands[] = {TARE_COMMAND_INIT(NULL), TARE_COMMAND_INIT(NULL)};
    tare_suite suites[] = {TARE_SUITE_INIT(NULL), TARE_SUITE_INIT(NULL)};

    for (size_t i = 0; i < 2; i++) {
        TARE_TRY(tare_options_copy(&commands[i], sizeof commands[i], options->command));
        TARE_TRY(tare_options_copy(&suites[i], sizeof suites[i], options->suite));
        commands[i].directory = suites[i].directory = tare_checkout_get_info(checkouts[i])->folder;
    }
    if (baseline_name)
        commands[0].name = suites[0].name = baseline_name;
    return options->suite ? tare_compare_suites(run, &suites[0], &suites[1], options->suite_options,
                                                options->sampling)
                          : tare_compare_commands(run, commands, 2, options->sampling);
}

tare_status tare_compare_revision(tare_run *run, const char *revision,
                                  const tare_revision_options *options)
{
    tare_revision_options chosen = TARE_REVISION_OPTIONS_INIT;
    tare_checkout *sides[] = {NULL, NULL};
    tare_buffer label = {0};
    TARE_REQUIRE(run);
    TARE_REQUIRE(revision);
    TARE_TRY(tare_options_copy(&chosen, sizeof chosen, options));
    if (!chosen.command == !chosen.suite)
        return tare_fail(TARE_ERR_ARGUMENT, "give either a command or a suite to compare");

    const char *line = chosen.suite ? chosen.suite->command : chosen.command->command,
               *name = chosen.suite ? chosen.suite->name : chosen.command->name;
    TARE_REQUIRE(line);
    tare_buffer_printf(&label, "%s at %s", name ? name : line, revision);
    tare_status status = label.failed ? tare_fail_memory() : TARE_OK;
    for (size_t i = 0; status == TARE_OK && i < 2; i++)
        status = tare_checkout_open(&sides[i], i == 0 ? revision : NULL, chosen.checkout);
    if (status == TARE_OK)
        status = tare_map_set(tare_run_metadata(run), "baseline_commit",
                              tare_checkout_get_info(sides[0])->commit);
    if (status == TARE_OK)
        status = compare(run, &chosen, (const tare_checkout *const *)sides, label.text);
    tare_checkout_close(sides[0]);
    tare_checkout_close(sides[1]);
    tare_buffer_clear(&label);
    return status;
}

tare_status tare_compare_checkouts(tare_run **out, const tare_bisect_options *options,
                                   const tare_checkout *baseline, const tare_checkout *candidate,
                                   const tare_comparison *loss)
{
    tare_measure_options sampling = TARE_MEASURE_OPTIONS_INIT;
    tare_suite_options suite_options = TARE_SUITE_OPTIONS_INIT;
    char *only[] = {NULL, NULL};

    TARE_TRY(tare_run_new(out));
    TARE_TRY(tare_options_copy(&sampling, sizeof sampling, options->sampling));
    TARE_TRY(tare_options_copy(&suite_options, sizeof suite_options, options->suite_options));
    if (loss) {
        TARE_TRY(tare_path_of(&only[0], loss->name, loss->tags));
        suite_options.filters = (const char *const *)only;
        sampling.gate = true;
        sampling.fail_above = expm1(size_of(loss) / 2);
        sampling.margin = expm1(size_of(loss) * 2 / 3);
    }

    tare_revision_options both = {0,        NULL, options->command, options->suite, &suite_options,
                                  &sampling};
    tare_status status = compare(*out, &both, (const tare_checkout *[]){baseline, candidate},
                                 options->suite ? NULL : "the earlier commit");
    free(only[0]);
    return status;
}

const tare_comparison *tare_greatest_loss(size_t *count, const tare_run *run)
{
    const tare_comparison *finding, *worst = NULL;

    *count = 0;
    for (size_t i = 0; (finding = tare_run_comparison_at(run, i)); i++) {
        bool is_side_note = strcmp(finding->scenario, "command") == 0 && i > 0;
        if (finding->verdict != TARE_VERDICT_WORSE || finding->gate == TARE_GATE_PASSED ||
            is_side_note || isnan(size_of(finding)))
            continue;
        ++*count;
        worst = !worst || size_of(finding) > size_of(worst) ? finding : worst;
    }
    return worst;
}

tare_status tare_find_same_metric(const tare_comparison **out, const tare_run *run,
                                  const tare_comparison *loss)
{
    const tare_comparison *finding;
    const char *reason = "it was not measured";

    for (size_t i = 0; (finding = tare_run_comparison_at(run, i)); i++) {
        if (strcmp(finding->name, loss->name) != 0 || !tare_map_equal(finding->tags, loss->tags))
            continue;
        if (strcmp(finding->metric, loss->metric) == 0 && !isnan(finding->ratio)) {
            *out = finding;
            return TARE_OK;
        }
        reason = isnan(finding->ratio) && finding->reason ? finding->reason : reason;
    }
    return tare_fail(TARE_ERR_WORKLOAD, "%.200s: %s", loss->name, reason);
}
