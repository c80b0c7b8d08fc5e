/* A command that runs once in the foreground, as for `tare watch` and `tare profile`. */
#ifndef CLI_VERBS_OBSERVE_JOB_H
#define CLI_VERBS_OBSERVE_JOB_H

#include "options/verb.h"
#include "verbs/observe/subreaper.h"

/* In the arena. */
const char *job_name(word_list words);
/* One quoted line goes to the shell, as it would for the other verbs. */
const char *const *job_words(word_list words);

/* From here on, signals wait to be read from this descriptor. -1 with errno set after a failure. */
int job_signals_open(void);
/* Reads one and passes it to the job, if there is one. Returns its number, or 0 to ignore it. After
 * SIGTSTP, call the second. */
int job_pass_signal(int signals, const subreaper *job);
void job_suspend(const subreaper *job);

/* Prints why the job has no ending or never ran, and gives the exit status; or else EXIT_DONE. */
int job_read_ending(job_ending *out, const subreaper *job, word_list words);
/* Marks the Point as failed, unless the status is 0. */
tare_status job_note_failure(tare_point *point, int wait_status);
int job_exit_status(int wait_status);

#endif
