/* Measuring and comparing Python callables. */
#include "callee.h"

static bool check_signals(void *context, const tare_progress *Py_UNUSED(progress))
{
    enter_python(context);
    bool go_on = PyErr_CheckSignals() == 0;
    leave_python(context);
    return go_on;
}

typedef struct call_request {
    tare_measure_options options;
    tare_event_source clock;
    size_t calls_per_sample;
    double items, bytes;
    int keep_preemption, launch_gate, rank, explain;
    waiter result;
    PyObject *named_calls; /* a tuple of (name, callable) */
    PyObject *latest;      /* a list as long as that, or NULL */
} call_request;

static bool read_request(call_request *out, PyObject *arguments, PyObject *keywords)
{
    static char *names[] = {
        "calls",     "waiter",          "warmup", "samples", "calls_per_sample", "max_time",
        "precision", "keep_preemption", "items",  "bytes",   "confidence",       "margin",
        "seed",      "device",          "stream", "cache",   "launch_gate",      "latest",
        "rank",      "explain",         NULL};
    tare_measure_options *options = &out->options;

    *out = (call_request){.options = TARE_MEASURE_OPTIONS_INIT};
    if (!PyArg_ParseTupleAndKeywords(
            arguments, keywords, "O!O&|$innddpddddKO&O&ipO!pp", names, &PyTuple_Type,
            &out->named_calls, read_waiter, &out->result, &options->warmup, &options->max_samples,
            &out->calls_per_sample, &options->max_time_s, &options->precision,
            &out->keep_preemption, &out->items, &out->bytes, &options->confidence, &options->margin,
            &options->seed, read_device, &out->clock, read_address, &options->stream,
            &options->cache, &out->launch_gate, &PyList_Type, &out->latest, &out->rank,
            &out->explain))
        return false;
    options->min_samples = options->max_samples;
    options->launch_gate = out->launch_gate;
    options->rank = out->rank;
    options->explain = out->explain;
    options->progress = check_signals;
    return true;
}

static bool read_functions(tare_function *functions, callee *callees, const call_request *asked)
{
    for (Py_ssize_t i = 0; i < PyTuple_Size(asked->named_calls); i++) {
        tare_function *function = &functions[i];
        *function = (tare_function)TARE_FUNCTION_INIT(NULL, call_and_wait, &callees[i]);
        function->sync = asked->keep_preemption ? already_synchronized : NULL;
        function->calls_per_sample = asked->calls_per_sample;
        function->items = asked->items;
        function->bytes = asked->bytes;
        callees[i] = (callee){.owner = asked->options.progress_context,
                              .result = asked->result,
                              .latest = asked->latest,
                              .index = i};
        if (!PyArg_ParseTuple(PyTuple_GetItem(asked->named_calls, i), "sO", &function->name,
                              &callees[i].call))
            return false;
    }
    return true;
}

static tare_status prepare(tare_run **run, call_request *asked)
{
    tare_status status = tare_run_new(run);

    if (status == TARE_OK)
        status = tare_run_record_environment(*run);
    if (status == TARE_OK && asked->clock.device)
        status = open_clock(&asked->options.clock, &asked->clock, asked->options.stream);
    return status;
}

static PyObject *measure(call_request *asked, const tare_function *functions, size_t count)
{
    session *self = asked->options.progress_context;
    PyThreadState *thread = PyEval_SaveThread();
    tare_run *run;
    tare_status status = prepare(&run, asked);

    if (asked->clock.device)
        self->released = thread;
    else
        PyEval_RestoreThread(thread);
    if (status == TARE_OK)
        status = count == 1 ? tare_measure_function(run, functions, &asked->options)
                            : tare_compare_functions(run, functions, count, &asked->options);
    tare_clock_close(asked->options.clock);
    enter_python(self);
    return take_run(status, run);
}

static PyObject *measure_calls(PyObject *Py_UNUSED(module), PyObject *arguments, PyObject *keywords)
{
    session self = {NULL};
    call_request asked;
    if (!read_request(&asked, arguments, keywords))
        return NULL;

    size_t count = (size_t)PyTuple_Size(asked.named_calls);
    tare_function *functions = PyMem_Calloc(count, sizeof *functions);
    callee *callees = PyMem_Calloc(count, sizeof *callees);
    PyObject *result = NULL;

    asked.options.progress_context = &self;
    if (!functions || !callees)
        PyErr_NoMemory();
    else if (read_functions(functions, callees, &asked))
        result = measure(&asked, functions, count);
    PyMem_Free(functions);
    PyMem_Free(callees);
    return result;
}

PyMethodDef call_methods[] = {
    {"measure_calls", (PyCFunction)(void (*)(void))measure_calls, METH_VARARGS | METH_KEYWORDS,
     NULL},
    {0},
};
