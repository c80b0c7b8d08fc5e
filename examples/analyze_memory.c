/* Finds where a function's memory goes, with a monitor running beside it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tare/tare.h>

enum {
    IMAGE_BYTES = 64 << 20
};

static int prepare(void *context)
{
    tare_memory_stage_begin("decode");
    char *image = malloc(IMAGE_BYTES);
    if (image)
        *(char *)context = *(volatile char *)memset(image, 1, IMAGE_BYTES);
    tare_memory_stage_end();

    int failed = !image;
    free(image);
    return failed;
}

int main(void)
{
    tare_monitor_summary summary = TARE_MONITOR_SUMMARY_INIT;
    tare_memory_analysis *analysis = NULL;
    tare_monitor *monitor;
    char pixel, *text = NULL;

    tare_status status = tare_monitor_open(&monitor, NULL);
    if (status == TARE_OK)
        status = tare_monitor_start(monitor);

    if (status == TARE_OK)
        status = tare_analyze_memory(&analysis, prepare, &pixel, NULL);
    if (status == TARE_OK)
        status = tare_report_memory_analysis(&text, analysis, NULL);

    if (status == TARE_OK)
        status = tare_monitor_stop(monitor);
    if (status == TARE_OK)
        status = tare_monitor_summarize(&summary, monitor);

    if (status == TARE_OK)
        printf("%sThe process peaked at %s.\n", text,
               tare_format_quantity(summary.peak_memory_bytes, "B").text);
    else
        fprintf(stderr, "%s\n", tare_last_error());
    tare_free(text);
    tare_memory_analysis_free(analysis);
    tare_monitor_close(monitor);
    return status != TARE_OK;
}
