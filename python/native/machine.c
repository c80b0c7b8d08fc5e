#include "support.h"

static PyObject *measure_machine(PyObject *Py_UNUSED(module), PyObject *argument)
{
    tare_machine_options options = {.size = sizeof options, .progress = progress_unless_signal};
    tare_run *run;
    if (!PyArg_Parse(argument, "d", &options.max_time_s))
        return NULL;

    tare_status status = tare_run_new(&run);
    if (status == TARE_OK)
        WITHOUT_GIL(status = tare_measure_machine(run, &options));
    return take_run(status, run);
}

static PyObject *advise(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    tare_advice out = TARE_ADVICE_INIT;
    tare_run *machine = NULL;
    const char *device;
    tare_status status;
    if (!PyArg_ParseTuple(arguments, "z|O&", &device, read_run, &machine))
        return NULL;

    WITHOUT_GIL(status = tare_advise(&out, device, machine));
    tare_run_free(machine);
    if (status != TARE_OK)
        return raise_status(status);
    return Py_BuildValue("sssnd{ss ss ss}", out.device, out.platform, out.precision, out.tile_size,
                         out.critical_batch_size, "precision", out.precision_basis, "tile_size",
                         out.tile_size_basis, "critical_batch_size", out.critical_batch_size_basis);
}

/* The shape is the bytes of its sides, as size_t. */
static PyObject *pad_shape(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    PyObject *shape;
    Py_ssize_t tile_size;
    double max_growth, growth;
    if (!PyArg_ParseTuple(arguments, "Ynd", &shape, &tile_size, &max_growth))
        return NULL;

    tare_status status =
        tare_pad_shape(&growth, (size_t *)PyByteArray_AsString(shape),
                       (size_t)PyByteArray_Size(shape) / sizeof(size_t), tile_size, max_growth);
    return status == TARE_OK ? PyFloat_FromDouble(growth) : raise_status(status);
}

PyMethodDef machine_methods[] = {
    {"measure_machine", measure_machine, METH_O, NULL},
    {"advise", advise, METH_VARARGS, NULL},
    {"pad_shape", pad_shape, METH_VARARGS, NULL},
    {0},
};
