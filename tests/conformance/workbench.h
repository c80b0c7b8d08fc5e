/* What the conformance suite needs in order to give a clock something to time. */
#ifndef TESTS_WORKBENCH_H
#define TESTS_WORKBENCH_H

#include <tare/tare.h>

typedef struct workbench {
    const char *name;
    tare_status (*open)(tare_clock **out);
    /* Queues work of roughly that length in a stream, where NULL is the clock's own. Returns its
     * number, by which `length_s` gives a time that it certainly took, once it is done. */
    size_t (*work)(void *stream, double seconds);
    double (*length_s)(size_t work);
    /* NULL on the host: */
    void *(*new_stream)(void);
    void (*finish)(void);

    size_t many_checkpoints; /* as many as it gets through in a second or so */
    bool sees_other_streams;
    int (*run_own_tests)(void); /* optional */
} workbench;

extern const workbench host_workbench, custom_workbench, cuda_workbench, opencl_workbench;

/* The one under test, and its clock. */
extern const workbench *bench;
extern tare_clock *bench_clock;

double now_s(void);
void sleep_s(double seconds);

/* Each returns the number of failures. */
int run_timer_tests(void);
int run_kernel_tests(void);

#endif
