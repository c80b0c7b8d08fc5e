#include "support.h"

PyObject *unavailable_error, *device_error;
unsigned fork_count;

static PyObject *exception_for(tare_status status)
{
    switch (status) {
    case TARE_ERR_ARGUMENT:
    case TARE_ERR_FORMAT:
        return PyExc_ValueError;
    case TARE_ERR_MEMORY:
        return PyExc_MemoryError;
    case TARE_ERR_UNAVAILABLE:
        return unavailable_error;
    case TARE_ERR_DEVICE:
        return device_error;
    case TARE_ERR_NOT_FOUND:
        return PyExc_FileNotFoundError;
    case TARE_ERR_SYSTEM:
        return PyExc_OSError;
    default:
        return PyExc_RuntimeError;
    }
}

/* A message may quote a file name, which need not be UTF-8. */
static PyObject *decode(const char *text)
{
    return PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "replace");
}

PyObject *raise_status(tare_status status)
{
    PyObject *message = PyErr_Occurred() ? NULL : decode(tare_last_error());

    if (message)
        PyErr_SetObject(exception_for(status), message);
    Py_XDECREF(message);
    return NULL;
}

PyObject *take_text(tare_status status, char *text)
{
    PyObject *result = status == TARE_OK ? decode(text) : raise_status(status);

    tare_free(text);
    return result;
}

PyObject *take_views(tare_status status, char *json, char *text, char *html)
{
    char *views[] = {json, text, html};
    PyObject *result = status == TARE_OK ? PyTuple_New(3) : raise_status(status);

    for (Py_ssize_t i = 0; i < 3; i++) {
        PyObject *view = result ? decode(views[i]) : NULL;
        if (!view || PyTuple_SetItem(result, i, view) != 0)
            Py_CLEAR(result);
        tare_free(views[i]);
    }
    return result;
}

PyObject *take_run(tare_status status, tare_run *run)
{
    char *json = NULL;

    if (status == TARE_OK)
        status = tare_run_to_json(&json, run);
    tare_run_free(run);
    return take_text(status, json);
}

int read_doubles(PyObject *object, void *out)
{
    char *bytes = NULL;
    Py_ssize_t length = 0;

    if (object != Py_None && PyBytes_AsStringAndSize(object, &bytes, &length) < 0)
        return 0;
    *(doubles *)out = (doubles){(const double *)bytes, (size_t)length / sizeof(double)};
    return 1;
}

int read_address(PyObject *object, void *out)
{
    *(void **)out = object == Py_None ? NULL : PyLong_AsVoidPtr(object);
    return !PyErr_Occurred();
}

PyObject *bytes_of(const double *values, size_t count)
{
    if (!values)
        return Py_NewRef(Py_None);
    return PyBytes_FromStringAndSize((const char *)values, (Py_ssize_t)(count * sizeof *values));
}

PyObject *tuple_of(tare_interval interval)
{
    return Py_BuildValue("dddd", interval.estimate, interval.lower, interval.upper,
                         interval.confidence);
}

int read_run(PyObject *object, void *out)
{
    Py_ssize_t length;
    const char *json = PyUnicode_AsUTF8AndSize(object, &length);
    if (!json)
        return 0;

    tare_status status = tare_run_from_json(out, json, (size_t)length, "Run");
    if (status != TARE_OK)
        raise_status(status);
    return status == TARE_OK;
}

PyObject *list_of(PyObject *(*convert)(const void *source, size_t index), const void *source)
{
    PyObject *list = PyList_New(0);

    for (size_t i = 0; list; i++) {
        PyObject *item = convert(source, i);
        bool ended = item == Py_None;
        if (!item || (!ended && PyList_Append(list, item) < 0))
            Py_CLEAR(list);
        Py_XDECREF(item);
        if (ended)
            break;
    }
    return list;
}

PyObject *none_or_raise(tare_status status)
{
    return status == TARE_OK ? Py_NewRef(Py_None) : raise_status(status);
}

bool no_signal_raised(void *Py_UNUSED(context))
{
    PyGILState_STATE state = PyGILState_Ensure();
    bool go_on = PyErr_CheckSignals() == 0;

    PyGILState_Release(state);
    return go_on;
}

bool progress_unless_signal(void *context, const tare_progress *Py_UNUSED(progress))
{
    return no_signal_raised(context);
}

const char **words_of(PyObject *list)
{
    Py_ssize_t count = PyList_Size(list);
    const char **words = count < 0 ? NULL : PyMem_Calloc((size_t)count + 1, sizeof *words);

    if (!words && !PyErr_Occurred())
        PyErr_NoMemory();
    for (Py_ssize_t i = 0; words && i < count; i++) {
        PyObject *item = PyList_GetItem(list, i);
        if (!PyArg_Parse(item, PyBytes_Check(item) ? "y" : "s", &words[i])) {
            PyMem_Free((void *)words);
            return NULL;
        }
    }
    return words;
}
