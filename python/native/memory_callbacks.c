#include "memory_callbacks.h"

/* What the polling thread misses only loosens a bound, so its errors are dropped. */
static int keep_error(python_job *job)
{
    if (PyErr_Occurred() && pthread_equal(job->thread, pthread_self()))
        PyErr_Fetch(&job->error_type, &job->error, &job->traceback);
    PyErr_Clear();
    return -1;
}

int call_python(python_job *job, PyObject *callable, size_t size)
{
    PyGILState_STATE state = PyGILState_Ensure();
    PyObject *result = job->error_type ? NULL
                       : size          ? PyObject_CallFunction(callable, "n", (Py_ssize_t)size)
                                       : PyObject_CallNoArgs(callable);
    int code = !result ? keep_error(job) : result == Py_None ? 0 : (int)PyLong_AsLong(result);

    Py_XDECREF(result);
    PyGILState_Release(state);
    return code;
}

int call_sync(void *context)
{
    python_job *job = context;

    return call_python(job, job->sync, 0);
}

int call_release(void *context)
{
    python_job *job = context;

    return call_python(job, job->release, 0);
}

const char *call_explain(void *context, const char *pool, double growth_bytes)
{
    python_job *job = context;
    PyGILState_STATE state = PyGILState_Ensure();

    Py_CLEAR(job->explanation);
    if (!job->error_type)
        job->explanation = PyObject_CallFunction(job->explain, "sd", pool, growth_bytes);

    const char *text = job->explanation ? PyBytes_AsString(job->explanation) : NULL;
    if (!text)
        keep_error(job);
    PyGILState_Release(state);
    return text;
}

static int reset_gauge(void *context)
{
    const python_gauge *gauge = context;

    return call_python(gauge->job, gauge->reset, 0);
}

static int read_gauge(void *context, tare_memory_reading *out)
{
    const python_gauge *gauge = context;
    PyGILState_STATE state = PyGILState_Ensure();
    PyObject *result = gauge->job->error_type ? NULL : PyObject_CallNoArgs(gauge->read);
    bool read = result && PyArg_ParseTuple(result, "ddd", &out->used_bytes, &out->peak_bytes,
                                           &out->free_bytes);
    int code = read ? 0 : keep_error(gauge->job);

    Py_XDECREF(result);
    PyGILState_Release(state);
    return code;
}

bool begin_job(python_job *job, PyObject *gauges)
{
    job->thread = pthread_self();
    job->gauge_count = (size_t)PyTuple_Size(gauges); /* libtare refuses too many */
    for (size_t i = 0; i < job->gauge_count && i < TARE_MOST_MEMORY_GAUGES; i++) {
        tare_memory_gauge *gauge = &job->gauges[i];
        python_gauge *callables = &job->callables[i];

        *gauge = (tare_memory_gauge)TARE_MEMORY_GAUGE_INIT(NULL, read_gauge, callables);
        if (!PyArg_ParseTuple(PyTuple_GetItem(gauges, (Py_ssize_t)i), "ssOOz", &gauge->name,
                              &gauge->source, &callables->read, &callables->reset, &gauge->part_of))
            return false;
        callables->job = job;
        gauge->reset_peak = callables->reset == Py_None ? NULL : reset_gauge;
        gauge->may_poll = true;
    }
    return true;
}

bool end_job(python_job *job, tare_status status)
{
    Py_CLEAR(job->explanation);
    if (job->error_type)
        PyErr_Restore(job->error_type, job->error, job->traceback);
    else if (status != TARE_OK)
        raise_status(status);
    return !PyErr_Occurred();
}
