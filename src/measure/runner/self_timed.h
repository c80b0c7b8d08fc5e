/* Recognising a benchmark harness that was given as a plain command. It runs each benchmark for a
 * set time, so slower code only does fewer iterations, and may even end sooner. */
#ifndef TARE_MEASURE_RUNNER_SELF_TIMED_H
#define TARE_MEASURE_RUNNER_SELF_TIMED_H

#include <tare/base.h>

#define TARE_SELF_TIMED_ADVICE                                                                    \
    "a benchmark harness sets its own running time, which says nothing of its code's speed. Use " \
    "--suite to judge each benchmark"

/* From its flags, and from what it wrote to standard error. */
bool tare_is_self_timed(const char *line, const char *messages);

/* For a program whose messages were not seen: whether its executable has Google Benchmark. */
bool tare_may_be_self_timed(const char *line, const char *directory);

#endif
