/* Runs a command under a subreaper: a child of ours that adopts the command's orphans. Its
 * descendants are then exactly the job, and never a handler that we start. */
#ifndef CLI_VERBS_OBSERVE_SUBREAPER_H
#define CLI_VERBS_OBSERVE_SUBREAPER_H

#include <sys/types.h>
#include <tare/tare.h>

typedef struct subreaper {
    pid_t pid;
    int channel; /* readable once the command has ended */
    int feed;    /* what the command writes to $TARE_METRICS, or -1 */
} subreaper;

typedef struct job_ending {
    int start_error; /* an errno, if it never ran */
    int wait_status;
    tare_final_usage usage;
} job_ending;

/* Call it before there are threads or signal handlers. The command waits for subreaper_start. With
 * `to_stderr`, its standard output goes there. `environment` is "NAME=value", …, NULL; or else
 * NULL, for a command with a feed. Returns false with errno set. */
bool subreaper_open(subreaper *self, const char *const *words, const char *const *environment,
                    bool to_stderr);
/* Returns when the command is running, or has failed to. */
void subreaper_start(const subreaper *self);
void subreaper_pass_signal(const subreaper *self, int number);
/* Reaps the command, which stays in /proc until then. False if the subreaper was killed. */
bool subreaper_read_ending(job_ending *out, const subreaper *self);
/* Does not kill processes that the command left running. */
void subreaper_close(subreaper *self);

#endif
