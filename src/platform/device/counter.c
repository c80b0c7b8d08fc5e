#include "platform/device/counter.h"

#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "platform/device/clock.h"

static bool trusted;

static void ask_the_kernel(void)
{
#if defined(__x86_64__) || defined(__aarch64__)
    char source[32] = "";
    int file = open("/sys/devices/system/clocksource/clocksource0/current_clocksource",
                    O_RDONLY | O_CLOEXEC);

    if (file < 0)
        return;
    trusted = read(file, source, sizeof source - 1) > 0 &&
              (strcmp(source, "tsc\n") == 0 || strcmp(source, "arch_sys_counter\n") == 0);
    close(file);
#endif
}

bool tare_counter_is_trusted(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, ask_the_kernel);
    return trusted;
}

/* An interruption between the two readings would skew the rate, so the tighter try is kept. */
tare_counter_anchor tare_counter_anchor_now(void)
{
    tare_counter_anchor best = {0};
    int64_t before = tare_counter_read(), narrowest = INT64_MAX;

    for (int attempt = 0; attempt < 2; attempt++) {
        int64_t ns = tare_read_monotonic_ns(NULL), after = tare_counter_read();
        if (after - before < narrowest) {
            narrowest = after - before;
            best = (tare_counter_anchor){before + narrowest / 2, ns};
        }
        before = after;
    }
    return best;
}

double tare_counter_tick_s(tare_counter_anchor since)
{
    tare_counter_anchor now = tare_counter_anchor_now();

    if (now.ticks <= since.ticks)
        return 0;
    return (double)(now.ns - since.ns) * 1e-9 / (double)(now.ticks - since.ticks);
}
