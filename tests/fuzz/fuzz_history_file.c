/* Series tables, and files of several Runs. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <tare/tare.h>
#include <unistd.h>

static void check_trend(const tare_history *history, const tare_trend *trend)
{
    for (size_t i = 0; i < trend->count; i++) {
        if (!tare_history_run_at(history, trend->runs[i]) || isnan(trend->values[i]) ||
            (i > 0 && trend->runs[i] <= trend->runs[i - 1]))
            abort();
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int file = memfd_create("input", 0);
    tare_history *history;
    char path[32];

    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    if (write(file, data, size) != (ssize_t)size)
        abort();

    tare_status status = tare_history_load(&history, path);
    if (status != TARE_OK && status != TARE_ERR_FORMAT)
        abort();
    for (size_t i = 0; tare_history_trend_at(history, i); i++)
        check_trend(history, tare_history_trend_at(history, i));
    tare_history_free(history);
    close(file);
    return 0;
}
