/* Listing and measuring one suite. */
#include "core/model/copy.h"
#include "core/model/kind.h"
#include "measure/suite/sweeps.h"
#include "measure/suite/worker.h"

static tare_status measure_one(tare_worker *worker, const char *path)
{
    tare_run *result = NULL;
    tare_point *point;

    worker->session->progress.name = path;
    tare_status status = worker->adapter->measure(&result, worker, path);
    if (status == TARE_OK)
        status =
            tare_run_copy_point(&point, worker->session->run, result, tare_run_point_at(result, 0));
    tare_run_free(result);
    return status;
}

static tare_status measure_all(tare_worker *worker)
{
    tare_session *session = worker->session;
    const tare_table *points = &worker->list.points;
    double began_s = tare_session_elapsed_s(session);

    if (points->count == 0)
        return tare_worker_fail_empty(worker);
    TARE_TRY(tare_run_set_kind(session->run, "suite"));
    TARE_TRY(tare_map_set(tare_run_metadata(session->run), "suite", worker->suite.name));
    session->progress.warming_up = false;
    for (size_t i = 0; i < points->count; i++) {
        TARE_TRY(measure_one(worker, points->entries[i].key));
        double each_s = (tare_session_elapsed_s(session) - began_s) / (double)(i + 1);
        session->progress.samples = i + 1;
        session->expected_end_s = began_s + each_s * (double)points->count;
    }
    return tare_fit_sweeps(session->run);
}

tare_status tare_measure_suite(tare_run *run, const tare_suite *suite,
                               const tare_suite_options *options,
                               const tare_measure_options *sampling)
{
    tare_session session;
    tare_worker worker;
    TARE_REQUIRE(run);
    TARE_REQUIRE(suite);
    TARE_TRY(tare_session_open(&session, run, sampling));

    tare_status status = tare_worker_open(&worker, &session, suite, options);
    if (status == TARE_OK)
        status = measure_all(&worker);
    tare_worker_close(&worker);
    tare_session_close(&session);
    return status;
}

static tare_status list_paths(char **out, tare_worker *worker)
{
    const tare_table *points = &worker->list.points;
    tare_buffer lines = {0};

    if (points->count == 0)
        return tare_worker_fail_empty(worker);
    for (size_t i = 0; i < points->count; i++)
        tare_buffer_printf(&lines, "%s\n", points->entries[i].key);
    return tare_buffer_finish(out, &lines);
}

tare_status tare_list_suite(char **out, const tare_suite *suite, const tare_suite_options *options)
{
    tare_session without_progress = {0};
    tare_worker worker;
    TARE_REQUIRE(out);
    *out = NULL;
    TARE_REQUIRE(suite);

    tare_status status = tare_worker_open(&worker, &without_progress, suite, options);
    if (status == TARE_OK)
        status = list_paths(out, &worker);
    tare_worker_close(&worker);
    return status;
}
