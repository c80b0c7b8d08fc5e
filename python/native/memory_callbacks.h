/* Python callables as the callbacks of a memory analysis or a batch-size search. libtare runs
 * without the GIL, since a thread of its own may have to read a gauge. */
#ifndef NATIVE_MEMORY_CALLBACKS_H
#define NATIVE_MEMORY_CALLBACKS_H

#include <pthread.h>

#include "support.h"

typedef struct python_job python_job;

typedef struct python_gauge {
    python_job *job;
    PyObject *read, *reset;
} python_gauge;

/* The callables are borrowed. Each returns None, or the code for libtare. */
struct python_job {
    PyObject *body, *prepare, *sync, *release;
    PyObject *explain, *explanation; /* the first returns bytes, and the second owns the latest */
    tare_memory_gauge gauges[TARE_MOST_MEMORY_GAUGES];
    python_gauge callables[TARE_MOST_MEMORY_GAUGES];
    size_t gauge_count;
    pthread_t thread;
    PyObject *error_type, *error, *traceback; /* the first exception; nothing is called after it */
};

/* From a tuple of (name, source, read, reset or None). `read` gives (used, peak, free). */
bool begin_job(python_job *job, PyObject *gauges);
/* Raises what a callable raised, and returns false; or else for a failed `status`. */
bool end_job(python_job *job, tare_status status);

/* `size` is passed on unless it is 0. */
int call_python(python_job *job, PyObject *callable, size_t size);
tare_callback call_sync, call_release;
const char *call_explain(void *context, const char *pool, double growth_bytes);

/* Each is (text, code, pool, bytes). */
PyObject *suggestions_of(const tare_memory_analysis *analysis);

#endif
