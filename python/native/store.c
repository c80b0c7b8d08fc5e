/* Each call opens the store afresh, so that a Store can cross threads, forks and pickles. Other
 * threads run while the store is waited for. */
#include "support.h"

/* Opens the store at `path` as `store`, and sets `status` from `call` if that worked. */
#define WITH_STORE(path, call)                          \
    do {                                                \
        PyThreadState *thread = PyEval_SaveThread();    \
        status = tare_store_open(&store, (path), NULL); \
        if (status == TARE_OK)                          \
            status = (call);                            \
        PyEval_RestoreThread(thread);                   \
    } while (0)

enum {
    MOST_TAGS = 256
};

typedef struct query_holder {
    tare_query query;
    const char *tags[2 * MOST_TAGS + 1];
} query_holder;

/* A converter for "O&", from (branch, machine, last, name, metric, (key, value, ...)). */
static int read_query(PyObject *object, void *out)
{
    query_holder *holder = out;
    tare_query *query = &holder->query;
    Py_ssize_t last;
    PyObject *tags;

    *holder = (query_holder){.query = {.size = sizeof *query, .tags = holder->tags}};
    if (!PyArg_ParseTuple(object, "zznzzO!", &query->branch, &query->machine, &last, &query->name,
                          &query->metric, &PyTuple_Type, &tags))
        return 0;
    if (last < 0 || PyTuple_Size(tags) / 2 > MOST_TAGS) {
        PyErr_SetString(PyExc_ValueError, last < 0 ? "the number of runs is negative"
                                                   : "a query takes at most 256 tags");
        return 0;
    }
    query->last = (size_t)last;
    for (Py_ssize_t i = 0; i < PyTuple_Size(tags); i++) {
        if (!PyArg_Parse(PyTuple_GetItem(tags, i), "s", &holder->tags[i]))
            return 0;
    }
    return 1;
}

/* Takes `item`. After any failure `*list` is NULL. */
static void append(PyObject **list, PyObject *item)
{
    if (!item || PyList_Append(*list, item) != 0)
        Py_CLEAR(*list);
    Py_XDECREF(item);
}

static PyObject *take_nothing(tare_status status, tare_store *store)
{
    tare_store_close(store);
    return status == TARE_OK ? Py_NewRef(Py_None) : raise_status(status);
}

static PyObject *take_ids(tare_status status, tare_store *store, tare_listing *listing)
{
    PyObject *ids = status == TARE_OK ? PyList_New(0) : raise_status(status);

    for (size_t i = 0; ids && i < tare_listing_count(listing); i++)
        append(&ids, PyUnicode_FromString(tare_listing_at(listing, i)->id));
    tare_listing_free(listing);
    tare_store_close(store);
    return ids;
}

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
    PyThreadState *thread = PyEval_SaveThread();
    tare_status status = tare_store_open(&store, path, &options);
    PyEval_RestoreThread(thread);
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
    tare_run *report; /* has the last Run's id, and a warning for each doubt */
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

static PyObject *load_with(tare_status (*load)(tare_run **, tare_store *, const char *),
                           PyObject *arguments)
{
    const char *path, *word;
    if (!PyArg_ParseTuple(arguments, "ys", &path, &word))
        return NULL;

    tare_run *run = NULL;
    tare_store *store;
    tare_status status;
    WITH_STORE(path, load(&run, store, word));
    tare_store_close(store);
    return take_run(status, run);
}

static PyObject *store_find(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    return load_with(tare_store_load, arguments);
}

static PyObject *store_load(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    return load_with(tare_store_load_id, arguments);
}

static PyObject *store_load_baseline(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    return load_with(tare_store_load_baseline, arguments);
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
    return take_nothing(status, store);
}

static PyObject *store_set_baseline(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    return set_with(tare_store_set_baseline, arguments);
}

static PyObject *store_set_alias(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    return set_with(tare_store_set_alias, arguments);
}

static PyObject *pairs_with(tare_status (*list)(const tare_map **, tare_store *),
                            PyObject *arguments)
{
    const char *path, *key;
    if (!PyArg_ParseTuple(arguments, "y", &path))
        return NULL;

    const tare_map *map = NULL;
    tare_store *store;
    tare_status status;
    WITH_STORE(path, list(&map, store));
    PyObject *pairs = status == TARE_OK ? PyList_New(0) : raise_status(status);
    for (size_t i = 0; pairs && (key = tare_map_key_at(map, i)); i++)
        append(&pairs, Py_BuildValue("ss", key, tare_map_get(map, key)));
    tare_store_close(store);
    return pairs;
}

static PyObject *store_baselines(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    return pairs_with(tare_store_baselines, arguments);
}

static PyObject *store_aliases(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    return pairs_with(tare_store_aliases, arguments);
}

static PyObject *store_list(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const char *path;
    query_holder holder;
    if (!PyArg_ParseTuple(arguments, "yO&", &path, read_query, &holder))
        return NULL;

    tare_listing *listing = NULL;
    tare_store *store;
    tare_status status;
    WITH_STORE(path, tare_store_list(&listing, store, &holder.query));
    return take_ids(status, store, listing);
}

static PyObject *optional_number(double value)
{
    return isnan(value) ? Py_NewRef(Py_None) : PyFloat_FromDouble(value);
}

/* (unit, [(run's id, timestamp, value, commit, lower, upper)]) */
static PyObject *tuple_of_trend(const tare_history *history)
{
    const tare_trend *trend = tare_history_trend_at(history, 0);
    PyObject *rows = PyList_New(0);

    for (size_t i = 0; rows && trend && i < trend->count; i++) {
        const tare_run_info *run = tare_history_run_at(history, trend->runs[i]);
        append(&rows,
               Py_BuildValue("ssdzNN", run->id, run->timestamp, trend->values[i], run->commit,
                             optional_number(trend->lower[i]), optional_number(trend->upper[i])));
    }
    return rows ? Py_BuildValue("sN", trend ? trend->unit : "", rows) : NULL;
}

static PyObject *store_trend(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const char *path;
    query_holder holder;
    if (!PyArg_ParseTuple(arguments, "yO&", &path, read_query, &holder))
        return NULL;

    tare_history *history = NULL;
    tare_store *store;
    tare_status status;
    WITH_STORE(path, tare_store_trend(&history, store, &holder.query));
    tare_store_close(store);
    PyObject *result = status == TARE_OK ? tuple_of_trend(history) : raise_status(status);
    tare_history_free(history);
    return result;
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

static tare_status call_writer(void *write, const char *line)
{
    PyObject *result = PyObject_CallFunction(write, "y", line);

    Py_XDECREF(result);
    return result ? TARE_OK : TARE_ERR_INTERRUPTED;
}

static PyObject *store_export(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const char *path;
    PyObject *write;
    if (!PyArg_ParseTuple(arguments, "yO", &path, &write))
        return NULL;

    tare_store *store;
    tare_status status = tare_store_open(&store, path, NULL);
    if (status == TARE_OK)
        status = tare_store_export(store, NULL, call_writer, write);
    return take_nothing(status, store);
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
