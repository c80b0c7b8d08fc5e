/* A function as a subject: its warm-up, its batch length and the harness's share of its time. */
#ifndef TARE_MEASURE_RUNNER_FUNCTION_SUBJECT_H
#define TARE_MEASURE_RUNNER_FUNCTION_SUBJECT_H

#include "measure/runner/batch.h"
#include "measure/runner/device_timer.h"
#include "measure/runner/subject.h"

/* What is known of the clock, measured once for all the functions of a session. */
typedef struct tare_calibration {
    double resolution_s;
    tare_harness_cost cost;   /* zero on a device */
    tare_device_timer *timer; /* NULL on the host */
} tare_calibration;

/* What a function's samples on a device showed besides their time: sums, and counts of samples. */
typedef struct tare_kernel_notes {
    double launch_s, stray_s;
    size_t launch_bound, wrong_stream, voided, throttled;
    const char *throttled_by;
} tare_kernel_notes;

typedef struct tare_function_subject {
    tare_subject subject;
    tare_function function;
    const tare_calibration *calibration;
    size_t calls;        /* in one sample */
    double first_call_s; /* NaN without a warm-up */
    bool removes_harness_cost, removes_preemption;
    size_t preempted_samples;
    tare_kernel_notes kernel;
} tare_function_subject;

/* Close it with tare_subject_close, even after a failure. */
tare_status tare_function_subject_open(tare_function_subject *self, tare_session *session,
                                       const tare_calibration *calibration,
                                       const tare_function *function);

/* Calls the function until its time stops falling or `budget_s` is spent, and sizes the batch. */
tare_status tare_function_warm_up(tare_function_subject *self, double budget_s);

/* Batches as many calls as the other side of a comparison does, if that is near its own number. */
void tare_function_take_calls(tare_function_subject *self, size_t calls);

/* After their comparison. See explainer.h. */
tare_status tare_explain_functions(tare_function_subject *functions, size_t count);

#endif
