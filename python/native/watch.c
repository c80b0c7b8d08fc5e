/* A watch is a capsule, and alerts cross as JSON. Python takes them from the inbox, so that no
 * thread of libtare's ever needs the GIL. */
#include "monitor.h"

/* A converter for "O&". */
static int read_watch(PyObject *capsule, void *out)
{
    return (*(tare_watch **)out = PyCapsule_GetPointer(capsule, WATCH_CAPSULE)) != NULL;
}

static void destroy(PyObject *capsule)
{
    tare_watch_close(PyCapsule_GetPointer(capsule, WATCH_CAPSULE));
}

static PyObject *open_watch(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    tare_watch_options options = {.size = sizeof options, .inbox = true};
    tare_watch *watch;
    if (!PyArg_ParseTuple(arguments, "sn", &options.name, &options.history))
        return NULL;

    tare_status status = tare_watch_open(&watch, &options);
    PyObject *capsule =
        status == TARE_OK ? PyCapsule_New(watch, WATCH_CAPSULE, destroy) : raise_status(status);
    if (!capsule)
        tare_watch_close(watch);
    return capsule;
}

static PyObject *define_metric(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    tare_gauge_def def = TARE_GAUGE_DEF_INIT(NULL);
    tare_watch *watch;
    if (!PyArg_ParseTuple(arguments, "O&ssd", read_watch, &watch, &def.name, &def.unit,
                          &def.ceiling))
        return NULL;

    return none_or_raise(tare_watch_define(watch, &def));
}

static PyObject *set_limit(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    tare_rule rule = TARE_RULE_INIT(NULL);
    tare_watch *watch;
    int lower, at_once, severity;
    if (!PyArg_ParseTuple(arguments, "O&sdpdpi", read_watch, &watch, &rule.metric, &rule.limit,
                          &lower, &rule.for_s, &at_once, &severity))
        return NULL;

    rule.condition = lower ? TARE_BELOW : TARE_ABOVE;
    rule.at_once = at_once;
    rule.severity = (tare_alert_severity)severity;
    return none_or_raise(tare_watch_set_rule(watch, &rule));
}

static PyObject *add_text(PyObject *arguments, tare_status (*add)(tare_watch *, const char *))
{
    tare_watch *watch;
    const char *text;
    tare_status status;
    if (!PyArg_ParseTuple(arguments, "O&y", read_watch, &watch, &text))
        return NULL;

    WITHOUT_GIL(status = add(watch, text));
    return none_or_raise(status);
}

static PyObject *add_rule(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    return add_text(arguments, tare_watch_parse_rule);
}

static PyObject *add_alert_log(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    return add_text(arguments, tare_watch_add_log);
}

static PyObject *add_alert_command(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    return add_text(arguments, tare_watch_add_command);
}

static PyObject *add_prometheus(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    return add_text(arguments, tare_watch_add_prometheus);
}

static PyObject *start_watch(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    tare_monitor_options options;
    tare_watch *watch;
    tare_status status;
    if (!PyArg_ParseTuple(arguments, "O&O&", read_watch, &watch, read_monitor_options, &options))
        return NULL;

    WITHOUT_GIL(status = tare_watch_start(watch, &options));
    return none_or_raise(status);
}

static PyObject *stop_watch(PyObject *Py_UNUSED(module), PyObject *capsule)
{
    tare_watch *watch;
    tare_status status;
    if (!read_watch(capsule, (void *)&watch))
        return NULL;

    WITHOUT_GIL(status = tare_watch_stop(watch));
    return none_or_raise(status);
}

static PyObject *feed_watch(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    tare_watch *watch;
    const char *metric;
    double value;
    if (!PyArg_ParseTuple(arguments, "O&sd", read_watch, &watch, &metric, &value))
        return NULL;

    return none_or_raise(tare_watch_feed(watch, metric, value));
}

static PyObject *feed(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const char *metric;
    double value;
    if (!PyArg_ParseTuple(arguments, "sd", &metric, &value))
        return NULL;

    tare_status status = tare_feed(metric, value);
    return status == TARE_ERR_ARGUMENT ? raise_status(status) : PyBool_FromLong(status == TARE_OK);
}

static PyObject *json_of(const tare_alert *alert)
{
    char *json;
    tare_status status = tare_alert_to_json(&json, alert);

    return take_text(status, json);
}

static PyObject *take_alert(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    tare_watch *watch;
    tare_alert *alert;
    double timeout_s;
    if (!PyArg_ParseTuple(arguments, "O&d", read_watch, &watch, &timeout_s))
        return NULL;

    WITHOUT_GIL(alert = tare_watch_take(watch, timeout_s));
    PyObject *json = alert ? json_of(alert) : Py_NewRef(Py_None);
    tare_free(alert);
    return json;
}

static PyObject *gauge_at(const void *watch, size_t index)
{
    tare_gauge gauge = TARE_GAUGE_INIT;
    if (!tare_watch_gauge_at(&gauge, (tare_watch *)watch, index))
        Py_RETURN_NONE;

    return Py_BuildValue("s{sd sd sd sd sn}d", gauge.name, "latest", gauge.latest, "min", gauge.min,
                         "max", gauge.max, "mean", gauge.mean, "samples", gauge.recent,
                         gauge.seconds_left);
}

static PyObject *describe_watch(PyObject *Py_UNUSED(module), PyObject *capsule)
{
    tare_watch *watch;
    char *warnings;
    if (!read_watch(capsule, (void *)&watch))
        return NULL;

    tare_status status = tare_watch_warnings(&warnings, watch);
    PyObject *lines = take_text(status, warnings);
    return lines ? Py_BuildValue("NN", list_of(gauge_at, watch), lines) : NULL;
}

static PyObject *watch_to_run(PyObject *Py_UNUSED(module), PyObject *capsule)
{
    tare_watch *watch;
    tare_run *run;
    if (!read_watch(capsule, (void *)&watch))
        return NULL;

    tare_status status = tare_run_new(&run);
    if (status == TARE_OK)
        WITHOUT_GIL(status = tare_run_add_watch(NULL, run, watch));
    return take_run(status, run);
}

static int append_alert(void *list, const tare_alert *alert)
{
    PyObject *json = PyErr_Occurred() ? NULL : json_of(alert);
    int failed = !json || PyList_Append(list, json) < 0;

    Py_XDECREF(json);
    return failed;
}

/* A track record crosses as its bytes, of which there are none at first. */
static PyObject *add_execution(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    tare_track_record record = TARE_TRACK_RECORD_INIT;
    tare_execution run = TARE_EXECUTION_INIT(NULL);
    const char *state;
    Py_ssize_t length;
    int failed;
    if (!PyArg_ParseTuple(arguments, "y#sdpd", &state, &length, &run.name, &run.seconds, &failed,
                          &run.baseline_s))
        return NULL;

    PyObject *alerts = PyList_New(0);
    if (!alerts)
        return NULL;
    memcpy(&record, state, length == sizeof record ? sizeof record : 0);
    run.failed = failed;
    tare_status status = tare_track_record_add(&record, &run, append_alert, alerts);
    if (status != TARE_OK || PyErr_Occurred()) {
        Py_DECREF(alerts);
        return raise_status(status);
    }
    return Py_BuildValue("(y#nndddi)N", &record, (Py_ssize_t)sizeof record, record.runs,
                         record.failures, record.mean_s, record.min_s, record.max_s, record.health,
                         alerts);
}

PyMethodDef watch_methods[] = {
    {"open_watch", open_watch, METH_VARARGS, NULL},
    {"define_metric", define_metric, METH_VARARGS, NULL},
    {"set_limit", set_limit, METH_VARARGS, NULL},
    {"add_rule", add_rule, METH_VARARGS, NULL},
    {"add_alert_log", add_alert_log, METH_VARARGS, NULL},
    {"add_alert_command", add_alert_command, METH_VARARGS, NULL},
    {"add_prometheus", add_prometheus, METH_VARARGS, NULL},
    {"start_watch", start_watch, METH_VARARGS, NULL},
    {"stop_watch", stop_watch, METH_O, NULL},
    {"feed_watch", feed_watch, METH_VARARGS, NULL},
    {"feed", feed, METH_VARARGS, NULL},
    {"take_alert", take_alert, METH_VARARGS, NULL},
    {"describe_watch", describe_watch, METH_O, NULL},
    {"watch_to_run", watch_to_run, METH_O, NULL},
    {"add_execution", add_execution, METH_VARARGS, NULL},
    {0},
};
