/* The progress bar, and Ctrl-C. */
#ifndef CLI_TERMINAL_PROGRESS_H
#define CLI_TERMINAL_PROGRESS_H

#include <tare/tare.h>

/* A callback that draws a bar if `visible`, and stops at SIGINT, SIGTERM or SIGHUP. A second signal
 * ends the program at once. */
tare_progress_fn *progress_begin(bool visible);
void progress_erase(void);

/* The signal that asked to stop, or 0. */
int stop_signal(void);
/* A hang-up under nohup. */
bool is_to_stay_ignored(int signal_number);

double monotonic_s(void);

#endif
