#include "measure/git/commit_comparison.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/error.h"
#include "core/base/options.h"
#include "core/model/map.h"
#include "core/stats/judge.h"
#include "measure/suite/benchmark_list.h"

static double size_of(const tare_comparison *finding)
{
    return fabs(log(tare_comparison_evidence(finding).ratio));
}

static tare_status compare_commands(tare_run *run, const tare_command *given,
                                    const char *const *folders,
                                    const tare_measure_options *sampling)
{
    tare_command sides[] = {TARE_COMMAND_INIT(NULL), TARE_COMMAND_INIT(NULL)};

    for (size_t i = 0; i < TARE_COUNT_OF(sides); i++) {
        TARE_TRY(tare_options_copy(&sides[i], sizeof sides[i], given));
        sides[i].directory = folders[i];
    }
    sides[0].name = "the earlier commit";
    return tare_compare_commands(run, sides, TARE_COUNT_OF(sides), sampling);
}

static tare_status compare_suites(tare_run *run, const tare_bisect_options *given,
                                  const char *const *folders, const tare_measure_options *sampling,
                                  const tare_comparison *loss)
{
    tare_suite sides[] = {TARE_SUITE_INIT(NULL), TARE_SUITE_INIT(NULL)};
    tare_suite_options options = TARE_SUITE_OPTIONS_INIT;
    char *path = NULL;

    for (size_t i = 0; i < TARE_COUNT_OF(sides); i++) {
        TARE_TRY(tare_options_copy(&sides[i], sizeof sides[i], given->suite));
        sides[i].directory = folders[i];
    }
    TARE_TRY(tare_options_copy(&options, sizeof options, given->suite_options));
    if (loss)
        TARE_TRY(tare_path_of(&path, loss->name, loss->tags));

    const char *only[] = {path, NULL};
    options.filters = loss ? only : options.filters;
    tare_status status = tare_compare_suites(run, &sides[0], &sides[1], &options, sampling);
    free(path);
    return status;
}

tare_status tare_compare_checkouts(tare_run **out, const tare_bisect_options *options,
                                   const tare_checkout *baseline, const tare_checkout *candidate,
                                   const tare_comparison *loss)
{
    const char *folders[] = {tare_checkout_get_info(baseline)->folder,
                             tare_checkout_get_info(candidate)->folder};
    tare_measure_options sampling = TARE_MEASURE_OPTIONS_INIT;

    TARE_TRY(tare_run_new(out));
    TARE_TRY(tare_options_copy(&sampling, sizeof sampling, options->sampling));
    if (loss) {
        sampling.gate = true;
        sampling.fail_above = expm1(size_of(loss) / 2);
        sampling.margin = expm1(size_of(loss) * 2 / 3);
    }
    return options->suite ? compare_suites(*out, options, folders, &sampling, loss)
                          : compare_commands(*out, options->command, folders, &sampling);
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
