/* Prints every reading of every GPU, and holds them to what must be true of any. It runs on
 * whichever NVML is found, the test double or a real one. */
#include <stdio.h>
#include <string.h>
#include <tare/tare.h>

enum {
    SKIPPED = 77
};

static int check_readings(tare_gpus *gpus, size_t index)
{
    /* Wide enough for any GPU, and narrow enough to show a wrong unit or field. */
    static const struct {
        const char *name, *unit;
        double least, most;
    } bounds[] = {[TARE_GPU_MEMORY_USED] = {"memory used", "B", 0, 1e13},
                  [TARE_GPU_MEMORY_TOTAL] = {"memory", "B", 1e9, 1e13},
                  [TARE_GPU_LOAD] = {"load", "", 0, 1},
                  [TARE_GPU_MEMORY_LOAD] = {"memory load", "", 0, 1},
                  [TARE_GPU_CLOCK] = {"clock", "Hz", 0, 5e9},
                  [TARE_GPU_MEMORY_CLOCK] = {"memory clock", "Hz", 1e8, 3e10},
                  [TARE_GPU_POWER] = {"power", "W", 1, 3000},
                  [TARE_GPU_POWER_LIMIT] = {"power limit", "W", 10, 3000},
                  [TARE_GPU_ENERGY] = {"energy", "J", 0, 1e13},
                  [TARE_GPU_TEMPERATURE] = {"temperature", "°C", 5, 120},
                  [TARE_GPU_THROTTLING] = {"slowdowns", "", 0, 255},
                  [TARE_GPU_PEAK_FLOPS] = {"peak arithmetic", "FLOP/s", 5e11, 1e15},
                  [TARE_GPU_PEAK_BANDWIDTH] = {"peak bandwidth", "B/s", 2e10, 5e13},
                  [TARE_GPU_MEMORY_FREE] = {"memory free", "B", 0, 1e13}};
    int failures = 0;
    double value;

    for (size_t i = 0; i < sizeof bounds / sizeof *bounds; i++) {
        bool known = tare_gpus_read(&value, gpus, index, (tare_gpu_reading)i) == TARE_OK;
        bool wrong = known && !(value >= bounds[i].least && value <= bounds[i].most);
        printf("  %-16s %s%s\n", bounds[i].name,
               known ? tare_format_quantity(value, bounds[i].unit).text : tare_last_error(),
               wrong ? ": FAILED, not plausible" : "");
        failures += wrong;
    }
    return failures;
}

/* Once CUDA has started, it gives the order that until then was worked out from NVML. */
static int check_order(const tare_gpus *inferred)
{
    tare_gpus *asked = NULL;
    tare_clock *clock;
    int failures = 0;

    if (tare_clock_open(&clock, "cuda", NULL) != TARE_OK ||
        tare_gpus_open(&asked, NULL) != TARE_OK) {
        printf("FAILED: %s\n", tare_last_error());
        failures++;
    }
    for (size_t i = 0; asked && (tare_gpus_at(asked, i) || tare_gpus_at(inferred, i)); i++) {
        const tare_gpu *ours = tare_gpus_at(inferred, i), *cudas = tare_gpus_at(asked, i);
        if (ours && cudas && strcmp(ours->uuid, cudas->uuid) == 0)
            continue;
        printf("FAILED: to CUDA, cuda:%zu is %s\n", i, cudas ? cudas->uuid : "absent");
        failures++;
    }
    tare_gpus_close(asked);
    tare_clock_close(clock);
    return failures;
}

int main(void)
{
    const tare_gpu *gpu;
    tare_gpus *gpus;
    int failures = 0;

    if (tare_gpus_open(&gpus, NULL) != TARE_OK) {
        printf("Skipped: %s\n", tare_last_error());
        return SKIPPED;
    }
    for (size_t i = 0; (gpu = tare_gpus_at(gpus, i)); i++) {
        printf("cuda:%zu, %s, %s\n", i, gpu->name, gpu->uuid);
        failures += check_readings(gpus, i);
    }
    failures += check_order(gpus);
    tare_gpus_close(gpus);
    return failures != 0;
}
