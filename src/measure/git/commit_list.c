#include <string.h>

#include "measure/git/bisection.h"
#include "measure/git/revision.h"

static tare_status read_log(tare_bisection *result, const tare_checkout_options *options,
                            const char *good, const char *bad)
{
    tare_repository repository;
    tare_commit_id ends[2];
    tare_buffer later = {0};
    TARE_TRY(tare_repository_open(&repository, options));

    const char *top = repository.top.text;
    TARE_TRY(tare_require_ancestor(ends, &repository, good, bad));
    TARE_TRY(TARE_GIT(&result->log, &repository, top, "log", "--no-show-signature",
                      "--format=%H %s", "-1", ends[0].text, "--"));
    TARE_TRY(TARE_GIT(&later, &repository, top, "log", "--no-show-signature", "--format=%H %s",
                      "--first-parent", "--reverse", ends[1].text, "--not", ends[0].text, "--"));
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
