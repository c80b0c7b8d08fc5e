/* Timing other programs. Commands are started by a small helper process, so their peak memory is
 * their own however large the caller is. */
#ifndef TARE_COMMAND_H
#define TARE_COMMAND_H

#include <tare/measure.h>

TARE_BEGIN_DECLS

typedef enum tare_output {
    TARE_OUTPUT_DISCARD = 0, /* to /dev/null */
    TARE_OUTPUT_PIPE = 1,    /* read and dropped, for programs that skip work on /dev/null */
    TARE_OUTPUT_INHERIT = 2, /* to the caller's standard output and error */
    TARE_OUTPUT_STDERR = 3   /* both to the caller's standard error */
} tare_output;

typedef struct tare_command {
    size_t size;
    const char *command; /* a command line, of at most 128 KiB */
    const char *name;    /* default: the command line */
    /* A shell and its arguments, such as "bash --norc", or "none". By default /bin/sh is used only
     * if the line has shell syntax, and in a comparison then for every command. */
    const char *shell;
    const char *setup, *cleanup;    /* untimed, before and after all runs */
    const char *prepare, *conclude; /* untimed, before and after each run */
    const char *input;              /* a file for standard input; default /dev/null */
    tare_output output;
    double timeout_s;        /* a run that takes longer is killed, and fails the measurement */
    bool ignore_failure;     /* time runs that exit with an error, too */
    const char *const *tags; /* key, value, key, value, …, NULL */
    const char *directory;   /* to run it and its hooks in; default the caller's */
    /* Changes to the environment of it and its hooks: "NAME=value", or "NAME" to remove one, …,
     * NULL */
    const char *const *environment;
    const char *output_file; /* takes each run's standard output afresh, in place of `output` */
} tare_command;
#define TARE_COMMAND_INIT(command)                                               \
    {                                                                            \
        sizeof(tare_command), command, NULL, NULL, NULL, NULL, NULL, NULL, NULL, \
            TARE_OUTPUT_DISCARD, 0, false, NULL, NULL, NULL, NULL                \
    }

/* Each run has $HYPERFINE_ITERATION: 0, 1, …, and before those warmup-0, warmup-1, …
 *
 * Adds a Point with `time`, `cpu_time` and `peak_rss_bytes`. If the command fails, the error ends
 * with the last of its standard error. After a failure or an interruption, every process that it
 * started is ended. */
TARE_API tare_status tare_measure_command(tare_run *run, const tare_command *command,
                                          const tare_measure_options *options);

/* Adds a Point for each command, and compares each later one with the first, on `time` (the
 * headline) and then on `cpu_time`. After those of all candidates come the comparisons of peak
 * memory and of the options' `metrics`. */
TARE_API tare_status tare_compare_commands(tare_run *run, const tare_command *commands,
                                           size_t count, const tare_measure_options *options);

TARE_END_DECLS

#endif
