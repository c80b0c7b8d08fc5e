/* The memory analysis and the batch-size search. Their records become dicts of their fields. */
#include "memory_callbacks.h"

static PyObject *stage_at(const void *source, size_t index)
{
    const tare_memory_pool *pool = source;
    if (index == pool->stage_count)
        Py_RETURN_NONE;

    const tare_memory_stage *stage = pool->stages[index];
    return Py_BuildValue("{ss sn sd sd sd sd}", "name", stage->path, "entries", stage->entries,
                         "peak_bytes", stage->first.peak_bytes, "retained_bytes",
                         stage->first.retained_bytes, "later_peak_bytes", stage->later.peak_bytes,
                         "later_retained_bytes", stage->later.retained_bytes);
}

static PyObject *pool_at(const void *analysis, size_t index)
{
    const tare_memory_pool *pool = tare_memory_pool_at(analysis, index);
    if (!pool)
        Py_RETURN_NONE;

    return Py_BuildValue(
        "{ss ss sd sd sd sd sd sd sN sd sN ss sd sd sd sN}", "name", pool->name, "source",
        pool->source, "baseline_bytes", pool->baseline_bytes, "free_bytes", pool->free_bytes,
        "peak_bytes", pool->first.peak_bytes, "retained_bytes", pool->first.retained_bytes,
        "later_peak_bytes", pool->later.peak_bytes, "later_retained_bytes",
        pool->later.retained_bytes, "peaks_are_exact", PyBool_FromLong(pool->peaks_are_exact),
        "garbage_bytes", pool->garbage_bytes, "kept_bytes", bytes_of(pool->kept_bytes, pool->calls),
        "trend", tare_memory_trend_name(pool->trend), "growth_bytes", pool->growth_bytes.estimate,
        "growth_lower_bytes", pool->growth_bytes.lower, "growth_upper_bytes",
        pool->growth_bytes.upper, "stages", list_of(stage_at, pool));
}

static PyObject *suggestion_at(const void *analysis, size_t index)
{
    const tare_memory_suggestion *each = tare_memory_suggestion_at(analysis, index);
    if (!each)
        Py_RETURN_NONE;

    return Py_BuildValue("sssd", each->text, each->code, each->pool, each->bytes);
}

PyObject *suggestions_of(const tare_memory_analysis *analysis)
{
    return list_of(suggestion_at, analysis);
}

static PyObject *analysis_warning_at(const void *analysis, size_t index)
{
    return Py_BuildValue("z", tare_memory_warning_at(analysis, index));
}

static PyObject *convert_analysis(const tare_memory_analysis *analysis, const char *name)
{
    tare_run *run;
    char *text = NULL;
    tare_status status = tare_run_new(&run);

    if (status == TARE_OK)
        status = tare_run_add_memory_analysis(run, name, analysis);
    if (status == TARE_OK)
        status = tare_report_memory_analysis(&text, analysis, NULL);
    PyObject *json = take_run(status, run);
    if (!json)
        return take_text(TARE_ERR_MEMORY, text);
    return Py_BuildValue("NNNNN", list_of(pool_at, analysis), suggestions_of(analysis),
                         list_of(analysis_warning_at, analysis), json, take_text(status, text));
}

static int call_body(void *context)
{
    python_job *job = context;

    return call_python(job, job->body, 0);
}

static int trace_leak(void *context)
{
    python_job *job = context;

    return call_python(job, job->prepare, 0);
}

static PyObject *analyze_memory(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    tare_memory_options options = TARE_MEMORY_OPTIONS_INIT;
    tare_memory_analysis *analysis;
    python_job job = {0};
    PyObject *gauges;
    const char *name;
    if (!PyArg_ParseTuple(arguments, "sOOO(OO)O!nd", &name, &job.body, &job.sync, &job.release,
                          &job.prepare, &job.explain, &PyTuple_Type, &gauges, &options.calls,
                          &options.max_time_s) ||
        !begin_job(&job, gauges))
        return NULL;

    options.sync = call_sync;
    options.collect = call_release;
    options.trace_leak = trace_leak;
    options.explain_leak = call_explain;
    options.gauges = job.gauges;
    options.gauge_count = job.gauge_count;
    tare_status status;
    WITHOUT_GIL(status = tare_analyze_memory(&analysis, call_body, &job, &options));

    PyObject *result = end_job(&job, status) ? convert_analysis(analysis, name) : NULL;
    tare_memory_analysis_free(analysis);
    return result;
}

/* None ends a stage. */
static PyObject *mark_memory_stage(PyObject *Py_UNUSED(module), PyObject *argument)
{
    const char *name;
    if (!PyArg_Parse(argument, "z", &name))
        return NULL;

    PyThreadState *thread = PyEval_SaveThread();
    if (name)
        tare_memory_stage_begin(name);
    else
        tare_memory_stage_end();
    PyEval_RestoreThread(thread);
    Py_RETURN_NONE;
}

static PyObject *trial_at(const void *search, size_t index)
{
    const tare_batch_trial *trial = tare_batch_trial_at(search, index);
    if (!trial)
        Py_RETURN_NONE;

    return Py_BuildValue("{sn ss sd sd sd sd ss sd sd sd}", "batch_size", trial->batch_size,
                         "outcome", tare_batch_outcome_name(trial->outcome), "time_sec",
                         trial->time_s.estimate, "throughput", trial->items_per_second.estimate,
                         "throughput_lower", trial->items_per_second.lower, "throughput_upper",
                         trial->items_per_second.upper, "pool", trial->pool, "peak_bytes",
                         trial->peak_bytes, "predicted_bytes", trial->predicted_bytes,
                         "budget_bytes", trial->budget_bytes);
}

static PyObject *search_warning_at(const void *search, size_t index)
{
    return Py_BuildValue("z", tare_batch_search_warning_at(search, index));
}

static PyObject *convert_search(const tare_batch_search *search, const char *name)
{
    const tare_batch_choice *choice = tare_batch_search_choice(search);
    tare_run *run;
    char *text = NULL;
    tare_status status = tare_run_new(&run);

    if (status == TARE_OK)
        status = tare_run_add_batch_search(run, name, search);
    if (status == TARE_OK)
        status = tare_report_batch_search(&text, search, NULL);
    PyObject *json = take_run(status, run);
    if (!json)
        return take_text(TARE_ERR_MEMORY, text);
    return Py_BuildValue("NnsNNN", list_of(trial_at, search),
                         choice->best ? choice->best->batch_size : 0,
                         tare_batch_limit_name(choice->limit), list_of(search_warning_at, search),
                         json, take_text(status, text));
}

static int call_sized_body(void *context, size_t size)
{
    python_job *job = context;

    return call_python(job, job->body, size);
}

static int call_prepare(void *context, size_t size)
{
    python_job *job = context;

    return call_python(job, job->prepare, size);
}

static PyObject *find_batch_size(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    python_job job = {0};
    tare_batch_function function = {.size = sizeof function,
                                    .body = call_sized_body,
                                    .context = &job,
                                    .prepare = call_prepare,
                                    .release = call_release};
    tare_batch_search_options options = TARE_BATCH_SEARCH_OPTIONS_INIT;
    tare_batch_search *search;
    PyObject *gauges;
    const char *name;
    if (!PyArg_ParseTuple(arguments, "sOOOO!(nnn)ddd", &name, &job.body, &job.prepare, &job.release,
                          &PyTuple_Type, &gauges, &options.min_size, &options.max_size,
                          &options.multiple_of, &options.budget_bytes, &options.max_time_s,
                          &options.margin) ||
        !begin_job(&job, gauges))
        return NULL;

    options.gauges = job.gauges;
    options.gauge_count = job.gauge_count;
    tare_status status;
    WITHOUT_GIL(status = tare_find_batch_size(&search, &function, &options));

    PyObject *result = end_job(&job, status) ? convert_search(search, name) : NULL;
    tare_batch_search_free(search);
    return result;
}

PyMethodDef memory_methods[] = {
    {"analyze_memory", analyze_memory, METH_VARARGS, NULL},
    {"mark_memory_stage", mark_memory_stage, METH_O, NULL},
    {"find_batch_size", find_batch_size, METH_VARARGS, NULL},
    {0},
};
