/* Where does a step's time go? Usage: time_intervals [DEVICE [TRACE.json]] */
#include <stdio.h>
#include <tare/tare.h>

/* In a real program these would queue work on the device. */
static void work(int amount)
{
    for (int i = 0; i < 10000 * amount; i++)
        TARE_KEEP(i);
}

static tare_status time_steps(tare_timer *timer)
{
    double elapsed_s;
    tare_status status = tare_timer_start(timer, NULL);

    for (int step = 0; step < 100 && status == TARE_OK; step++) {
        work(1);
        status = tare_timer_checkpoint(timer, "forward", NULL);
        work(2);
        if (status == TARE_OK)
            status = tare_timer_checkpoint(timer, "backward", NULL);
    }
    if (status == TARE_OK)
        status = tare_timer_stop(&elapsed_s, timer, NULL, NULL); /* the only call that waits */
    if (status != TARE_OK)
        return status;

    const tare_timer_interval *each;
    printf("%g s on %s\n", elapsed_s, tare_timer_device(timer));
    for (size_t i = 0; (each = tare_timer_interval_at(timer, i)); i++)
        printf("%s: %g s in %zu intervals\n", each->name, each->total_s, each->count);
    return TARE_OK;
}

static bool save(const char *text, const char *path)
{
    FILE *file = fopen(path, "w");
    bool written = file && fputs(text, file) >= 0;

    if ((file && fclose(file) != 0) || !written) {
        perror(path);
        return false;
    }
    return true;
}

int main(int count, char **words)
{
    tare_timer_options options = TARE_TIMER_OPTIONS_INIT;
    tare_timer *timer;
    char *trace = NULL;

    options.device = count > 1 ? words[1] : "auto";
    bool done = tare_timer_open(&timer, &options) == TARE_OK && time_steps(timer) == TARE_OK &&
                tare_timer_to_trace(&trace, timer) == TARE_OK;
    if (!done)
        fprintf(stderr, "%s\n", tare_last_error());
    else if (count > 2)
        done = save(trace, words[2]);
    tare_free(trace);
    tare_timer_close(timer);
    return done ? 0 : 1;
}
