#include <tare/ci.h>
#include <unistd.h>

#include "core/base/number.h"
#include "core/base/options.h"
#include "core/model/kind.h"
#include "measure/ci/base.h"
#include "measure/ci/config.h"

static tare_status load_config(tare_ci_config *config, const tare_repository *repository,
                               const char *given)
{
    tare_path usual = tare_join(repository->top.text, "tare.json");

    if (!given && access(usual.text, F_OK) != 0)
        return tare_fail(TARE_ERR_NOT_FOUND,
                         "there is no %s. Write one, such as {\"build\": \"make bench\", "
                         "\"suites\": [\"./bench\"]}",
                         usual.text);
    return tare_ci_config_load(config, given ? given : usual.text);
}

static tare_status compare(tare_run *run, tare_ci_config *config, const tare_ci_options *options)
{
    tare_measure_options sampling = TARE_MEASURE_OPTIONS_INIT;
    tare_labelled_revision revisions[2] = {{""}};
    tare_repository repository;
    TARE_TRY(tare_options_copy(&sampling, sizeof sampling, options->sampling));

    tare_checkout_options checkout = {.size = sizeof checkout,
                                      .show_output = options->show_output,
                                      .progress = sampling.progress,
                                      .progress_context = sampling.progress_context,
                                      .keep_in = options->keep_in};
    TARE_TRY(tare_repository_open(&repository, &checkout));
    TARE_TRY(load_config(config, &repository, options->config));
    TARE_TRY(options->base ? tare_label_merge_base(revisions, &repository, options->base, "HEAD")
                           : tare_find_base(revisions, &repository, config->base));

    checkout.repository = repository.top.text;
    checkout.build = config->build;
    checkout.overlays = config->overlays;
    checkout.links = config->links;
    sampling.rules = config->rules;
    sampling.explain |= config->explain;
    sampling.max_time_s = sampling.max_time_s > 0 ? sampling.max_time_s : config->max_time_s;

    tare_suite_options suite_options = {sizeof suite_options, NULL, config->timeout_s,
                                        options->show_output, config->strict};
    tare_sides_plan plan = {{0, &checkout, NULL, config->suites, &suite_options, &sampling},
                            config->suite_count};
    return tare_compare_revisions(run, revisions, &plan);
}

/* Leaves the error's message as it was. */
static tare_status record_failure(tare_run *run, tare_status status)
{
    tare_comparison finding = TARE_COMPARISON_INIT;
    char cause[TARE_ERROR_SIZE];

    tare_format(cause, sizeof cause, "%s", tare_last_error());
    finding.name = "tare ci";
    finding.scenario = "command";
    finding.metric = "time";
    finding.verdict = TARE_VERDICT_FAILED;
    finding.gate = TARE_GATE_UNDECIDED;
    finding.reason = cause;
    TARE_TRY(tare_run_set_kind(run, "suite_comparison"));
    TARE_TRY(tare_run_add_comparison(run, &finding));
    return tare_fail(status, "%s", cause);
}

tare_status tare_ci(tare_run *run, const tare_ci_options *options)
{
    tare_ci_options chosen = TARE_CI_OPTIONS_INIT;
    tare_ci_config config = {0};
    TARE_REQUIRE(run);
    TARE_TRY(tare_options_copy(&chosen, sizeof chosen, options));

    tare_status status = compare(run, &config, &chosen);
    tare_ci_config_clear(&config);
    return status == TARE_OK ? TARE_OK : record_failure(run, status);
}
