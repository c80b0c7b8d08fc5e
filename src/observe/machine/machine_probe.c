#include "observe/machine/machine_probe.h"

#include "core/base/options.h"

static const double default_time_s = 3, longest_time_s = 600;

tare_status tare_probe_begin(tare_machine_probe *out, const tare_machine_options *options)
{
    *out = (tare_machine_probe){.options = TARE_MACHINE_OPTIONS_INIT, .began_s = tare_now_s()};
    TARE_TRY(tare_options_copy(&out->options, sizeof out->options, options));
    if (out->options.max_time_s == 0)
        out->options.max_time_s = default_time_s;
    if (!(out->options.max_time_s > 0 && out->options.max_time_s <= longest_time_s))
        return tare_fail(TARE_ERR_ARGUMENT,
                         "the time to measure a machine must be above 0 and at most %g s, not %g",
                         longest_time_s, out->options.max_time_s);
    tare_read_processor(&out->processor, "");
    return TARE_OK;
}

tare_status tare_probe_continue(const tare_machine_probe *probe, const char *step)
{
    const tare_machine_options *options = &probe->options;
    double elapsed_s = tare_now_s() - probe->began_s;
    tare_progress progress = {.name = step,
                              .samples = probe->steps_done,
                              .elapsed_s = elapsed_s,
                              .remaining_s = fmax(0, options->max_time_s - elapsed_s),
                              .time_s = NAN,
                              .ratio = NAN};

    if (!options->progress || options->progress(options->progress_context, &progress))
        return TARE_OK;
    return tare_fail(TARE_ERR_INTERRUPTED, "interrupted while measuring %s", step);
}

tare_status tare_probe_add_point(tare_point **out, tare_run *run, const char *name)
{
    return tare_run_add_point(out, run, name, "machine");
}
