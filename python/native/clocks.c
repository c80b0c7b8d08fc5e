/* A clock from a device's name, or from an object with the methods of _torch_events.TorchEvents.
 * Callbacks take the GIL, and leave their exception set for raise_status to find. */
#include "support.h"

/* `result` is where a float or a truth goes, and `kept` where the object itself does. */
static int call(double *result, void **kept, void *events, const char *method, const char *format,
                ...)
{
    PyGILState_STATE gil = PyGILState_Ensure();
    PyObject *function = PyErr_Occurred() ? NULL : PyObject_GetAttrString(events, method);
    va_list values;

    va_start(values, format);
    PyObject *arguments = function ? Py_VaBuildValue(format, values) : NULL;
    va_end(values);
    PyObject *answer = arguments ? PyObject_CallObject(function, arguments) : NULL;
    if (answer && result)
        *result = PyFloat_AsDouble(answer);
    if (kept)
        *kept = Py_XNewRef(answer);
    Py_XDECREF(answer);
    Py_XDECREF(arguments);
    Py_XDECREF(function);

    int failed = PyErr_Occurred() != NULL;
    PyGILState_Release(gil);
    return failed;
}

static int create(void *events, void **event)
{
    return call(NULL, event, events, "create", "()");
}

static void destroy(void *Py_UNUSED(events), void *event)
{
    PyGILState_STATE gil = PyGILState_Ensure();

    Py_DECREF((PyObject *)event);
    PyGILState_Release(gil);
}

static int record(void *events, void *event, void *stream)
{
    return call(NULL, NULL, events, "record", "(OK)", event, (unsigned long long)(uintptr_t)stream);
}

static int query(void *events, void *event, bool *reached)
{
    double answer = 0;
    int failed = call(&answer, NULL, events, "query", "(O)", event);

    *reached = answer > 0;
    return failed;
}

static int wait_for(void *events, void *event)
{
    return call(NULL, NULL, events, "wait", "(O)", event ? event : Py_None);
}

static int elapsed(void *events, void *from, void *to, double *seconds)
{
    return call(seconds, NULL, events, "elapsed", "(OO)", from, to);
}

static int flush_cache(void *events, void *stream)
{
    return call(NULL, NULL, events, "flush_cache", "(K)", (unsigned long long)(uintptr_t)stream);
}

int read_device(PyObject *object, void *out)
{
    tare_event_source *source = out;

    *source = (tare_event_source){
        sizeof *source, .create = create, .destroy = destroy, .record = record,
        .query = query, .wait = wait_for, .elapsed = elapsed, .flush_cache = flush_cache};
    if (!PyTuple_Check(object))
        return PyArg_Parse(object, "z", &source->device);
    return PyArg_ParseTuple(object, "ssnO", &source->device, &source->model, &source->cache_bytes,
                            &source->context);
}

tare_status open_clock(tare_clock **out, const tare_event_source *device, void *stream)
{
    return device->context ? tare_clock_open_events(out, device, stream)
                           : tare_clock_open(out, device->device, stream);
}
