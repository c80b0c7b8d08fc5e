/* Measuring and comparing commands: set-up, warm-up, sampling and cleanup, in that order. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "analyze/gate/limits.h"
#include "core/base/file.h"
#include "core/base/number.h"
#include "core/base/options.h"
#include "core/model/point.h"
#include "measure/runner/command_explain.h"
#include "measure/runner/command_together.h"
#include "measure/runner/repeat.h"
#include "measure/runner/subject_comparison.h"

static const double measure_time_s = 3, compare_time_s = 10;

/* A comparison warms up for one round, or for a few if they are quick. */
enum {
    QUICK_WARMUP_ROUNDS = 3
};
static const double quick_warmup_s = 0.2;

/* Two copies of one executable have been seen to start 12% apart, depending on how each reached
 * the page cache. Past this time, start-up no longer dominates. */
static const double start_up_effect = 0.15, start_up_s = 5e-3;

tare_status tare_command_read(tare_command *out, const tare_command *given, size_t index)
{
    *out = (tare_command)TARE_COMMAND_INIT(NULL);
    TARE_TRY(tare_options_copy(out, sizeof *out, tare_options_at(given, index)));
    if (!out->command)
        return tare_fail(TARE_ERR_ARGUMENT, "a command to measure needs a command line");
    if (out->output > TARE_OUTPUT_STDERR)
        return tare_fail(TARE_ERR_ARGUMENT, "unknown output mode %d", (int)out->output);
    if (!(out->timeout_s >= 0))
        return tare_fail(TARE_ERR_ARGUMENT, "the timeout %g is negative", out->timeout_s);
    return TARE_OK;
}

static tare_status open_all(tare_command_subject *commands, tare_session *session,
                            tare_command_context *shared, const tare_command *given, size_t count)
{
    tare_command command;

    /* If one side pays for a shell, all do. */
    for (size_t i = 0; i < count; i++) {
        TARE_TRY(tare_command_read(&command, given, i));
        if (!command.shell && tare_needs_shell(command.command))
            shared->default_shell = TARE_DEFAULT_SHELL;
    }
    TARE_TRY(tare_launcher_open(&shared->launcher));
    for (size_t i = 0; i < count; i++) {
        bool together = session->options.together;
        TARE_TRY(tare_command_read(&command, given, i));
        TARE_TRY(tare_command_subject_open(&commands[i], session, shared, &command,
                                           together ? &tare_together_ops : &tare_command_ops));
        if (together)
            TARE_TRY(tare_launcher_open(&commands[i].launcher));
    }
    return TARE_OK;
}

static bool same_line(const char *a, const char *b)
{
    return a && b && strcmp(a, b) == 0;
}

/* Neighbours that share a directory and a set-up or cleanup line run it once. */
static tare_status set_up(tare_command_subject *commands, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        tare_command_subject *each = &commands[i];
        const char *directory = each->command.directory;
        bool follows = i > 0 && (directory == each[-1].command.directory ||
                                 same_line(directory, each[-1].command.directory));
        const char *line = each->command.setup, *previous = follows ? each[-1].command.setup : NULL;
        each->needs_cleanup =
            !follows || !same_line(each->command.cleanup, each[-1].command.cleanup);
        if (!same_line(line, previous))
            TARE_TRY(tare_subject_note_failure(
                &each->subject, tare_command_run_hook(each, line, "the setup command")));
        if (line && previous && !same_line(line, previous) &&
            same_line(each->command.command, each[-1].command.command))
            TARE_TRY(tare_point_add_warning(
                each->subject.point,
                "All set-ups run before the first pair, so these identical command lines both see "
                "the last one's result. Give each its own files, or use a prepare command."));
        TARE_TRY(tare_subject_note_failure(&each->subject, tare_command_time_shell(each)));
    }
    return TARE_OK;
}

tare_status tare_commands_clean_up(tare_command_subject *commands, size_t count, tare_status status)
{
    char first_error[TARE_ERROR_SIZE];

    for (size_t i = 0; i < count && commands[i].subject.session; i++) {
        tare_command_subject *each = &commands[i];
        if (!each->needs_cleanup || !each->command.cleanup)
            continue;
        /* The callback has already said to stop, and would say so again. */
        if (status == TARE_ERR_INTERRUPTED)
            each->subject.session->options.progress = NULL;
        tare_format(first_error, sizeof first_error, "%s", tare_last_error());
        tare_status cleaned =
            tare_command_run_hook(each, each->command.cleanup, "the cleanup command");
        status = status == TARE_OK ? cleaned : tare_fail(status, "%s", first_error);
    }
    return status;
}

static tare_status warm_up(tare_command_subject *commands, size_t count)
{
    tare_session *session = commands[0].subject.session;
    int asked = session->options.warmup;
    int rounds = asked != 0 ? asked : count > 1 ? QUICK_WARMUP_ROUNDS : 0;

    for (int round = 0; round < rounds; round++) {
        for (size_t i = 0; i < count; i++) {
            tare_command_subject *each = &commands[i];
            tare_launch_result result;
            session->progress.name = tare_subject_name(&each->subject);
            TARE_TRY(tare_session_report(session));
            TARE_TRY(tare_subject_note_failure(
                &each->subject, session->options.together
                                    ? tare_together_warm_up(each)
                                    : tare_command_run(&result, each, TARE_METRICS_CHECK)));
            each->warmed_up = true;
        }
        if (asked == 0 && tare_session_elapsed_s(session) > quick_warmup_s)
            break;
    }
    return TARE_OK;
}

/* On a busy machine even a parallel program may get one CPU's worth, but it would have waited for
 * its threads or children. Exiting counts as one wait. */
static bool all_use_one_cpu(const tare_command_subject *commands, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const tare_command_subject *each = &commands[i];
        if (!each->warmed_up || each->busiest_share > 1.05 ||
            each->waits > 1.5 * (double)each->runs)
            return false;
    }
    return true;
}

static bool find_executable(struct stat *out, const tare_command_subject *each)
{
    const char *directory = each->command.directory ? each->command.directory : ".";

    return stat(tare_join(directory, each->program.words.text).text, out) == 0;
}

static bool same_executable(const tare_command_subject *a, const tare_command_subject *b)
{
    struct stat first, second;

    return find_executable(&first, a) && find_executable(&second, b) &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

static tare_status warn_of_start_up(tare_command_subject *commands, size_t count)
{
    const tare_subject *baseline = &commands[0].subject;
    double baseline_s = baseline->total_s / (double)baseline->times_s.count;

    for (size_t i = 1; i < count && baseline_s < start_up_s; i++) {
        const tare_subject *each = &commands[i].subject;
        bool unknown_executables =
            strcmp(commands[i].shell, TARE_NO_SHELL) != 0 &&
            !same_line(commands[i].command.command, commands[0].command.command);
        if (each->difference > 0 && each->difference < start_up_effect &&
            (unknown_executables || !same_executable(&commands[0], &commands[i])))
            TARE_TRY(tare_point_add_warning(
                each->point,
                "Start-up dominates, and it depends on how each executable reached the "
                "page cache. Compare fresh copies of both, or give them more work."));
    }
    return TARE_OK;
}

static tare_status warm_and_sample(tare_command_subject *commands, size_t count)
{
    tare_session *session = commands[0].subject.session;
    tare_subject *subjects[TARE_MOST_SUBJECTS];

    tare_session_restart(session);
    TARE_TRY(warm_up(commands, count));
    commands->shared->is_warm = true;
    if (count == 1)
        return tare_repeat(&commands[0].subject, measure_time_s);

    if (session->options.together)
        tare_together_plan(commands, count);
    else
        commands[0].shared->pins_rounds = !session->options.pin && all_use_one_cpu(commands, count);
    for (size_t i = 0; i < count; i++)
        subjects[i] = &commands[i].subject;
    TARE_TRY(tare_compare_subjects(subjects, count, compare_time_s));
    TARE_TRY(warn_of_start_up(commands, count));
    return session->options.explain ? tare_explain_commands(commands, count) : TARE_OK;
}

static tare_status time_commands(tare_run *run, const tare_command *given, size_t count,
                                 const tare_measure_options *options)
{
    tare_command_context shared = {
        .default_shell = TARE_NO_SHELL, .is_comparison = count > 1, .cpu = -1};
    tare_session session;
    TARE_TRY(tare_session_open_for_commands(&session, run, options));

    tare_command_subject *commands = calloc(count, sizeof *commands);
    tare_status status = commands ? TARE_OK : tare_fail_memory();
    if (session.options.clock)
        status = tare_fail(TARE_ERR_ARGUMENT, "commands are timed on the host's clock only");
    if (session.options.together && (count < 2 || count > TARE_MOST_LAUNCHERS))
        status = tare_fail(TARE_ERR_ARGUMENT, "from 2 to %d commands can run together, not %zu",
                           TARE_MOST_LAUNCHERS, count);
    if (status == TARE_OK)
        status = open_all(commands, &session, &shared, given, count);
    if (status == TARE_OK) {
        status = set_up(commands, count);
        if (status == TARE_OK)
            status = warm_and_sample(commands, count);
        status = tare_commands_clean_up(commands, count, status);
    }
    for (size_t i = 0; commands && i < count; i++) {
        if (commands[i].launcher != shared.launcher)
            tare_launcher_close(commands[i].launcher, status != TARE_OK);
    }
    tare_launcher_close(shared.launcher, status != TARE_OK);
    for (size_t i = 0; commands && i < count; i++)
        status = tare_command_subject_close(&commands[i], status);
    free(commands);
    tare_session_close(&session);
    return status;
}

tare_status tare_measure_command(tare_run *run, const tare_command *command,
                                 const tare_measure_options *options)
{
    TARE_REQUIRE(run);
    TARE_REQUIRE(command);
    return time_commands(run, command, 1, options);
}

tare_status tare_compare_commands(tare_run *run, const tare_command *commands, size_t count,
                                  const tare_measure_options *options)
{
    TARE_REQUIRE(run);
    TARE_REQUIRE(commands);
    TARE_TRY(tare_check_subject_count(count));
    TARE_TRY(time_commands(run, commands, count, options));

    tare_measure_options chosen = TARE_MEASURE_OPTIONS_INIT;
    TARE_TRY(tare_options_copy(&chosen, sizeof chosen, options));
    return tare_limits_verify(chosen.rules, (const tare_run *[]){run}, 1);
}
