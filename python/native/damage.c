/* A damage is a capsule. Outputs cross as the addresses of tensors. */
#include "support.h"

static const char damage_name[] = "tare.damage";

static void free_damage(PyObject *capsule)
{
    tare_damage_free(PyCapsule_GetPointer(capsule, damage_name));
}

static int read_damage(PyObject *capsule, void *out)
{
    return (*(void **)out = PyCapsule_GetPointer(capsule, damage_name)) != NULL;
}

static PyObject *new_damage(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(arguments))
{
    tare_damage *damage;
    tare_status status = tare_damage_new(&damage);
    PyObject *capsule =
        status == TARE_OK ? PyCapsule_New(damage, damage_name, free_damage) : raise_status(status);

    if (!capsule)
        tare_damage_free(damage);
    return capsule;
}

static PyObject *add_outputs(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    void *original, *variant, *targets;
    Py_ssize_t rows, width;
    tare_damage *damage;
    tare_status status;
    int are_logits;
    if (!PyArg_ParseTuple(arguments, "O&pO&O&(nn)O&", read_damage, &damage, &are_logits,
                          read_address, &original, read_address, &variant, &rows, &width,
                          read_address, &targets))
        return NULL;

    WITHOUT_GIL(status =
                    are_logits
                        ? tare_damage_add_logits(damage, original, variant, rows, width, targets)
                        : tare_damage_add_embeddings(damage, original, variant, rows, width));
    return none_or_raise(status);
}

static PyObject *estimate_damage(PyObject *Py_UNUSED(module), PyObject *capsule)
{
    tare_interval found;
    tare_damage *damage;
    if (!read_damage(capsule, (void *)&damage))
        return NULL;

    tare_status status = tare_damage_estimate(&found, damage);
    return status == TARE_OK ? tuple_of(found) : raise_status(status);
}

static PyObject *add_variant(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    tare_variant variant = TARE_VARIANT_INIT;
    doubles times, original_times, layer_damages;
    PyObject *layers;
    tare_run *run;
    if (!PyArg_ParseTuple(arguments, "ssO&dO&O&O!O&O&", &variant.model, &variant.scheme,
                          read_damage, &variant.damage, &variant.weight_bytes, read_doubles, &times,
                          read_doubles, &original_times, &PyList_Type, &layers, read_doubles,
                          &layer_damages, read_run, &run))
        return NULL;

    variant.times_s = times.values;
    variant.original_times_s = original_times.values;
    variant.rounds = times.count;
    variant.layers = words_of(layers);
    variant.layer_damages = layer_damages.values;
    tare_status status = variant.layers ? tare_run_add_variant(run, &variant) : TARE_ERR_ARGUMENT;
    PyMem_Free((void *)variant.layers);
    return take_run(status, run);
}

/* The choices come back as bytes, of 64 bits each. */
static PyObject *choose_mix(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    tare_mix_problem problem = TARE_MIX_PROBLEM_INIT;
    doubles bytes, damages;
    if (!PyArg_ParseTuple(arguments, "(nn)O&O&dd", &problem.layers, &problem.options, read_doubles,
                          &bytes, read_doubles, &damages, &problem.max_bytes, &problem.max_damage))
        return NULL;

    PyObject *chosen =
        PyBytes_FromStringAndSize(NULL, (Py_ssize_t)(problem.layers * sizeof(size_t)));
    problem.bytes = bytes.values;
    problem.damages = damages.values;
    tare_status status =
        chosen ? tare_choose_mix((size_t *)PyBytes_AsString(chosen), &problem) : TARE_ERR_MEMORY;
    if (status == TARE_OK)
        return chosen;
    Py_XDECREF(chosen);
    return raise_status(status);
}

static PyObject *parse_size(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    unsigned long long whole;
    const char *text;
    uint64_t bytes;
    if (!PyArg_ParseTuple(arguments, "sK", &text, &whole))
        return NULL;

    tare_status status = tare_parse_budget(&bytes, text, whole);
    return status == TARE_OK ? PyLong_FromUnsignedLongLong(bytes) : raise_status(status);
}

static PyObject *add_generation(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    Py_ssize_t prompt_tokens, length;
    const char *name, *counts;
    doubles times;
    tare_run *run;
    if (!PyArg_ParseTuple(arguments, "snO&y#O&", &name, &prompt_tokens, read_doubles, &times,
                          &counts, &length, read_run, &run))
        return NULL;

    return take_run(tare_run_add_generation(run, name, prompt_tokens, times.values,
                                            (const size_t *)counts, length / sizeof(size_t)),
                    run);
}

PyMethodDef damage_methods[] = {
    {"new_damage", new_damage, METH_NOARGS, NULL},
    {"add_outputs", add_outputs, METH_VARARGS, NULL},
    {"estimate_damage", estimate_damage, METH_O, NULL},
    {"add_variant", add_variant, METH_VARARGS, NULL},
    {"choose_mix", choose_mix, METH_VARARGS, NULL},
    {"parse_size", parse_size, METH_VARARGS, NULL},
    {"add_generation", add_generation, METH_VARARGS, NULL},
    {0},
};
