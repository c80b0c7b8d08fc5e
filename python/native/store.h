/* Each call opens the store afresh, so that a Store can cross threads, forks and pickles. Other
 * threads run while the store is waited for. */
#ifndef NATIVE_STORE_H
#define NATIVE_STORE_H

#include "support.h"

/* Opens the store at `path` as `store`, and sets `status` from `call` if that worked. */
#define WITH_STORE(path, call)                          \
    do {                                                \
        PyThreadState *thread = PyEval_SaveThread();    \
        status = tare_store_open(&store, (path), NULL); \
        if (status == TARE_OK)                          \
            status = (call);                            \
        PyEval_RestoreThread(thread);                   \
    } while (0)

/* The Runs' ids. Releases the store and the listing, and raises if `status` is a failure. */
PyObject *take_ids(tare_status status, tare_store *store, tare_listing *listing);

PyObject *store_find(PyObject *module, PyObject *arguments);
PyObject *store_load(PyObject *module, PyObject *arguments);
PyObject *store_load_baseline(PyObject *module, PyObject *arguments);
PyObject *store_baselines(PyObject *module, PyObject *arguments);
PyObject *store_aliases(PyObject *module, PyObject *arguments);
PyObject *store_list(PyObject *module, PyObject *arguments);
PyObject *store_trend(PyObject *module, PyObject *arguments);
PyObject *store_export(PyObject *module, PyObject *arguments);

#endif
