/* The progress bar, and Ctrl-C. */
#ifndef CLI_PROGRESS_H
#define CLI_PROGRESS_H

#include <tare/tare.h>

/* Makes `options` draw a bar if `visible`, and stop at SIGINT, SIGTERM or SIGHUP. A second signal
 * ends the program at once. */
void progress_attach(tare_measure_options *options, bool visible);
void progress_erase(void);

/* The signal that asked to stop, or 0. */
int stop_signal(void);

#endif
