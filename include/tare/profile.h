/* Where a program spends its time. See docs/measure/profiling.md. */
#ifndef TARE_PROFILE_H
#define TARE_PROFILE_H

#include <tare/command.h>
#include <tare/report.h>

TARE_BEGIN_DECLS

/* A call tree, weighted in seconds. */
typedef struct tare_profile tare_profile;

TARE_API void tare_profile_free(tare_profile *profile);

typedef struct tare_profiler_options {
    size_t size;
    const char *name; /* default: the command line, or "profile" */
    /* Samples in a second of CPU time, at most 10,000. Above the kernel's tick this needs perf
     * events, and without them the tick decides. Default 1,000, and the tick once a training loop
     * begins. */
    double rate_hz;
    bool timer_only;     /* do not try perf events */
    bool this_process;   /* sample the caller too, which installs a handler for SIGURG */
    const char *program; /* that is to be started, so that a static one can be refused at once */
} tare_profiler_options;
#define TARE_PROFILER_OPTIONS_INIT                                 \
    {                                                              \
        sizeof(tare_profiler_options), NULL, 0, false, false, NULL \
    }

/* Runs the command once, between its hooks. After TARE_ERR_WORKLOAD there may be a profile all the
 * same, of a command that failed or was killed. One that cannot be sampled is
 * TARE_ERR_UNAVAILABLE. */
TARE_API tare_status tare_profile_command(tare_profile **out, const tare_command *command,
                                          const tare_profiler_options *options);

/* For this process, and for programs that you start yourself: open, start, finish and close it. */
typedef struct tare_profiler tare_profiler;

TARE_API tare_status tare_profiler_open(tare_profiler **out, const tare_profiler_options *options);
TARE_API void tare_profiler_close(tare_profiler *profiler);
/* "NAME=value", …, NULL. A program that gets these is sampled, with all that it starts. */
TARE_API const char *const *tare_profiler_environment(const tare_profiler *profiler);
/* Starts the clock, and a thread that collects the samples. */
TARE_API tare_status tare_profiler_start(tare_profiler *profiler);
/* `cpu_s` is the programs' CPU time. With NaN it is that of the children that were waited for
 * meanwhile, and of this process if it was sampled. */
TARE_API tare_status tare_profiler_finish(tare_profile **out, tare_profiler *profiler,
                                          double cpu_s);

/* Reads what torch.profiler exported, gzipped or not; "-" is standard input. With a GPU's kernels
 * in it, the times are the GPU's. `name` defaults to the path. See docs/measure/traces.md. */
TARE_API tare_status tare_profile_read_trace(tare_profile **out, const char *path,
                                             const char *name);
/* A Run with a comparison of the step's time, and one for each of the top kernels or operators.
 * Both must be of traces that have steps. */
TARE_API tare_status tare_compare_traces(tare_run **out, const tare_profile *baseline,
                                         const tare_profile *candidate);

typedef struct tare_profiled_function {
    const char *name;          /* in brackets if it is no function, such as "[kernel]" */
    const char *kind;          /* "native", "python", "operator", "kernel" or "other" */
    const char *file;          /* Python's source, or the library; or NULL */
    size_t line, busiest_line; /* where it begins, and where most of its time goes; or 0 */
    double self_s, total_s;    /* over all threads; the second includes what it calls */
} tare_profiled_function;

/* By falling self time. NULL past the last. */
TARE_API const tare_profiled_function *tare_profile_function_at(const tare_profile *profile,
                                                                size_t index);

/* Adds a Point for the whole and one for each of the top functions, and the profile's warnings. */
TARE_API tare_status tare_run_add_profile(tare_run *run, const tare_profile *profile);

/* Release the text of each of these with tare_free. The page is tare_report_html's. */
TARE_API tare_status tare_report_profile(char **out, const tare_profile *profile,
                                         const tare_report_options *options);
/* The JSON of a Run that the profile was added to, with all of its `functions` and any
 * diagnosis. */
TARE_API tare_status tare_profile_to_json(char **out, const tare_profile *profile,
                                          const tare_run *run);
/* A line for each stack, with its microseconds. */
TARE_API tare_status tare_profile_to_folded(char **out, const tare_profile *profile);
TARE_API tare_status tare_profile_to_speedscope(char **out, const tare_profile *profile);

TARE_END_DECLS

#endif
