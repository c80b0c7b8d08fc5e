#include "verbs/observe/dashboard.h"

#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "terminal/output.h"

enum {
    FEWEST_FREE_ROWS = 4
};

static const double frame_s = 0.25, longest_quiet_s = 60;

#define SAVE_CURSOR "\0337"
#define RESTORE_CURSOR "\0338"

/* 0 unless we may draw. A job in the background must leave the screen alone. */
static int terminal_rows(void)
{
    struct winsize size;
    pid_t foreground = tcgetpgrp(STDERR_FILENO);

    if (!is_smart_terminal(stderr) || (foreground > 0 && foreground != getpgrp()) ||
        ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0)
        return 0;
    return size.ws_row ? size.ws_row : 24;
}

void dashboard_erase(dashboard *self)
{
    if (self->reserved)
        fputs(SAVE_CURSOR "\033[r" RESTORE_CURSOR "\033[J", stderr);
    fflush(stderr);
    self->reserved = 0;
}

/* Index (ESC D) scrolls as a newline does, and leaves the cursor in its column. */
static void reserve(dashboard *self, int rows, int lines)
{
    dashboard_erase(self);
    for (int i = 0; i < lines; i++)
        fputs("\033D", stderr);
    fprintf(stderr, "\033[%dA" SAVE_CURSOR "\033[1;%dr" RESTORE_CURSOR, lines, rows - lines);
    self->rows = rows;
    self->reserved = lines;
}

static int count_lines(const char *text)
{
    int lines = 0;

    for (; (text = strchr(text, '\n')); text++)
        lines++;
    return lines;
}

/* With wrapping off, the terminal cuts each line to its own width. */
static void draw(dashboard *self, const char *text, int rows)
{
    int lines = count_lines(text);

    lines = lines < rows - FEWEST_FREE_ROWS ? lines : rows - FEWEST_FREE_ROWS;
    if (lines != self->reserved || rows != self->rows)
        reserve(self, rows, lines);
    fputs(SAVE_CURSOR "\033[?7l", stderr);
    for (int row = rows - lines + 1; row <= rows; row++) {
        int length = (int)strcspn(text, "\n");
        fprintf(stderr, "\033[%d;1H\033[2K%.*s", row, length, text);
        text += length + 1;
    }
    fputs("\033[?7h" RESTORE_CURSOR, stderr);
}

static void print_alerts(tare_watch *watch)
{
    for (tare_alert *alert; (alert = tare_watch_take(watch, 0)); tare_free(alert)) {
        bool over = alert->state == TARE_ALERT_RECOVERED;
        char heading[32];
        snprintf(heading, sizeof heading, "tare: %s%s",
                 over ? "over" : tare_alert_severity_name(alert->severity), over ? "" : " alert");
        print_notice(heading,
                     over                                    ? "32"
                     : alert->severity <= TARE_ALERT_WARNING ? "33"
                                                             : "1;31",
                     alert->message);
    }
}

void dashboard_update(dashboard *self, tare_watch *watch, double elapsed_s)
{
    char *text = NULL;

    print_alerts(watch);
    if (self->quiet || elapsed_s < self->due_s)
        return;

    int rows = terminal_rows();
    if (rows > FEWEST_FREE_ROWS) {
        if (tare_watch_dashboard(&text, watch, wants_color(stderr)) == TARE_OK)
            draw(self, text, rows);
        self->due_s = elapsed_s + frame_s;
    } else if (elapsed_s >= 1) {
        if (tare_watch_status_line(&text, watch) == TARE_OK)
            fprintf(stderr, "tare: %s\n", text);
        self->due_s = elapsed_s + fmin(floor(elapsed_s), longest_quiet_s);
    }
    fflush(stderr);
    tare_free(text);
}
