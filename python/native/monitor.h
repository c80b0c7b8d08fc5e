/* What the capsules of monitors and of watches share. */
#ifndef NATIVE_MONITOR_H
#define NATIVE_MONITOR_H

#include "support.h"

#define WATCH_CAPSULE "tare.watch"

/* A converter for "O&", from (pid, scope, interval, max_samples, gpus, visible devices). */
int read_monitor_options(PyObject *tuple, void *out);

#endif
