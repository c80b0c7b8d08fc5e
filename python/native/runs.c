/* Runs cross between Python and C as JSON. */
#include "support.h"

static PyObject *new_run(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(arguments))
{
    tare_run *run;
    PyThreadState *thread = PyEval_SaveThread();
    tare_status status = tare_run_new(&run);

    if (status == TARE_OK)
        status = tare_run_record_environment(run);
    PyEval_RestoreThread(thread);
    return take_run(status, run);
}

static PyObject *save_run(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const char *path;
    tare_run *run;
    if (!PyArg_ParseTuple(arguments, "yO&", &path, read_run, &run))
        return NULL;

    tare_status status;
    WITHOUT_GIL(status = tare_run_save(run, path));
    tare_run_free(run);
    return none_or_raise(status);
}

static PyObject *report_text(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    tare_report_options options = TARE_REPORT_OPTIONS_INIT;
    tare_run *run;
    char *text;
    int everything;
    if (!PyArg_ParseTuple(arguments, "npO&", &options.levels, &everything, read_run, &run))
        return NULL;

    options.everything = everything;
    tare_status status = tare_report_text(&text, run, &options);
    tare_run_free(run);
    return take_text(status, text);
}

/* `baseline` is JSON or None. */
static PyObject *report_html(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    tare_html_options options = TARE_HTML_OPTIONS_INIT;
    tare_run *run, *baseline = NULL;
    PyObject *before;
    int fragment;
    char *text;
    if (!PyArg_ParseTuple(arguments, "pzOO&", &fragment, &options.title, &before, read_run, &run))
        return NULL;
    if (before != Py_None && !read_run(before, &baseline)) {
        tare_run_free(run);
        return NULL;
    }

    options.fragment = fragment;
    options.baseline = baseline;
    tare_status status = tare_report_html(&text, run, &options);
    tare_run_free(run);
    tare_run_free(baseline);
    return take_text(status, text);
}

static PyObject *path_for_rank(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const char *path;
    char *own;
    if (!PyArg_ParseTuple(arguments, "y", &path))
        return NULL;

    tare_status status = tare_path_for_rank(&own, path);
    PyObject *result = status == TARE_OK ? PyUnicode_DecodeFSDefault(own) : raise_status(status);
    tare_free(own);
    return result;
}

static PyObject *report_verdict(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    tare_run *run;
    char *text;
    if (!PyArg_ParseTuple(arguments, "O&", read_run, &run))
        return NULL;

    tare_status status = tare_report_verdict(&text, run, 0);
    tare_run_free(run);
    return take_text(status, text);
}

static PyObject *format_quantity(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    double value;
    const char *unit;
    if (!PyArg_ParseTuple(arguments, "ds", &value, &unit))
        return NULL;

    tare_quantity quantity = tare_format_quantity(value, unit);
    return PyUnicode_FromString(quantity.text);
}

static PyObject *escape_for_terminal(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const char *text;
    char *escaped;
    if (!PyArg_ParseTuple(arguments, "s", &text))
        return NULL;

    tare_status status = tare_escape_for_terminal(&escaped, text);
    return take_text(status, escaped);
}

PyMethodDef run_methods[] = {
    {"new_run", new_run, METH_NOARGS, NULL},
    {"save_run", save_run, METH_VARARGS, NULL},
    {"report_text", report_text, METH_VARARGS, NULL},
    {"report_html", report_html, METH_VARARGS, NULL},
    {"path_for_rank", path_for_rank, METH_VARARGS, NULL},
    {"report_verdict", report_verdict, METH_VARARGS, NULL},
    {"format_quantity", format_quantity, METH_VARARGS, NULL},
    {"escape_for_terminal", escape_for_terminal, METH_VARARGS, NULL},
    {0},
};
