#include "support.h"

static PyObject *summarize(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    doubles sample;
    tare_summary out;
    if (!PyArg_ParseTuple(arguments, "O&", read_doubles, &sample))
        return NULL;

    tare_status status = tare_summarize(&out, sample.values, sample.count);
    if (status != TARE_OK)
        return raise_status(status);
    return Py_BuildValue("dddddd", out.mean, out.median, out.stddev, out.min, out.max, out.cv);
}

/* Uninitialised bytes for libtare to fill. */
static PyObject *new_output(void *data, size_t size)
{
    PyObject *bytes = PyBytes_FromStringAndSize(NULL, (Py_ssize_t)size);

    *(char **)data = bytes ? PyBytes_AsString(bytes) : NULL;
    return bytes;
}

static PyObject *take_output(tare_status status, PyObject *bytes)
{
    if (status == TARE_OK)
        return bytes;
    Py_XDECREF(bytes);
    return raise_status(status);
}

static PyObject *quantiles(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    doubles sample, levels;
    double *out;
    if (!PyArg_ParseTuple(arguments, "O&O&", read_doubles, &sample, read_doubles, &levels))
        return NULL;

    PyObject *bytes = new_output(&out, levels.count * sizeof *out);
    return take_output(
        tare_quantiles(out, sample.values, sample.count, levels.values, levels.count), bytes);
}

static PyObject *find_outliers(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    doubles sample;
    double threshold;
    bool *out;
    if (!PyArg_ParseTuple(arguments, "O&d", read_doubles, &sample, &threshold))
        return NULL;

    PyObject *bytes = new_output(&out, sample.count * sizeof *out);
    return take_output(tare_find_outliers(out, sample.values, sample.count, threshold), bytes);
}

static PyObject *adjust_p_values(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    doubles p_values;
    int adjustment;
    double *out;
    if (!PyArg_ParseTuple(arguments, "O&i", read_doubles, &p_values, &adjustment))
        return NULL;

    PyObject *bytes = new_output(&out, p_values.count * sizeof *out);
    return take_output(
        tare_adjust_p_values(out, p_values.values, p_values.count, (tare_adjustment)adjustment),
        bytes);
}

static PyObject *interval(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    doubles sample;
    const char *kind;
    double confidence;
    tare_interval out;
    if (!PyArg_ParseTuple(arguments, "sO&d", &kind, read_doubles, &sample, &confidence))
        return NULL;

    tare_status status = (strcmp(kind, "median") == 0 ? tare_median_interval
                          : strcmp(kind, "serial") == 0
                              ? tare_serial_mean_interval
                              : tare_mean_interval)(&out, sample.values, sample.count, confidence);
    return status == TARE_OK ? tuple_of(out) : raise_status(status);
}

static PyObject *bootstrap(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    tare_bootstrap_options options = TARE_BOOTSTRAP_OPTIONS_INIT;
    doubles sample;
    tare_interval out;
    if (!PyArg_ParseTuple(arguments, "O&iiddnK", read_doubles, &sample, &options.statistic,
                          &options.method, &options.level, &options.confidence, &options.resamples,
                          &options.seed))
        return NULL;

    tare_status status;
    WITHOUT_GIL(status = tare_bootstrap(&out, sample.values, sample.count, &options));
    return status == TARE_OK ? tuple_of(out) : raise_status(status);
}

static tare_status run_test(tare_test_result *out, const char *kind, doubles a, doubles b)
{
    if (strcmp(kind, "welch") == 0)
        return tare_welch_test(out, a.values, a.count, b.values, b.count);
    if (strcmp(kind, "mann_whitney") == 0)
        return tare_mann_whitney_test(out, a.values, a.count, b.values, b.count);
    if (a.count != b.count) {
        PyErr_Format(PyExc_ValueError, "paired samples must be equally long, not %zu and %zu",
                     a.count, b.count);
        return TARE_ERR_ARGUMENT;
    }
    if (strcmp(kind, "sign_flip") == 0)
        return tare_sign_flip_test(out, a.values, b.values, a.count);

    /* Python's result has the paired Cohen's d, not the rank correlation. */
    tare_status status = tare_wilcoxon_test(out, a.values, b.values, a.count);
    return status == TARE_OK
               ? tare_paired_effect_size(&out->effect_size, a.values, b.values, a.count)
               : status;
}

static PyObject *test(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    doubles a, b;
    const char *kind;
    tare_test_result out;
    if (!PyArg_ParseTuple(arguments, "sO&O&", &kind, read_doubles, &a, read_doubles, &b))
        return NULL;

    tare_status status = run_test(&out, kind, a, b);
    if (status != TARE_OK)
        return raise_status(status);
    return Py_BuildValue("dddd", out.statistic, out.p_value, out.least_p_value, out.effect_size);
}

PyMethodDef statistics_methods[] = {
    {"summarize", summarize, METH_VARARGS, NULL},
    {"quantiles", quantiles, METH_VARARGS, NULL},
    {"find_outliers", find_outliers, METH_VARARGS, NULL},
    {"adjust_p_values", adjust_p_values, METH_VARARGS, NULL},
    {"interval", interval, METH_VARARGS, NULL},
    {"bootstrap", bootstrap, METH_VARARGS, NULL},
    {"test", test, METH_VARARGS, NULL},
    {0},
};
