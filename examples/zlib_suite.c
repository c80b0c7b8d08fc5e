/* A suite for zlib: the tutorial of docs/measure/suites.md. */
#include <stdio.h>
#include <stdlib.h>
#include <tare/main.h>
#include <zlib.h>

#ifndef LEVEL
#define LEVEL 6
#endif

typedef struct fixture {
    Bytef *text, *packed;
    uInt size;
    z_stream stream;
} fixture;

/* Lines like those of a training log. */
static fixture new_fixture(size_t size)
{
    fixture data = {.text = malloc(size + 64), .packed = malloc(2 * size), .size = (uInt)size};

    for (unsigned step = 0, at = 0; data.text && at < size; step++)
        at += (unsigned)sprintf((char *)data.text + at, "step %u loss 0.%04u\n", step,
                                step * 2654435761U % 9973);
    return data;
}

static void free_fixture(fixture *data)
{
    deflateEnd(&data->stream);
    free(data->text);
    free(data->packed);
}

static int pack(void *context)
{
    fixture *data = context;

    deflateReset(&data->stream);
    data->stream.next_in = data->text;
    data->stream.avail_in = data->size;
    data->stream.next_out = data->packed;
    data->stream.avail_out = 2 * data->size;
    return deflate(&data->stream, Z_FINISH) != Z_STREAM_END;
}

TARE_BENCHMARK(deflate, "size=16Ki..1Mi*4")
{
    fixture data = new_fixture(tare_bench_count(bench, "size"));

    deflateInit(&data.stream, LEVEL);
    tare_bench_run(bench, pack, &data);
    tare_bench_set_bytes(bench, data.size);
    tare_bench_set_metric(bench, "packed", (double)data.stream.total_out, "B",
                          TARE_DIRECTION_LOWER);
    free_fixture(&data);
}

static int check_sum(void *context)
{
    const fixture *data = context;
    uLong sum = crc32(0, data->text, data->size);

    TARE_KEEP(sum);
    return 0;
}

TARE_BENCHMARK(crc32)
{
    fixture data = new_fixture(65536);

    tare_bench_run(bench, check_sum, &data);
    tare_bench_set_bytes(bench, data.size);
    free_fixture(&data);
}

TARE_MAIN()
