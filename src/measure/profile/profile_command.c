/* A profile of one run of a command. */
#include <tare/profile.h>

#include "core/base/number.h"
#include "core/base/options.h"
#include "measure/runner/command_subject.h"

/* A failure of the command comes before one of the profile. */
static tare_status run_sampled(tare_profile **out, tare_command_subject *subject,
                               tare_profiler *profiler)
{
    tare_launch launch;
    tare_launch_result result;
    TARE_TRY(tare_command_begin_run(&launch, subject));

    tare_variables_add_all(&subject->program.variables, tare_profiler_environment(profiler));
    TARE_TRY(tare_profiler_start(profiler));
    TARE_TRY(tare_launcher_run(&result, subject->launcher, &launch));

    char cause[TARE_ERROR_SIZE];
    tare_status finished = tare_profiler_finish(out, profiler, tare_command_timing(&result).cpu_s);
    tare_format(cause, sizeof cause, "%s", tare_last_error());
    TARE_TRY(tare_command_end_run(subject, TARE_OK, &result, TARE_METRICS_SKIP));
    return finished == TARE_OK ? TARE_OK : tare_fail(finished, "%s", cause);
}

static tare_status run_with_hooks(tare_profile **out, tare_session *session,
                                  const tare_command *command, tare_profiler *profiler)
{
    tare_command_context shared = {
        .default_shell = tare_needs_shell(command->command) ? TARE_DEFAULT_SHELL : TARE_NO_SHELL,
        .is_warm = true,
        .cpu = -1};
    tare_command_subject subject;
    TARE_TRY(tare_launcher_open(&shared.launcher));

    tare_status status =
        tare_command_subject_open(&subject, session, &shared, command, &tare_command_ops);
    if (status == TARE_OK) {
        subject.needs_cleanup = true;
        status = tare_command_run_hook(&subject, command->setup, "the setup command");
        status = tare_commands_clean_up(
            &subject, 1, status == TARE_OK ? run_sampled(out, &subject, profiler) : status);
    }
    tare_launcher_close(shared.launcher, status != TARE_OK);
    return tare_command_subject_close(&subject, status);
}

tare_status tare_profile_command(tare_profile **out, const tare_command *command,
                                 const tare_profiler_options *options)
{
    tare_profiler_options chosen = TARE_PROFILER_OPTIONS_INIT;
    tare_command own;
    tare_profiler *profiler;
    tare_session session;
    TARE_REQUIRE(out);
    *out = NULL;
    TARE_REQUIRE(command);
    TARE_TRY(tare_command_read(&own, command, 0));
    TARE_TRY(tare_options_copy(&chosen, sizeof chosen, options));

    chosen.name = chosen.name ? chosen.name : own.name ? own.name : own.command;
    chosen.this_process = false;
    TARE_TRY(tare_profiler_open(&profiler, &chosen));

    tare_session_begin(&session, &(tare_measure_options)TARE_MEASURE_OPTIONS_INIT);
    tare_status status = tare_run_new(&session.run); /* for the subject's Point, which is dropped */
    if (status == TARE_OK)
        status = run_with_hooks(out, &session, &own, profiler);
    tare_run_free(session.run);
    tare_profiler_close(profiler);
    return status;
}
