#include "plan.h"

int read_statistics(PyObject *object, void *out)
{
    if (PyByteArray_Check(object) &&
        PyByteArray_Size(object) == sizeof(tare_checkpoint_statistics)) {
        *(void **)out = PyByteArray_AsString(object);
        return 1;
    }
    PyErr_SetString(PyExc_TypeError, "expected checkpoint statistics");
    return 0;
}

static PyObject *new_checkpoint_statistics(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(none))
{
    tare_checkpoint_statistics zero = TARE_CHECKPOINT_STATISTICS_INIT;

    return PyByteArray_FromStringAndSize((const char *)&zero, sizeof zero);
}

static PyObject *record_passes(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    tare_checkpoint_statistics *statistics;
    Py_ssize_t count;
    double seconds;
    int pass;
    if (!PyArg_ParseTuple(arguments, "O&ind", read_statistics, &statistics, &pass, &count,
                          &seconds))
        return NULL;

    return none_or_raise(
        tare_checkpoint_record_passes(statistics, (tare_pass)pass, count, seconds));
}

static PyObject *record_memory(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    tare_checkpoint_statistics *statistics;
    Py_ssize_t store_all, peak;
    if (!PyArg_ParseTuple(arguments, "O&nn", read_statistics, &statistics, &store_all, &peak))
        return NULL;

    return none_or_raise(tare_checkpoint_record_memory(statistics, store_all, peak));
}

static PyObject *record_kept(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    tare_checkpoint_statistics *statistics;
    Py_ssize_t change;
    if (!PyArg_ParseTuple(arguments, "O&n", read_statistics, &statistics, &change))
        return NULL;

    return none_or_raise(tare_checkpoint_record_kept(statistics, change));
}

static PyObject *checkpoint_ratios(PyObject *Py_UNUSED(module), PyObject *argument)
{
    const tare_checkpoint_statistics *statistics;
    if (!read_statistics(argument, &statistics))
        return NULL;

    return Py_BuildValue("{sdsdsdsd}", "average", tare_checkpoint_avg_recomputations(statistics),
                         "saved", tare_checkpoint_memory_saved_mb(statistics), "count",
                         tare_checkpoint_compute_overhead_percent(statistics), "time",
                         tare_checkpoint_time_overhead_percent(statistics));
}

static PyObject *report_checkpoint_statistics(PyObject *Py_UNUSED(module), PyObject *argument)
{
    const tare_checkpoint_statistics *statistics;
    char *text;
    if (!read_statistics(argument, &statistics))
        return NULL;

    tare_status status = tare_report_checkpoint_statistics(&text, statistics, NULL);
    return take_text(status, text);
}

static PyObject *checkpoint_statistics_to_run(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const tare_checkpoint_statistics *statistics;
    const char *name;
    tare_run *run;
    if (!PyArg_ParseTuple(arguments, "O&s", read_statistics, &statistics, &name))
        return NULL;

    tare_status status = tare_run_new(&run);
    return take_run(status == TARE_OK ? tare_run_add_checkpoint_statistics(run, name, statistics)
                                      : status,
                    run);
}

PyMethodDef checkpoint_statistics_methods[] = {
    {"new_checkpoint_statistics", new_checkpoint_statistics, METH_NOARGS, NULL},
    {"record_passes", record_passes, METH_VARARGS, NULL},
    {"record_memory", record_memory, METH_VARARGS, NULL},
    {"record_kept", record_kept, METH_VARARGS, NULL},
    {"checkpoint_ratios", checkpoint_ratios, METH_O, NULL},
    {"report_checkpoint_statistics", report_checkpoint_statistics, METH_O, NULL},
    {"checkpoint_statistics_to_run", checkpoint_statistics_to_run, METH_VARARGS, NULL},
    {0},
};
