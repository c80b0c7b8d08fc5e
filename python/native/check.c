/* The regression gate. Other threads run meanwhile, except during a rerun. */
#include "support.h"

typedef struct check_request {
    tare_check_options options;
    tare_rules *rules;
    PyObject *rerun; /* borrowed: gives a Run's JSON for a list of names; or None */
} check_request;

static PyObject *list_names(const char *const *names, size_t count)
{
    PyObject *list = PyList_New((Py_ssize_t)count);

    for (size_t i = 0; list && i < count; i++) {
        PyObject *name = PyUnicode_FromString(names[i]);
        if (!name || PyList_SetItem(list, (Py_ssize_t)i, name) < 0)
            Py_CLEAR(list);
    }
    return list;
}

static tare_status call_rerun(tare_run **out, void *context, const char *const *names, size_t count)
{
    PyGILState_STATE state = PyGILState_Ensure();
    PyObject *json = PyObject_CallFunction(context, "(N)", list_names(names, count));
    bool done = json && read_run(json, out);

    Py_XDECREF(json);
    PyGILState_Release(state);
    return done ? TARE_OK : TARE_ERR_WORKLOAD;
}

/* From (threshold, confidence, strict, the rules' JSON and its source, rerun). */
static bool read_request(check_request *out, PyObject *settings)
{
    const char *json, *source;
    Py_ssize_t length;
    int strict;

    if (!PyArg_ParseTuple(settings, "ddpz#zO", &out->options.threshold, &out->options.confidence,
                          &strict, &json, &length, &source, &out->rerun))
        return false;
    tare_status status =
        json ? tare_rules_from_json(&out->rules, json, (size_t)length, source) : TARE_OK;
    out->options.strict = strict;
    out->options.rules = out->rules;
    out->options.rerun = out->rerun == Py_None ? NULL : call_rerun;
    out->options.rerun_context = out->rerun;
    return status == TARE_OK || raise_status(status);
}

static bool read_history(tare_history **out, PyObject *runs)
{
    tare_status status = tare_history_new(out);

    for (Py_ssize_t i = 0; status == TARE_OK && i < PyTuple_Size(runs); i++) {
        tare_run *run;
        if (!read_run(PyTuple_GetItem(runs, i), &run))
            return false;
        status = tare_history_add_run(*out, run);
        tare_run_free(run);
    }
    return status == TARE_OK || raise_status(status);
}

static PyObject *check(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    check_request asked = {.options = TARE_CHECK_OPTIONS_INIT};
    PyObject *settings, *before, *after, *earlier, *result = NULL;
    tare_run *baseline = NULL, *current = NULL, *run;
    tare_history *history = NULL;
    int follow_history;

    if (PyArg_ParseTuple(arguments, "O!OOO!p", &PyTuple_Type, &settings, &before, &after,
                         &PyTuple_Type, &earlier, &follow_history) &&
        read_request(&asked, settings) && read_run(before, &baseline) &&
        read_run(after, &current) && read_history(&history, earlier)) {
        asked.options.history = history;
        asked.options.follow_history = follow_history;
        PyThreadState *thread = PyEval_SaveThread();
        tare_status status = tare_check(&run, baseline, current, &asked.options);
        PyEval_RestoreThread(thread);
        result = take_run(status, run);
    }
    tare_history_free(history);
    tare_run_free(baseline);
    tare_run_free(current);
    tare_rules_free(asked.rules);
    return result;
}

static tare_status check_stored(tare_run **out, const char *location, const char *word,
                                const tare_check_scope *scope, const tare_check_options *options)
{
    tare_store *store;
    tare_run *current = NULL;
    tare_status status = tare_store_open(&store, location, NULL);

    if (status == TARE_OK)
        status = tare_store_load(&current, store, word);
    if (status == TARE_OK)
        status = tare_check_store(out, store, current, scope, options);
    tare_run_free(current);
    tare_store_close(store);
    return status;
}

static PyObject *check_store(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    check_request asked = {.options = TARE_CHECK_OPTIONS_INIT};
    tare_check_scope scope = TARE_CHECK_SCOPE_INIT;
    const char *location, *word;
    PyObject *settings;
    tare_run *run = NULL;
    if (!PyArg_ParseTuple(arguments, "O!yszzn", &PyTuple_Type, &settings, &location, &word,
                          &scope.baseline, &scope.branch, &scope.window) ||
        !read_request(&asked, settings))
        return NULL;

    scope.against_history = !scope.baseline;
    tare_status status;
    WITHOUT_GIL(status = check_stored(&run, location, word, &scope, &asked.options));
    tare_rules_free(asked.rules);
    return take_run(status, run);
}

static PyObject *report_check(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    tare_report_options options = {.size = sizeof options, .markdown = true};
    tare_run *run;
    char *text;
    int as_junit;
    if (!PyArg_ParseTuple(arguments, "pO&", &as_junit, read_run, &run))
        return NULL;

    tare_status status =
        as_junit ? tare_report_junit(&text, run) : tare_report_text(&text, run, &options);
    tare_run_free(run);
    return take_text(status, text);
}

static PyObject *run_gate(PyObject *Py_UNUSED(module), PyObject *json)
{
    static const char *const names[] = {[TARE_GATE_NONE] = "none",
                                        [TARE_GATE_PASSED] = "passed",
                                        [TARE_GATE_UNDECIDED] = "undecided",
                                        [TARE_GATE_FAILED] = "failed"};
    tare_run *run;
    if (!read_run(json, &run))
        return NULL;

    tare_gate gate = tare_run_gate(run);
    tare_run_free(run);
    return PyUnicode_FromString(names[gate]);
}

PyMethodDef check_methods[] = {
    {"check", check, METH_VARARGS, NULL},
    {"check_store", check_store, METH_VARARGS, NULL},
    {"report_check", report_check, METH_VARARGS, NULL},
    {"run_gate", run_gate, METH_O, NULL},
    {0},
};
