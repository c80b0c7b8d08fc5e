#include "platform/system/git.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/number.h"
#include "platform/system/subprocess.h"

/* It takes no lock and starts no daemon, so it never disturbs the user's own git. */
static const char *const status_command[] = {"git",
                                             "--no-optional-locks",
                                             "-c",
                                             "core.fsmonitor=false",
                                             "status",
                                             "--porcelain=v2",
                                             "--branch",
                                             "--no-ahead-behind",
                                             "--untracked-files=no",
                                             NULL};
static const double patience_s = 5;

/* Saves starting git where it would only fail. */
static bool inside_repository(void)
{
    char folder[PATH_MAX], path[PATH_MAX + sizeof "/.git"];

    if (getenv("GIT_DIR"))
        return true;
    for (char *end = getcwd(folder, sizeof folder) ? strchr(folder, '\0') : NULL; end;
         end = strrchr(folder, '/')) {
        *end = '\0';
        tare_format(path, sizeof path, "%s/.git", folder);
        if (access(path, F_OK) == 0)
            return true;
    }
    return false;
}

static void copy_header(char *out, size_t size, const char *report, const char *header)
{
    const char *value = strstr(report, header);

    value = value ? value + strlen(header) : "";
    /* git writes "(initial)" and "(detached)" for what is absent. */
    tare_format(out, size, "%.*s", *value == '(' ? 0 : (int)strcspn(value, "\n"), value);
}

tare_status tare_git_read_state(tare_git_state *out)
{
    tare_subprocess subprocess = {.name = "git status", .timeout_s = patience_s};
    tare_buffer output = {0};

    if (!inside_repository())
        return tare_fail(TARE_ERR_UNAVAILABLE, "not in a git repository");
    TARE_TRY(tare_subprocess_run(&output, &subprocess, status_command));

    const char *report = output.text;
    copy_header(out->commit, sizeof out->commit, report, "# branch.oid ");
    copy_header(out->branch, sizeof out->branch, report, "# branch.head ");
    out->dirty = strstr(report, "\n1 ") || strstr(report, "\n2 ") || strstr(report, "\nu ");
    tare_buffer_clear(&output);
    return TARE_OK;
}
