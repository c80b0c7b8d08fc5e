/* A command as a subject. */
#ifndef TARE_MEASURE_RUNNER_COMMAND_SUBJECT_H
#define TARE_MEASURE_RUNNER_COMMAND_SUBJECT_H

#include <tare/command.h>

#include "measure/runner/command_metrics.h"
#include "platform/system/launcher.h"

/* What the commands of one session share. */
typedef struct tare_command_context {
    tare_launcher *launcher; /* for the hooks, and for commands that do not run together */
    const char *default_shell;
    bool is_comparison, is_warm;
    bool pins_rounds; /* both sides of each round run on one CPU */
    int cpu;          /* that CPU, or -1 */
    bool crowded;     /* a run of this round had to share it */
    bool in_turns;    /* commands that run together take turns, instead of sharing one CPU */
} tare_command_context;

typedef struct tare_command_subject {
    tare_subject subject;
    tare_command command;
    tare_command_context *shared;
    tare_launcher *launcher; /* the shared one, or its own */
    int input, output;       /* open during a run, or -1 */
    const char *shell;
    tare_program program;  /* found at the first run, since the set-up may be what builds it */
    size_t variable_bytes; /* of its own, which the iteration's follows */
    double shell_s;        /* what the shell takes to start; 0 without one */
    bool needs_cleanup, warmed_up;

    tare_command_metrics metrics;
    tare_doubles cpu_s, peak_rss_bytes, exit_codes;
    double user_total_s, system_total_s;

    /* Of all runs, with the warm-up: */
    size_t runs, warmup_runs;
    double waits;
    double busiest_share; /* the most CPU time per wall time */
    bool left_running;

    /* Of commands that run together: */
    bool needs_turns;
    double idle_total_s;
} tare_command_subject;

/* Of commands that run one after another. */
extern const tare_subject_ops tare_command_ops;

/* Copies and checks one of a caller's array. */
tare_status tare_command_read(tare_command *out, const tare_command *given, size_t index);
/* Runs after an interruption or a failure too, whose status and message then come first. */
tare_status tare_commands_clean_up(tare_command_subject *commands, size_t count,
                                   tare_status status);

/* `command` has been through tare_options_copy. Close the subject even after a failure. */
tare_status tare_command_subject_open(tare_command_subject *self, tare_session *session,
                                      tare_command_context *shared, const tare_command *command,
                                      const tare_subject_ops *ops);
tare_status tare_command_subject_close(tare_command_subject *self, tare_status status);

/* Runs an untimed line, if it is not NULL. `role` names it in an error. */
tare_status tare_command_run_hook(tare_command_subject *self, const char *line, const char *role);

/* Sets `shell_s`. */
tare_status tare_command_time_shell(tare_command_subject *self);

/* The two ends of a run, with its prepare and conclude lines. The second takes the status of the
 * launch between them, and checks the result. */
tare_status tare_command_begin_run(tare_launch *out, tare_command_subject *self);
tare_status tare_command_end_run(tare_command_subject *self, tare_status status,
                                 const tare_launch_result *result, tare_metric_use use);
/* Both, and the launch. */
tare_status tare_command_run(tare_launch_result *out, tare_command_subject *self,
                             tare_metric_use use);

tare_timing tare_command_timing(const tare_launch_result *result);
/* Keeps what a sample has beyond its time. */
tare_status tare_command_keep_usage(tare_command_subject *self, const tare_launch_result *result);

/* Adds the metrics beyond `time`, and any warnings about them. */
tare_status tare_command_describe(tare_subject *subject);

#endif
