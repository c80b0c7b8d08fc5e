/* Waiting for the work behind a result, at almost no cost when there is none. */
#ifndef NATIVE_WAITER_H
#define NATIVE_WAITER_H

#include "support.h"

/* The search for arrays is timed with the call, so it gives up on a container that begins with
 * this many parts that hold none. */
enum {
    MOST_IDLE_PARTS = 32
};

/* The objects are borrowed. */
typedef struct waiter {
    PyObject *wait; /* called with a result; or None */
    /* None to call it for every result. Otherwise the set of types that never stand for queued
     * work, and `wait` returns whether it must be called even for those. */
    PyObject *inert_types;
    unsigned skips_left;
} waiter;

/* A converter for "O&", from the pair (wait, inert_types). */
int read_waiter(PyObject *pair, void *out);

/* Returns 0, or -1 with an exception set. */
int wait_for(waiter *self, PyObject *result);

#endif
