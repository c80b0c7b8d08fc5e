/* What activation checkpointing cost and saved. An executor fills these in, and so can a framework
 * that does its own checkpointing. */
#ifndef TARE_CHECKPOINT_STATISTICS_H
#define TARE_CHECKPOINT_STATISTICS_H

#include <tare/report.h>

TARE_BEGIN_DECLS

/* A plain value. Any number of threads may call the functions below on one; while they do, read it
 * through a copy. A pass is through one layer. A time is NaN once a part of it was not known. */
typedef struct tare_checkpoint_statistics {
    size_t size;
    uint64_t forward_passes; /* without the repeats */
    uint64_t backward_passes;
    uint64_t recompute_count;    /* the repeats */
    uint64_t memory_saved_bytes; /* the latest training step's store-all peak, less its peak */
    double additional_compute_time_us; /* of the repeats */
    uint64_t active_checkpoints;       /* outputs that are being kept to recompute from */
    double compute_time_us;            /* of the forward and backward passes */
    uint64_t peak_bytes;               /* of the latest training step */
} tare_checkpoint_statistics;
#define TARE_CHECKPOINT_STATISTICS_INIT                            \
    {                                                              \
        sizeof(tare_checkpoint_statistics), 0, 0, 0, 0, 0, 0, 0, 0 \
    }

TARE_API tare_status tare_checkpoint_statistics_copy(tare_checkpoint_statistics *out,
                                                     const tare_checkpoint_statistics *statistics);

typedef enum tare_pass {
    TARE_PASS_FORWARD = 0,
    TARE_PASS_BACKWARD = 1,
    TARE_PASS_RECOMPUTE = 2
} tare_pass;

/* Counts passes that took `seconds` in all, or NaN. */
TARE_API tare_status tare_checkpoint_record_passes(tare_checkpoint_statistics *statistics,
                                                   tare_pass pass, uint64_t count, double seconds);
TARE_API tare_status tare_checkpoint_record_memory(tare_checkpoint_statistics *statistics,
                                                   uint64_t store_all_bytes, uint64_t peak_bytes);
/* Positive for checkpoints kept, and negative for those released. */
TARE_API tare_status tare_checkpoint_record_kept(tare_checkpoint_statistics *statistics,
                                                 int64_t change);

/* Repeats per backward pass, and per 100 forward passes. Both are 0 until there is such a pass. */
TARE_API double tare_checkpoint_avg_recomputations(const tare_checkpoint_statistics *statistics);
TARE_API double
tare_checkpoint_compute_overhead_percent(const tare_checkpoint_statistics *statistics);
/* The time of the repeats, per 100 of the other passes'. NaN until they have taken some. */
TARE_API double tare_checkpoint_time_overhead_percent(const tare_checkpoint_statistics *statistics);
/* In units of 2^20 bytes. */
TARE_API double tare_checkpoint_memory_saved_mb(const tare_checkpoint_statistics *statistics);

TARE_API tare_status tare_run_add_checkpoint_statistics(
    tare_run *run, const char *name, const tare_checkpoint_statistics *statistics);
/* Release the text with tare_free. */
TARE_API tare_status tare_report_checkpoint_statistics(char **out,
                                                       const tare_checkpoint_statistics *statistics,
                                                       const tare_report_options *options);

TARE_END_DECLS

#endif
