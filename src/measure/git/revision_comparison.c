/* Comparing a revision with the working copy, or with another. */
#include "measure/git/revision_comparison.h"

#include <string.h>

#include "core/base/number.h"
#include "core/base/options.h"
#include "measure/git/checkout.h"
#include "measure/git/revision.h"

static tare_status record_commits(tare_run *run, tare_checkout *const sides[2])
{
    tare_run_info info = *tare_run_get_info(run);

    info.commit = sides[1]->is_working_copy ? info.commit : sides[1]->commit.text;
    TARE_TRY(tare_run_set_info(run, &info));
    return tare_map_set(tare_run_metadata(run), "baseline_commit", sides[0]->commit.text);
}

tare_status tare_compare_revisions(tare_run *run, const tare_labelled_revision revisions[2],
                                   const tare_sides_plan *plan)
{
    tare_checkout *sides[] = {NULL, NULL};
    tare_status status = TARE_OK;

    for (size_t i = 0; status == TARE_OK && i < 2; i++) {
        const char *revision = revisions[i].revision, *label = revisions[i].label;
        status =
            tare_side_open(&sides[i], *revision ? revision : NULL, *label ? label : NULL, plan);
    }
    if (status == TARE_OK)
        status = record_commits(run, sides);
    if (status == TARE_OK)
        status = tare_compare_sides(run, plan, (const tare_checkout *const *)sides, true);
    tare_checkout_close(sides[0]);
    tare_checkout_close(sides[1]);
    return status;
}

tare_status tare_label_merge_base(tare_labelled_revision *out, tare_repository *repository,
                                  const char *branch, const char *other)
{
    tare_commit_id commit;
    TARE_TRY(tare_find_merge_base(&commit, repository, branch, other));

    tare_format(out->revision, sizeof out->revision, "%s", commit.text);
    tare_format(out->label, sizeof out->label, "the merge base with %s", branch);
    return TARE_OK;
}

/* Both are checked now, since the first build may take long. Dots in :/TEXT or ^{/TEXT} are no
 * range. */
static tare_status read_range(tare_labelled_revision out[2], const char *text,
                              const tare_checkout_options *options)
{
    const char *dots = strstr(text, "..");
    tare_repository repository;
    tare_commit_id commit;

    dots = *text == ':' || (dots && strcspn(dots, "}") < strcspn(dots, "{")) ? NULL : dots;
    tare_format(out[0].revision, sizeof out[0].revision, "%.*s",
                (int)(dots ? (size_t)(dots - text) : strlen(text)), text);
    if (!*out[0].revision)
        return tare_fail(TARE_ERR_ARGUMENT, "'%.200s' names no revision to compare with", text);
    if (!dots)
        return TARE_OK;

    bool wants_merge_base = dots[2] == '.';
    tare_format(out[1].revision, sizeof out[1].revision, "%s", dots + 2 + wants_merge_base);
    const char *candidate = *out[1].revision ? out[1].revision : "HEAD";
    TARE_TRY(tare_repository_open(&repository, options));
    if (!wants_merge_base)
        return tare_resolve_revision(&commit, &repository, candidate);

    tare_labelled_revision branch = out[0];
    return tare_label_merge_base(&out[0], &repository, branch.revision, candidate);
}

tare_status tare_compare_revision(tare_run *run, const char *revision,
                                  const tare_revision_options *options)
{
    tare_sides_plan plan = {TARE_REVISION_OPTIONS_INIT, 1};
    tare_labelled_revision revisions[2] = {{""}};
    TARE_REQUIRE(run);
    TARE_REQUIRE(revision);
    TARE_TRY(tare_options_copy(&plan.options, sizeof plan.options, options));
    if (!plan.options.command == !plan.options.suite)
        return tare_fail(TARE_ERR_ARGUMENT, "give either a command or a suite to compare");

    TARE_TRY(read_range(revisions, revision, plan.options.checkout));
    return tare_compare_revisions(run, revisions, &plan);
}
