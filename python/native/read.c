/* Reading files of many Runs, and merging Runs. */
#include "support.h"

/* Appends (JSON or None, error or None, is the baseline) to a list. */
static tare_status collect(void *list, const tare_found_run *found)
{
    char *json = NULL;
    tare_status status = found->run ? tare_run_to_json(&json, found->run) : TARE_OK;
    if (status != TARE_OK)
        return status;

    PyGILState_STATE lock = PyGILState_Ensure();
    PyObject *item = Py_BuildValue("zyi", json, found->error, (int)found->is_baseline);
    bool stopped = !item || PyList_Append(list, item) != 0 || PyErr_CheckSignals() != 0;
    Py_XDECREF(item);
    PyGILState_Release(lock);
    tare_free(json);
    return stopped ? TARE_ERR_INTERRUPTED : TARE_OK;
}

/* The texts belong to the tuple. Release the array with PyMem_Free. */
static const char **texts_of(PyObject *tuple)
{
    const char **texts = PyMem_Calloc(PyTuple_Size(tuple) + 1, sizeof *texts);
    if (!texts)
        PyErr_NoMemory();

    for (Py_ssize_t i = 0; texts && i < PyTuple_Size(tuple); i++) {
        texts[i] = PyUnicode_AsUTF8AndSize(PyTuple_GetItem(tuple, i), NULL);
        if (!texts[i]) {
            PyMem_Free(texts);
            return NULL;
        }
    }
    return texts;
}

/* Takes (path, format or None, decimal mark or "", a tuple of headings). */
static bool parse_request(const char **path, tare_read_options *options, PyObject *arguments)
{
    const char *mark;
    PyObject *columns;

    *options = (tare_read_options)TARE_READ_OPTIONS_INIT;
    if (!PyArg_ParseTuple(arguments, "yzsO!", path, &options->format, &mark, &PyTuple_Type,
                          &columns))
        return false;
    options->decimal_mark = *mark;
    options->column_count = PyTuple_Size(columns);
    options->columns = texts_of(columns);
    return options->columns;
}

static PyObject *load_one_run(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    tare_read_options options;
    const char *path;
    tare_run *run;
    if (!parse_request(&path, &options, arguments))
        return NULL;

    tare_status status;
    WITHOUT_GIL(status = tare_run_load_with(&run, path, &options));
    PyMem_Free((void *)options.columns);
    return take_run(status, run);
}

static PyObject *load_runs(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    tare_read_options options;
    const char *path;
    if (!parse_request(&path, &options, arguments))
        return NULL;

    PyObject *found = PyList_New(0);
    tare_status status;
    WITHOUT_GIL(status = found ? tare_runs_load(path, &options, collect, found) : TARE_ERR_MEMORY);
    PyMem_Free((void *)options.columns);
    if (status == TARE_OK)
        return found;
    Py_XDECREF(found);
    return raise_status(status);
}

static PyObject *merge_with(tare_status (*merge)(tare_run **, const tare_run *const *, size_t),
                            PyObject *texts)
{
    Py_ssize_t count = PyTuple_Size(texts), parsed = 0;
    tare_run **runs = PyMem_Calloc(count + 1, sizeof(tare_run *)), *merged = NULL;
    if (!runs)
        return PyErr_NoMemory();

    while (parsed < count && read_run(PyTuple_GetItem(texts, parsed), &runs[parsed]))
        parsed++;
    tare_status status =
        parsed == count ? merge(&merged, (const tare_run *const *)runs, count) : TARE_ERR_ARGUMENT;
    while (parsed > 0)
        tare_run_free(runs[--parsed]);
    PyMem_Free(runs);
    return take_run(status, merged);
}

static PyObject *merge_runs(PyObject *Py_UNUSED(module), PyObject *texts)
{
    return merge_with(tare_run_merge, texts);
}

static PyObject *merge_ranks(PyObject *Py_UNUSED(module), PyObject *texts)
{
    return merge_with(tare_merge_ranks, texts);
}

PyMethodDef read_methods[] = {
    {"merge_ranks", merge_ranks, METH_VARARGS, NULL},
    {"load_one_run", load_one_run, METH_VARARGS, NULL},
    {"load_runs", load_runs, METH_VARARGS, NULL},
    {"merge_runs", merge_runs, METH_VARARGS, NULL},
    {0},
};
