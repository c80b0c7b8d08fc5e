#include "support.h"

static PyObject *list_changes(const tare_changes *changes)
{
    PyObject *list = PyList_New((Py_ssize_t)changes->count);

    for (size_t i = 0; list && i < changes->count; i++) {
        const tare_change *change = changes->items[i];
        PyObject *item =
            Py_BuildValue("ndddO", (Py_ssize_t)change->index, change->before, change->after,
                          change->shift, change->bend ? Py_True : Py_False);
        if (!item || PyList_SetItem(list, (Py_ssize_t)i, item) != 0)
            Py_CLEAR(list);
    }
    return list;
}

static PyObject *find_changes(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    tare_change_options options = TARE_CHANGE_OPTIONS_INIT;
    tare_changes *changes;
    doubles series;
    if (!PyArg_ParseTuple(arguments, "O&ind", read_doubles, &series, &options.method,
                          &options.min_size, &options.penalty))
        return NULL;

    tare_status status;
    WITHOUT_GIL(status = tare_find_changes(&changes, series.values, series.count, &options));
    PyObject *list = status == TARE_OK ? list_changes(changes) : raise_status(status);
    tare_changes_free(changes);
    return list;
}

static PyObject *report_history(PyObject *Py_UNUSED(module), PyObject *runs)
{
    tare_history *history;
    char *html = NULL;
    tare_status status = tare_history_new(&history);

    for (Py_ssize_t i = 0; status == TARE_OK && i < PyTuple_Size(runs); i++) {
        tare_run *run;
        if (!read_run(PyTuple_GetItem(runs, i), &run)) {
            tare_history_free(history);
            return NULL;
        }
        status = tare_history_add_run(history, run);
        tare_run_free(run);
    }

    tare_html_options page = {.size = sizeof page, .history = history, .fragment = true};
    if (status == TARE_OK)
        status = tare_report_html(&html, NULL, &page);
    tare_history_free(history);
    return take_text(status, html);
}

PyMethodDef change_methods[] = {
    {"find_changes", find_changes, METH_VARARGS, NULL},
    {"report_history", report_history, METH_VARARGS, NULL},
    {0},
};
