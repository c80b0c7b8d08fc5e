/* Distributed jobs. Each rank measures by itself, and their Runs are merged afterwards.
 * tare_run_record_environment learns the rank from torchrun, mpirun or srun. See
 * docs/analyze/jobs.md. */
#ifndef TARE_JOB_H
#define TARE_JOB_H

#include <tare/run.h>

TARE_BEGIN_DECLS

/* Where this process should write a file that every rank would: "out.json" becomes
 * "out.rank3.json", or the rank replaces "{rank}". Outside a job of several ranks, and for a device
 * or a pipe, the name stays. Release it with tare_free. */
TARE_API tare_status tare_path_for_rank(char **out, const char *path);

/* Gives a Point for each benchmark of each job, tagged `ranks`, in which a step takes as long as on
 * its slowest rank. Where a rank is missing, the Point has failed and names it. Time is linear in
 * the samples; a job has at most 2^20 ranks. */
TARE_API tare_status tare_merge_ranks(tare_run **out, const tare_run *const *runs, size_t count);

TARE_END_DECLS

#endif
