/* The timed loop of a pipeline. */
#include <stdlib.h>
#include <tare/pipeline.h>

#include "core/base/array.h"
#include "core/base/error.h"
#include "core/base/options.h"
#include "platform/device/clock.h"
#include "platform/device/counter.h"

/* Enough for most passes, so that the arrays need not grow in mid-loop. Untouched pages are free.
 */
enum {
    FIRST_CAPACITY = 1 << 16
};

/* Times are in ticks until the loop is over. */
typedef struct recording {
    tare_batches batches; /* first, so that freeing these frees the recording */
    tare_doubles batch_s, fetch_s, wait_s, elements;
} recording;

/* Without a clock, the processor's counter is read. */
static inline int64_t read_ticks(const tare_pipeline *pipeline)
{
    return pipeline->clock ? tare_clock_read_ns(pipeline->clock) : tare_counter_read();
}

static void convert_to_seconds(recording *log, double ticks_per_s)
{
    log->batches.wall_s /= ticks_per_s;
    log->batches.first_batch_s /= ticks_per_s;
    log->batches.drain_s /= ticks_per_s;
    log->batches.counting_s /= ticks_per_s;
    for (size_t i = 0; i < log->batches.count; i++) {
        log->batch_s.values[i] /= ticks_per_s;
        if (log->fetch_s.values)
            log->fetch_s.values[i] /= ticks_per_s;
        if (log->wait_s.values)
            log->wait_s.values[i] /= ticks_per_s;
    }
}

static tare_status check(int failure, const char *step, size_t batch)
{
    if (!failure)
        return TARE_OK;
    return tare_fail(TARE_ERR_WORKLOAD, "the pipeline's %s failed at batch %zu, returning %d", step,
                     batch, failure);
}

static tare_status grow(recording *log, const tare_pipeline *pipeline)
{
    size_t needed = log->batches.count + FIRST_CAPACITY;

    if (pipeline->process)
        TARE_TRY(
            tare_reserve(&log->fetch_s.values, &log->fetch_s.capacity, needed, sizeof(double)));
    if (pipeline->wait)
        TARE_TRY(tare_reserve(&log->wait_s.values, &log->wait_s.capacity, needed, sizeof(double)));
    if (pipeline->count)
        TARE_TRY(
            tare_reserve(&log->elements.values, &log->elements.capacity, needed, sizeof(double)));
    return tare_reserve(&log->batch_s.values, &log->batch_s.capacity, needed, sizeof(double));
}

typedef struct batch_marks {
    int64_t begin, fetched, finished, end;
    double elements;
} batch_marks;

static tare_status finish_batch(batch_marks *marks, const tare_pipeline *pipeline, size_t index)
{
    if (pipeline->process) {
        marks->fetched = read_ticks(pipeline);
        TARE_TRY(check(pipeline->process(pipeline->context), "process step", index));
    }
    if (pipeline->sync)
        TARE_TRY(check(pipeline->sync(pipeline->context), "sync", index));
    if (pipeline->wait) {
        marks->finished = read_ticks(pipeline);
        TARE_TRY(check(pipeline->wait(pipeline->context), "wait", index));
    }
    marks->end = read_ticks(pipeline);
    if (!pipeline->count)
        return TARE_OK;

    TARE_TRY(check(pipeline->count(pipeline->context, &marks->elements), "count", index));
    if (marks->elements >= 0 && isfinite(marks->elements))
        return TARE_OK;
    return tare_fail(TARE_ERR_ARGUMENT, "batch %zu was counted as %g elements", index,
                     marks->elements);
}

static void keep(recording *log, const batch_marks *marks)
{
    size_t at = log->batches.count++;

    log->batch_s.values[at] = (double)(marks->end - marks->begin);
    if (log->fetch_s.values)
        log->fetch_s.values[at] = (double)(marks->fetched - marks->begin);
    if (log->wait_s.values)
        log->wait_s.values[at] = (double)(marks->end - marks->finished);
    if (log->elements.values)
        log->elements.values[at] = marks->elements;
}

static tare_status run_loop(recording *log, const tare_pipeline *pipeline)
{
    tare_batches *totals = &log->batches;
    size_t limit = pipeline->max_batches ? pipeline->max_batches : SIZE_MAX, index = 0;
    TARE_TRY(grow(log, pipeline));

    int64_t start = read_ticks(pipeline);
    for (batch_marks marks = {.begin = start, .elements = 1}; index < limit; index++) {
        int fetch_code = pipeline->fetch(pipeline->context);
        if (fetch_code == TARE_END_OF_DATA)
            break;
        TARE_TRY(check(fetch_code, "fetch", index));
        TARE_TRY(finish_batch(&marks, pipeline, index));

        totals->total_elements += marks.elements;
        if (index == 0)
            totals->first_batch_s = (double)(marks.end - start);
        if (index < pipeline->warmup_batches)
            totals->warmup_batches++;
        else
            keep(log, &marks);

        /* One reading ends a batch and begins the next, unless other work comes between. */
        bool full = totals->count == log->batch_s.capacity;
        if (full)
            TARE_TRY(grow(log, pipeline));
        marks.begin = full || pipeline->count ? read_ticks(pipeline) : marks.end;
        totals->counting_s += (double)(marks.begin - marks.end);
    }

    int64_t queued = read_ticks(pipeline);
    if (pipeline->drain)
        TARE_TRY(check(pipeline->drain(pipeline->context), "drain", index));
    int64_t end = read_ticks(pipeline);
    totals->drain_s = (double)(end - queued);
    totals->wall_s = (double)(end - start);
    return TARE_OK;
}

tare_status tare_time_pipeline(tare_batches **out, const tare_pipeline *pipeline)
{
    tare_pipeline chosen = TARE_PIPELINE_INIT(NULL, NULL);
    TARE_REQUIRE(out);
    *out = NULL;
    TARE_TRY(tare_options_copy(&chosen, sizeof chosen, pipeline));
    if (!chosen.fetch)
        return tare_fail(TARE_ERR_ARGUMENT, "a pipeline needs a fetch callback");
    if (!chosen.clock && !tare_counter_is_trusted())
        chosen.clock = (tare_clock *)&tare_host_clock;

    recording *log = malloc(sizeof *log);
    if (!log)
        return tare_fail_memory();
    *log = (recording){.batches = TARE_BATCHES_INIT};
    log->batches.total_elements = log->batches.counting_s = 0;

    tare_counter_anchor anchor = tare_counter_anchor_now();
    tare_status status = run_loop(log, &chosen);
    convert_to_seconds(log, chosen.clock ? 1e9 : 1 / tare_counter_tick_s(anchor));
    log->batches.batch_s = log->batch_s.values;
    log->batches.fetch_s = log->fetch_s.values;
    log->batches.wait_s = log->wait_s.values;
    log->batches.elements = log->elements.values;
    if (status == TARE_OK)
        *out = &log->batches;
    else
        tare_batches_free(&log->batches);
    return status;
}

void tare_batches_free(tare_batches *batches)
{
    recording *log = (recording *)batches;
    if (!log)
        return;

    free(log->batch_s.values);
    free(log->fetch_s.values);
    free(log->wait_s.values);
    free(log->elements.values);
    free(log);
}
