#include "observe/machine/advice.h"

#include <string.h>

#include "core/base/number.h"
#include "observe/machine/kernels.h"

#define EXPLAIN(field, ...) tare_format(out->field##_basis, sizeof out->field##_basis, __VA_ARGS__)

/* Each row does a multiplication and an addition with each weight, which is read once. */
static double rows_at_ridge(double ridge_point, double weight_bytes)
{
    return ceil(ridge_point * weight_bytes / 2);
}

static const char *bfloat16_set_of(const tare_processor *processor)
{
    static const char *const sets[] = {"amx_bf16", "avx512_bf16", "bf16"};

    for (size_t i = 0; i < TARE_COUNT_OF(sets); i++) {
        if (tare_processor_has(processor, sets[i]))
            return sets[i];
    }
    return NULL;
}

void tare_advise_cpu(tare_advice *out, const tare_processor *processor, double ridge_point)
{
    const tare_kernels *widest = tare_kernels_at(0);
    const char *bfloat16_set = bfloat16_set_of(processor);

    out->platform = "cpu";
    out->precision = bfloat16_set ? "bfloat16" : "float32";
    if (bfloat16_set)
        EXPLAIN(precision, "derived: the CPU multiplies it natively, with %s", bfloat16_set);
    else
        EXPLAIN(precision, "derived: the CPU has no bfloat16 arithmetic");

    if (tare_processor_has(processor, "amx_bf16")) {
        out->tile_size = 32;
        EXPLAIN(tile_size, "derived: the bfloat16 values in a row of an AMX tile");
    } else {
        out->tile_size = widest->lanes * (bfloat16_set ? 2 : 1);
        EXPLAIN(tile_size, "derived: the %s values in one %s vector", out->precision, widest->name);
    }

    out->critical_batch_size = rows_at_ridge(ridge_point, sizeof(float));
    if (isnan(ridge_point))
        EXPLAIN(critical_batch_size, "unknown: the ridge point could not be measured");
    else
        EXPLAIN(critical_batch_size, "measured: a float32 layer meets the ridge point there%s",
                bfloat16_set ? "; bfloat16 was not measured" : "");
}

/* How many times as fast dense 16-bit products are as float32 without tensor cores. GeForce cards
 * halve it when sums are kept in float32, as frameworks keep them. NaN if it is not known. */
static double tensor_speedup(const tare_gpu *gpu)
{
    static const struct {
        int major, minor;
        double speedup;
    } known[] = {{7, 0, 8}, {7, 5, 8},  {8, 0, 16},  {8, 6, 4},
                 {8, 9, 4}, {9, 0, 16}, {10, 0, 32}, {12, 0, 4}};

    for (size_t i = 0; i < TARE_COUNT_OF(known); i++) {
        if (known[i].major == gpu->compute_major && known[i].minor == gpu->compute_minor)
            return known[i].speedup / (strstr(gpu->name, "GeForce") ? 2 : 1);
    }
    return NAN;
}

/* The GTX 16 series has the capability of its generation, but not the cores. */
static bool has_tensor_cores(const tare_gpu *gpu)
{
    return gpu->compute_major >= 7 && !strstr(gpu->name, "GTX");
}

static void advise_gpu_batch(tare_advice *out, tare_gpus *gpus, size_t index)
{
    const tare_gpu *gpu = tare_gpus_at(gpus, index);
    double speedup = has_tensor_cores(gpu) ? tensor_speedup(gpu) : NAN, flops, bandwidth;

    out->critical_batch_size = NAN;
    if (tare_gpus_read(&flops, gpus, index, TARE_GPU_PEAK_FLOPS) != TARE_OK ||
        tare_gpus_read(&bandwidth, gpus, index, TARE_GPU_PEAK_BANDWIDTH) != TARE_OK) {
        EXPLAIN(critical_batch_size, "unknown: %s", tare_last_error());
    } else if (isnan(speedup)) {
        out->critical_batch_size = rows_at_ridge(flops / bandwidth, sizeof(float));
        EXPLAIN(critical_batch_size, "derived: from the peaks, for float32 without tensor cores");
    } else {
        out->critical_batch_size = rows_at_ridge(speedup * flops / bandwidth, 2);
        EXPLAIN(critical_batch_size,
                "derived: from the peaks, taking tensor cores as %g times as fast", speedup);
    }
}

void tare_advise_gpu(tare_advice *out, tare_gpus *gpus, size_t index)
{
    const tare_gpu *gpu = tare_gpus_at(gpus, index);
    bool modern = gpu->compute_major >= 8, tensor_cores = has_tensor_cores(gpu);

    out->platform = modern ? "gpu_modern" : "gpu_legacy";
    out->precision = modern ? "bfloat16" : tensor_cores ? "float16" : "float32";
    if (gpu->compute_major == 0)
        EXPLAIN(precision, "unknown: NVML gives no compute capability, and float32 always works");
    else
        EXPLAIN(precision, "derived: this GPU of compute capability %d.%d has %s",
                gpu->compute_major, gpu->compute_minor,
                modern         ? "tensor cores for it"
                : tensor_cores ? "tensor cores for it, but not for bfloat16. Scale the loss"
                               : "no tensor cores");
    out->tile_size = tensor_cores ? 16 : 32;
    EXPLAIN(tile_size, "derived: %s",
            tensor_cores ? "the side of a tensor core's tile" : "the threads in a warp");
    advise_gpu_batch(out, gpus, index);
}

void tare_advise_tpu(tare_advice *out)
{
    out->platform = "tpu";
    out->precision = "bfloat16";
    out->tile_size = 128;
    out->critical_batch_size = NAN;
    EXPLAIN(precision, "derived: a TPU's matrix unit multiplies it");
    EXPLAIN(tile_size, "derived: the lanes of a TPU's vector registers");
    EXPLAIN(critical_batch_size, "unknown: tare cannot read or measure a TPU");
}
