#include <tare/checkpoint_statistics.h>

#include "core/base/buffer.h"
#include "core/base/options.h"
#include "core/base/unit.h"

tare_status tare_report_checkpoint_statistics(char **out,
                                              const tare_checkpoint_statistics *statistics,
                                              const tare_report_options *options)
{
    tare_checkpoint_statistics now = TARE_CHECKPOINT_STATISTICS_INIT;
    tare_report_options chosen = TARE_REPORT_OPTIONS_INIT;
    tare_buffer text = {0};
    TARE_REQUIRE(out);
    *out = NULL;
    TARE_TRY(tare_options_copy(&chosen, sizeof chosen, options));
    TARE_TRY(tare_checkpoint_statistics_copy(&now, statistics));

    double overhead = tare_checkpoint_time_overhead_percent(&now);
    tare_buffer_printf(&text, "Layer passes    %llu forward, %llu backward\n",
                       (unsigned long long)now.forward_passes,
                       (unsigned long long)now.backward_passes);
    tare_buffer_printf(
        &text,
        "Recomputed      %llu, which is %.1f%% of the forward passes and %.2f per backward\n",
        (unsigned long long)now.recompute_count, tare_checkpoint_compute_overhead_percent(&now),
        tare_checkpoint_avg_recomputations(&now));
    tare_buffer_printf(&text, "Added time      %s",
                       tare_format_quantity(now.additional_compute_time_us / 1e6, "s").text);
    if (!isnan(overhead))
        tare_buffer_printf(&text, ", which is %.1f%% more", overhead);
    tare_buffer_printf(&text, "\nMemory saved    %s", TARE_BYTES((double)now.memory_saved_bytes));
    if (now.peak_bytes)
        tare_buffer_printf(&text, ", at a peak of %s", TARE_BYTES((double)now.peak_bytes));
    tare_buffer_printf(&text, "\nCheckpoints now %llu\n",
                       (unsigned long long)now.active_checkpoints);
    return tare_buffer_finish(out, &text);
}
