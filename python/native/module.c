#include "waiter.h"

#include <pthread.h>
#include <sys/syscall.h>

static struct PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "tare._native",
                                        .m_size = -1};

static int add_error(PyObject **out, PyObject *module, const char *name, const char *doc)
{
    *out = PyErr_NewExceptionWithDoc(name, doc, PyExc_RuntimeError, NULL);
    return PyModule_AddObjectRef(module, strchr(name, '.') + 1, *out);
}

static int fill(PyObject *module)
{
    PyMethodDef *parts[] = {statistics_methods, run_methods,
                            call_methods,       command_methods,
                            pipeline_methods,   timer_methods,
                            read_methods,       store_methods,
                            change_methods,     rank_methods,
                            check_methods,      monitor_methods,
                            gpu_methods,        machine_methods,
                            memory_methods,     watch_methods,
                            quant_methods,      damage_methods,
                            plan_methods,       recompute_methods,
                            executor_methods,   checkpoint_statistics_methods,
                            suite_methods,      bisect_methods,
                            profile_methods,    NULL};

    for (PyMethodDef **part = parts; *part; part++) {
        if (PyModule_AddFunctions(module, *part) < 0)
            return -1;
    }
    if (add_error(&unavailable_error, module, "tare.UnavailableError",
                  "This machine has no such driver or device.") < 0 ||
        add_error(&device_error, module, "tare.DeviceError",
                  "A device's driver reported an error.") < 0 ||
        PyModule_AddIntConstant(module, "most_idle_parts", MOST_IDLE_PARTS) < 0)
        return -1;
    return PyModule_AddStringConstant(module, "version", tare_version());
}

static void count_fork(void)
{
    fork_count++;
}

/* Only the main thread runs signal handlers, so no other need wait for the GIL. */
static bool go_on(void)
{
    return syscall(SYS_gettid) != getpid() || no_signal_raised(NULL);
}

PyMODINIT_FUNC PyInit__native(void)
{
    PyObject *module = PyModule_Create(&definition);

    tare_set_interrupt_check(go_on);
    pthread_atfork(NULL, NULL, count_fork);
    if (module && fill(module) < 0)
        Py_CLEAR(module);
    return module;
}
