/* How much faster each quantization scheme is on this CPU, and at what error. The kernels of
 * <tare/quant.h> are run; nothing comes from a table. See docs/ml/quantization.md. */
#ifndef TARE_QUANT_SPEED_H
#define TARE_QUANT_SPEED_H

#include <tare/function.h>
#include <tare/quant.h>

TARE_BEGIN_DECLS

typedef struct tare_quant_options {
    size_t size;
    size_t batch;        /* rows of inputs; default 1, at most 65,536 */
    size_t threads;      /* as for a multiplier */
    const char *kernels; /* likewise */
    size_t group_size;
    tare_cache_mode cache; /* default cold: the weights are flushed before each product */
    double max_time_s;     /* for timing each shape; default 2. Three rounds are always run */
    double max_error;      /* recommend the fastest scheme within this relative error */
    /* Project how long `operations` would take that take `baseline_s` in fp32. */
    double baseline_s, operations;
    const char *name; /* of the Points; default the shape, or the file's name */
    tare_progress_fn *progress;
    void *progress_context;

    /* For models. The lists end in NULL, and are patterns of tensors' names, with * and ?. */
    bool per_layer;
    const char *const *include; /* matrices that would be left out as embedding tables */
    const char *const *exclude;
    const char *const *transposed; /* stored as inputs x outputs, where no bias shows it */

    /* The names of the schemes to run beside fp32, ending in NULL. The default is the first ten. */
    const char *const *schemes;
} tare_quant_options;
#define TARE_QUANT_OPTIONS_INIT                                                                \
    {                                                                                          \
        sizeof(tare_quant_options), 0, 0, NULL, 0, TARE_CACHE_DEFAULT, 0, 0, 0, 0, NULL, NULL, \
            NULL, false, NULL, NULL, NULL, NULL                                                \
    }

/* Adds a Point for fp32 and for each scheme, tagged `scheme`, measured in turns on seeded Gaussian
 * data. There are at most 2^20 columns. */
TARE_API tare_status tare_compare_schemes(tare_run *run, size_t rows, size_t columns,
                                          const tare_quant_options *options);

/* The same for the sum of a model's linear layers; Points of single layers are also tagged `layer`.
 * `path` is a safetensors or GGUF file, the index of a sharded one, or a folder that holds either.
 * A quantized GGUF file is timed as it is stored, and by default in no other scheme. */
TARE_API tare_status tare_compare_schemes_on_model(tare_run *run, const char *path,
                                                   const tare_quant_options *options);

/* Times of four small shapes, from which those of any other are estimated. */
typedef struct tare_speed_estimator tare_speed_estimator;

/* Takes a fraction of a second. Of the options it uses those up to `group_size`, and `schemes`. */
TARE_API tare_status tare_speed_estimator_new(tare_speed_estimator **out,
                                              const tare_quant_options *options);
TARE_API void tare_speed_estimator_free(tare_speed_estimator *estimator);

/* An estimate, for a cold cache, of the speed-up over fp32 and of one product's time. */
TARE_API tare_status tare_estimate_speed_improvement(double *speedup, double *time_s,
                                                     const tare_speed_estimator *estimator,
                                                     tare_scheme scheme, size_t rows,
                                                     size_t columns);

/* The total time of `iterations` calls, after warm-up. Their spread is in the Point that it adds.
 */
TARE_API tare_status tare_benchmark_operation(double *total_s, tare_run *run,
                                              const tare_function *operation, size_t iterations);

/* Operations per second. A duration must be above zero. */
TARE_API tare_status tare_calculate_throughput(double *out, double duration_s, double operations);

/* Two durations of the same operations, side by side. Release the text with tare_free. */
TARE_API tare_status tare_generate_speed_report(char **out, double baseline_s, double quantized_s,
                                                double operations);

TARE_END_DECLS

#endif
