/* Speeds of operations of the user's own. */
#include <tare/quant_speed.h>

#include "core/base/buffer.h"
#include "core/base/options.h"

tare_status tare_benchmark_operation(double *total_s, tare_run *run, const tare_function *operation,
                                     size_t iterations)
{
    tare_measure_options options = {sizeof options, .min_samples = iterations,
                                    .max_samples = iterations};
    tare_function singly = TARE_FUNCTION_INIT(NULL, NULL, NULL);
    TARE_REQUIRE(total_s);
    TARE_REQUIRE(operation);
    TARE_TRY(tare_options_copy(&singly, sizeof singly, operation));
    if (iterations == 0)
        return tare_fail(TARE_ERR_ARGUMENT, "there must be at least one iteration");

    singly.calls_per_sample = 1;
    TARE_TRY(tare_measure_function(run, &singly, &options));
    const tare_metric *time =
        tare_point_metric(tare_run_point_at(run, tare_run_point_count(run) - 1), "time");
    *total_s = time ? time->value * (double)iterations : NAN;
    return TARE_OK;
}

tare_status tare_calculate_throughput(double *out, double duration_s, double operations)
{
    TARE_REQUIRE(out);
    *out = NAN;
    if (!(duration_s > 0 && isfinite(duration_s) && operations >= 0 &&
          isfinite(operations / duration_s)))
        return tare_fail(
            TARE_ERR_ARGUMENT,
            "%g operations in %g s have no throughput: the duration must be above zero, "
            "and the count not below",
            operations, duration_s);
    *out = operations / duration_s;
    return TARE_OK;
}

/* To the microsecond, and finer where that would show too few digits. */
static void add_duration(tare_buffer *text, const char *label, double seconds)
{
    int decimals = (int)fmin(fmax(3, 2 - floor(log10(1e3 * seconds) + 1)), 12);

    tare_buffer_printf(text, "\n- %s Duration: %.*fms", label, decimals, 1e3 * seconds);
}

tare_status tare_generate_speed_report(char **out, double baseline_s, double quantized_s,
                                       double operations)
{
    double baseline_rate, quantized_rate;
    tare_buffer text = {0};
    TARE_REQUIRE(out);
    *out = NULL;
    TARE_TRY(tare_calculate_throughput(&baseline_rate, baseline_s, operations));
    TARE_TRY(tare_calculate_throughput(&quantized_rate, quantized_s, operations));

    double speedup = baseline_s / quantized_s;
    tare_buffer_add(&text, "Speed Analysis Report:");
    add_duration(&text, "Baseline", baseline_s);
    add_duration(&text, "Quantized", quantized_s);
    tare_buffer_printf(&text,
                       "\n- Speed Improvement: %.2fx"
                       "\n- Baseline Throughput: %.0f ops/sec"
                       "\n- Quantized Throughput: %.0f ops/sec"
                       "\n- Efficiency Gain: %.2f%%",
                       speedup, baseline_rate, quantized_rate, 100 * (speedup - 1));
    return tare_buffer_finish(out, &text);
}
