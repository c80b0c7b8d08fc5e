#include <string.h>

#include "measure/git/bisection.h"
#include "measure/git/repository.h"

static tare_status read_log(tare_bisection *result, const tare_checkout_options *options,
                            const char *good, const char *bad)
{
    tare_repository repository;
    tare_commit_id first, last;
    tare_buffer later = {0};
    TARE_TRY(tare_repository_open(&repository, options));

    const char *top = repository.top.text;
    TARE_TRY(tare_repository_resolve(&first, &repository, top, good));
    TARE_TRY(tare_repository_resolve(&last, &repository, top, bad));
    if (TARE_GIT(NULL, &repository, top, "merge-base", "--is-ancestor", first.text, last.text) ==
        TARE_ERR_SYSTEM)
        return tare_fail(TARE_ERR_ARGUMENT,
                         "'%.100s' is not an ancestor of '%.100s': name the older commit first",
                         good, bad);
    TARE_TRY(TARE_GIT(&result->log, &repository, top, "log", "--no-show-signature",
                      "--format=%H %s", "-1", first.text, "--"));
    TARE_TRY(TARE_GIT(&later, &repository, top, "log", "--no-show-signature", "--format=%H %s",
                      "--first-parent", "--reverse", last.text, "--not", first.text, "--"));
    tare_buffer_add(&result->log, later.text);
    tare_buffer_clear(&later);
    return result->log.failed ? tare_fail_memory() : TARE_OK;
}

tare_status tare_list_commits(tare_bisection *result, const tare_checkout_options *options,
                              const char *good, const char *bad)
{
    size_t capacity = 0;
    TARE_TRY(read_log(result, options, good, bad));

    for (char *rest = result->log.text, *line; (line = strsep(&rest, "\n")) && *line;) {
        const char *id = strsep(&line, " ");
        TARE_TRY(
            tare_reserve(&result->commits, &capacity, result->count + 1, sizeof *result->commits));
        result->commits[result->count++] = (tare_commit){.id = id, .subject = line ? line : ""};
    }
    return TARE_OK;
}
