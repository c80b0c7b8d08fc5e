/* What this machine can do, how noisy it is now, and what follows for a model. See
 * docs/observe/machine.md. */
#ifndef TARE_MACHINE_H
#define TARE_MACHINE_H

#include <tare/measure.h>

TARE_BEGIN_DECLS

typedef struct tare_machine_options {
    size_t size;
    double max_time_s; /* default 3, at most 600; filling memory comes on top */
    tare_progress_fn *progress;
    void *progress_context;
} tare_machine_options;
#define TARE_MACHINE_OPTIONS_INIT                   \
    {                                               \
        sizeof(tare_machine_options), 0, NULL, NULL \
    }

/* Adds the Points "cpu", "noise" and one for each GPU, such as "cuda:0", in the scenario "machine".
 * Problems are warnings on them, and advice is in the Run's metadata. It keeps every CPU of the
 * calling thread busy, and briefly takes several times as much memory as their caches hold. */
TARE_API tare_status tare_measure_machine(tare_run *run, const tare_machine_options *options);

/* Each basis begins with "measured", "derived" or "unknown", and says from what. */
typedef struct tare_advice {
    size_t size;
    char device[16];
    const char *platform;  /* "cpu", "gpu_modern", "gpu_legacy" or "tpu"; never freed */
    const char *precision; /* "float32", "float16" or "bfloat16"; likewise */
    size_t tile_size;      /* the sides of a matrix should be multiples of it */
    /* Below this many rows a linear layer waits for its weights, not for arithmetic. Whole. */
    double critical_batch_size;
    char precision_basis[160], tile_size_basis[160], critical_batch_size_basis[256];
} tare_advice;
#define TARE_ADVICE_INIT                                        \
    {                                                           \
        sizeof(tare_advice), "", NULL, NULL, 0, NAN, "", "", "" \
    }

/* `device` is "cpu", "cuda", "cuda:N", "tpu", or NULL for the first GPU if there is one and
 * otherwise the CPU. The CPU's ridge point is taken from `machine`, a Run of the function above;
 * for NULL it is measured, in a fraction of a second. `out` starts from TARE_ADVICE_INIT. */
TARE_API tare_status tare_advise(tare_advice *out, const char *device, const tare_run *machine);

/* Rounds the last two sides of `shape` up to multiples of `tile_size`, and gives how many times as
 * many elements that makes. A side is left alone if it would take that past `max_growth`, the last
 * one being tried first. 0 is no limit. */
TARE_API tare_status tare_pad_shape(double *growth, size_t *shape, size_t rank, size_t tile_size,
                                    double max_growth);

TARE_END_DECLS

#endif
