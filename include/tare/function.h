/* Timing functions in this process. */
#ifndef TARE_FUNCTION_H
#define TARE_FUNCTION_H

#include <tare/measure.h>

TARE_BEGIN_DECLS

/* Returns 0, or anything else to end the measurement with TARE_ERR_WORKLOAD. */
typedef int tare_callback(void *context);

typedef struct tare_function {
    size_t size;
    const char *name;
    tare_callback *body;
    void *context; /* passed to every callback */
    /* Untimed, around every call of the body. With either, calls are timed singly. */
    tare_callback *setup, *teardown;
    /* Waits for work that the body only queued. Timed, at the end of each batch of calls; but
     * untimed on a device's clock, which needs no such help. */
    tare_callback *sync;
    double items, bytes;     /* handled by one call; these give rates per second */
    const char *scenario;    /* default "function" */
    size_t calls_per_sample; /* by default, enough for the clock to time well */
} tare_function;
#define TARE_FUNCTION_INIT(name, body, context)                                     \
    {                                                                               \
        sizeof(tare_function), name, body, context, NULL, NULL, NULL, 0, 0, NULL, 0 \
    }

/* Adds a Point with `time` per call and `first_call_time`. */
TARE_API tare_status tare_measure_function(tare_run *run, const tare_function *function,
                                           const tare_measure_options *options);

/* Adds a Point for each function, and a comparison of each later one with the first. */
TARE_API tare_status tare_compare_functions(tare_run *run, const tare_function *functions,
                                            size_t count, const tare_measure_options *options);

/* Makes the compiler compute a variable, and then forget what it holds. Use it on a result that
 * would otherwise be dead, and on an input that would otherwise be a constant. */
#define TARE_KEEP(variable) __asm__ volatile("" : "+m"(variable) : : "memory")

TARE_END_DECLS

#endif
