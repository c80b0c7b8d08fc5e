#include "waiter.h"

typedef struct loop {
    /* Borrowed. All but the first may be None. */
    PyObject *iterator, *process, *count, *drain, *wait;
    waiter each;
    PyObject *batch, *result; /* the latest */
    unsigned fetches;
} loop;

/* Like a `for` loop, it holds the last batch until the next has come. */
static int fetch(void *context)
{
    loop *self = context;
    /* An iterator written in C never gives the interpreter a chance to see Ctrl-C. */
    if (++self->fetches % 64 == 0 && PyErr_CheckSignals() < 0)
        return -1;

    PyObject *batch = PyIter_Next(self->iterator);
    if (!batch)
        return PyErr_Occurred() ? -1 : TARE_END_OF_DATA;
    Py_DECREF(self->batch);
    self->batch = batch;
    return 0;
}

static int process(void *context)
{
    loop *self = context;
    PyObject *result = PyObject_CallFunctionObjArgs(self->process, self->batch, NULL);
    if (!result)
        return -1;

    Py_DECREF(self->result);
    self->result = result;
    return 0;
}

static PyObject *outcome(const loop *self)
{
    return self->process == Py_None ? self->batch : self->result;
}

static int sync_batch(void *context)
{
    loop *self = context;

    return wait_for(&self->each, outcome(self));
}

static int drain(void *context)
{
    const loop *self = context;
    PyObject *ignored = PyObject_CallFunctionObjArgs(self->drain, outcome(self), NULL);

    Py_XDECREF(ignored);
    return ignored ? 0 : -1;
}

static int wait_for_ranks(void *context)
{
    loop *self = context;
    PyObject *result = PyObject_CallFunctionObjArgs(self->wait, outcome(self), NULL);
    int failure = result ? wait_for(&self->each, outcome(self)) : -1;

    Py_XDECREF(result);
    return failure;
}

static int count(void *context, double *elements)
{
    const loop *self = context;
    PyObject *number = PyObject_CallFunctionObjArgs(self->count, self->batch, NULL);
    if (!number)
        return -1;

    *elements = PyLong_CheckExact(number) ? PyLong_AsDouble(number) : PyFloat_AsDouble(number);
    Py_DECREF(number);
    return *elements == -1 && PyErr_Occurred() ? -1 : 0;
}

static PyObject *floats_of(const double *values, size_t length)
{
    PyObject *tuple = PyTuple_New((Py_ssize_t)length);

    for (size_t i = 0; tuple && i < length; i++) {
        PyObject *value = PyFloat_FromDouble(values[i]);
        if (!value || PyTuple_SetItem(tuple, (Py_ssize_t)i, value) < 0)
            Py_CLEAR(tuple);
    }
    return tuple;
}

static PyObject *time_pipeline(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    loop self = {0};
    tare_pipeline pipeline = TARE_PIPELINE_INIT(fetch, &self);
    tare_batches *out;
    if (!PyArg_ParseTuple(arguments, "OOOO&OOnn", &self.iterator, &self.process, &self.count,
                          read_waiter, &self.each, &self.drain, &self.wait, &pipeline.max_batches,
                          &pipeline.warmup_batches))
        return NULL;
    if (!PyIter_Check(self.iterator))
        return PyErr_Format(PyExc_TypeError, "expected an iterator");

    pipeline.process = self.process == Py_None ? NULL : process;
    pipeline.count = self.count == Py_None ? NULL : count;
    pipeline.sync = sync_batch;
    pipeline.drain = self.drain == Py_None ? NULL : drain;
    pipeline.wait = self.wait == Py_None ? NULL : wait_for_ranks;
    self.batch = Py_NewRef(Py_None);
    self.result = Py_NewRef(Py_None);
    tare_status status = tare_time_pipeline(&out, &pipeline);
    Py_DECREF(self.batch);
    Py_DECREF(self.result);
    if (status != TARE_OK)
        return raise_status(status);

    PyObject *result =
        Py_BuildValue("(ddd)ddnNNNN", out->wall_s, out->drain_s, out->counting_s,
                      out->first_batch_s, out->total_elements, out->warmup_batches,
                      floats_of(out->batch_s, out->count), bytes_of(out->fetch_s, out->count),
                      bytes_of(out->elements, out->count), bytes_of(out->wait_s, out->count));
    tare_batches_free(out);
    return result;
}

/* A converter for "O&", from a tuple shaped like time_pipeline's but with bytes throughout,
 * and with the compile times last. */
static int read_batches(PyObject *tuple, void *out)
{
    tare_batches *batches = out;
    doubles times, fetches, elements, waits, compiles;

    *batches = (tare_batches)TARE_BATCHES_INIT;
    if (!PyArg_ParseTuple(tuple, "(ddd)ddnO&O&O&O&O&", &batches->wall_s, &batches->drain_s,
                          &batches->counting_s, &batches->first_batch_s, &batches->total_elements,
                          &batches->warmup_batches, read_doubles, &times, read_doubles, &fetches,
                          read_doubles, &elements, read_doubles, &waits, read_doubles, &compiles))
        return 0;
    if ((fetches.values && fetches.count != times.count) ||
        (elements.values && elements.count != times.count) ||
        (waits.values && waits.count != times.count) ||
        (compiles.values && compiles.count != times.count)) {
        PyErr_SetString(PyExc_ValueError, "the per-batch fields differ in length");
        return 0;
    }
    batches->count = times.count;
    batches->batch_s = times.values;
    batches->fetch_s = fetches.values;
    batches->elements = elements.values;
    batches->wait_s = waits.values;
    batches->compile_s = compiles.values;
    return 1;
}

static PyObject *find_steady_state(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    static const char *const bottlenecks[] = {NULL, "loader", "model", "compiler"};
    tare_steady_state out = TARE_STEADY_STATE_INIT;
    tare_batches batches;
    if (!PyArg_ParseTuple(arguments, "O&", read_batches, &batches))
        return NULL;

    tare_status status = tare_find_steady_state(&out, &batches);
    if (status != TARE_OK)
        return raise_status(status);
    return Py_BuildValue("{sn sn sn sn sN sN sN sd sd sd sd sn sd sd sz sd}", "num_batches",
                         out.batches, "warmup_batches", out.warmup_batches, "prefetched_batches",
                         out.prefetched_batches, "period", out.period, "settled",
                         PyBool_FromLong(out.settled), "batch_time_sec", tuple_of(out.batch_s),
                         "throughput", tuple_of(out.elements_per_second), "p50_sec", out.p50_s,
                         "p90_sec", out.p90_s, "p99_sec", out.p99_s, "max_sec", out.max_s, "stalls",
                         out.stalls, "stall_sec", out.stall_s, "fetch_share", out.fetch_share,
                         "bottleneck", bottlenecks[out.bottleneck], "backlog_sec", out.backlog_s);
}

static PyObject *batches_to_run(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    tare_batches batches;
    const char *name;
    tare_run *run;
    if (!PyArg_ParseTuple(arguments, "O&s", read_batches, &batches, &name))
        return NULL;

    PyThreadState *thread = PyEval_SaveThread();
    tare_status status = tare_run_new(&run);
    if (status == TARE_OK)
        status = tare_run_add_batches(run, name, &batches);
    PyEval_RestoreThread(thread);
    return take_run(status, run);
}

PyMethodDef pipeline_methods[] = {
    {"time_pipeline", time_pipeline, METH_VARARGS, NULL},
    {"find_steady_state", find_steady_state, METH_VARARGS, NULL},
    {"batches_to_run", batches_to_run, METH_VARARGS, NULL},
    {0},
};
