/* What checkpointing cost and saved. */
#include <inttypes.h>
#include <tare/checkpoint_statistics.h>

#include "core/base/unit.h"
#include "render/document.h"

tare_status tare_report_checkpoint_statistics(char **out,
                                              const tare_checkpoint_statistics *statistics,
                                              const tare_report_options *options)
{
    tare_checkpoint_statistics now = TARE_CHECKPOINT_STATISTICS_INIT;
    tare_doc doc;
    TARE_TRY(tare_doc_open(&doc, out, options));
    TARE_TRY(tare_checkpoint_statistics_copy(&now, statistics));

    double overhead = tare_checkpoint_time_overhead_percent(&now);
    tare_doc_line(&doc, TARE_PLAIN, "Layer passes    %" PRIu64 " forward, %" PRIu64 " backward",
                  now.forward_passes, now.backward_passes);
    tare_doc_line(&doc, TARE_PLAIN,
                  "Recomputed      %" PRIu64
                  ", which is %.1f%% of the forward passes and %.2f per backward",
                  now.recompute_count, tare_checkpoint_compute_overhead_percent(&now),
                  tare_checkpoint_avg_recomputations(&now));
    tare_buffer_printf(&doc.text, "Added time      %s",
                       tare_format_quantity(now.additional_compute_time_us / 1e6, "s").text);
    if (!isnan(overhead))
        tare_buffer_printf(&doc.text, ", which is %.1f%% more", overhead);
    tare_doc_line(&doc, TARE_PLAIN, "");
    tare_doc_line(&doc, TARE_PLAIN, "Memory saved    %s%s%s",
                  TARE_BYTES((double)now.memory_saved_bytes),
                  now.peak_bytes ? ", at a peak of " : "",
                  now.peak_bytes ? TARE_BYTES((double)now.peak_bytes) : "");
    tare_doc_line(&doc, TARE_PLAIN, "Checkpoints now %" PRIu64, now.active_checkpoints);
    return tare_doc_finish(out, &doc);
}
