#include "terminal/progress.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "terminal/output.h"

enum {
    BAR_WIDTH = 20
};

/* Without a terminal, a line this often shows that a long job is alive. */
static const double log_period_s = 30;

static volatile sig_atomic_t received_signal;
static enum {
    HIDDEN,
    LOG_LINES,
    BAR
} style;
static bool bar_is_drawn;

double monotonic_s(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

bool is_to_stay_ignored(int signal_number)
{
    struct sigaction inherited;

    return signal_number == SIGHUP && sigaction(SIGHUP, NULL, &inherited) == 0 &&
           inherited.sa_handler == SIG_IGN;
}

/* timeout(1) signals a process and then its group, so only a later repeat forces an exit. */
static void note_signal(int number)
{
    static double first_at_s;
    double now_s = monotonic_s();

    if (!received_signal)
        first_at_s = now_s;
    if (now_s - first_at_s > 0.5)
        _Exit(EXIT_SIGNAL_BASE + number);
    received_signal = number;
}

int stop_signal(void)
{
    return received_signal;
}

static void print_state(const tare_progress *progress)
{
    long left_s = isnan(progress->remaining_s) ? 0 : lround(ceil(progress->remaining_s));

    if (progress->task || progress->warming_up) {
        fprintf(stderr, "%s, %.0f s", progress->task ? progress->task : "warming up",
                progress->elapsed_s);
        return;
    }
    fprintf(stderr, "%zu done", progress->samples);
    if (!isnan(progress->ratio))
        fprintf(stderr, ", ratio %.3f", progress->ratio);
    else if (!isnan(progress->time_s))
        fprintf(stderr, ", mean %s", tare_format_quantity(progress->time_s, "s").text);
    if (!isnan(progress->remaining_s))
        fprintf(stderr, ", up to %ld:%02ld left", left_s / 60, left_s % 60);
}

static void print_name(const char *name)
{
    char *escaped;

    if (tare_escape_for_terminal(&escaped, name) == TARE_OK)
        fprintf(stderr, "  %.*s", (int)strcspn(escaped, "\n\t"), escaped);
    tare_free(escaped);
}

/* With wrapping off, the terminal cuts the line to its own width. */
static void draw_bar(const tare_progress *progress)
{
    double share = progress->elapsed_s / (progress->elapsed_s + progress->remaining_s);

    fputs("\r\033[?7l", stderr);
    for (int cell = 0; cell < BAR_WIDTH; cell++)
        fputs(cell + 0.5 < share * BAR_WIDTH ? "█" : "░", stderr);
    fputs(" ", stderr);
    print_state(progress);
    if (isnan(progress->ratio))
        print_name(progress->name);
    fputs("\033[K\033[?7h", stderr);
    bar_is_drawn = true;
}

static bool show_progress(void *context, const tare_progress *progress)
{
    static double logged_at_s;

    (void)context;
    if (style == BAR) {
        draw_bar(progress);
    } else if (style == LOG_LINES && fabs(progress->elapsed_s - logged_at_s) >= log_period_s) {
        logged_at_s = progress->elapsed_s;
        fputs("tare: ", stderr);
        print_state(progress);
        print_name(progress->name);
        fputs("\n", stderr);
    }
    fflush(stderr);
    return !received_signal;
}

tare_progress_fn *progress_begin(bool visible)
{
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESTART};

    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++) {
        if (!is_to_stay_ignored(signals[i]))
            sigaction(signals[i], &action, NULL);
    }
    /* One write for each frame, so that the bar does not flicker. */
    setvbuf(stderr, NULL, _IOLBF, BUFSIZ);
    bool has_bar = output_style == STYLE_AUTO
                       ? is_smart_terminal(stderr)
                       : output_style == STYLE_FULL || output_style == STYLE_NO_COLOR;
    style = !visible || output_style == STYLE_NONE ? HIDDEN : has_bar ? BAR : LOG_LINES;
    return show_progress;
}

void progress_erase(void)
{
    if (bar_is_drawn)
        fputs("\r\033[K", stderr);
    fflush(stderr);
    bar_is_drawn = false;
}
