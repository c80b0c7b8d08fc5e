/* Suites: serving Python benchmarks, and the main that drives them. */
#include <tare/main.h>

#include "callee.h"

static const char bench_kind[] = "tare.bench";

static int read_bench(PyObject *capsule, void *out)
{
    *(tare_bench **)out =
        PyCapsule_IsValid(capsule, bench_kind) ? PyCapsule_GetPointer(capsule, bench_kind) : NULL;
    if (!*(tare_bench **)out)
        PyErr_SetString(PyExc_RuntimeError, "this bench's benchmark has returned");
    else if (PyCapsule_GetContext(capsule) != PyThreadState_Get())
        PyErr_SetString(PyExc_RuntimeError, "a bench can be used only by the thread that got it");
    return !PyErr_Occurred();
}

/* The Python side records its own exceptions. Any that gets past it ends the worker. */
static void call_benchmark(tare_bench *bench, void *function)
{
    PyObject *capsule = PyCapsule_New(bench, bench_kind, NULL);
    bool is_ready = capsule && PyCapsule_SetContext(capsule, PyThreadState_Get()) == 0;
    PyObject *result = is_ready ? PyObject_CallFunctionObjArgs(function, capsule, NULL) : NULL;

    if (!result) {
        PyErr_Print();
        tare_bench_fail(bench, "it raised an exception");
    }
    if (capsule)
        PyCapsule_SetName(capsule, "tare.bench, ended");
    Py_XDECREF(result);
    Py_XDECREF(capsule);
}

static bool read_entry(tare_bench_entry *out, PyObject *triple)
{
    PyObject *axes;

    *out = (tare_bench_entry)TARE_BENCH_ENTRY_INIT(NULL, call_benchmark, NULL);
    if (PyArg_ParseTuple(triple, "sOO", &out->name, &axes, (PyObject **)&out->context))
        out->axes = words_of(axes);
    return out->axes;
}

static PyObject *serve(PyObject *Py_UNUSED(module), PyObject *list)
{
    Py_ssize_t count = PyList_Size(list), read = 0;
    tare_bench_entry *entries = count < 0 ? NULL : PyMem_Calloc((size_t)count + 1, sizeof *entries);
    if (!entries)
        return PyErr_Occurred() ? NULL : PyErr_NoMemory();

    while (read < count && read_entry(&entries[read], PyList_GetItem(list, read)))
        read++;
    PyObject *result = read == count ? none_or_raise(tare_serve(entries, (size_t)count)) : NULL;
    while (read > 0)
        PyMem_Free((void *)entries[--read].axes);
    PyMem_Free(entries);
    return result;
}

static PyObject *is_worker(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(nothing))
{
    return PyBool_FromLong(tare_is_worker());
}

static PyObject *suite_main(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    PyObject *given, *restart;
    if (!PyArg_ParseTuple(arguments, "OO", &given, &restart))
        return NULL;

    const char **argv = words_of(given), **worker = argv ? words_of(restart) : NULL;
    int status = worker ? tare_main((int)PyList_Size(given), (char **)argv, worker) : 0;
    PyMem_Free((void *)argv);
    PyMem_Free((void *)worker);
    return PyErr_Occurred() ? NULL : PyLong_FromLong(status);
}

static PyObject *bench_text(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    tare_bench *bench;
    const char *axis;

    if (!PyArg_ParseTuple(arguments, "O&s", read_bench, &bench, &axis))
        return NULL;
    return PyUnicode_FromString(tare_bench_text(bench, axis));
}

static PyObject *bench_set_amounts(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    tare_bench *bench;
    double items, bytes;

    if (!PyArg_ParseTuple(arguments, "O&dd", read_bench, &bench, &items, &bytes))
        return NULL;
    tare_bench_set_items(bench, items);
    tare_bench_set_bytes(bench, bytes);
    Py_RETURN_NONE;
}

static PyObject *bench_set_metric(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    tare_bench *bench;
    const char *name, *unit;
    double value;
    int direction;

    if (!PyArg_ParseTuple(arguments, "O&sdsi", read_bench, &bench, &name, &value, &unit,
                          &direction))
        return NULL;
    tare_bench_set_metric(bench, name, value, unit, (tare_direction)direction);
    Py_RETURN_NONE;
}

static PyObject *bench_end(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    tare_bench *bench;
    const char *reason;
    int failed;

    if (!PyArg_ParseTuple(arguments, "O&ps", read_bench, &bench, &failed, &reason))
        return NULL;
    (failed ? tare_bench_fail : tare_bench_skip)(bench, reason);
    Py_RETURN_NONE;
}

/* The body comes first, so that this serves as its context too. */
typedef struct hooked {
    callee body, setup, teardown;
} hooked;

static int set_up(void *context)
{
    return call_and_wait(&((hooked *)context)->setup);
}

/* It runs after a failure too, but not while that failure's exception is pending. */
static int tear_down(void *context)
{
    callee *teardown = &((hooked *)context)->teardown;

    enter_python(teardown->owner);
    bool has_failed = PyErr_Occurred();
    leave_python(teardown->owner);
    return has_failed ? 0 : call_and_wait(teardown);
}

static PyObject *bench_run(PyObject *Py_UNUSED(module), PyObject *arguments, PyObject *keywords)
{
    static char *names[] = {"", "", "", "", "device", "stream", "cache", "launch_gate", NULL};
    tare_measure_options options = TARE_MEASURE_OPTIONS_INIT;
    session self = {NULL};
    hooked calls = {{.owner = &self}, {.owner = &self}, {.owner = &self}};
    tare_function function = TARE_FUNCTION_INIT(NULL, call_and_wait, &calls);
    const char *device = NULL;
    int keep_preemption, launch_gate = 0;
    tare_bench *bench;
    if (!PyArg_ParseTupleAndKeywords(
            arguments, keywords, "O&(OOO)O&p|$zO&ip", names, read_bench, &bench, &calls.body.call,
            &calls.setup.call, &calls.teardown.call, read_waiter, &calls.body.result,
            &keep_preemption, &device, read_address, &options.stream, &options.cache, &launch_gate))
        return NULL;

    calls.setup.result = calls.teardown.result = (waiter){.wait = Py_None, .inert_types = Py_None};
    function.setup = calls.setup.call == Py_None ? NULL : set_up;
    function.teardown = calls.teardown.call == Py_None ? NULL : tear_down;
    function.sync = keep_preemption ? already_synchronized : NULL;
    options.launch_gate = launch_gate;
    if (device) {
        self.released = PyEval_SaveThread();
        tare_bench_use_device(bench, device, options.stream);
    }
    tare_bench_run_with(bench, &function, &options);
    enter_python(&self);
    return PyErr_Occurred() ? NULL : Py_NewRef(Py_None);
}

PyMethodDef suite_methods[] = {
    {"is_worker", is_worker, METH_NOARGS, NULL},
    {"serve", serve, METH_O, NULL},
    {"suite_main", suite_main, METH_VARARGS, NULL},
    {"bench_text", bench_text, METH_VARARGS, NULL},
    {"bench_set_amounts", bench_set_amounts, METH_VARARGS, NULL},
    {"bench_set_metric", bench_set_metric, METH_VARARGS, NULL},
    {"bench_end", bench_end, METH_VARARGS, NULL},
    {"bench_run", (PyCFunction)(void (*)(void))bench_run, METH_VARARGS | METH_KEYWORDS, NULL},
    {0},
};
