/* A thing being timed, as the sampling loops see it. Functions and commands each embed one. */
#ifndef TARE_MEASURE_RUNNER_SUBJECT_H
#define TARE_MEASURE_RUNNER_SUBJECT_H

#include "core/base/array.h"
#include "measure/runner/session.h"

typedef struct tare_timing {
    double time_s;
    double cpu_s; /* NaN for a subject without a CPU clock */
    /* If one thread did all the work: */
    bool knows_wait, never_blocked;
    double cpu_wait_s; /* the part of `time_s` that it waited for a CPU */
} tare_timing;

/* Waiting for a CPU says how busy the machine is, and nothing of the work. It is left out of both
 * sides or of neither, so that the correction cannot show as a difference. */
double tare_time_less_wait_s(tare_timing own, tare_timing other);

/* A further metric to compare. The subjects of one comparison have the same ones. */
typedef struct tare_subject_metric {
    tare_command_metric asked;
    double latest;
    double least_judged; /* unless it is gated, smaller values get no verdict */
} tare_subject_metric;

typedef struct tare_subject tare_subject;

typedef struct tare_subject_ops {
    tare_status (*sample)(tare_timing *out, tare_subject *subject);
    /* Adds to the Point whatever is known beyond `time`. There is at least one sample. */
    tare_status (*describe)(tare_subject *subject);
    /* Optional: called on the baseline before each round of a comparison. */
    void (*begin_round)(tare_subject *baseline);
    /* Optional: whether a difference in CPU time implies one in wall time. */
    bool (*cpu_decides)(const tare_subject *baseline, const tare_subject *candidate);
    /* For subjects that run together. The first sets the `latest` of those in `order`. The second
     * runs one alone, and is no sample of its time. */
    tare_status (*sample_together)(tare_subject *const *subjects, const size_t *order,
                                   size_t count);
    tare_status (*run_apart)(tare_timing *out, tare_subject *subject);
} tare_subject_ops;

struct tare_subject {
    const tare_subject_ops *ops;
    tare_session *session;
    tare_point *point;
    tare_timing latest; /* in a comparison, from its latest round */
    tare_subject_metric *metrics;
    size_t metric_count;
    tare_doubles times_s;
    double total_s;
    bool may_overlap;      /* its threads or processes may work and wait at the same time */
    bool is_self_timed;    /* see self_timed.h */
    size_t failed_samples; /* kept because the user said to ignore failures */
    double rank;           /* 0 unless it was ranked */
    double difference; /* from the baseline, as a fraction, if one was shown in the typical pair */
};

/* Adds the subject's Point. A name that the Run already has gets a number, to stay an identity.
 * `tags` is key, value, …, NULL, or is NULL. */
tare_status tare_subject_open(tare_subject *subject, const tare_subject_ops *ops,
                              tare_session *session, const char *name, const char *scenario,
                              const char *const *tags);

const char *tare_subject_name(const tare_subject *subject);
bool tare_subject_has_metric(const tare_subject *subject, const char *name);

/* Takes a sample and keeps it. */
tare_status tare_subject_sample(tare_timing *out, tare_subject *subject);

/* Keeps one that was taken in another way. */
tare_status tare_subject_keep(tare_subject *subject, tare_timing timing);

/* Marks the Point as failed with the latest error, if `status` is the workload's failure. */
tare_status tare_subject_note_failure(tare_subject *subject, tare_status status);

/* Says that the precision asked for was not reached. */
tare_status tare_subject_warn_imprecise(tare_subject *subject);

/* Writes what was measured to the Point and releases the samples. `status` is how the measurement
 * ended, and is returned unless it is TARE_OK and this fails. Accepts a zeroed subject. */
tare_status tare_subject_close(tare_subject *subject, tare_status status);

#endif
