#include "measure/git/sides.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/options.h"
#include "measure/git/checkout.h"

static size_t count_changes(const char *const *changes)
{
    size_t count = 0;

    while (changes && changes[count])
        count++;
    return count;
}

/* Puts the checkout's changes before the caller's own. `arrays` owns the result. */
static tare_status add_environment(const char *const **changes, tare_list *arrays,
                                   const tare_checkout *side)
{
    size_t first = side->environment.count, own = count_changes(*changes);
    const char **both = calloc(first + own + 1, sizeof *both);
    TARE_TRY(tare_list_push(arrays, both, free));

    for (size_t i = 0; i < first + own; i++)
        both[i] = i < first ? tare_checkout_environment(side)[i] : (*changes)[i - first];
    *changes = both;
    return TARE_OK;
}

static tare_status compare_commands(tare_run *run, tare_list *arrays,
                                    const tare_revision_options *options,
                                    const tare_checkout *const sides[2], const char *const names[2])
{
    tare_command commands[] = {TARE_COMMAND_INIT(NULL), TARE_COMMAND_INIT(NULL)};

    for (size_t i = 0; i < 2; i++) {
        TARE_TRY(tare_options_copy(&commands[i], sizeof commands[i], options->command));
        TARE_TRY(add_environment(&commands[i].environment, arrays, sides[i]));
        commands[i].directory = sides[i]->folder.text;
        commands[i].name = names[i] ? names[i] : commands[i].name;
    }
    return tare_compare_commands(run, commands, 2, options->sampling);
}

static tare_status compare_suites(tare_run *run, tare_list *arrays,
                                  const tare_revision_options *options,
                                  const tare_checkout *const sides[2], const char *const names[2])
{
    tare_suite suites[] = {TARE_SUITE_INIT(NULL), TARE_SUITE_INIT(NULL)};

    for (size_t i = 0; i < 2; i++) {
        TARE_TRY(tare_options_copy(&suites[i], sizeof suites[i], options->suite));
        TARE_TRY(add_environment(&suites[i].environment, arrays, sides[i]));
        suites[i].directory = sides[i]->folder.text;
        suites[i].name = names[i] ? names[i] : suites[i].name;
    }
    return tare_compare_suites(run, &suites[0], &suites[1], options->suite_options,
                               options->sampling);
}

tare_status tare_compare_sides(tare_run *run, const tare_revision_options *options,
                               const tare_checkout *const sides[2], const char *const names[2])
{
    tare_list arrays = {0};

    for (size_t i = 0; i < 2; i++) {
        for (size_t k = 0; k < sides[i]->warnings.count; k++)
            TARE_TRY(tare_run_add_warning(run, sides[i]->warnings.items[k]));
    }

    tare_status status = options->suite ? compare_suites(run, &arrays, options, sides, names)
                                        : compare_commands(run, &arrays, options, sides, names);
    tare_list_clear(&arrays, free);
    return status;
}
