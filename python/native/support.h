/* What the parts of the extension share. The extension only converts: logic lives in libtare, and
 * the public Python API in the package. */
#ifndef NATIVE_SUPPORT_H
#define NATIVE_SUPPORT_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <tare/tare.h>

extern PyObject *unavailable_error, *device_error;
/* Differs in the child of a fork, where a device's handles from the parent must be left alone. */
extern unsigned fork_count;
extern PyMethodDef statistics_methods[], run_methods[], call_methods[], command_methods[],
    pipeline_methods[], timer_methods[], read_methods[], store_methods[], change_methods[],
    rank_methods[], check_methods[], monitor_methods[], gpu_methods[], machine_methods[],
    memory_methods[], watch_methods[], quant_methods[], damage_methods[], plan_methods[],
    recompute_methods[], executor_methods[], checkpoint_statistics_methods[], suite_methods[],
    bisect_methods[], profile_methods[];

/* Raises what `status` stands for, unless a callback has raised already. Returns NULL. */
PyObject *raise_status(tare_status status);

PyObject *none_or_raise(tare_status status);

#define WITHOUT_GIL(statement)                        \
    do {                                              \
        PyThreadState *thread_ = PyEval_SaveThread(); \
        statement;                                    \
        PyEval_RestoreThread(thread_);                \
    } while (0)

/* For a callback without the GIL. An exception from a signal's handler stays set. */
bool no_signal_raised(void *context);
tare_progress_fn progress_unless_signal;

/* Each releases its argument, and raises if `status` is a failure. A Run becomes its JSON. */
PyObject *take_text(tare_status status, char *text);
PyObject *take_views(tare_status status, char *json, char *text, char *html);
PyObject *take_run(tare_status status, tare_run *run);

/* A converter for "O&", from JSON. It must be the last argument, or a later failure would leak
 * the Run. */
int read_run(PyObject *object, void *out);

/* Arrays cross as bytes, since the stable ABI of Python 3.10 has no buffer protocol. */
typedef struct doubles {
    const double *values; /* borrowed from the bytes; NULL for None */
    size_t count;
} doubles;

/* Converters for "O&". An address is an int or None. */
int read_doubles(PyObject *object, void *out);
int read_address(PyObject *object, void *out);

/* A converter for "O&" to a tare_event_source, from a device's name or from (name, model, the
 * cache's size, events). The object must outlive a clock that is opened from it. */
int read_device(PyObject *object, void *out);
tare_status open_clock(tare_clock **out, const tare_event_source *device, void *stream);

/* A list of str or bytes as words that end in NULL, which it must outlive. Release the array with
 * PyMem_Free. */
const char **words_of(PyObject *list);

/* None for NULL. */
PyObject *bytes_of(const double *values, size_t count);
/* The list of `convert(source, 0)`, `convert(source, 1)`... until one gives None. */
PyObject *list_of(PyObject *(*convert)(const void *source, size_t index), const void *source);
/* (estimate, lower, upper, confidence) */
PyObject *tuple_of(tare_interval interval);

#endif
