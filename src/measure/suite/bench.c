#include "measure/suite/bench.h"

#include <string.h>

#include "core/base/number.h"
#include "core/base/options.h"
#include "core/model/builtins.h"
#include "core/model/copy.h"
#include "core/model/point.h"

struct tare_bench {
    const tare_assignment *assignment;
    tare_run *run;
    tare_point *point;
    tare_clock *clock;
    double items, bytes;
    bool has_run;
    tare_status internal_error; /* that kept even a failure from being recorded */
};

static tare_outcome outcome_of(const tare_bench *bench)
{
    return tare_point_get_info(bench->point)->status;
}

static void set_outcome(tare_bench *bench, tare_outcome outcome, const char *reason)
{
    tare_status status = tare_point_set_outcome(bench->point, outcome, reason);

    bench->internal_error = status == TARE_OK ? bench->internal_error : status;
}

void tare_bench_fail(tare_bench *bench, const char *reason)
{
    if (bench)
        set_outcome(bench, TARE_OUTCOME_FAILED, reason);
}

void tare_bench_skip(tare_bench *bench, const char *reason)
{
    if (bench && outcome_of(bench) != TARE_OUTCOME_FAILED)
        set_outcome(bench, TARE_OUTCOME_SKIPPED, reason);
}

/* The first thing to go wrong is the cause, and the rest follow from it. */
static bool succeeds(tare_bench *bench, tare_status status)
{
    if (status != TARE_OK && outcome_of(bench) == TARE_OUTCOME_OK)
        tare_bench_fail(bench, tare_last_error());
    return status == TARE_OK;
}

const char *tare_bench_text(tare_bench *bench, const char *axis)
{
    const char *text = bench && axis ? tare_map_get(tare_point_tags(bench->point), axis) : "";

    if (!text)
        succeeds(bench, tare_fail(TARE_ERR_ARGUMENT, "it has no axis '%.100s'", axis));
    return text ? text : "";
}

static double read_axis(tare_bench *bench, const char *axis, bool is_count)
{
    const char *text = tare_bench_text(bench, axis);
    char *end;
    double number = tare_read_double(text, &end);

    if (!*end && (!is_count || (number >= 0 && number <= 0x1p53 && number == floor(number))))
        return number;
    succeeds(bench, tare_fail(TARE_ERR_ARGUMENT, "its %.100s is '%.100s', which is not a %s", axis,
                              text, is_count ? "count" : "number"));
    return 0;
}

double tare_bench_number(tare_bench *bench, const char *axis)
{
    return read_axis(bench, axis, false);
}

size_t tare_bench_count(tare_bench *bench, const char *axis)
{
    return (size_t)read_axis(bench, axis, true);
}

tare_clock *tare_bench_use_device(tare_bench *bench, const char *device, void *stream)
{
    if (!bench)
        return NULL;

    tare_clock_close(bench->clock);
    tare_status status = tare_clock_open(&bench->clock, device, stream);
    if (status == TARE_ERR_UNAVAILABLE)
        tare_bench_skip(bench, tare_last_error());
    succeeds(bench, status);
    return bench->clock;
}

void tare_bench_set_items(tare_bench *bench, double items)
{
    if (bench)
        bench->items = items;
}

void tare_bench_set_bytes(tare_bench *bench, double bytes)
{
    if (bench)
        bench->bytes = bytes;
}

static tare_status set_metric(tare_bench *bench, const tare_metric_def *def, double value)
{
    if (def->name && strcmp(def->name, "time") == 0)
        return tare_fail(TARE_ERR_ARGUMENT, "the metric 'time' is tare's: give yours another name");
    TARE_TRY(tare_run_define_metric(bench->run, def));
    return tare_point_set_value(bench->point, def->name, value);
}

void tare_bench_set_metric(tare_bench *bench, const char *name, double value, const char *unit,
                           tare_direction direction)
{
    tare_metric_def def = {.size = sizeof def,
                           .name = name,
                           .unit = unit ? unit : "",
                           .direction = direction,
                           .group = TARE_OWN_METRICS};

    if (bench)
        succeeds(bench, set_metric(bench, &def, value));
}

static tare_status choose_options(tare_measure_options *out, const tare_bench *bench,
                                  const tare_measure_options *given)
{
    tare_measure_options own = TARE_MEASURE_OPTIONS_INIT;
    TARE_TRY(tare_options_copy(&own, sizeof own, given));

    *out = bench->assignment->options;
    out->clock = own.clock ? own.clock : bench->clock;
    out->stream = own.stream;
    out->cache = own.cache;
    out->launch_gate = own.launch_gate;
    out->watchdog_s = own.watchdog_s;
    return TARE_OK;
}

static tare_status measure(tare_bench *bench, tare_run *scratch, const tare_function *given,
                           const tare_measure_options *given_options)
{
    const tare_assignment *assignment = bench->assignment;
    tare_function function = TARE_FUNCTION_INIT(NULL, NULL, NULL);
    tare_measure_options options;

    if (bench->has_run)
        return tare_fail(TARE_ERR_ARGUMENT,
                         "it ran twice: give it an axis, or make it two benchmarks");
    bench->has_run = true;
    TARE_TRY(tare_options_copy(&function, sizeof function, given));
    TARE_TRY(choose_options(&options, bench, given_options));
    function.name = tare_point_get_info(assignment->listed)->name;
    /* This spares a look at git and the machine, which the driver records once. */
    TARE_TRY(tare_map_set(tare_run_environment(scratch), "tare_version", TARE_VERSION));
    TARE_TRY(
        tare_drive_function(scratch, &function, &options, assignment->driver, assignment->context));
    return tare_point_take_results(bench->run, bench->point, scratch,
                                   tare_run_point_at(scratch, 0));
}

bool tare_bench_run_with(tare_bench *bench, const tare_function *function,
                         const tare_measure_options *options)
{
    tare_run *scratch = NULL;
    bool timed = bench && outcome_of(bench) == TARE_OUTCOME_OK &&
                 succeeds(bench, tare_run_new(&scratch)) &&
                 succeeds(bench, measure(bench, scratch, function, options));

    tare_run_free(scratch);
    return timed;
}

bool tare_bench_run(tare_bench *bench, tare_callback *body, void *context)
{
    return tare_bench_run_with(bench, &(tare_function)TARE_FUNCTION_INIT(NULL, body, context),
                               NULL);
}

static tare_status call(tare_bench *bench)
{
    tare_bench_entry entry = TARE_BENCH_ENTRY_INIT(NULL, NULL, NULL);

    TARE_TRY(tare_options_copy(&entry, sizeof entry, bench->assignment->entry));
    TARE_TRY(tare_run_add_point_like(&bench->point, bench->run, bench->assignment->listed));
    entry.function(bench, entry.context);
    tare_clock_close(bench->clock);
    if (outcome_of(bench) != TARE_OUTCOME_OK)
        return bench->internal_error;
    if (!bench->has_run)
        return tare_point_set_outcome(bench->point, TARE_OUTCOME_FAILED,
                                      "it returned without running anything, or skipping");
    TARE_TRY(tare_record_rate(bench->run, bench->point, "items_per_second", bench->items));
    return tare_record_rate(bench->run, bench->point, "bytes_per_second", bench->bytes);
}

tare_status tare_bench_perform(tare_run **out, const tare_assignment *assignment)
{
    tare_bench bench = {.assignment = assignment};
    tare_status status = tare_run_new(&bench.run);

    if (status == TARE_OK)
        status = call(&bench);
    if (status != TARE_OK)
        tare_run_free(bench.run);
    *out = status == TARE_OK ? bench.run : NULL;
    return status;
}
