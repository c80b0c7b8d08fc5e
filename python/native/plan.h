/* A chain crosses as JSON, a plan is a capsule, and statistics are a bytearray with the struct. */
#ifndef NATIVE_PLAN_H
#define NATIVE_PLAN_H

#include "support.h"

/* Converters for "O&". A chain must be the last argument, or a later failure would leak it. */
int read_chain(PyObject *object, void *out);
int read_statistics(PyObject *object, void *out);

/* Releases the chain, and raises if `status` is a failure. */
PyObject *take_chain(tare_status status, tare_chain *chain);

/* NULL, with an exception, for anything but a plan. */
const tare_plan *plan_of(PyObject *capsule);

#endif
