#include "ml/quant/interleaved_run.h"

#include <stdlib.h>

#include "core/base/seconds.h"
#include "core/stats/sample.h"
#include "measure/runner/rounds.h"
#include "ml/quant/paired_times.h"

enum {
    MOST_WEIGHTS = 48 << 20,
    FEWEST_ROUNDS = 3,
    MOST_ROUNDS = 400,
    MOST_BUDGETS = 4, /* that noise may extend the time to */
    MOST_CALLS = 15,  /* in a turn */
    INPUT_SEED = 2
};

static const double turn_s = 0.5e-3;
static const double widest_interval = 1.25; /* its upper end over its lower */

typedef struct timed_call {
    tare_quantized *matrix;
    bool only_reads;
    tare_doubles *times_s;
} timed_call;

typedef struct scheme_rounds {
    tare_rounds rounds;
    tare_quant_bench *bench;
    tare_quantized *matrices[TARE_SCHEME_COUNT];
    tare_doubles reads_s[TARE_SCHEME_COUNT]; /* of the first scheme of each width */
    timed_call timed_calls[2 * TARE_SCHEME_COUNT];
    size_t timed_call_count;
    float *inputs, *outputs;
} scheme_rounds;

size_t tare_timed_rows(size_t rows, size_t columns)
{
    size_t most = MOST_WEIGHTS / (tare_divide_up(columns, TARE_CHUNK_COLUMNS) * TARE_CHUNK_COLUMNS);

    return rows <= most ? rows : most / TARE_PANEL_ROWS * TARE_PANEL_ROWS;
}

bool tare_speedup_is_clear(double lower, double upper)
{
    return !(upper > widest_interval * lower);
}

static bool is_cold(const scheme_rounds *self)
{
    return self->bench->options.cache != TARE_CACHE_WARM;
}

static tare_status call(const scheme_rounds *self, const timed_call *each)
{
    tare_multiplier *multiplier = self->bench->multiplier;

    if (!each->only_reads)
        return tare_multiply(self->outputs, multiplier, each->matrix, self->inputs,
                             self->bench->options.batch);
    tare_multiplier_read(multiplier, each->matrix);
    return TARE_OK;
}

/* A lone thread's CPU time leaves out any wait for a CPU. Reading it is slow, so it is read around
 * the other clock, and counts only if it is less. */
static tare_status time_call(double *out_s, const scheme_rounds *self, const timed_call *each)
{
    double cpu_s = tare_seconds(CLOCK_THREAD_CPUTIME_ID),
           began_s = tare_rounds_spent_s(&self->rounds);
    TARE_TRY(call(self, each));

    *out_s = tare_rounds_spent_s(&self->rounds) - began_s;
    cpu_s = tare_seconds(CLOCK_THREAD_CPUTIME_ID) - cpu_s;
    if (self->bench->multiplier->threads == 1 && cpu_s > 0)
        *out_s = fmin(*out_s, cpu_s);
    *out_s = fmax(*out_s, 1e-9);
    return TARE_OK;
}

static tare_status take_turn(const scheme_rounds *self, const timed_call *each)
{
    double times_s[MOST_CALLS];
    size_t calls = 0;

    TARE_TRY(tare_session_report(&self->bench->session));
    if (!is_cold(self)) /* the others have displaced it */
        TARE_TRY(call(self, each));
    for (double end_s = tare_rounds_spent_s(&self->rounds) + turn_s;
         calls == 0 || (calls < MOST_CALLS && tare_rounds_spent_s(&self->rounds) < end_s);) {
        if (is_cold(self))
            tare_multiplier_evict(self->bench->multiplier, each->matrix);
        TARE_TRY(time_call(&times_s[calls++], self, each));
    }
    return tare_doubles_push(each->times_s, tare_select_quantile(times_s, calls, 0.5));
}

static tare_status pack_all(scheme_rounds *self, tare_interleaved_run *timing, const float *weights,
                            size_t rows, size_t columns)
{
    size_t batch = self->bench->options.batch;
    unsigned last_bits = 0;

    TARE_EACH_SCHEME (i, timing->schemes) {
        TARE_TRY(tare_quant_bench_pack(&self->matrices[i], self->bench, i, weights, rows, columns));
        self->timed_calls[self->timed_call_count++] =
            (timed_call){self->matrices[i], false, &timing->times_s[i]};
        if (tare_schemes[i].bits != last_bits)
            self->timed_calls[self->timed_call_count++] =
                (timed_call){self->matrices[i], true, &self->reads_s[i]};
        last_bits = tare_schemes[i].bits;
    }
    TARE_TRY(tare_gaussian_floats(&self->inputs, batch * columns, INPUT_SEED));
    self->outputs = calloc(batch * rows, sizeof *self->outputs);
    if (!self->outputs)
        return tare_fail_memory();
    /* Touches the outputs and the scratch memory. */
    return call(self, &self->timed_calls[0]);
}

static tare_status run_round(tare_rounds *rounds, const size_t *order, size_t count)
{
    const scheme_rounds *self = (scheme_rounds *)rounds;

    for (size_t i = 0; i < count; i++)
        TARE_TRY(take_turn(self, &self->timed_calls[order[i]]));
    return TARE_OK;
}

/* Cold, the limit is the best rate of any size. Hot, each size is in a cache of its own speed. */
static void conclude(tare_interleaved_run *timing, const scheme_rounds *self, double scale)
{
    double rates[TARE_SCHEME_COUNT], best_rate = 0, rate = NAN;

    TARE_EACH_SCHEME (i, timing->schemes) {
        const tare_quantized *matrix = self->matrices[i];
        if (self->reads_s[i].count > 0)
            rate = (double)(matrix->panels * matrix->panel_bytes) /
                   tare_mean(self->reads_s[i].values, self->reads_s[i].count);
        rates[i] = rate;
        best_rate = fmax(best_rate, rate);
    }
    TARE_EACH_SCHEME (i, timing->schemes) {
        timing->read_s[i] =
            scale * (double)self->matrices[i]->bytes / (is_cold(self) ? best_rate : rates[i]);
        for (size_t round = 0; round < timing->times_s[i].count; round++)
            timing->times_s[i].values[round] *= scale;
    }
}

static tare_status run_until_clear(scheme_rounds *self, const tare_interleaved_run *timing)
{
    const tare_doubles *baseline = &timing->times_s[TARE_SCHEME_FP32];
    bool is_clear = false;

    for (int budget = 0; !is_clear && budget < (self->bench->has_own_time ? 1 : MOST_BUDGETS);
         budget++) {
        TARE_TRY(tare_run_rounds(&self->rounds));
        is_clear = true;
        TARE_EACH_SCHEME (i, timing->schemes) {
            tare_interval speedup;
            TARE_TRY(tare_paired_speedup(
                NULL, &speedup,
                &(tare_paired_times){timing->times_s[i].values, baseline->values, baseline->count},
                1));
            is_clear &= tare_speedup_is_clear(speedup.lower, speedup.upper);
        }
    }
    return TARE_OK;
}

tare_status tare_time_schemes(tare_interleaved_run *out, tare_quant_bench *bench,
                              const float *weights, size_t rows, size_t columns, double seconds)
{
    size_t timed_rows = tare_timed_rows(rows, columns);
    scheme_rounds self = {.bench = bench};
    tare_session session; /* each matrix has a budget of its own */

    tare_status status = pack_all(&self, out, weights, timed_rows, columns);
    tare_session_begin(&session, &(tare_measure_options){.max_samples = MOST_ROUNDS});
    self.rounds =
        (tare_rounds){&session, self.timed_call_count, {FEWEST_ROUNDS, seconds}, .run = run_round};
    if (status == TARE_OK)
        status = run_until_clear(&self, out);
    if (status == TARE_OK)
        conclude(out, &self, (double)rows / (double)timed_rows);
    for (size_t i = 0; i < TARE_SCHEME_COUNT; i++) {
        tare_quantized_free(self.matrices[i]);
        free(self.reads_s[i].values);
    }
    free(self.inputs);
    free(self.outputs);
    return status;
}

void tare_interleaved_clear(tare_interleaved_run *timing)
{
    for (size_t i = 0; i < TARE_SCHEME_COUNT; i++)
        free(timing->times_s[i].values);
    *timing = (tare_interleaved_run){0};
}
