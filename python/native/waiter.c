#include "waiter.h"

enum {
    /* A framework may start using a GPU at any time, so ask again every so often. */
    MOST_SKIPS = 255,
    DEEPEST = 8
};

int read_waiter(PyObject *pair, void *out)
{
    waiter *self = out;

    *self = (waiter){0};
    return PyArg_ParseTuple(pair, "OO", &self->wait, &self->inert_types);
}

/* Runs no Python code, so the containers cannot change under it. */
/* NOLINTNEXTLINE(misc-no-recursion): bounded by DEEPEST */
static bool is_inert(const waiter *self, PyObject *object, int depth)
{
    if (object == Py_None || PyLong_CheckExact(object) || PyFloat_CheckExact(object))
        return true;
    if (depth == DEEPEST)
        return false;

    bool inert = true, is_list = PyList_CheckExact(object);
    if (is_list || PyTuple_CheckExact(object)) {
        Py_ssize_t count = Py_MIN(Py_SIZE(object), MOST_IDLE_PARTS);
        for (Py_ssize_t i = 0; inert && i < count; i++)
            inert =
                is_inert(self, (is_list ? PyList_GetItem : PyTuple_GetItem)(object, i), depth + 1);
    } else if (PyDict_CheckExact(object)) {
        PyObject *value;
        for (Py_ssize_t at = 0, i = 0;
             inert && i < MOST_IDLE_PARTS && PyDict_Next(object, &at, NULL, &value); i++)
            inert = is_inert(self, value, depth + 1);
    } else {
        /* Only a plain type is sure to hash without running code. */
        PyObject *type = (PyObject *)Py_TYPE(object);
        inert = PyType_CheckExact(type) && PySet_Contains(self->inert_types, type) == 1;
    }
    return inert;
}

int wait_for(waiter *self, PyObject *result)
{
    if (self->wait == Py_None)
        return 0;
    if (self->skips_left > 0 && is_inert(self, result, 0)) {
        self->skips_left--;
        return 0;
    }

    PyObject *always = PyObject_CallFunctionObjArgs(self->wait, result, NULL);
    if (!always)
        return -1;
    self->skips_left = self->inert_types != Py_None && always == Py_False ? MOST_SKIPS : 0;
    Py_DECREF(always);
    return 0;
}
