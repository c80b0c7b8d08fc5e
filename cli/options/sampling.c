#include "options/sampling.h"

#include <stdlib.h>

#include "arena.h"
#include "terminal/progress.h"

#define AT(member) offsetof(sampling_settings, member)

const option_group sampling_options = {
    "Sampling",
    (const option_spec[]){
        {"warmup", 'w', "N", OPTION_COUNT, AT(warmup), "Do N untimed runs of each first."},
        {"runs", 'r', "N", OPTION_POSITIVE, AT(runs), "Do exactly N runs of each."},
        {"min-runs", 'm', "N", OPTION_POSITIVE, AT(min_runs), "Do at least N runs."},
        {"max-runs", 'M', "N", OPTION_POSITIVE, AT(max_runs), "Do at most N runs."},
        {"max-time", 't', "DURATION", OPTION_SECONDS, AT(max_time_s),
         "Stop after about this long, as in 5, 500ms or 2min."},
        {"precision", 0, "SHARE", OPTION_FRACTION, AT(precision),
         "Go on until the interval is within SHARE each way, as in 0.5%."},
        {"pin", 0, "CPUS", OPTION_TEXT, AT(pin),
         "Run on these CPUs, as in 2 or 0-3. With 'none', never pin."},
        {0},
    },
};

tare_measure_options plan_sampling(const verb *self, const sampling_settings *settings)
{
    tare_measure_options options = TARE_MEASURE_OPTIONS_INIT;

    if (settings->runs && (settings->min_runs || settings->max_runs))
        usage_error(self, "--runs cannot be combined with --min-runs or --max-runs");
    if (settings->warmup >= 0)
        options.warmup = settings->warmup ? (int)settings->warmup : TARE_NO_WARMUP;
    options.min_samples = (size_t)(settings->runs ? settings->runs : settings->min_runs);
    options.max_samples = (size_t)(settings->runs ? settings->runs : settings->max_runs);
    options.max_time_s = settings->max_time_s;
    options.precision = settings->precision;
    options.pin = settings->pin;
    return options;
}

static bool has_results(const tare_run *run)
{
    for (size_t i = 0; i < tare_run_point_count(run); i++) {
        if (tare_point_metric_at(tare_run_point_at(run, i), 0))
            return true;
    }
    return false;
}

bool has_failed_point(const tare_run *run)
{
    for (size_t i = 0; i < tare_run_point_count(run); i++) {
        if (tare_point_get_info(tare_run_point_at(run, i))->status == TARE_OUTCOME_FAILED)
            return true;
    }
    return false;
}

int begin_measurement(const output_settings *output, const save_settings *saving)
{
    int result = check_export(output);
    tare_store *store;
    if (result != EXIT_DONE || !saving->save)
        return result;

    tare_status status = try_store(&store, &saving->store, true);
    tare_store_close(store);
    if (status != TARE_ERR_UNAVAILABLE)
        return exit_for(status);
    print_warning(
        arena_printf("%s. If that lasts, the run will be kept in a file.", tare_last_error()));
    return EXIT_DONE;
}

static const char *keep_in_file(const tare_run *run, const char *cause)
{
    const char *temporary = getenv("TMPDIR");
    const char *folders[] = {".", temporary && *temporary ? temporary : "/tmp"};

    for (size_t i = 0; i < sizeof folders / sizeof *folders; i++) {
        const char *path =
            arena_printf("%s/tare-unsaved-%s.json", folders[i], tare_run_get_info(run)->id);
        if (tare_run_save(run, path) == TARE_OK)
            return arena_printf("%s\nThe run is kept in %s, for 'tare import'.", cause, path);
    }
    return cause;
}

const char *save_run(const tare_run *run, const store_settings *settings)
{
    tare_store_options options = {.size = sizeof options, .create = true};
    tare_store *store;

    tare_status status = tare_store_open(&store, settings->location, &options);
    if (status == TARE_OK)
        status = tare_store_save(NULL, store, run, NULL);
    tare_store_close(store);
    return status == TARE_OK ? NULL
                             : keep_in_file(run, arena_printf("not saved: %s", tare_last_error()));
}

int report_saving(const tare_run *run, const char *unsaved)
{
    if (unsaved)
        return print_error(unsaved);
    fprintf(stderr, "Saved as %s.\n", tare_run_get_info(run)->id);
    return EXIT_DONE;
}

int finish_measurement(const tare_run *run, tare_status status, const output_settings *output,
                       const save_settings *saving)
{
    const char *error = arena_printf("%s", tare_last_error());
    bool interrupted = status == TARE_ERR_INTERRUPTED;
    bool saves = saving->save && !interrupted && !stop_signal() && has_results(run);
    int result = EXIT_DONE;

    progress_erase();
    /* First, so that the Run is kept even if the reader of our output has gone. */
    const char *unsaved = saves ? save_run(run, &saving->store) : NULL;
    if (interrupted || status == TARE_OK || has_results(run))
        result = print_run(run, output, false);
    fflush(stdout);
    if (saves)
        result = report_saving(run, unsaved) == EXIT_DONE ? result : EXIT_ERROR;
    else if (saving->save)
        print_warning(status == TARE_OK && !stop_signal()
                          ? "nothing was measured, so nothing was saved"
                          : "the measurement did not finish, so it was not saved");
    if (status != TARE_OK && !interrupted)
        result = print_error(error);
    return stop_signal() ? EXIT_SIGNAL_BASE + stop_signal() : result;
}
