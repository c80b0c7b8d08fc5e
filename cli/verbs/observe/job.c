#include "verbs/observe/job.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "arena.h"
#include "terminal/output.h"
#include "terminal/progress.h"

enum {
    EXIT_CANNOT_RUN = 126,
    EXIT_NOT_FOUND = 127
};

static bool was_stopped_by_us;

const char *job_name(word_list words)
{
    size_t length = 1;

    for (size_t i = 0; i < words.count; i++)
        length += strlen(words.words[i]) + 1;
    char *name = arena_allocate(length, 1), *end = name;
    for (size_t i = 0; i < words.count; i++)
        end = stpcpy(stpcpy(end, i ? " " : ""), words.words[i]);
    return name;
}

const char *const *job_words(word_list words)
{
    static const char *line[] = {"/bin/sh", "-c", NULL, NULL};

    line[2] = words.words[0];
    return words.count == 1 && strchr(line[2], ' ') && access(line[2], F_OK) != 0 ? line
                                                                                  : words.words;
}

int job_signals_open(void)
{
    static const int numbers[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGUSR1,
                                  SIGUSR2, SIGALRM, SIGTSTP, SIGPIPE};
    sigset_t caught;

    sigemptyset(&caught);
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        if (!is_to_stay_ignored(numbers[i]))
            sigaddset(&caught, numbers[i]);
    }
    sigprocmask(SIG_BLOCK, &caught, NULL);
    return signalfd(-1, &caught, SFD_CLOEXEC);
}

int job_pass_signal(int signals, const subreaper *job)
{
    struct signalfd_siginfo signal;
    if (read(signals, &signal, sizeof signal) != sizeof signal)
        return 0;

    int number = (int)signal.ssi_signo;
    /* The terminal signals the whole group, and a second Ctrl-C means "skip the clean-up". */
    bool has_it = signal.ssi_code == SI_KERNEL && number != SIGHUP && number != SIGALRM;
    if (number == SIGPIPE) /* whoever read our lines has gone, which must not end the job */
        return 0;
    if (job && !has_it)
        subreaper_pass_signal(job, number);
    was_stopped_by_us = number == SIGTSTP && !has_it;
    return number;
}

void job_suspend(const subreaper *job)
{
    raise(SIGSTOP);
    if (job && was_stopped_by_us)
        subreaper_pass_signal(job, SIGCONT);
}

int job_read_ending(job_ending *out, const subreaper *job, word_list words)
{
    if (!subreaper_read_ending(out, job))
        return print_error("the process that waited for the command was killed");
    if (!out->start_error)
        return EXIT_DONE;
    print_error(arena_printf("%s: cannot run: %s", words.words[0], strerror(out->start_error)));
    return out->start_error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}

tare_status job_note_failure(tare_point *point, int wait_status)
{
    if (wait_status == 0)
        return TARE_OK;

    tare_point_info info = *tare_point_get_info(point);
    info.status = TARE_OUTCOME_FAILED;
    info.reason = WIFSIGNALED(wait_status)
                      ? arena_printf("it was ended by signal %d (%s)", WTERMSIG(wait_status),
                                     strsignal(WTERMSIG(wait_status)))
                      : arena_printf("it exited with status %d", WEXITSTATUS(wait_status));
    return tare_point_set_info(point, &info);
}

int job_exit_status(int wait_status)
{
    return WIFSIGNALED(wait_status) ? EXIT_SIGNAL_BASE + WTERMSIG(wait_status)
                                    : WEXITSTATUS(wait_status);
}
