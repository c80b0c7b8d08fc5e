/* Standings, Pareto fronts, scaling fits and tables. */
#include "support.h"

/* Its texts are borrowed from the call's tuples. */
typedef struct rank_request {
    tare_run **runs;
    const char **labels;
    tare_criterion *criteria;
    size_t run_count, criterion_count;
} rank_request;

static bool read_request(rank_request *self, PyObject *runs, PyObject *criteria)
{
    self->runs = PyMem_Calloc((size_t)PyTuple_Size(runs), sizeof(tare_run *));
    self->labels = PyMem_Calloc((size_t)PyTuple_Size(runs), sizeof *self->labels);
    self->criteria = PyMem_Calloc((size_t)PyTuple_Size(criteria), sizeof *self->criteria);
    if (!self->runs || !self->labels || !self->criteria)
        return PyErr_NoMemory();

    for (Py_ssize_t i = 0; i < PyTuple_Size(runs); i++, self->run_count++) {
        if (!PyArg_ParseTuple(PyTuple_GetItem(runs, i), "sO&", &self->labels[i], read_run,
                              &self->runs[i]))
            return false;
    }
    for (Py_ssize_t i = 0; i < PyTuple_Size(criteria); i++, self->criterion_count++) {
        tare_criterion *each = &self->criteria[i];
        each->size = sizeof *each;
        if (!PyArg_ParseTuple(PyTuple_GetItem(criteria, i), "sid", &each->metric, &each->direction,
                              &each->weight))
            return false;
    }
    return true;
}

static void release_request(rank_request *self)
{
    for (size_t i = 0; i < self->run_count; i++)
        tare_run_free(self->runs[i]);
    PyMem_Free(self->runs);
    PyMem_Free(self->labels);
    PyMem_Free(self->criteria);
}

/* (JSON, text, HTML) */
static PyObject *answer(const rank_request *self, tare_rank_options options)
{
    tare_html_options page = {.size = sizeof page, .fragment = true};
    char *json = NULL, *text = NULL, *html = NULL;
    tare_standings *standings;

    options.labels = self->labels;
    options.criteria = self->criteria;
    options.criterion_count = self->criterion_count;
    PyThreadState *thread = PyEval_SaveThread();
    tare_status status =
        tare_rank(&standings, (const tare_run *const *)self->runs, self->run_count, &options);
    if (status == TARE_OK)
        status = tare_standings_to_json(&json, standings);
    if (status == TARE_OK)
        status = tare_report_standings(&text, standings, NULL);
    page.standings = standings;
    if (status == TARE_OK)
        status = tare_report_html(&html, NULL, &page);
    tare_standings_free(standings);
    PyEval_RestoreThread(thread);
    return take_views(status, json, text, html);
}

static PyObject *rank(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    tare_rank_options options = TARE_RANK_OPTIONS_INIT;
    PyObject *runs, *criteria;
    int all_metrics;
    if (!PyArg_ParseTuple(arguments, "O!O!zpid", &PyTuple_Type, &runs, &PyTuple_Type, &criteria,
                          &options.by, &all_metrics, &options.scoring, &options.confidence))
        return NULL;

    rank_request self = {0};
    options.all_metrics = all_metrics;
    PyObject *result = read_request(&self, runs, criteria) ? answer(&self, options) : NULL;
    release_request(&self);
    return result;
}

static PyObject *pareto_front(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    doubles values;
    const char *directions;
    Py_ssize_t length;
    if (!PyArg_ParseTuple(arguments, "O&y#", read_doubles, &values, &directions, &length))
        return NULL;

    size_t width = (size_t)length / sizeof(tare_direction);
    size_t count = width > 0 ? values.count / width : 0;
    PyObject *flags = PyBytes_FromStringAndSize(NULL, (Py_ssize_t)count);
    if (!flags)
        return NULL;
    tare_status status = tare_pareto_front((bool *)PyBytes_AsString(flags), values.values, count,
                                           (const tare_direction *)directions, width);
    if (status != TARE_OK)
        Py_CLEAR(flags);
    return flags ? flags : raise_status(status);
}

static PyObject *fit_scaling(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    doubles sizes, values;
    tare_scaling_law law;
    if (!PyArg_ParseTuple(arguments, "O&O&", read_doubles, &sizes, read_doubles, &values))
        return NULL;
    if (sizes.count != values.count)
        return PyErr_Format(PyExc_ValueError, "there are %zu sizes but %zu values", sizes.count,
                            values.count);

    tare_status status = tare_fit_scaling(&law, sizes.values, values.values, sizes.count);
    if (status != TARE_OK)
        return raise_status(status);
    return Py_BuildValue("dddddns", law.coefficient, law.exponent, law.lower, law.upper,
                         law.r_squared, (Py_ssize_t)law.dropped, law.complexity);
}

static PyObject *run_to_csv(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    int with_header;
    tare_run *run;
    char *text;
    if (!PyArg_ParseTuple(arguments, "pO&", &with_header, read_run, &run))
        return NULL;

    tare_status status = tare_run_to_csv(&text, run, with_header);
    tare_run_free(run);
    return take_text(status, text);
}

static PyObject *run_to_markdown(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    tare_run *run;
    char *text;
    if (!PyArg_ParseTuple(arguments, "O&", read_run, &run))
        return NULL;

    tare_status status = tare_run_to_markdown(&text, run);
    tare_run_free(run);
    return take_text(status, text);
}

PyMethodDef rank_methods[] = {
    {"rank", rank, METH_VARARGS, NULL},
    {"pareto_front", pareto_front, METH_VARARGS, NULL},
    {"fit_scaling", fit_scaling, METH_VARARGS, NULL},
    {"run_to_csv", run_to_csv, METH_VARARGS, NULL},
    {"run_to_markdown", run_to_markdown, METH_VARARGS, NULL},
    {0},
};
