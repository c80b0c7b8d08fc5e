/* A product, cut into tiles for the threads and the kernels. */
#include "ml/quant/multiplier.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/error.h"
#include "core/base/options.h"
#include "ml/quant/block_matrix.h"

enum {
    MOST_THREADS = 1024,
    MOST_BATCH = 64,  /* rows of inputs at a time */
    SPAN_BLOCKS = 512 /* of each panel at a time, so that a tile stays in L2 and sums fit 32 bits */
};

typedef struct product {
    const tare_kernel_set *kernels;
    const tare_quantized *matrix;
    size_t tiles, batch;
    tare_tile inputs; /* only that part of it */
    float scales[MOST_BATCH];
    float *outputs;
} product;

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

static product begin_product(const tare_multiplier *multiplier, const tare_quantized *matrix)
{
    return (product){multiplier->kernels, matrix,
                     .tiles = tare_divide_up(matrix->panels, TARE_TILE_PANELS)};
}

/* A tile takes a panel from each quarter of the matrix, so that one tile after another reads four
 * unbroken streams. */
static size_t panel_at(const product *job, size_t tile, size_t index)
{
    return index * job->tiles + tile;
}

static tare_tile tile_at(const product *job, size_t index)
{
    const tare_quantized *matrix = job->matrix;
    tare_tile tile = job->inputs;

    tile.bits = matrix->scheme->bits;
    tile.format = matrix->scheme->format;
    tile.group_chunks = matrix->group_chunks;
    for (size_t i = 0; i < TARE_TILE_PANELS; i++) {
        bool exists = panel_at(job, index, i) < matrix->panels;
        size_t panel = panel_at(job, index, exists ? i : 0);
        tile.panels += exists;
        tile.codes[i] = matrix->codes + panel * matrix->panel_bytes;
        tile.scales[i] = matrix->scales + panel * matrix->panel_scales;
        tile.zeros[i] = matrix->zeros + panel * matrix->panel_scales;
    }
    return tile;
}

/* Only the first pass over a span would wait for memory, so all passes share fetching the next. */
static void multiply_span(const product *job, tare_tile tile)
{
    size_t most = tile.bits > 8 ? job->kernels->float_batch : job->kernels->integer_batch;
    size_t passes = job->batch / most + (size_t)__builtin_popcountl(job->batch % most);
    size_t steps = (tile.end_chunk - tile.first_chunk) * (tile.format ? 1 : tile.bits);
    size_t step_bytes =
        tile.format ? tare_header_at(tile.format, TARE_K_CHUNKS) / TARE_K_CHUNKS : TARE_BLOCK_BYTES;

    tile.ahead = (passes > 1 ? tile.end_chunk : tile.first_chunk) * (tile.format ? 1 : tile.bits) *
                 step_bytes;
    tile.ahead_step = tare_divide_up(step_bytes, passes);
    for (size_t left = job->batch, taken; left > 0; left -= taken) {
        taken = (tile.format ? job->kernels->multiply_blocks : job->kernels->multiply)(&tile, left);
        tile.blocks += taken * tile.total_stride;
        tile.inputs += taken * tile.input_stride;
        tile.totals += taken * tile.total_stride;
        tile.sums += taken;
        tile.ahead += steps * tile.ahead_step;
    }
}

static void multiply_tile(const void *context, size_t index)
{
    _Alignas(TARE_BLOCK_BYTES) float sums[MOST_BATCH][TARE_TILE_ROWS];
    const product *job = context;
    const tare_quantized *matrix = job->matrix;
    tare_tile tile = tile_at(job, index);
    size_t span_chunks = SPAN_BLOCKS / tile.bits / TARE_K_CHUNKS * TARE_K_CHUNKS;

    tile.sums = memset(sums, 0, job->batch * sizeof *sums);
    for (; tile.first_chunk < matrix->chunks; tile.first_chunk = tile.end_chunk) {
        tile.end_chunk = least(tile.first_chunk + span_chunks, matrix->chunks);
        multiply_span(job, tile);
    }
    for (size_t i = 0; i < tile.panels; i++) {
        size_t first = panel_at(job, index, i) * TARE_PANEL_ROWS,
               rows = least(TARE_PANEL_ROWS, matrix->rows - first);
        for (size_t input = 0; input < job->batch; input++) {
            float *out = job->outputs + input * matrix->rows + first, scale = job->scales[input];
            for (size_t row = 0; row < rows; row++)
                out[row] = sums[input][i * TARE_PANEL_ROWS + row] * scale;
        }
    }
}

static tare_status reserve_scratch(tare_multiplier *multiplier, size_t bytes)
{
    if (bytes <= multiplier->scratch_bytes)
        return TARE_OK;

    free(multiplier->scratch);
    multiplier->scratch =
        aligned_alloc(TARE_BLOCK_BYTES, tare_divide_up(bytes, TARE_BLOCK_BYTES) * TARE_BLOCK_BYTES);
    multiplier->scratch_bytes = multiplier->scratch ? bytes : 0;
    return multiplier->scratch ? TARE_OK : tare_fail_memory();
}

static const float *pad(float *out, const float *inputs, size_t count, size_t padded)
{
    memset(out + count, 0, (padded - count) * sizeof *out);
    return memcpy(out, inputs, count * sizeof *out);
}

/* Rows are an odd number of cache lines apart, or they would all compete for one set of L1. */
static tare_status prepare_inputs(product *job, tare_multiplier *multiplier, const float *inputs)
{
    size_t columns = job->matrix->columns, padded = job->matrix->chunks * TARE_CHUNK_COLUMNS;
    unsigned bits = job->matrix->scheme->bits;
    tare_scheme format = job->matrix->scheme->format;
    bool floats = bits > 8;
    tare_input_form form = bits == 8   ? job->kernels->byte_form
                           : bits == 1 ? job->kernels->bit_form
                                       : TARE_INPUT_BYTES;
    size_t stride = (tare_divide_up(padded * (floats                     ? sizeof(float)
                                              : form == TARE_INPUT_BYTES ? 1
                                                                         : 2),
                                    TARE_BLOCK_BYTES) |
                     1) *
                    TARE_BLOCK_BYTES;
    size_t total_stride = job->matrix->chunks + 1;
    TARE_TRY(reserve_scratch(multiplier,
                             job->batch * (stride + total_stride * sizeof(tare_input_block)) +
                                 padded * sizeof(float)));

    float *spare = (float *)(multiplier->scratch + job->batch * stride);
    int32_t *totals = (int32_t *)(spare + padded); /* or the blocks */
    tare_input_block *blocks = (tare_input_block *)totals;
    job->inputs = (tare_tile){.inputs = multiplier->scratch,
                              .input_stride = stride,
                              .totals = totals,
                              .blocks = blocks,
                              .total_stride = total_stride};
    for (size_t i = 0; i < job->batch; i++, inputs += columns) {
        void *row = multiplier->scratch + i * stride;
        const float *whole = floats || padded > columns
                                 ? pad(floats ? row : spare, inputs, columns, padded)
                                 : inputs;
        if (format)
            job->kernels->round_blocks(row, blocks + i * total_stride, whole, padded, form, format);
        job->scales[i] =
            floats || format
                ? 1
                : job->kernels->round_inputs(row, totals + i * total_stride, whole, padded, form);
    }
    return TARE_OK;
}

tare_status tare_multiply(float *outputs, tare_multiplier *multiplier, const tare_quantized *matrix,
                          const float *inputs, size_t batch)
{
    TARE_REQUIRE(multiplier);
    TARE_REQUIRE(matrix);
    product job = begin_product(multiplier, matrix);

    for (size_t done = 0; done < batch; done += job.batch) {
        TARE_REQUIRE(outputs);
        TARE_REQUIRE(inputs);
        job.batch = least(batch - done, MOST_BATCH);
        job.outputs = outputs + done * matrix->rows;
        TARE_TRY(prepare_inputs(&job, multiplier, inputs + done * matrix->columns));
        tare_thread_pool_run(multiplier->pool, multiply_tile, &job, job.tiles);
    }
    return TARE_OK;
}

static void read_tile(const void *context, size_t index)
{
    const product *job = context;
    tare_tile tile = tile_at(job, index);

    tile.bits = 1;
    tile.end_chunk = job->matrix->panel_bytes / TARE_BLOCK_BYTES;
    tile.ahead_step = TARE_BLOCK_BYTES;
    job->kernels->read(&tile);
}

void tare_multiplier_read(tare_multiplier *multiplier, const tare_quantized *matrix)
{
    product job = begin_product(multiplier, matrix);

    tare_thread_pool_run(multiplier->pool, read_tile, &job, job.tiles);
}

static tare_status find_kernels(const tare_kernel_set **out, const char *name)
{
    for (size_t i = 0; (*out = tare_kernel_set_at(i)); i++) {
        if (!name || strcmp(name, (*out)->name) == 0)
            return TARE_OK;
    }
    return tare_fail(
        TARE_ERR_UNAVAILABLE,
        "this processor has no '%.40s' kernels: its best are %s, and any runs portable", name,
        tare_kernel_set_at(0)->name);
}

tare_status tare_multiplier_open(tare_multiplier **out, const tare_multiplier_options *options)
{
    tare_multiplier_options chosen = TARE_MULTIPLIER_OPTIONS_INIT;
    const tare_kernel_set *kernels;
    TARE_REQUIRE(out);
    *out = NULL;
    TARE_TRY(tare_options_copy(&chosen, sizeof chosen, options));
    if (chosen.threads > MOST_THREADS)
        return tare_fail(TARE_ERR_ARGUMENT, "%zu threads are too many: the most is %d",
                         chosen.threads, MOST_THREADS);
    TARE_TRY(find_kernels(&kernels, chosen.kernels));
    tare_multiplier *multiplier = malloc(sizeof *multiplier);
    if (!multiplier)
        return tare_fail_memory();

    *multiplier = (tare_multiplier){kernels, .threads = chosen.threads ? chosen.threads : 1};
    tare_status status =
        tare_thread_pool_open(&multiplier->pool, multiplier->threads, chosen.run_parallel);
    if (status == TARE_OK)
        *out = multiplier;
    else
        tare_multiplier_close(multiplier);
    return status;
}

void tare_multiplier_close(tare_multiplier *multiplier)
{
    if (!multiplier)
        return;
    tare_thread_pool_close(multiplier->pool);
    free(multiplier->scratch);
    free(multiplier);
}
