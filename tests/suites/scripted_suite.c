/* A suite on a scripted clock, so that its times are exact. The environment stands for the changes
 * between two versions of a project. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tare/main.h>
#include <unistd.h>

static int64_t now_ns;

static double setting(const char *name, double usual)
{
    const char *text = getenv(name);

    return text ? strtod(text, NULL) : usual;
}

static int64_t read_ns(void *context)
{
    (void)context;
    return now_ns;
}

static int spend(void *nanoseconds)
{
    now_ns += llround(*(double *)nanoseconds);
    return 0;
}

static void run_scripted(tare_bench *bench, tare_function function)
{
    tare_measure_options options = TARE_MEASURE_OPTIONS_INIT;

    tare_clock_open_custom(&options.clock, getenv("CLOCK") ? getenv("CLOCK") : "scripted", read_ns,
                           NULL);
    tare_bench_run_with(bench, &function, &options);
    tare_clock_close(options.clock);
}

static void take(tare_bench *bench, double nanoseconds)
{
    run_scripted(bench, (tare_function)TARE_FUNCTION_INIT(NULL, spend, &nanoseconds));
}

TARE_BENCHMARK(steady)
{
    tare_bench_set_items(bench, 50);
    take(bench, 1e6 * setting("STEADY", 1));
    tare_bench_set_bytes(bench, 2000);
    tare_bench_set_metric(bench, "accuracy", setting("ACCURACY", 0.9), "", TARE_DIRECTION_HIGHER);
    if (!getenv("NO_ERRORS"))
        tare_bench_set_metric(bench, "errors", setting("ERRORS", 0), "", TARE_DIRECTION_LOWER);
}

TARE_BENCHMARK(sweep, "power=1,2", "size=16..1Ki*4")
{
    take(bench, 1e4 * pow(tare_bench_number(bench, "size"), tare_bench_number(bench, "power")));
}

/* As memory layout does, this gives each process a speed of its own, within 4%. Not from the pid,
 * since workers' pids are a steady distance apart. */
/* Each worker is up to 4% off, by a seed of its own: how many have appended to the file LUCK. */
TARE_BENCHMARK(lucky)
{
    FILE *counter = getenv("LUCK") ? fopen(getenv("LUCK"), "a") : NULL;
    uint64_t luck = counter && fputc('.', counter) != EOF ? (uint64_t)ftell(counter) : 0;

    if (counter)
        fclose(counter);
    luck = luck * luck * 0x9e3779b97f4a7c15;
    take(bench, 1e6 * (0.96 + 0.08 * (double)(luck >> 32) / UINT32_MAX));
}

static int sometimes_slow(void *calls)
{
    now_ns += ++*(int *)calls % 10 == 0 ? llround(1e6 * setting("TENTH", 1)) : 1000000;
    return 0;
}

TARE_BENCHMARK(tenth)
{
    run_scripted(bench, (tare_function)TARE_FUNCTION_INIT(NULL, sometimes_slow, &(int){0}));
}

TARE_BENCHMARK(hooked)
{
    run_scripted(bench, (tare_function){.size = sizeof(tare_function),
                                        .body = spend,
                                        .context = &(double){5e5},
                                        .setup = spend,
                                        .teardown = spend});
}

TARE_BENCHMARK(chatty)
{
    for (int line = 0; line < 5000; line++)
        fprintf(line % 2 ? stdout : stderr, "run 2\n{}\ntime 3\n1.0\nerror 4\noops\n");
    if (getchar() != EOF || getenv("TARE_WORKER"))
        tare_bench_fail(bench, "the channel shows");
    take(bench, 1e6);
}

static int misbehave(void *how)
{
    fputs("last words\n", stderr);
    if (strcmp(how, "crash") == 0)
        raise(SIGKILL);
    if (strcmp(how, "exit") == 0)
        _exit(0);
    while (strcmp(how, "hang") == 0)
        pause();
    return 7;
}

/* It queues nothing, so this only shows whose clock is used. */
static void on_device(tare_bench *bench, const char *device)
{
    tare_bench_use_device(bench, device, NULL);
    tare_bench_run(bench, spend, &(double){0});
}

TARE_BENCHMARK(fragile)
{
    char *how = getenv("FRAGILE");

    if (!how)
        take(bench, 1e6);
    else if (strcmp(how, "skip") == 0)
        tare_bench_skip(bench, "not today");
    else if (strcmp(how, "axis") == 0)
        take(bench, tare_bench_number(bench, "absent"));
    else if (strchr(how, ':'))
        on_device(bench, how);
    else if (strcmp(how, "idle") != 0)
        tare_bench_run(bench, misbehave, how);
}

static void extra(tare_bench *bench, void *context)
{
    (void)context;
    take(bench, 1e6);
}

int main(int argc, char **argv)
{
    const char *axes[] = {getenv("AXIS"), NULL};
    tare_bench_entry entry = {sizeof entry, getenv("EXTRA"), extra, NULL, axes};

    if (entry.name)
        tare_register(&entry);
    return tare_main(argc, argv, NULL);
}
