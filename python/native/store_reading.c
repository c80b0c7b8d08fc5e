/* Loading, listing and exporting what a store holds. */
#include "store.h"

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

PyObject *take_ids(tare_status status, tare_store *store, tare_listing *listing)
{
    PyObject *ids = status == TARE_OK ? PyList_New(0) : raise_status(status);

    for (size_t i = 0; ids && i < tare_listing_count(listing); i++)
        append(&ids, PyUnicode_FromString(tare_listing_at(listing, i)->id));
    tare_listing_free(listing);
    tare_store_close(store);
    return ids;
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

PyObject *store_find(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    return load_with(tare_store_load, arguments);
}

PyObject *store_load(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    return load_with(tare_store_load_id, arguments);
}

PyObject *store_load_baseline(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    return load_with(tare_store_load_baseline, arguments);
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

PyObject *store_baselines(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    return pairs_with(tare_store_baselines, arguments);
}

PyObject *store_aliases(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    return pairs_with(tare_store_aliases, arguments);
}

PyObject *store_list(PyObject *Py_UNUSED(module), PyObject *arguments)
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

/* (unit, direction, [(run's id, timestamp, value, commit, lower, upper)]) */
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
    return rows ? Py_BuildValue("siN", trend ? trend->unit : "", trend ? (int)trend->direction : 0,
                                rows)
                : NULL;
}

PyObject *store_trend(PyObject *Py_UNUSED(module), PyObject *arguments)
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

static tare_status call_writer(void *write, const char *line)
{
    PyObject *result = PyObject_CallFunction(write, "y", line);

    Py_XDECREF(result);
    return result ? TARE_OK : TARE_ERR_INTERRUPTED;
}

PyObject *store_export(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const char *path;
    PyObject *write;
    if (!PyArg_ParseTuple(arguments, "yO", &path, &write))
        return NULL;

    tare_store *store;
    tare_status status = tare_store_open(&store, path, NULL);
    if (status == TARE_OK)
        status = tare_store_export(store, NULL, call_writer, write);
    tare_store_close(store);
    return none_or_raise(status);
}
