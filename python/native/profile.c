/* Profiles of this process. */
#include "support.h"

static const char profiler_name[] = "tare.profiler", profile_name[] = "tare.profile";

static void close_profiler(PyObject *capsule)
{
    tare_profiler_close(PyCapsule_GetPointer(capsule, profiler_name));
}

static void free_profile(PyObject *capsule)
{
    tare_profile_free(PyCapsule_GetPointer(capsule, profile_name));
}

static PyObject *variable_at(const void *profiler, size_t index)
{
    const char *text = tare_profiler_environment(profiler)[index];

    return text ? PyUnicode_DecodeFSDefault(text) : Py_NewRef(Py_None);
}

/* Gives the profiler, and the variables that its children need. */
static PyObject *start_profiler(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    tare_profiler_options options = {.size = sizeof options, .this_process = true};
    tare_profiler *profiler;
    int timer_only;
    if (!PyArg_ParseTuple(arguments, "sdp", &options.name, &options.rate_hz, &timer_only))
        return NULL;

    options.timer_only = timer_only;
    tare_status status = tare_profiler_open(&profiler, &options);
    if (status == TARE_OK)
        status = tare_profiler_start(profiler);

    PyObject *capsule = status == TARE_OK ? PyCapsule_New(profiler, profiler_name, close_profiler)
                                          : raise_status(status);
    if (capsule)
        return Py_BuildValue("NN", capsule, list_of(variable_at, profiler));
    tare_profiler_close(profiler);
    return NULL;
}

static PyObject *take_profile(tare_status status, tare_profile *profile)
{
    PyObject *capsule = status == TARE_OK ? PyCapsule_New(profile, profile_name, free_profile)
                                          : raise_status(status);

    if (!capsule)
        tare_profile_free(profile);
    return capsule;
}

static PyObject *finish_profiler(PyObject *Py_UNUSED(module), PyObject *given)
{
    tare_profiler *profiler = PyCapsule_GetPointer(given, profiler_name);
    tare_profile *profile;
    if (!profiler)
        return NULL;

    tare_status status = tare_profiler_finish(&profile, profiler, NAN);
    return take_profile(status, profile);
}

static PyObject *read_trace(PyObject *Py_UNUSED(module), PyObject *given)
{
    tare_profile *profile;
    tare_status status;
    PyObject *path;
    if (!PyUnicode_FSConverter(given, &path))
        return NULL;

    const char *text = PyBytes_AsString(path);
    WITHOUT_GIL(status = tare_profile_read_trace(&profile, text, NULL));
    Py_DECREF(path);
    return take_profile(status, profile);
}

static tare_status write_json(char **out, const tare_profile *profile)
{
    tare_run *run;
    tare_status status = tare_run_new(&run);

    if (status == TARE_OK)
        status = tare_run_add_profile(run, profile);
    if (status == TARE_OK)
        status = tare_profile_to_json(out, profile, run);
    tare_run_free(run);
    return status;
}

static PyObject *write_profile(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    PyObject *capsule;
    const char *form;
    char *text = NULL;
    const tare_profile *profile = PyArg_ParseTuple(arguments, "Os", &capsule, &form)
                                      ? PyCapsule_GetPointer(capsule, profile_name)
                                      : NULL;
    if (!profile)
        return NULL;

    tare_html_options page = {
        .size = sizeof page, .fragment = strcmp(form, "fragment") == 0, .profile = profile};
    tare_status status = strcmp(form, "json") == 0     ? write_json(&text, profile)
                         : strcmp(form, "text") == 0   ? tare_report_profile(&text, profile, NULL)
                         : strcmp(form, "folded") == 0 ? tare_profile_to_folded(&text, profile)
                         : strcmp(form, "speedscope") == 0
                             ? tare_profile_to_speedscope(&text, profile)
                             : tare_report_html(&text, NULL, &page);
    return take_text(status, text);
}

PyMethodDef profile_methods[] = {
    {"start_profiler", start_profiler, METH_VARARGS, NULL},
    {"finish_profiler", finish_profiler, METH_O, NULL},
    {"read_trace", read_trace, METH_O, NULL},
    {"write_profile", write_profile, METH_VARARGS, NULL},
    {0},
};
