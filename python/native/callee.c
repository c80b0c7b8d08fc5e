#include "callee.h"

void enter_python(const session *self)
{
    if (self->released)
        PyEval_RestoreThread(self->released);
}

void leave_python(const session *self)
{
    if (self->released)
        PyEval_SaveThread();
}

int call_and_wait(void *context)
{
    callee *self = context;

    enter_python(self->owner);
    if (self->latest)
        PyList_SetItem(self->latest, self->index, Py_NewRef(Py_None));
    PyObject *result = PyObject_CallNoArgs(self->call);
    int failure = result ? wait_for(&self->result, result) : -1;
    if (result && self->latest)
        PyList_SetItem(self->latest, self->index, result);
    else
        Py_XDECREF(result);
    leave_python(self->owner);
    return failure;
}

int already_synchronized(void *Py_UNUSED(context))
{
    return 0;
}
