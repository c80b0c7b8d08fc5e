/* A quantized matrix, a multiplier and an estimator are capsules. */
#include "support.h"

static const char matrix_name[] = "tare.quantized", multiplier_name[] = "tare.multiplier",
                  estimator_name[] = "tare.estimator";

/* A converter for "O&". */
static int read_scheme(PyObject *name, void *out)
{
    const char *text = PyUnicode_AsUTF8AndSize(name, NULL);
    tare_status status = text ? tare_scheme_find(out, text) : TARE_ERR_ARGUMENT;

    if (status != TARE_OK)
        raise_status(status);
    return status == TARE_OK;
}

/* A converter for "O&", from the bytes of floats or from their address. */
static int read_floats(PyObject *object, void *out)
{
    if (PyLong_Check(object))
        return read_address(object, out);
    *(void **)out =
        PyByteArray_Check(object) ? PyByteArray_AsString(object) : PyBytes_AsString(object);
    return *(void **)out != NULL;
}

static int read_matrix(PyObject *capsule, void *out)
{
    return (*(void **)out = PyCapsule_GetPointer(capsule, matrix_name)) != NULL;
}

static PyObject *scheme_name(PyObject *Py_UNUSED(module), PyObject *name)
{
    tare_scheme scheme;

    return read_scheme(name, &scheme) ? PyUnicode_FromString(tare_scheme_name(scheme)) : NULL;
}

static void free_matrix(PyObject *capsule)
{
    tare_quantized_free(PyCapsule_GetPointer(capsule, matrix_name));
}

static PyObject *quantize(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    tare_quantize_options options = TARE_QUANTIZE_OPTIONS_INIT;
    Py_ssize_t rows, columns;
    tare_quantized *matrix;
    const float *weights;
    tare_scheme scheme;
    tare_status status;
    if (!PyArg_ParseTuple(arguments, "O&O&nnn", read_scheme, &scheme, read_floats, &weights, &rows,
                          &columns, &options.group_size))
        return NULL;

    WITHOUT_GIL(status = tare_quantize(&matrix, scheme, weights, rows, columns, &options));
    PyObject *capsule =
        status == TARE_OK ? PyCapsule_New(matrix, matrix_name, free_matrix) : raise_status(status);
    if (capsule)
        return Py_BuildValue("Nn", capsule, tare_quantized_bytes(matrix));
    tare_quantized_free(matrix);
    return NULL;
}

static PyObject *dequantize(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const tare_quantized *matrix;
    float *out;

    return PyArg_ParseTuple(arguments, "O&O&", read_floats, &out, read_matrix, &matrix)
               ? none_or_raise(tare_dequantize(out, matrix))
               : NULL;
}

static void close_multiplier(PyObject *capsule)
{
    tare_multiplier_close(PyCapsule_GetPointer(capsule, multiplier_name));
}

static PyObject *open_multiplier(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    tare_multiplier_options options = TARE_MULTIPLIER_OPTIONS_INIT;
    tare_multiplier *multiplier;
    if (!PyArg_ParseTuple(arguments, "nzO&", &options.threads, &options.kernels, read_address,
                          &options.run_parallel))
        return NULL;

    tare_status status = tare_multiplier_open(&multiplier, &options);
    PyObject *capsule = status == TARE_OK
                            ? PyCapsule_New(multiplier, multiplier_name, close_multiplier)
                            : raise_status(status);
    if (!capsule)
        tare_multiplier_close(multiplier);
    return capsule;
}

static PyObject *multiply(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const tare_quantized *matrix;
    tare_multiplier *multiplier;
    float *outputs, *inputs;
    tare_status status;
    PyObject *capsule;
    Py_ssize_t batch;
    if (!PyArg_ParseTuple(arguments, "O&OO&O&n", read_floats, &outputs, &capsule, read_matrix,
                          &matrix, read_floats, &inputs, &batch) ||
        !(multiplier = PyCapsule_GetPointer(capsule, multiplier_name)))
        return NULL;

    WITHOUT_GIL(status = tare_multiply(outputs, multiplier, matrix, inputs, batch));
    return none_or_raise(status);
}

/* A converter for "O&", from (batch, threads, kernels, group size, hot, max time, schemes).
 * Release its `schemes` with PyMem_Free. */
static int read_options(PyObject *tuple, void *out)
{
    tare_quant_options *options = out;
    PyObject *schemes;
    int hot;

    *options = (tare_quant_options){.size = sizeof *options, .progress = progress_unless_signal};
    if (!PyArg_ParseTuple(tuple, "nnznpdO!", &options->batch, &options->threads, &options->kernels,
                          &options->group_size, &hot, &options->max_time_s, &PyList_Type, &schemes))
        return 0;
    options->cache = hot ? TARE_CACHE_WARM : TARE_CACHE_COLD;
    return (options->schemes = words_of(schemes)) != NULL;
}

static PyObject *compare_schemes(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    tare_quant_options options;
    double operations, baseline_s;
    Py_ssize_t rows, columns;
    tare_run *run;
    if (!PyArg_ParseTuple(arguments, "(nn)ddO&", &rows, &columns, &operations, &baseline_s,
                          read_options, &options))
        return NULL;

    tare_status status = tare_run_new(&run);
    options.operations = operations;
    options.baseline_s = baseline_s;
    if (status == TARE_OK)
        WITHOUT_GIL(status = tare_compare_schemes(run, rows, columns, &options));
    PyMem_Free((void *)options.schemes);
    return take_run(status, run);
}

/* The three lists of patterns, one after another, each ending in None. */
static const char **read_patterns(tare_quant_options *options, PyObject *tuple)
{
    const char *const **lists[] = {&options->include, &options->exclude, &options->transposed};
    Py_ssize_t count = PyTuple_Size(tuple);
    const char **texts = PyMem_Calloc((size_t)count + 1, sizeof *texts);

    for (Py_ssize_t i = 0, list = 0, first = 0; texts && i < count && list < 3; i++) {
        if (!PyArg_Parse(PyTuple_GetItem(tuple, i), "z", &texts[i]))
            break;
        if (!texts[i]) {
            *lists[list++] = texts + first;
            first = i + 1;
        }
    }
    return texts ? texts : (const char **)PyErr_NoMemory();
}

static PyObject *compare_schemes_on_model(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    tare_quant_options options;
    PyObject *patterns;
    tare_run *run = NULL;
    const char *path;
    double max_error;
    int per_layer;
    if (!PyArg_ParseTuple(arguments, "ydpO!O&", &path, &max_error, &per_layer, &PyTuple_Type,
                          &patterns, read_options, &options))
        return NULL;

    const char **texts = read_patterns(&options, patterns);
    tare_status status = PyErr_Occurred() ? TARE_ERR_ARGUMENT : tare_run_new(&run);
    options.per_layer = per_layer;
    options.max_error = max_error;
    if (status == TARE_OK)
        WITHOUT_GIL(status = tare_compare_schemes_on_model(run, path, &options));
    PyMem_Free((void *)texts);
    PyMem_Free((void *)options.schemes);
    return take_run(status, run);
}

static void free_estimator(PyObject *capsule)
{
    tare_speed_estimator_free(PyCapsule_GetPointer(capsule, estimator_name));
}

static PyObject *new_estimator(PyObject *Py_UNUSED(module), PyObject *argument)
{
    tare_speed_estimator *estimator;
    tare_quant_options options;
    tare_status status;
    if (!read_options(argument, &options))
        return NULL;

    WITHOUT_GIL(status = tare_speed_estimator_new(&estimator, &options));
    PyMem_Free((void *)options.schemes);
    PyObject *capsule = status == TARE_OK ? PyCapsule_New(estimator, estimator_name, free_estimator)
                                          : raise_status(status);
    if (!capsule)
        tare_speed_estimator_free(estimator);
    return capsule;
}

static PyObject *estimate_speedup(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const tare_speed_estimator *estimator;
    Py_ssize_t rows, columns;
    double speedup, time_s;
    tare_scheme scheme;
    PyObject *capsule;
    if (!PyArg_ParseTuple(arguments, "OO&(nn)", &capsule, read_scheme, &scheme, &rows, &columns) ||
        !(estimator = PyCapsule_GetPointer(capsule, estimator_name)))
        return NULL;

    tare_status status =
        tare_estimate_speed_improvement(&speedup, &time_s, estimator, scheme, rows, columns);
    return status == TARE_OK ? Py_BuildValue("dd", speedup, time_s) : raise_status(status);
}

static PyObject *calculate_throughput(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    double duration_s, operations, rate;
    if (!PyArg_ParseTuple(arguments, "dd", &duration_s, &operations))
        return NULL;

    tare_status status = tare_calculate_throughput(&rate, duration_s, operations);
    return status == TARE_OK ? PyFloat_FromDouble(rate) : raise_status(status);
}

static PyObject *speed_report(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    double baseline_s, quantized_s, operations;
    char *text;
    if (!PyArg_ParseTuple(arguments, "ddd", &baseline_s, &quantized_s, &operations))
        return NULL;

    tare_status status = tare_generate_speed_report(&text, baseline_s, quantized_s, operations);
    return take_text(status, text);
}

PyMethodDef quant_methods[] = {
    {"quantize", quantize, METH_VARARGS, NULL},
    {"dequantize", dequantize, METH_VARARGS, NULL},
    {"scheme_name", scheme_name, METH_O, NULL},
    {"open_multiplier", open_multiplier, METH_VARARGS, NULL},
    {"multiply", multiply, METH_VARARGS, NULL},
    {"compare_schemes", compare_schemes, METH_VARARGS, NULL},
    {"compare_schemes_on_model", compare_schemes_on_model, METH_VARARGS, NULL},
    {"new_estimator", new_estimator, METH_O, NULL},
    {"estimate_speedup", estimate_speedup, METH_VARARGS, NULL},
    {"calculate_throughput", calculate_throughput, METH_VARARGS, NULL},
    {"speed_report", speed_report, METH_VARARGS, NULL},
    {0},
};
