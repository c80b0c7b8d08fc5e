/* Running a suite of benchmarks, and comparing two versions of one. A suite is a program that calls
 * tare_serve, one of Google Benchmark, or pytest. See docs/measure/suites.md and adapters.md. */
#ifndef TARE_SUITE_H
#define TARE_SUITE_H

#include <tare/measure.h>

TARE_BEGIN_DECLS

typedef struct tare_suite {
    size_t size;
    const char *command;            /* a command line; FILE.py stands for python3 -m tare FILE.py */
    const char *name;               /* default: the command line */
    const char *directory;          /* to run it in; default the caller's */
    const char *const *environment; /* as for a tare_command */
    /* It is any command that prints results in a format of <tare/read.h>, and is run whole. */
    bool prints_results;
} tare_suite;
#define TARE_SUITE_INIT(command)                             \
    {                                                        \
        sizeof(tare_suite), command, NULL, NULL, NULL, false \
    }

typedef struct tare_suite_options {
    size_t size;
    /* NULL, or patterns that end in NULL. A benchmark runs if one matches whole parts of its path,
     * which is such as "deflate/level=6/size=1024". * stands for any text. */
    const char *const *filters;
    double timeout_s; /* for a start, a fixture or one call; default 60, but none for results */
    bool show_output; /* pass what workers print to standard error */
    bool strict;      /* an inconclusive result leaves the gate undecided */
} tare_suite_options;
#define TARE_SUITE_OPTIONS_INIT                           \
    {                                                     \
        sizeof(tare_suite_options), NULL, 0, false, false \
    }

/* The path of each benchmark, on a line of its own. Release it with tare_free. */
TARE_API tare_status tare_list_suite(char **out, const tare_suite *suite,
                                     const tare_suite_options *options);

/* Adds a Point for each benchmark, and one with a `scaling_exponent` for each sweep over sizes. A
 * benchmark that fails, crashes or hangs has a Point that says so, and does not fail this call.
 * `sampling` applies to each benchmark. */
TARE_API tare_status tare_measure_suite(tare_run *run, const tare_suite *suite,
                                        const tare_suite_options *options,
                                        const tare_measure_options *sampling);

/* Adds comparisons like those of tare_check, and the candidate's Points. `sampling` applies to the
 * whole: a sample is a round of fresh workers, and the threshold is `fail_above`, or else 1%. */
TARE_API tare_status tare_compare_suites(tare_run *run, const tare_suite *baseline,
                                         const tare_suite *candidate,
                                         const tare_suite_options *options,
                                         const tare_measure_options *sampling);

TARE_END_DECLS

#endif
