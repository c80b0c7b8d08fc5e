#include "system/git.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/number.h"
#include "system/launcher.h"

/* It takes no lock and starts no daemon, so it never disturbs the user's own git. */
static const char status_command[] =
    "git --no-optional-locks -c core.fsmonitor=false status "
    "--porcelain=v2 --branch --no-ahead-behind --untracked-files=no";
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

static tare_status run_status(char *report, size_t size)
{
    tare_program git = {0};
    tare_launcher *launcher = NULL;
    tare_launch_result result;
    int output = memfd_create("git-status", MFD_CLOEXEC);
    tare_launch launch = {.program = &git,
                          .streams = {TARE_STREAM_NULL, output, TARE_STREAM_TAIL},
                          .timeout_s = patience_s,
                          .cpu = -1};

    tare_status status = tare_program_parse(&git, status_command, TARE_NO_SHELL);
    if (status == TARE_OK)
        status = tare_launcher_open(&launcher);
    if (status == TARE_OK)
        status = tare_launcher_run(&result, launcher, &launch);
    if (status != TARE_OK)
        goto done;

    if (result.timed_out) {
        status = tare_fail(TARE_ERR_SYSTEM, "git status took over %g s", patience_s);
    } else if (result.wait_status != 0 || pread(output, report, size - 1, 0) <= 0) {
        const char *complaint = tare_launcher_tail(launcher);
        status = tare_fail(TARE_ERR_SYSTEM, "git status failed: %.*s",
                           (int)strcspn(complaint, "\n"), complaint);
    }
done:
    tare_launcher_close(launcher, true);
    tare_program_clear(&git);
    close(output);
    return status;
}

tare_status tare_git_read_state(tare_git_state *out)
{
    char report[4096] = "";

    if (!inside_repository())
        return tare_fail(TARE_ERR_UNAVAILABLE, "not in a git repository");
    TARE_TRY(run_status(report, sizeof report));
    copy_header(out->commit, sizeof out->commit, report, "# branch.oid ");
    copy_header(out->branch, sizeof out->branch, report, "# branch.head ");
    out->dirty = strstr(report, "\n1 ") || strstr(report, "\n2 ") || strstr(report, "\nu ");
    return TARE_OK;
}
