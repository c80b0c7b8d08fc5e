/* Bisection, and comparing with a revision. */
#include "support.h"

/* `test(commit, folder)` gives whether it is bad, or None to skip it. */
static tare_status run_test(tare_commit_state *out, void *test, const tare_checkout_info *checkout)
{
    PyGILState_STATE state = PyGILState_Ensure();
    PyObject *answer = PyObject_CallFunction(test, "sy", checkout->commit, checkout->folder);
    tare_status status = answer ? TARE_OK : TARE_ERR_INTERRUPTED;

    *out = answer == Py_True    ? TARE_COMMIT_BAD
           : answer == Py_False ? TARE_COMMIT_GOOD
                                : TARE_COMMIT_SKIPPED;
    Py_XDECREF(answer);
    PyGILState_Release(state);
    return status;
}

/* (JSON, text, HTML) */
static PyObject *describe(const tare_bisection *bisection)
{
    tare_html_options page = {.size = sizeof page, .bisection = bisection, .fragment = true};
    char *json, *text = NULL, *html = NULL;

    tare_status status = tare_bisection_to_json(&json, bisection);
    if (status == TARE_OK)
        status = tare_report_bisection(&text, bisection, NULL);
    if (status == TARE_OK)
        status = tare_report_html(&html, NULL, &page);
    return take_views(status, json, text, html);
}

/* Without `bad`, it compares the working copy with `good`, and gives the Run. */
static PyObject *bisect(PyObject *Py_UNUSED(module), PyObject *arguments, PyObject *keywords)
{
    static char *names[] = {"",        "",          "",         "build", "command",  "suite",
                            "filters", "threshold", "max_time", "test",  "together", NULL};
    tare_checkout_options checkout = {.size = sizeof checkout, .progress = progress_unless_signal};
    tare_measure_options sampling = {.size = sizeof sampling, .progress = progress_unless_signal};
    tare_command command = TARE_COMMAND_INIT(NULL);
    tare_suite suite = TARE_SUITE_INIT(NULL);
    tare_suite_options suite_options = TARE_SUITE_OPTIONS_INIT;
    const char *good, *bad;
    PyObject *filters, *test;
    double threshold;
    int together;
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "ysz$zzzOddOp", names,
                                     &checkout.repository, &good, &bad, &checkout.build,
                                     &command.command, &suite.command, &filters, &threshold,
                                     &sampling.max_time_s, &test, &together))
        return NULL;
    suite_options.filters = words_of(filters);
    if (!suite_options.filters)
        return NULL;

    sampling.together = together;
    sampling.gate = !isnan(threshold);
    sampling.fail_above = sampling.gate ? threshold : 0;
    tare_bisect_options options = {.size = sizeof options,
                                   .checkout = &checkout,
                                   .command = command.command ? &command : NULL,
                                   .suite = suite.command ? &suite : NULL,
                                   .suite_options = &suite_options,
                                   .sampling = &sampling,
                                   .test = test == Py_None ? NULL : run_test,
                                   .context = test};
    tare_revision_options versions = {sizeof versions, &checkout,      options.command,
                                      options.suite,   &suite_options, &sampling};
    tare_bisection *bisection = NULL;
    tare_run *run = NULL;
    tare_status status = bad ? TARE_OK : tare_run_new(&run);
    if (status == TARE_OK)
        WITHOUT_GIL(status = bad ? tare_bisect(&bisection, good, bad, &options)
                                 : tare_compare_revision(run, good, &versions));

    PyObject *result = !bad                ? take_run(status, run)
                       : status == TARE_OK ? describe(bisection)
                                           : raise_status(status);
    tare_bisection_free(bisection);
    PyMem_Free((void *)suite_options.filters);
    return result;
}

PyMethodDef bisect_methods[] = {
    {"bisect", (PyCFunction)(void (*)(void))bisect, METH_VARARGS | METH_KEYWORDS, NULL},
    {0},
};
