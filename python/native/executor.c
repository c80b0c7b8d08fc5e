/* A Python object's methods as a tare_network. The object is lent for each call and never held, so
 * it can own its executor without a cycle. */
#include "plan.h"

static const char executor_name[] = "tare.executor";

typedef struct bridge {
    PyObject *network;                        /* NULL between calls */
    PyObject *error_type, *error, *traceback; /* the first exception */
    PyObject *owned;                          /* what the executor borrows */
    tare_executor *executor;
} bridge;

/* The exception is put aside, since the callbacks that clean up have yet to run. */
static int outcome_of(bridge *self, PyObject *result)
{
    Py_XDECREF(result);
    if (!PyErr_Occurred())
        return 0;
    if (!self->error_type)
        PyErr_Fetch(&self->error_type, &self->error, &self->traceback);
    PyErr_Clear();
    return -1;
}

static int call_with(bridge *self, const char *method, size_t number)
{
    return self->network ? outcome_of(self, PyObject_CallMethod(self->network, method, "n", number))
                         : 0;
}

static int forward(void *context, tare_forward_call *call)
{
    bridge *self = context;
    PyObject *sizes = PyObject_CallMethod(self->network, "forward", "niii", call->layer,
                                          call->record, call->is_repeat, call->is_last);

    if (sizes)
        PyArg_ParseTuple(sizes, "KK", &call->output_bytes, &call->saved_bytes);
    return outcome_of(self, sizes);
}

static int backward(void *context, size_t layer)
{
    return call_with(context, "backward", layer);
}

static void release(void *context, size_t layer, unsigned parts)
{
    bridge *self = context;

    if (self->network)
        outcome_of(self, PyObject_CallMethod(self->network, "release", "niii", layer,
                                             parts & TARE_PART_OUTPUT, parts & TARE_PART_TAPE,
                                             parts & TARE_PART_GRADIENT));
}

static int save_random(void *context, size_t slot)
{
    return call_with(context, "save_random", slot);
}

static int restore_random(void *context, size_t slot)
{
    return call_with(context, "restore_random", slot);
}

/* Raises what a method raised, and returns false; or else for a failed `status`. */
static bool end_call(bridge *self, tare_status status)
{
    if (self->error_type)
        PyErr_Restore(self->error_type, self->error, self->traceback);
    else if (status != TARE_OK)
        raise_status(status);
    self->network = self->error_type = self->error = self->traceback = NULL;
    return !PyErr_Occurred();
}

static void free_bridge(bridge *self)
{
    tare_executor_free(self->executor);
    Py_XDECREF(self->owned);
    PyMem_Free(self);
}

static void free_executor(PyObject *capsule)
{
    free_bridge(PyCapsule_GetPointer(capsule, executor_name));
}

static PyObject *new_executor(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    tare_executor_options options = TARE_EXECUTOR_OPTIONS_INIT;
    PyObject *plan;
    if (!PyArg_ParseTuple(arguments, "OO&", &plan, read_statistics, &options.statistics) ||
        !plan_of(plan))
        return NULL;

    bridge *self = PyMem_Calloc(1, sizeof *self);
    if (!self)
        return PyErr_NoMemory();
    self->owned = Py_NewRef(arguments);

    tare_network network = {sizeof network, self,        forward,       backward,
                            release,        save_random, restore_random};
    options.untimed = true;
    tare_status status = tare_executor_new(
        &self->executor, tare_plan_row_at(plan_of(plan), 0)->optimal, &network, &options);

    PyObject *capsule = status == TARE_OK ? PyCapsule_New(self, executor_name, free_executor)
                                          : raise_status(status);
    if (!capsule)
        free_bridge(self);
    return capsule;
}

static bridge *begin_call(PyObject *arguments, Py_ssize_t *layer)
{
    PyObject *capsule, *network;
    bridge *self;
    if (!PyArg_ParseTuple(arguments, "OO|n", &capsule, &network, layer) ||
        !(self = PyCapsule_GetPointer(capsule, executor_name)))
        return NULL;

    if (self->network) {
        PyErr_SetString(PyExc_RuntimeError,
                        "a checkpointed layer cannot take gradients inside its own forward");
        return NULL;
    }
    self->network = network;
    return self;
}

static PyObject *execute_forward(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    Py_ssize_t unused;
    bridge *self = begin_call(arguments, &unused);

    return self && end_call(self, tare_executor_forward(self->executor)) ? Py_NewRef(Py_None)
                                                                         : NULL;
}

/* Without a layer, it finishes. */
static PyObject *advance_executor(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    Py_ssize_t layer = 0;
    bridge *self = begin_call(arguments, &layer);
    if (!self)
        return NULL;

    tare_status status = layer ? tare_executor_advance(self->executor, (size_t)layer)
                               : tare_executor_finish(self->executor);
    return end_call(self, status) ? Py_NewRef(Py_None) : NULL;
}

static PyObject *profile_chain(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    tare_profile_options options = TARE_PROFILE_OPTIONS_INIT;
    bridge self = {0};
    tare_event_source device;
    tare_chain *chain;
    void *stream;
    if (!PyArg_ParseTuple(arguments, "OnKO&O&O&", &self.network, &options.repeats,
                          &options.budget_bytes, read_device, &device, read_address, &stream,
                          read_chain, &chain))
        return NULL;

    tare_network network = {sizeof network, &self, forward, backward, release, NULL, NULL};
    tare_status status = open_clock(&options.clock, &device, stream);
    if (status == TARE_OK)
        status = tare_chain_profile(chain, &network, &options);
    tare_clock_close(options.clock);
    return take_chain(end_call(&self, status) ? TARE_OK : TARE_ERR_WORKLOAD, chain);
}

PyMethodDef executor_methods[] = {
    {"new_executor", new_executor, METH_VARARGS, NULL},
    {"execute_forward", execute_forward, METH_VARARGS, NULL},
    {"advance_executor", advance_executor, METH_VARARGS, NULL},
    {"profile_chain", profile_chain, METH_VARARGS, NULL},
    {0},
};
