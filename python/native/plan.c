#include "plan.h"

static const char plan_name[] = "tare.plan";

int read_chain(PyObject *object, void *out)
{
    Py_ssize_t length;
    const char *text = PyUnicode_AsUTF8AndSize(object, &length);
    tare_status status =
        text ? tare_chain_from_json(out, text, (size_t)length, "the chain") : TARE_ERR_ARGUMENT;

    if (status != TARE_OK)
        raise_status(status);
    return status == TARE_OK;
}

PyObject *take_chain(tare_status status, tare_chain *chain)
{
    char *json = NULL;

    if (status == TARE_OK)
        status = tare_chain_to_json(&json, chain);
    tare_chain_free(chain);
    return take_text(status, json);
}

static PyObject *load_chain(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    tare_chain *chain;
    const char *path;
    if (!PyArg_ParseTuple(arguments, "y", &path))
        return NULL;

    tare_status status = tare_chain_load(&chain, path);
    return take_chain(status, chain);
}

static PyObject *describe_chain(PyObject *Py_UNUSED(module), PyObject *argument)
{
    tare_chain_info info = TARE_CHAIN_INFO_INIT;
    tare_chain *chain;
    if (!read_chain(argument, &chain))
        return NULL;

    tare_chain_get_info(&info, chain);
    tare_chain_free(chain);
    return Py_BuildValue("dKK", info.store_all_s, info.store_all_bytes, info.min_budget_bytes);
}

static PyObject *parse_budget(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    tare_chain *chain;
    const char *text;
    uint64_t bytes;
    if (!PyArg_ParseTuple(arguments, "sO&", &text, read_chain, &chain))
        return NULL;

    tare_status status = tare_chain_parse_budget(&bytes, chain, text);
    tare_chain_free(chain);
    return status == TARE_OK ? PyLong_FromUnsignedLongLong(bytes) : raise_status(status);
}

const tare_plan *plan_of(PyObject *capsule)
{
    return PyCapsule_GetPointer(capsule, plan_name);
}

static void free_plan(PyObject *capsule)
{
    tare_plan_free(PyCapsule_GetPointer(capsule, plan_name));
    tare_chain_free(PyCapsule_GetContext(capsule));
}

static PyObject *new_plan(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    tare_plan_options options = TARE_PLAN_OPTIONS_INIT;
    tare_status status;
    tare_chain *chain;
    tare_plan *plan;
    if (!PyArg_ParseTuple(arguments, "zznO&", &options.budget, &options.policy, &options.slots,
                          read_chain, &chain))
        return NULL;

    WITHOUT_GIL(status = tare_plan_new(&plan, chain, &options));
    PyObject *capsule =
        status == TARE_OK ? PyCapsule_New(plan, plan_name, free_plan) : raise_status(status);
    if (capsule) {
        PyCapsule_SetContext(capsule, chain);
    } else {
        tare_plan_free(plan);
        tare_chain_free(chain);
    }
    return capsule;
}

static PyObject *plan_to_json(PyObject *Py_UNUSED(module), PyObject *capsule)
{
    char *json;
    tare_status status = tare_plan_to_json(&json, plan_of(capsule));

    return take_text(status, json);
}

static PyObject *report_plan(PyObject *Py_UNUSED(module), PyObject *capsule)
{
    char *text;
    tare_status status = tare_report_plan(&text, plan_of(capsule), NULL);

    return take_text(status, text);
}

static PyObject *plan_to_run(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    PyObject *capsule;
    const char *name;
    tare_run *run;
    if (!PyArg_ParseTuple(arguments, "Os", &capsule, &name))
        return NULL;

    tare_status status = tare_run_new(&run);
    return take_run(status == TARE_OK ? tare_run_add_plan(run, name, plan_of(capsule)) : status,
                    run);
}

PyMethodDef plan_methods[] = {
    {"load_chain", load_chain, METH_VARARGS, NULL},
    {"describe_chain", describe_chain, METH_O, NULL},
    {"parse_budget", parse_budget, METH_VARARGS, NULL},
    {"new_plan", new_plan, METH_VARARGS, NULL},
    {"plan_to_json", plan_to_json, METH_O, NULL},
    {"report_plan", report_plan, METH_O, NULL},
    {"plan_to_run", plan_to_run, METH_VARARGS, NULL},
    {0},
};
