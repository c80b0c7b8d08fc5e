/* A watched step crosses as a list of tuples, and its plan is a capsule that owns the graph. */
#include "support.h"

static const char plan_name[] = "tare.recompute_plan";

/* Numbers cross as bytes, of 64 bits each. */
_Static_assert(sizeof(size_t) == sizeof(uint64_t), "a tensor's number is a size_t");

static bool succeeded(tare_status status)
{
    return status == TARE_OK || raise_status(status);
}

static bool add_operator(tare_step_graph *graph, PyObject *event)
{
    tare_operator call = TARE_OPERATOR_INIT;
    Py_ssize_t input_size, output_size;
    int repeatable;
    if (!PyArg_ParseTuple(event, "ssdKpy#y#n", &call.name, &call.module, &call.seconds,
                          &call.scratch_bytes, &repeatable, &call.inputs, &input_size,
                          &call.output_bytes, &output_size, &call.overwrites))
        return false;

    call.repeatable = repeatable;
    call.input_count = (size_t)input_size / sizeof *call.inputs;
    call.output_count = (size_t)output_size / sizeof *call.output_bytes;
    return succeeded(tare_step_graph_add_operator(graph, &call));
}

/* An operator's fields, or a kind of event and its subject, or a tensor's number and its name. */
static bool add_event(tare_step_graph *graph, PyObject *event)
{
    unsigned long long first, subject;
    const char *name;

    if (PyTuple_Size(event) != 2)
        return !PyErr_Occurred() && add_operator(graph, event);
    if (PyUnicode_Check(PyTuple_GetItem(event, 1)))
        return PyArg_ParseTuple(event, "Ks", &first, &name) &&
               succeeded(tare_step_graph_name_tensor(graph, first, name));
    return PyArg_ParseTuple(event, "KK", &first, &subject) &&
           succeeded(tare_step_graph_add_event(graph, (tare_step_event)first, subject));
}

static void free_plan(PyObject *capsule)
{
    tare_recompute_plan_free(PyCapsule_GetPointer(capsule, plan_name));
    tare_step_graph_free(PyCapsule_GetContext(capsule));
}

static PyObject *plan_for(tare_step_graph *graph, PyObject *events,
                          const tare_recompute_options *options)
{
    tare_recompute_plan *plan;
    tare_status status;

    for (Py_ssize_t i = 0; i < PyList_Size(events); i++) {
        if (!add_event(graph, PyList_GetItem(events, i)))
            return NULL;
    }
    WITHOUT_GIL(status = tare_recompute_plan_new(&plan, graph, options));

    PyObject *capsule = succeeded(status) ? PyCapsule_New(plan, plan_name, free_plan) : NULL;
    if (capsule)
        PyCapsule_SetContext(capsule, graph);
    else
        tare_recompute_plan_free(plan);
    return capsule;
}

static PyObject *plan_recompute(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    tare_recompute_options options = TARE_RECOMPUTE_OPTIONS_INIT;
    PyObject *events, *optimizer;
    tare_step_graph *graph;
    int is_total;
    if (!PyArg_ParseTuple(arguments, "O!zpKKOd", &PyList_Type, &events, &options.budget, &is_total,
                          &options.weight_bytes, &options.gradient_bytes, &optimizer,
                          &options.backward_seconds))
        return NULL;

    options.is_total = is_total;
    options.knows_optimizer = optimizer != Py_None;
    options.optimizer_bytes = options.knows_optimizer ? PyLong_AsUnsignedLongLong(optimizer) : 0;
    if (PyErr_Occurred() || !succeeded(tare_step_graph_new(&graph)))
        return NULL;

    PyObject *capsule = plan_for(graph, events, &options);
    if (!capsule)
        tare_step_graph_free(graph);
    return capsule;
}

static int read_plan(PyObject *capsule, void *out)
{
    return (*(void **)out = PyCapsule_GetPointer(capsule, plan_name)) != NULL;
}

static PyObject *recompute_drops(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const tare_recompute_plan *plan;
    size_t tensor;

    return PyArg_ParseTuple(arguments, "O&n", read_plan, &plan, &tensor)
               ? PyBool_FromLong(tare_recompute_plan_drops(plan, tensor))
               : NULL;
}

static PyObject *recompute_json(PyObject *Py_UNUSED(module), PyObject *capsule)
{
    char *json;
    tare_status status =
        tare_recompute_plan_to_json(&json, PyCapsule_GetPointer(capsule, plan_name));

    return take_text(status, json);
}

static PyObject *report_recompute(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const tare_recompute_plan *plan;
    char *text;
    int as_curve;
    if (!PyArg_ParseTuple(arguments, "O&p", read_plan, &plan, &as_curve))
        return NULL;

    tare_status status =
        (as_curve ? tare_report_recompute_curve : tare_report_recompute_plan)(&text, plan, NULL);
    return take_text(status, text);
}

static PyObject *recompute_to_run(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const tare_recompute_plan *plan;
    const char *name;
    tare_run *run;
    if (!PyArg_ParseTuple(arguments, "O&s", read_plan, &plan, &name))
        return NULL;

    tare_status status = tare_run_new(&run);
    return take_run(status == TARE_OK ? tare_run_add_recompute_plan(run, name, plan) : status, run);
}

PyMethodDef recompute_methods[] = {
    {"plan_recompute", plan_recompute, METH_VARARGS, NULL},
    {"recompute_drops", recompute_drops, METH_VARARGS, NULL},
    {"recompute_json", recompute_json, METH_O, NULL},
    {"report_recompute", report_recompute, METH_VARARGS, NULL},
    {"recompute_to_run", recompute_to_run, METH_VARARGS, NULL},
    {0},
};
