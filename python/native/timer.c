/* A timer is a capsule. */
#include "support.h"

static const char capsule_name[] = "tare.timer";

typedef struct guarded_timer {
    tare_timer *timer;
    tare_clock *clock;   /* only for a framework's events */
    PyObject *arguments; /* which hold those */
    bool waiting;        /* in stop, without the GIL */
    unsigned fork_count;
} guarded_timer;

static bool is_parent_s_device(const guarded_timer *self)
{
    return self->fork_count != fork_count && strcmp(tare_timer_device(self->timer), "cpu") != 0;
}

static void close_timer(guarded_timer *self)
{
    tare_timer_close(self->timer);
    tare_clock_close(self->clock);
    Py_DECREF(self->arguments);
}

static void destroy(PyObject *capsule)
{
    guarded_timer *self = PyCapsule_GetPointer(capsule, capsule_name);

    if (!self->waiting && !is_parent_s_device(self))
        close_timer(self);
    PyMem_Free(self);
}

/* A converter for "O&". */
static int read_timer(PyObject *capsule, void *out)
{
    guarded_timer *self = PyCapsule_GetPointer(capsule, capsule_name);

    if (self && self->waiting)
        PyErr_SetString(PyExc_RuntimeError, "another thread is stopping this timer");
    else if (self && is_parent_s_device(self))
        PyErr_SetString(PyExc_RuntimeError,
                        "a device's timer cannot be used in the child of a fork");
    *(guarded_timer **)out = self;
    return !PyErr_Occurred();
}

static PyObject *open_timer(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    tare_timer_options options = {.size = sizeof options, .keep_waiting = no_signal_raised};
    tare_event_source device;
    if (!PyArg_ParseTuple(arguments, "O&O&nn", read_device, &device, read_address, &options.stream,
                          &options.max_pending, &options.trace_length))
        return NULL;

    guarded_timer *self = PyMem_Calloc(1, sizeof *self);
    if (!self)
        return PyErr_NoMemory();
    self->fork_count = fork_count;
    self->arguments = Py_NewRef(arguments);
    tare_status status =
        device.context ? open_clock(&self->clock, &device, options.stream) : TARE_OK;
    options.clock = self->clock;
    options.device = self->clock ? NULL : device.device;
    options.stream = self->clock ? NULL : options.stream;
    if (status == TARE_OK)
        WITHOUT_GIL(status = tare_timer_open(&self->timer, &options));

    PyObject *capsule =
        status == TARE_OK ? PyCapsule_New(self, capsule_name, destroy) : raise_status(status);
    if (!capsule) {
        close_timer(self);
        PyMem_Free(self);
    }
    return capsule;
}

static PyObject *best_device(PyObject *Py_UNUSED(module), PyObject *address)
{
    tare_clock *clock;
    void *stream;
    if (!read_address(address, &stream))
        return NULL;

    tare_status status;
    WITHOUT_GIL(status = tare_clock_open(&clock, "auto", stream));

    PyObject *name =
        status == TARE_OK ? PyUnicode_FromString(tare_clock_device(clock)) : raise_status(status);
    tare_clock_close(clock);
    return name;
}

static PyObject *timer_device(PyObject *Py_UNUSED(module), PyObject *capsule)
{
    guarded_timer *self;

    return read_timer(capsule, &self) ? PyUnicode_FromString(tare_timer_device(self->timer)) : NULL;
}

static PyObject *start_timer(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    guarded_timer *self;
    void *stream;

    if (!PyArg_ParseTuple(arguments, "O&O&", read_timer, &self, read_address, &stream))
        return NULL;
    return none_or_raise(tare_timer_start(self->timer, stream));
}

static PyObject *checkpoint_timer(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    guarded_timer *self;
    const char *name;
    void *stream;

    if (!PyArg_ParseTuple(arguments, "O&sO&", read_timer, &self, &name, read_address, &stream))
        return NULL;
    return none_or_raise(tare_timer_checkpoint(self->timer, name, stream));
}

static PyObject *stop_timer(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    guarded_timer *self;
    const char *name;
    void *stream;
    double elapsed_s;
    if (!PyArg_ParseTuple(arguments, "O&zO&", read_timer, &self, &name, read_address, &stream))
        return NULL;

    self->waiting = true;
    tare_status status;
    WITHOUT_GIL(status = tare_timer_stop(&elapsed_s, self->timer, name, stream));
    self->waiting = false;
    return status == TARE_OK ? PyFloat_FromDouble(elapsed_s) : raise_status(status);
}

static PyObject *timer_intervals(PyObject *Py_UNUSED(module), PyObject *capsule)
{
    guarded_timer *self;
    const tare_timer_interval *interval;
    PyObject *rows = read_timer(capsule, &self) ? PyList_New(0) : NULL;

    for (size_t i = 0; rows && (interval = tare_timer_interval_at(self->timer, i)); i++) {
        PyObject *row = Py_BuildValue("sdn", interval->name, interval->total_s, interval->count);
        if (!row || PyList_Append(rows, row) < 0)
            Py_CLEAR(rows);
        Py_XDECREF(row);
    }
    return rows;
}

static PyObject *timer_to_trace(PyObject *Py_UNUSED(module), PyObject *capsule)
{
    guarded_timer *self;
    char *trace;
    if (!read_timer(capsule, &self))
        return NULL;

    tare_status status = tare_timer_to_trace(&trace, self->timer);
    return take_text(status, trace);
}

static PyObject *timer_to_run(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    guarded_timer *self;
    const char *name;
    tare_run *run;
    if (!PyArg_ParseTuple(arguments, "O&s", read_timer, &self, &name))
        return NULL;

    tare_status status = tare_run_new(&run);
    if (status == TARE_OK)
        status = tare_timer_add_point(NULL, self->timer, run, name);
    return take_run(status, run);
}

static PyObject *timers_enabled(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(arguments))
{
    return PyBool_FromLong(tare_timers_enabled());
}

static PyObject *set_timers_enabled(PyObject *Py_UNUSED(module), PyObject *enabled)
{
    tare_timers_set_enabled(enabled == Py_True);
    return Py_NewRef(Py_None);
}

PyMethodDef timer_methods[] = {
    {"open_timer", open_timer, METH_VARARGS, NULL},
    {"best_device", best_device, METH_O, NULL},
    {"timer_device", timer_device, METH_O, NULL},
    {"start_timer", start_timer, METH_VARARGS, NULL},
    {"checkpoint_timer", checkpoint_timer, METH_VARARGS, NULL},
    {"stop_timer", stop_timer, METH_VARARGS, NULL},
    {"timer_intervals", timer_intervals, METH_O, NULL},
    {"timer_to_trace", timer_to_trace, METH_O, NULL},
    {"timer_to_run", timer_to_run, METH_VARARGS, NULL},
    {"timers_enabled", timers_enabled, METH_NOARGS, NULL},
    {"set_timers_enabled", set_timers_enabled, METH_O, NULL},
    {0},
};
