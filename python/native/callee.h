/* A Python callable as a tare_function. */
#ifndef NATIVE_CALLEE_H
#define NATIVE_CALLEE_H

#include "waiter.h"

/* On the host's clock the GIL stays held, since taking it would be timed with the call. On a
 * device's, libtare waits for the device, so the GIL is held only inside callbacks. */
typedef struct session {
    PyThreadState *released; /* while the GIL is not held */
} session;

typedef struct callee {
    session *owner;
    PyObject *call; /* borrowed */
    waiter result;
    PyObject *latest; /* borrowed: a list to hold the latest result at `index`, or NULL */
    Py_ssize_t index;
} callee;

void enter_python(const session *self);
void leave_python(const session *self);

/* The body. Its context is a callee. */
int call_and_wait(void *context);
/* The body has waited already. Having a sync hook tells libtare to keep preempted time. */
int already_synchronized(void *context);

#endif
