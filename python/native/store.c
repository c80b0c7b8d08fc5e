/* Opening and changing a store. */
#include "store.h"

/* A Run with the store's warnings, and the definitions in its config.json. */
static tare_status describe(tare_run **out, const tare_store *store)
{
    tare_status status = tare_run_new(out);

    for (size_t i = 0; status == TARE_OK && tare_store_metric_def_at(store, i); i++)
        status = tare_run_define_metric(*out, tare_store_metric_def_at(store, i));
    for (size_t i = 0; status == TARE_OK && tare_store_warning_at(store, i); i++)
        status = tare_run_add_warning(*out, tare_store_warning_at(store, i));
    return status;
}

static PyObject *store_open(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const char *path = NULL;
    PyObject *location;
    int create;
    if (!PyArg_ParseTuple(arguments, "Op", &location, &create) ||
        (location != Py_None && !PyArg_Parse(location, "y", &path)))
        return NULL;

    tare_store_options options = {.size = sizeof options, .create = create};
    tare_store *store;
    tare_run *run = NULL;
    tare_status status;
    WITHOUT_GIL(status = tare_store_open(&store, path, &options));
    if (status == TARE_OK)
        status = describe(&run, store);

    PyObject *facts = take_run(status, run);
    if (facts)
        facts = Py_BuildValue("yN", tare_store_get_paths(store)->database, facts);
    tare_store_close(store);
    return facts;
}

static PyObject *store_save(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const char *path;
    int replace;
    tare_run *run;
    if (!PyArg_ParseTuple(arguments, "ypO&", &path, &replace, read_run, &run))
        return NULL;

    tare_save_options options = {.size = sizeof options, .replace = replace};
    tare_saved outcome = TARE_SAVED_NEW;
    tare_store *store;
    tare_status status;
    WITH_STORE(path, tare_store_save(&outcome, store, run, &options));
    tare_store_close(store);
    tare_run_free(run);
    return status == TARE_OK ? PyBool_FromLong(outcome == TARE_SAVED_OVER) : raise_status(status);
}

typedef struct ingestion {
    tare_store *store;
    tare_run *report; /* has the last Run's id, and any warnings */
    bool replace, has_run;
} ingestion;

static tare_status ingest(void *context, const tare_found_run *found)
{
    ingestion *self = context;
    if (found->error)
        return tare_run_add_warning(self->report, found->error);

    tare_save_options options = {.size = sizeof options,
                                 .baseline = found->is_baseline ? TARE_DEFAULT_BASELINE : NULL,
                                 .keep_baseline = true};
    tare_status status = tare_store_save(NULL, self->store, found->run, &options);
    if (status == TARE_ERR_ARGUMENT && self->replace) {
        options.replace = true;
        status = tare_store_save(NULL, self->store, found->run, &options);
        if (status == TARE_OK)
            status = tare_run_add_warning(self->report, "replaced a different run of the same id");
    }
    self->has_run = true;
    return status == TARE_OK ? tare_run_set_info(self->report, tare_run_get_info(found->run))
                             : status;
}

static tare_status ingest_all(ingestion *self, tare_store *store, const char *file,
                              const tare_read_options *options)
{
    tare_status status = tare_run_new(&self->report);

    self->store = store;
    if (status == TARE_OK)
        status = tare_store_begin_batch(store);
    if (status == TARE_OK)
        status = tare_runs_load(file, options, ingest, self);
    return status == TARE_OK ? tare_store_end_batch(store) : status;
}

static PyObject *store_ingest(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    tare_read_options options = TARE_READ_OPTIONS_INIT;
    const char *path, *file;
    int replace;
    if (!PyArg_ParseTuple(arguments, "yyzp", &path, &file, &options.format, &replace))
        return NULL;

    ingestion state = {.replace = replace};
    tare_store *store;
    tare_status status;
    WITH_STORE(path, ingest_all(&state, store, file, &options));
    tare_store_close(store);
    PyObject *report = take_run(status, state.report);
    return report ? Py_BuildValue("NN", PyBool_FromLong(state.has_run), report) : NULL;
}

static PyObject *set_with(tare_status (*set)(tare_store *, const char *, const char *),
                          PyObject *arguments)
{
    const char *path, *name, *value;
    if (!PyArg_ParseTuple(arguments, "ysz", &path, &name, &value))
        return NULL;

    tare_store *store;
    tare_status status;
    WITH_STORE(path, set(store, name, value));
    tare_store_close(store);
    return none_or_raise(status);
}

static PyObject *store_set_baseline(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    return set_with(tare_store_set_baseline, arguments);
}

static PyObject *store_set_alias(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    return set_with(tare_store_set_alias, arguments);
}

static PyObject *store_prune(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    tare_prune_options options = TARE_PRUNE_OPTIONS_INIT;
    const char *path;
    Py_ssize_t keep;
    int dry_run;
    if (!PyArg_ParseTuple(arguments, "yndzp", &path, &keep, &options.older_than_s, &options.branch,
                          &dry_run))
        return NULL;

    tare_listing *listing = NULL;
    tare_store *store;
    tare_status status;
    options.keep = (size_t)keep;
    options.dry_run = dry_run;
    WITH_STORE(path, tare_store_prune(&listing, store, &options));
    return take_ids(status, store, listing);
}

PyMethodDef store_methods[] = {
    {"store_open", store_open, METH_VARARGS, NULL},
    {"store_save", store_save, METH_VARARGS, NULL},
    {"store_ingest", store_ingest, METH_VARARGS, NULL},
    {"store_find", store_find, METH_VARARGS, NULL},
    {"store_load", store_load, METH_VARARGS, NULL},
    {"store_load_baseline", store_load_baseline, METH_VARARGS, NULL},
    {"store_set_baseline", store_set_baseline, METH_VARARGS, NULL},
    {"store_set_alias", store_set_alias, METH_VARARGS, NULL},
    {"store_baselines", store_baselines, METH_VARARGS, NULL},
    {"store_aliases", store_aliases, METH_VARARGS, NULL},
    {"store_list", store_list, METH_VARARGS, NULL},
    {"store_trend", store_trend, METH_VARARGS, NULL},
    {"store_prune", store_prune, METH_VARARGS, NULL},
    {"store_export", store_export, METH_VARARGS, NULL},
    {0},
};
