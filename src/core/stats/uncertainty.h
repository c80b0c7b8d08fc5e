/* How well a value is known, and whether two values can be told apart. */
#ifndef TARE_CORE_STATS_UNCERTAINTY_H
#define TARE_CORE_STATS_UNCERTAINTY_H

#include <tare/base.h>

enum {
    TARE_AMPLE_DOF = 10000 /* beyond this, Student's t is practically normal */
};

/* A zeroed one belongs to an exact value. */
typedef struct tare_uncertainty {
    double error; /* the standard error, as far as it is known */
    double dof;   /* its degrees of freedom, if it is not 0 */
    bool partial; /* some of the noise, or all of it, is unknown */
} tare_uncertainty;

#define TARE_UNKNOWN_NOISE ((tare_uncertainty){.partial = true})

tare_uncertainty tare_uncertainty_of_mean(double stddev, size_t count);
tare_uncertainty tare_uncertainty_times(tare_uncertainty noise, double factor);

/* Of the sum or difference of two independent values. */
tare_uncertainty tare_uncertainty_apart(tare_uncertainty a, tare_uncertainty b);
/* The same at its largest, for values that may move together. */
tare_uncertainty tare_uncertainty_together(tare_uncertainty a, tare_uncertainty b);

/* The two-sided p-value of a difference, given the known noise. */
double tare_chance_of_difference(double difference, tare_uncertainty noise);

#endif
