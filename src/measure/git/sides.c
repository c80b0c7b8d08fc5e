#include "measure/git/sides.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/options.h"
#include "measure/git/shared_build.h"
#include "measure/suite/compare.h"

static size_t count_changes(const char *const *changes)
{
    size_t count = 0;

    while (changes && changes[count])
        count++;
    return count;
}

/* Puts the checkout's changes before the caller's own. `owned` keeps the result. */
static tare_status add_environment(const char *const **changes, tare_list *owned,
                                   const tare_checkout *side)
{
    size_t first = side->environment.count, own = count_changes(*changes);
    const char **both = calloc(first + own + 1, sizeof *both);
    TARE_TRY(tare_list_push(owned, both, free));

    for (size_t i = 0; i < first + own; i++)
        both[i] = i < first ? tare_checkout_environment(side)[i] : (*changes)[i - first];
    *changes = both;
    return TARE_OK;
}

static tare_status name_side(const char **name, tare_list *owned, const tare_checkout *side)
{
    TARE_TRY(tare_list_printf(owned, "%s %s", *name, side->place));
    *name = owned->items[owned->count - 1];
    return TARE_OK;
}

static tare_status name_failed_side(const tare_run *run, const tare_checkout *const sides[2])
{
    size_t count = tare_run_point_count(run);

    for (size_t i = 0; count >= 2 && i < 2; i++) {
        if (tare_point_get_info(tare_run_point_at(run, count - 2 + i))->status ==
            TARE_OUTCOME_FAILED)
            return tare_fail(TARE_ERR_WORKLOAD, "%s: %s", sides[i]->place, tare_last_error());
    }
    return TARE_ERR_WORKLOAD;
}

static tare_status compare_commands(tare_run *run, tare_list *owned,
                                    const tare_revision_options *options,
                                    const tare_checkout *const sides[2], bool names_revisions)
{
    tare_command commands[] = {TARE_COMMAND_INIT(NULL), TARE_COMMAND_INIT(NULL)};

    for (size_t i = 0; i < 2; i++) {
        tare_command *command = &commands[i];
        TARE_TRY(tare_options_copy(command, sizeof *command, options->command));
        TARE_REQUIRE(command->command);
        TARE_TRY(add_environment(&command->environment, owned, sides[i]));
        command->directory = sides[i]->folder.text;
        command->name = command->name ? command->name : command->command;
        if (names_revisions && !sides[i]->is_working_copy)
            TARE_TRY(name_side(&command->name, owned, sides[i]));
    }
    if (!names_revisions)
        commands[0].name = "the earlier commit";

    tare_status status = tare_compare_commands(run, commands, 2, options->sampling);
    return status == TARE_ERR_WORKLOAD ? name_failed_side(run, sides) : status;
}

static tare_status place_suites(tare_suite_version *out, tare_list *owned,
                                const tare_sides_plan *plan, const tare_checkout *side)
{
    tare_suite *suites = calloc(plan->suite_count, sizeof *suites);
    TARE_TRY(tare_list_push(owned, suites, free));

    for (size_t i = 0; i < plan->suite_count; i++) {
        TARE_TRY(
            tare_options_copy(&suites[i], sizeof *suites, tare_options_at(plan->options.suite, i)));
        TARE_TRY(add_environment(&suites[i].environment, owned, side));
        suites[i].size = sizeof *suites;
        suites[i].directory = side->folder.text;
    }
    *out = (tare_suite_version){suites, side->place};
    return TARE_OK;
}

static tare_status compare_suites(tare_run *run, tare_list *owned, const tare_sides_plan *plan,
                                  const tare_checkout *const sides[2], bool names_revisions)
{
    static const char *const keys[] = {"baseline_suite", "suite"};
    tare_suite_version versions[2];

    for (size_t i = 0; i < 2; i++)
        TARE_TRY(place_suites(&versions[i], owned, plan, sides[i]));

    tare_status status = tare_compare_suite_versions(
        run, versions, plan->suite_count, plan->options.suite_options, plan->options.sampling);
    for (size_t i = 0; names_revisions && i < 2; i++) {
        const char *name = tare_map_get(tare_run_metadata(run), keys[i]);
        if (!name || sides[i]->is_working_copy)
            continue;
        TARE_TRY(name_side(&name, owned, sides[i]));
        TARE_TRY(tare_map_set(tare_run_metadata(run), keys[i], name));
    }
    return status;
}

tare_status tare_side_open(tare_checkout **out, const char *revision, const char *label,
                           const tare_sides_plan *plan)
{
    const tare_revision_options *options = &plan->options;
    TARE_TRY(tare_checkout_open_as(out, revision, label, options->checkout));

    if (options->command)
        TARE_TRY(tare_note_outside_files(*out, options->command->command));
    for (size_t i = 0; options->suite && i < plan->suite_count; i++)
        TARE_TRY(tare_note_outside_files(
            *out, ((const tare_suite *)tare_options_at(options->suite, i))->command));
    return TARE_OK;
}

tare_status tare_compare_sides(tare_run *run, const tare_sides_plan *plan,
                               const tare_checkout *const sides[2], bool names_revisions)
{
    tare_list owned = {0};
    TARE_TRY(tare_check_builds_apart(sides[0], sides[1]));

    for (size_t i = 0; i < 2; i++) {
        for (size_t k = 0; k < sides[i]->warnings.count; k++)
            TARE_TRY(tare_run_add_warning(run, sides[i]->warnings.items[k]));
    }

    tare_status status =
        plan->options.suite ? compare_suites(run, &owned, plan, sides, names_revisions)
                            : compare_commands(run, &owned, &plan->options, sides, names_revisions);
    tare_list_clear(&owned, free);
    return status;
}
