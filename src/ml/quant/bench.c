#include "ml/quant/bench.h"

#include <stdlib.h>

#include "core/base/options.h"
#include "core/base/random.h"

enum {
    MOST_BATCH = 1 << 16
};

static const double default_time_s = 2;

static tare_status accept_options(tare_quant_options *chosen, const tare_quant_options *given)
{
    TARE_TRY(tare_options_copy(chosen, sizeof *chosen, given));
    if (chosen->batch > MOST_BATCH)
        return tare_fail(TARE_ERR_ARGUMENT, "the batch is %zu: the most is %d", chosen->batch,
                         MOST_BATCH);
    if (!(chosen->max_time_s >= 0 && chosen->max_error >= 0 && chosen->baseline_s >= 0 &&
          chosen->operations >= 0))
        return tare_fail(
            TARE_ERR_ARGUMENT,
            "the time, the error, the baseline and the operations must not be negative or NaN");
    if (chosen->operations > 0 && chosen->baseline_s == 0)
        return tare_fail(TARE_ERR_ARGUMENT, "projecting operations needs a baseline above zero");
    chosen->batch = chosen->batch ? chosen->batch : 1;
    return TARE_OK;
}

static tare_status find_schemes(tare_scheme_set *out, const char *const *names)
{
    tare_scheme scheme;

    *out = names && *names ? TARE_ONLY(TARE_SCHEME_FP32) : TARE_FIRST_SCHEMES;
    for (; names && *names; names++) {
        TARE_TRY(tare_scheme_find(&scheme, *names));
        *out |= TARE_ONLY(scheme);
    }
    return TARE_OK;
}

tare_status tare_quant_bench_open(tare_quant_bench *out, const tare_quant_options *options)
{
    *out = (tare_quant_bench){.options = TARE_QUANT_OPTIONS_INIT};
    TARE_TRY(accept_options(&out->options, options));
    TARE_TRY(find_schemes(&out->schemes, out->options.schemes));
    out->has_own_time = out->options.max_time_s > 0;
    out->options.max_time_s = out->has_own_time ? out->options.max_time_s : default_time_s;
    tare_session_begin(&out->session,
                       &(tare_measure_options){.progress = out->options.progress,
                                               .progress_context = out->options.progress_context});
    out->session.progress.warming_up = false;
    return tare_multiplier_open(
        &out->multiplier, &(tare_multiplier_options){sizeof(tare_multiplier_options),
                                                     out->options.threads, out->options.kernels});
}

void tare_quant_bench_close(tare_quant_bench *bench)
{
    tare_multiplier_close(bench->multiplier);
}

tare_status tare_quant_bench_pack(tare_quantized **out, tare_quant_bench *bench, tare_scheme scheme,
                                  const float *weights, size_t rows, size_t columns)
{
    *out = NULL;
    TARE_TRY(tare_session_report(&bench->session));
    return tare_quantize(
        out, scheme, weights, rows, columns,
        &(tare_quantize_options){sizeof(tare_quantize_options), bench->options.group_size});
}

tare_status tare_gaussian_floats(float **out, size_t count, uint64_t seed)
{
    tare_random random = {seed};

    *out = reallocarray(NULL, count, sizeof **out);
    if (!*out)
        return tare_fail_memory();
    for (size_t i = 0; i < count; i++)
        (*out)[i] = (float)tare_random_normal(&random);
    return TARE_OK;
}
