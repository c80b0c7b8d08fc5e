#include "ml/quant/scheme_totals.h"

#include <stdlib.h>

#include "core/stats/verdict.h"
#include "ml/quant/paired_times.h"

/* Where a matrix lands in memory moves its time by about this much, the same in every round. */
static const double least_difference = 0.03;

/* The time, in each round, of the layers that share a shape. */
typedef struct share {
    const tare_interleaved_run *timing;
    double *times_s, *baseline_s;
} share;

static void free_share(void *item)
{
    free(((share *)item)->times_s);
    free(item);
}

static tare_status add_to_share(tare_table *shares, const tare_layer *layer, tare_scheme scheme)
{
    const tare_doubles *times_s = layer->timing->times_s;
    size_t rounds = times_s->count;
    share *own = tare_table_get(shares, layer->shape);

    if (!own) {
        TARE_TRY(tare_table_put(shares, layer->shape, own = calloc(1, sizeof *own), free_share));
        own->times_s = calloc(2 * rounds, sizeof(double));
        if (!own->times_s)
            return tare_fail_memory();
        own->timing = layer->timing;
        own->baseline_s = own->times_s + rounds;
    }
    for (size_t i = 0; i < rounds; i++) {
        own->times_s[i] += times_s[scheme].values[i];
        own->baseline_s[i] += times_s[TARE_SCHEME_FP32].values[i];
    }
    return TARE_OK;
}

static tare_status find_intervals(tare_scheme_totals *out, const tare_table *shares)
{
    tare_paired_times *pieces = calloc(shares->count + 1, sizeof *pieces);
    const share *each;
    if (!pieces)
        return tare_fail_memory();

    for (size_t i = 0; (each = tare_table_at(shares, i)); i++) {
        pieces[i] =
            (tare_paired_times){each->times_s, each->baseline_s, each->timing->times_s->count};
        out->rounds = i == 0 || pieces[i].rounds < out->rounds ? pieces[i].rounds : out->rounds;
    }
    tare_status status = tare_paired_speedup(&out->time_s, &out->speedup, pieces, shares->count);
    free(pieces);
    return status;
}

tare_status tare_sum_layers(tare_scheme_totals *out, tare_layer *const *layers,
                            const tare_scheme *schemes, size_t count)
{
    tare_status status = TARE_OK;
    tare_table shares = {0};

    *out = (tare_scheme_totals){0};
    for (size_t i = 0; status == TARE_OK && i < count; i++) {
        double error = layers[i]->accuracy.errors[schemes[i]];
        out->read_s += layers[i]->timing->read_s[schemes[i]];
        out->bytes += layers[i]->accuracy.bytes[schemes[i]];
        out->error = hypot(out->error, error / sqrt((double)count));
        out->worst_error = fmax(out->worst_error, error);
        status = add_to_share(&shares, layers[i], schemes[i]);
    }
    if (status == TARE_OK)
        status = find_intervals(out, &shares);
    tare_table_clear(&shares, free_share);
    return status;
}

static bool is_as_fast(const tare_scheme_totals *own, const tare_scheme_totals *other)
{
    double noise = hypot(log(own->speedup.upper / own->speedup.estimate),
                         log(other->speedup.upper / other->speedup.estimate));
    double gap = log(other->speedup.estimate / own->speedup.estimate);

    return tare_verdict_on_loss((tare_loss){gap, least_difference, .is_real = gap > noise}) !=
           TARE_VERDICT_WORSE;
}

bool tare_scheme_is_on_front(const tare_scheme_totals *totals, tare_scheme scheme)
{
    const tare_scheme_totals *own = &totals[scheme];

    for (const tare_scheme_totals *other = totals; other < totals + TARE_SCHEME_COUNT; other++) {
        if (other->rounds > 0 &&
            (other->error < own->error ? is_as_fast(other, own)
                                       : other->error == own->error && !is_as_fast(own, other)))
            return false;
    }
    return true;
}

tare_scheme tare_recommend_scheme(const tare_scheme_totals *totals, double max_error)
{
    const tare_scheme_totals *fastest = totals, *each, *end = totals + TARE_SCHEME_COUNT;

    for (each = totals; each < end; each++) {
        if (each->error <= max_error && each->speedup.estimate > fastest->speedup.estimate)
            fastest = each;
    }
    const tare_scheme_totals *best = fastest;
    for (each = totals; each < end; each++) {
        if (each->rounds > 0 && each->error < best->error && is_as_fast(each, fastest))
            best = each;
    }
    return (tare_scheme)(best - totals);
}
