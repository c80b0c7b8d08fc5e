/* Times a command, and reads the numbers back from the Run. */
#include <stdio.h>
#include <tare/tare.h>

int main(void)
{
    tare_command command = TARE_COMMAND_INIT("sleep 0.01");
    tare_measure_options options = TARE_MEASURE_OPTIONS_INIT;
    tare_run *run;

    command.timeout_s = 60;
    options.max_samples = 20;
    if (tare_run_new(&run) != TARE_OK || tare_measure_command(run, &command, &options) != TARE_OK) {
        fprintf(stderr, "%s\n", tare_last_error());
        tare_run_free(run);
        return 1;
    }

    const tare_point *point = tare_run_point_at(run, 0);
    const tare_metric *time = tare_point_metric(point, "time");
    const tare_metric *peak = tare_point_metric(point, "peak_rss_bytes");
    printf("%g to %g seconds\n", time->lower, time->upper);
    if (peak) /* what could not be read is absent */
        printf("%s at its peak\n", tare_format_quantity(peak->value, "B").text);
    tare_run_free(run);
    return 0;
}
