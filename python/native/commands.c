/* Comparing commands. */
#include "support.h"

/* From a tuple of (name, pattern, file, direction, fail_above), where NaN is no gate. */
static bool read_metrics(tare_command_metric *out, PyObject *given)
{
    for (Py_ssize_t i = 0; i < PyTuple_Size(given); i++) {
        tare_command_metric *metric = &out[i];
        *metric = (tare_command_metric)TARE_COMMAND_METRIC_INIT(NULL, NULL);
        if (!PyArg_ParseTuple(PyTuple_GetItem(given, i), "szzid", &metric->name, &metric->pattern,
                              &metric->file, &metric->direction, &metric->fail_above))
            return false;
        metric->gate = !isnan(metric->fail_above);
        metric->fail_above = metric->gate ? metric->fail_above : 0;
    }
    return true;
}

/* From a tuple of (name, line). */
static bool read_commands(tare_command *out, PyObject *given, tare_command shared)
{
    for (Py_ssize_t i = 0; i < PyTuple_Size(given); i++) {
        out[i] = shared;
        if (!PyArg_ParseTuple(PyTuple_GetItem(given, i), "ss", &out[i].name, &out[i].command))
            return false;
    }
    return true;
}

static PyObject *compare(const tare_command *commands, size_t count,
                         const tare_measure_options *options)
{
    tare_run *run;
    tare_status status = tare_run_new(&run);

    if (status == TARE_OK)
        WITHOUT_GIL(status = tare_compare_commands(run, commands, count, options));
    return take_run(status, run);
}

static PyObject *compare_commands(PyObject *Py_UNUSED(module), PyObject *arguments,
                                  PyObject *keywords)
{
    static char *names[] = {"",          "",         "together", "fail_above", "rounds",
                            "warmup",    "max_time", "margin",   "confidence", "prepare",
                            "directory", "timeout",  "explain",  NULL};
    tare_measure_options options = {.size = sizeof options, .progress = progress_unless_signal};
    tare_command shared = TARE_COMMAND_INIT(NULL);
    PyObject *lines, *metrics, *result = NULL;
    int together, explain;
    double fail_above;
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "O!O!$pdnidddzzdp", names, &PyTuple_Type,
                                     &lines, &PyTuple_Type, &metrics, &together, &fail_above,
                                     &options.max_samples, &options.warmup, &options.max_time_s,
                                     &options.margin, &options.confidence, &shared.prepare,
                                     &shared.directory, &shared.timeout_s, &explain))
        return NULL;

    size_t count = (size_t)PyTuple_Size(lines);
    tare_command *commands = PyMem_Calloc(count, sizeof *commands);
    tare_command_metric *asked = PyMem_Calloc((size_t)PyTuple_Size(metrics), sizeof *asked);
    options.together = together;
    options.explain = explain;
    options.gate = !isnan(fail_above);
    options.fail_above = options.gate ? fail_above : 0;
    options.min_samples = options.max_samples;
    options.metrics = asked;
    options.metric_count = (size_t)PyTuple_Size(metrics);
    if (!commands || !asked)
        PyErr_NoMemory();
    else if (read_commands(commands, lines, shared) && read_metrics(asked, metrics))
        result = compare(commands, count, &options);
    PyMem_Free(commands);
    PyMem_Free(asked);
    return result;
}

PyMethodDef command_methods[] = {
    {"compare_commands", (PyCFunction)(void (*)(void))compare_commands,
     METH_VARARGS | METH_KEYWORDS, NULL},
    {0},
};
