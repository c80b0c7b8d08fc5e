/* Small Runs to rank. */
#ifndef TESTS_RANKED_H
#define TESTS_RANKED_H

#include "support.h"

static inline void define(tare_run *run, const char *name, const char *unit,
                          tare_direction direction)
{
    tare_metric_def def = {.size = sizeof def, .name = name, .unit = unit, .direction = direction};

    assert_ok(tare_run_define_metric(run, &def));
}

static inline tare_run *timed_in(const char *unit)
{
    tare_run *run = new_run();

    define(run, "time", unit, TARE_DIRECTION_LOWER);
    return run;
}

/* A standard error of NaN leaves the noise unknown. */
static inline void put(tare_point *point, const char *name, double value, double standard_error)
{
    tare_metric metric = {sizeof metric,       name, value, NAN,  NAN, NAN,
                          10 * standard_error, 100,  NULL,  NULL, 0};

    assert_ok(tare_point_set_metric(point, &metric));
}

/* `framework` may be NULL. */
static inline tare_point *timed(tare_run *run, const char *name, const char *framework, double time,
                                double standard_error)
{
    tare_point *point;

    assert_ok(tare_run_add_point(&point, run, name, "s"));
    if (framework)
        assert_ok(tare_map_set(tare_point_tags(point), "framework", framework));
    put(point, "time", time, standard_error);
    return point;
}

static inline tare_standings *rank_one(const tare_run *run, const tare_rank_options *options)
{
    tare_standings *standings;

    assert_ok(tare_rank(&standings, &run, 1, options));
    return standings;
}

#endif
