/* The GPUs are a capsule. A reading that is unavailable crosses as its reason. */
#include "memory_callbacks.h"

static const char capsule_name[] = "tare.gpus";

static void destroy(PyObject *capsule)
{
    tare_gpus_close(PyCapsule_GetPointer(capsule, capsule_name));
}

static PyObject *gpu_at(const void *gpus, size_t index)
{
    const tare_gpu *gpu = tare_gpus_at(gpus, index);

    return gpu ? Py_BuildValue("ss", gpu->name, gpu->uuid) : Py_NewRef(Py_None);
}

static PyObject *open_gpus(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(arguments))
{
    tare_gpus *gpus;
    tare_status status;

    WITHOUT_GIL(status = tare_gpus_open(&gpus, NULL));
    PyObject *capsule =
        status == TARE_OK ? PyCapsule_New(gpus, capsule_name, destroy) : raise_status(status);
    if (capsule)
        return Py_BuildValue("NN", capsule, list_of(gpu_at, gpus));
    tare_gpus_close(gpus);
    return NULL;
}

/* A reading below 0 is this process's memory. */
static PyObject *read_gpu(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    PyObject *capsule;
    Py_ssize_t index;
    int reading, pid = getpid();
    double value;
    tare_status status;
    if (!PyArg_ParseTuple(arguments, "Oni", &capsule, &index, &reading))
        return NULL;
    tare_gpus *gpus = PyCapsule_GetPointer(capsule, capsule_name);
    if (!gpus)
        return NULL;

    WITHOUT_GIL(status = reading < 0 ? tare_gpus_read_processes(&value, gpus, index, &pid, 1)
                                     : tare_gpus_read(&value, gpus, index, reading));
    if (status == TARE_ERR_UNAVAILABLE)
        return PyUnicode_FromString(tare_last_error());
    return status == TARE_OK ? PyFloat_FromDouble(value) : raise_status(status);
}

static PyObject *throttling_cause(PyObject *Py_UNUSED(module), PyObject *argument)
{
    double reading;

    if (!PyArg_Parse(argument, "d", &reading))
        return NULL;
    return Py_BuildValue("z", tare_gpu_throttling_cause(reading));
}

static PyObject *advise_on_readings(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    doubles used, shares, times;
    tare_memory_analysis *analysis;
    if (!PyArg_ParseTuple(arguments, "O&O&O&", read_doubles, &used, read_doubles, &shares,
                          read_doubles, &times))
        return NULL;

    tare_status status = tare_analyze_memory_readings(&analysis, used.values, shares.values,
                                                      times.values, used.count);
    PyObject *advice = status == TARE_OK ? suggestions_of(analysis) : raise_status(status);
    tare_memory_analysis_free(analysis);
    return advice;
}

PyMethodDef gpu_methods[] = {
    {"open_gpus", open_gpus, METH_NOARGS, NULL},
    {"read_gpu", read_gpu, METH_VARARGS, NULL},
    {"throttling_cause", throttling_cause, METH_O, NULL},
    {"advise_on_readings", advise_on_readings, METH_VARARGS, NULL},
    {0},
};
