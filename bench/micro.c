/* tare's own hot paths, as a suite. From the root, to see what a change did to them:
 *   tare compare --git main --suite b/bench/micro \
 *       --build 'cmake -B b -DTARE_BUILD_BENCH=ON && cmake --build b -j --target micro' */
#include <stdlib.h>
#include <string.h>
#include <tare/main.h>
#include <tare/tare.h>

typedef struct samples {
    double *values;
    size_t count;
} samples;

static samples draw(size_t count)
{
    unsigned short seed[3] = {1, 2, 3};
    samples drawn = {malloc(count * sizeof(double)), count};

    for (size_t i = 0; drawn.values && i < count; i++)
        drawn.values[i] = 1 + 0.1 * erand48(seed);
    return drawn;
}

static void run_on_samples(tare_bench *bench, tare_callback *body)
{
    samples drawn = draw(tare_bench_count(bench, "size"));

    tare_bench_set_items(bench, (double)drawn.count);
    tare_bench_run(bench, body, &drawn);
    free(drawn.values);
}

static int summarize(void *context)
{
    const samples *drawn = context;

    return tare_summarize(&(tare_summary){0}, drawn->values, drawn->count);
}

TARE_BENCHMARK(summarize, "size=100..100000*10")
{
    run_on_samples(bench, summarize);
}

static int judge(void *context)
{
    const samples *drawn = context;
    tare_judge *pairs;
    tare_status status = tare_judge_new(&pairs, NULL);

    for (size_t i = 1; status == TARE_OK && i < drawn->count; i++)
        status = tare_judge_add(pairs, drawn->values[i - 1], drawn->values[i]);
    tare_judge_finding(pairs);
    tare_judge_free(pairs);
    return status;
}

TARE_BENCHMARK(judge, "size=100..10000*10")
{
    run_on_samples(bench, judge);
}

static int write_json(void *run)
{
    char *json;
    tare_status status = tare_run_to_json(&json, run);

    tare_free(json);
    return status;
}

static int read_json(void *json)
{
    tare_run *run;
    tare_status status = tare_run_from_json(&run, json, strlen(json), NULL);

    tare_run_free(run);
    return status;
}

TARE_BENCHMARK(json, "way=write,read")
{
    samples drawn = draw(1000);
    tare_run *run;
    tare_point *point;
    char *json = NULL;

    if (tare_run_new(&run) || tare_run_add_point(&point, run, "a", "b") ||
        tare_point_set_samples(point, "time", drawn.values, drawn.count) ||
        tare_run_to_json(&json, run))
        tare_bench_fail(bench, tare_last_error());
    else if (strcmp(tare_bench_text(bench, "way"), "write") == 0)
        tare_bench_run(bench, write_json, run);
    else
        tare_bench_run(bench, read_json, json);
    tare_bench_set_bytes(bench, json ? (double)strlen(json) : 0);
    tare_free(json);
    tare_run_free(run);
    free(drawn.values);
}

static int plan(void *chain)
{
    tare_plan *planned;
    tare_status status = tare_plan_new(
        &planned, chain, &(tare_plan_options){sizeof(tare_plan_options), "50%", NULL, 500});

    tare_plan_free(planned);
    return status;
}

TARE_BENCHMARK(plan, "layers=8..128*4")
{
    tare_chain_layer layer = {sizeof layer, NULL, 0.001, 0.002, 1000003, 9000011};
    tare_chain *chain;

    tare_chain_new(&chain, layer.output_bytes, 0);
    for (size_t i = 0; i < tare_bench_count(bench, "layers"); i++)
        tare_chain_add_layer(chain, &layer);
    tare_bench_run(bench, plan, chain);
    tare_chain_free(chain);
}

TARE_MAIN()
