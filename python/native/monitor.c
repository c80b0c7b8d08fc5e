/* A monitor is a capsule. Resources go by their names. */
#include "monitor.h"

static const char capsule_name[] = "tare.monitor";

int read_monitor_options(PyObject *tuple, void *out)
{
    tare_monitor_options *options = out;
    int scope, gpus;

    *options = (tare_monitor_options)TARE_MONITOR_OPTIONS_INIT;
    if (!PyArg_ParseTuple(tuple, "iidnpz", &options->pid, &scope, &options->interval_s,
                          &options->max_samples, &gpus, &options->visible_devices))
        return 0;
    options->scope = (tare_scope)scope;
    options->gpus = gpus;
    return 1;
}

/* A converter for "O&". A watch stands for its monitor. */
static int read_monitor(PyObject *capsule, void *out)
{
    *(tare_monitor **)out = PyCapsule_IsValid(capsule, WATCH_CAPSULE)
                                ? tare_watch_monitor(PyCapsule_GetPointer(capsule, WATCH_CAPSULE))
                                : PyCapsule_GetPointer(capsule, capsule_name);
    return !PyErr_Occurred();
}

static void destroy(PyObject *capsule)
{
    tare_monitor_close(PyCapsule_GetPointer(capsule, capsule_name));
}

static PyObject *open_monitor(PyObject *Py_UNUSED(module), PyObject *argument)
{
    tare_monitor_options options;
    tare_monitor *monitor;
    tare_status status;
    if (!read_monitor_options(argument, &options))
        return NULL;

    WITHOUT_GIL(status = tare_monitor_open(&monitor, &options));
    PyObject *capsule =
        status == TARE_OK ? PyCapsule_New(monitor, capsule_name, destroy) : raise_status(status);
    if (!capsule)
        tare_monitor_close(monitor);
    return capsule;
}

static PyObject *drive(PyObject *capsule, tare_status (*step)(tare_monitor *))
{
    tare_monitor *monitor;
    tare_status status;
    if (!read_monitor(capsule, (void *)&monitor))
        return NULL;

    WITHOUT_GIL(status = step(monitor));
    return none_or_raise(status);
}

static PyObject *start_monitor(PyObject *Py_UNUSED(module), PyObject *capsule)
{
    return drive(capsule, tare_monitor_start);
}

static PyObject *stop_monitor(PyObject *Py_UNUSED(module), PyObject *capsule)
{
    return drive(capsule, tare_monitor_stop);
}

static PyObject *resource_name_at(const void *Py_UNUSED(source), size_t index)
{
    const tare_metric_def *def = tare_resource_def((tare_resource)index);

    return Py_BuildValue("z", def ? def->name : NULL);
}

static PyObject *resource_names(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(arguments))
{
    return list_of(resource_name_at, NULL);
}

static PyObject *supply_resource(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    tare_monitor *monitor;
    int resource;
    double value;
    if (!PyArg_ParseTuple(arguments, "O&id", read_monitor, &monitor, &resource, &value))
        return NULL;

    return none_or_raise(tare_monitor_supply(monitor, (tare_resource)resource, value));
}

static PyObject *stats_at(const void *monitor, size_t index)
{
    tare_resource_stats stats = TARE_RESOURCE_STATS_INIT;
    if (index == TARE_RESOURCE_COUNT)
        Py_RETURN_NONE;

    tare_status status = tare_monitor_stats(&stats, (tare_monitor *)monitor, (tare_resource)index);
    if (status != TARE_OK)
        return raise_status(status);
    return Py_BuildValue("dddd", stats.first, stats.latest, stats.max, stats.mean);
}

static PyObject *summarize_monitor(PyObject *Py_UNUSED(module), PyObject *capsule)
{
    tare_monitor_summary out = TARE_MONITOR_SUMMARY_INIT;
    tare_monitor *monitor;
    if (!read_monitor(capsule, (void *)&monitor))
        return NULL;

    tare_status status = tare_monitor_summarize(&out, monitor);
    if (status != TARE_OK)
        return raise_status(status);
    return Py_BuildValue("{sn sd sd sd sN sd sd sd sd sd sd}N", "samples", out.samples, "start",
                         out.start_s, "duration", out.duration_s, "peak", out.peak_memory_bytes,
                         "exact", PyBool_FromLong(out.peak_is_exact), "cpu", out.cpu_s, "read",
                         out.read_bytes, "written", out.write_bytes, "faults", out.page_faults,
                         "throttled", out.throttled_s, "energy", out.gpu_energy_j,
                         list_of(stats_at, monitor));
}

static PyObject *monitor_series(PyObject *Py_UNUSED(module), PyObject *capsule)
{
    tare_monitor *monitor;
    double *rows;
    size_t count;
    if (!read_monitor(capsule, (void *)&monitor))
        return NULL;

    tare_status status = tare_monitor_series(&rows, &count, monitor, TARE_RESOURCE_COUNT);
    PyObject *bytes = status == TARE_OK ? bytes_of(rows, count * (1 + TARE_RESOURCE_COUNT))
                                        : raise_status(status);
    tare_free(rows);
    return bytes;
}

static PyObject *monitor_to_run(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    tare_monitor *monitor;
    const char *name;
    tare_run *run;
    if (!PyArg_ParseTuple(arguments, "O&s", read_monitor, &monitor, &name))
        return NULL;

    tare_status status = tare_run_new(&run);
    if (status == TARE_OK)
        WITHOUT_GIL(status = tare_run_add_monitor(NULL, run, name, monitor));
    return take_run(status, run);
}

PyMethodDef monitor_methods[] = {
    {"resource_names", resource_names, METH_NOARGS, NULL},
    {"open_monitor", open_monitor, METH_O, NULL},
    {"start_monitor", start_monitor, METH_O, NULL},
    {"stop_monitor", stop_monitor, METH_O, NULL},
    {"supply_resource", supply_resource, METH_VARARGS, NULL},
    {"summarize_monitor", summarize_monitor, METH_O, NULL},
    {"monitor_series", monitor_series, METH_O, NULL},
    {"monitor_to_run", monitor_to_run, METH_VARARGS, NULL},
    {0},
};
