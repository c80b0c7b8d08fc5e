/* Reading NVIDIA GPUs through NVML, which is loaded at run time. CUDA is never started, so this
 * takes no GPU memory and leaves a process free to fork. A forked child may go on using a handle.
 */
#ifndef TARE_GPU_H
#define TARE_GPU_H

#include <tare/base.h>

TARE_BEGIN_DECLS

/* The GPUs that CUDA would show, in its order: index 1 is "cuda:1". */
typedef struct tare_gpus tare_gpus;

typedef struct tare_gpus_options {
    size_t size;
    /* In place of this process's CUDA_VISIBLE_DEVICES, such as another's; "all" for every GPU. */
    const char *visible_devices;
} tare_gpus_options;
#define TARE_GPUS_OPTIONS_INIT          \
    {                                   \
        sizeof(tare_gpus_options), NULL \
    }

/* Finds at least one GPU, or fails with TARE_ERR_UNAVAILABLE and the reason. */
TARE_API tare_status tare_gpus_open(tare_gpus **out, const tare_gpus_options *options);
TARE_API void tare_gpus_close(tare_gpus *gpus);

/* Fields are only ever appended. */
typedef struct tare_gpu {
    const char *name, *uuid;
    int compute_major, compute_minor; /* 0 if unknown */
    /* CUDA has not been started, so which of unlike GPUs it calls fastest is a guess, or which of
     * several MIG instances it takes. */
    bool index_is_guessed;
} tare_gpu;

/* 0 for NULL. */
TARE_API size_t tare_gpus_count(const tare_gpus *gpus);
/* NULL past the end. Lasts as long as the handle. */
TARE_API const tare_gpu *tare_gpus_at(const tare_gpus *gpus, size_t index);

/* All are of the whole device, whoever uses it. Of a MIG instance, only the memory is its own. */
typedef enum tare_gpu_reading {
    TARE_GPU_MEMORY_USED = 0, /* bytes, without the driver's reserve where that is known */
    TARE_GPU_MEMORY_TOTAL = 1,
    TARE_GPU_LOAD = 2,        /* share of the last second or less in which any kernel ran, 0 to 1 */
    TARE_GPU_MEMORY_LOAD = 3, /* likewise, in which memory was read or written */
    TARE_GPU_CLOCK = 4,       /* hertz, of the multiprocessors */
    TARE_GPU_MEMORY_CLOCK = 5,
    TARE_GPU_POWER = 6, /* watts; the mean of the last second on recent GPUs */
    TARE_GPU_POWER_LIMIT = 7,
    TARE_GPU_ENERGY = 8,          /* joules since the driver was loaded: take differences */
    TARE_GPU_TEMPERATURE = 9,     /* degrees Celsius */
    TARE_GPU_THROTTLING = 10,     /* NVML's mask of reasons, with only slowdowns kept; 0 for none */
    TARE_GPU_PEAK_FLOPS = 11,     /* derived from cores and top clock; float32, no tensor cores */
    TARE_GPU_PEAK_BANDWIDTH = 12, /* derived from the bus and its top clock; bytes per second */
    TARE_GPU_MEMORY_FREE = 13     /* the total, less what is used and the driver's reserve */
} tare_gpu_reading;

/* Each reading can fail by itself: TARE_ERR_UNAVAILABLE, with NaN in `out`. May take milliseconds.
 */
TARE_API tare_status tare_gpus_read(double *out, tare_gpus *gpus, size_t index,
                                    tare_gpu_reading reading);

/* The bytes that these processes hold on a GPU together. If NVML lists none of them the answer is
 * unavailable, not 0, since in a container it knows processes by other ids. */
TARE_API tare_status tare_gpus_read_processes(double *out, tare_gpus *gpus, size_t index,
                                              const int *pids, size_t pid_count);

/* The main cause in a TARE_GPU_THROTTLING reading, to follow "slowed by". NULL for none. */
TARE_API const char *tare_gpu_throttling_cause(double reading);

TARE_END_DECLS

#endif
