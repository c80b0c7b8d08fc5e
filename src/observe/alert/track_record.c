/* The health of a job that runs again and again. The limits are calibrax's. */
#include <string.h>
#include <tare/units.h>

#include "core/base/number.h"
#include "core/base/options.h"
#include "observe/alert/alert_text.h"

enum {
    WINDOW = 20,
    FEWEST_RUNS = 3, /* before a share means anything, and to end a slow spell */
    LONGEST_NAME = 200
};

static const double slow_above = 1.2, failing_above = 0.3;
static const double degraded_above = 0.2, critical_above = 0.5;

static double recent_share(uint32_t bits, size_t count)
{
    return __builtin_popcount(bits & ((1U << WINDOW) - 1)) / fmax(1, fmin((double)count, WINDOW));
}

static tare_health health_of(const tare_track_record *record)
{
    double failed = fmax((double)record->failures / (double)record->runs,
                         recent_share(record->recent_failures, record->runs));
    double slow = recent_share(record->recent_slow, record->runs - record->failures);

    if (failed > critical_above)
        return TARE_HEALTH_CRITICAL;
    return failed > degraded_above || slow > degraded_above ? TARE_HEALTH_DEGRADED
                                                            : TARE_HEALTH_GOOD;
}

static tare_alert alert_on(const char *job, const char *aspect, bool firing,
                           tare_alert_severity severity)
{
    tare_alert alert =
        tare_blank_alert(firing ? TARE_ALERT_FIRING : TARE_ALERT_RECOVERED, TARE_ABOVE, severity);

    tare_format(alert.metric, sizeof alert.metric, "pipeline_%s_%s", job, aspect);
    return alert;
}

static void add_success(tare_track_record *record, const tare_execution *run,
                        tare_alert_handler *handler, void *context)
{
    size_t successes = record->runs - record->failures;
    bool slow = run->baseline_s > 0 && run->seconds > slow_above * run->baseline_s;

    record->mean_s += (run->seconds - record->mean_s) / (double)successes;
    record->min_s = successes == 1 ? run->seconds : fmin(record->min_s, run->seconds);
    record->max_s = fmax(record->max_s, run->seconds);
    record->recent_slow = record->recent_slow << 1 | slow;
    if (record->slow ? record->recent_slow % (1U << FEWEST_RUNS) != 0 : !slow)
        return;

    tare_alert alert = alert_on(run->name, "time", slow, TARE_ALERT_WARNING);
    record->slow = slow;
    alert.value = run->seconds;
    alert.limit = slow_above * run->baseline_s;
    alert.unit[0] = 's';
    tare_format(alert.message, sizeof alert.message,
                "Pipeline '%s' %s: %s against a baseline of %s", run->name,
                slow ? "degraded" : "recovered", tare_format_quantity(run->seconds, "s").text,
                tare_format_quantity(run->baseline_s, "s").text);
    handler(context, &alert);
}

static void check_failures(tare_track_record *record, const tare_execution *run,
                           tare_alert_handler *handler, void *context)
{
    double share = recent_share(record->recent_failures, record->runs);
    bool failing = record->failing
                       ? share > degraded_above
                       : run->failed && record->runs >= FEWEST_RUNS && share > failing_above;
    if (failing == record->failing)
        return;

    tare_alert alert = alert_on(run->name, "error_rate", failing, TARE_ALERT_ERROR);
    record->failing = failing;
    alert.value = share;
    alert.limit = failing_above;
    tare_format(alert.message, sizeof alert.message,
                "Pipeline '%s' %s: %.0f%% of its last %zu runs failed", run->name,
                failing ? "has a high error rate" : "recovered", 100 * share,
                record->runs < WINDOW ? record->runs : WINDOW);
    handler(context, &alert);
}

tare_status tare_track_record_add(tare_track_record *record, const tare_execution *execution,
                                  tare_alert_handler *handler, void *context)
{
    tare_execution run = TARE_EXECUTION_INIT(NULL);
    TARE_REQUIRE(record);
    TARE_REQUIRE(handler);
    TARE_TRY(tare_options_copy(&run, sizeof run, execution));
    TARE_REQUIRE(run.name);
    if (record->size < sizeof *record)
        return tare_fail(TARE_ERR_ARGUMENT, "a track record starts from TARE_TRACK_RECORD_INIT");
    if (strlen(run.name) > LONGEST_NAME)
        return tare_fail(TARE_ERR_ARGUMENT,
                         "a pipeline's name is longer than the limit of %d bytes", LONGEST_NAME);
    if (!isfinite(run.seconds) || run.seconds < 0)
        return tare_fail(TARE_ERR_ARGUMENT, "%s cannot have taken %g s", run.name, run.seconds);

    record->runs++;
    record->failures += run.failed;
    record->recent_failures = record->recent_failures << 1 | run.failed;
    if (!run.failed)
        add_success(record, &run, handler, context);
    check_failures(record, &run, handler, context);
    record->health = health_of(record);
    return TARE_OK;
}
