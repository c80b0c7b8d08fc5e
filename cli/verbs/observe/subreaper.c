#include "verbs/observe/subreaper.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "arena.h"
#include "terminal/output.h"

enum {
    BLOCK_BYTES = 512,
    FEED_BYTES = 1 << 20
};

typedef struct watched_command {
    const char *const *words, *const *environment;
    bool to_stderr;
    const char *feed_folder, *feed_path; /* NULL without a feed */
    sigset_t blocked;                    /* as we inherited them */
    struct sigaction on_child;
} watched_command;

static bool send_number(int channel, int number)
{
    return send(channel, &number, sizeof number, MSG_NOSIGNAL) == sizeof number;
}

static bool receive(int channel, void *out, size_t size)
{
    ssize_t length;

    while ((length = read(channel, out, size)) < 0 && errno == EINTR)
        continue;
    return length == (ssize_t)size;
}

_Noreturn static void become_command(const watched_command *plan, int failure_pipe)
{
    if (plan->to_stderr)
        dup2(STDERR_FILENO, STDOUT_FILENO);
    if (plan->feed_path)
        setenv(TARE_FEED_VARIABLE, plan->feed_path, true);
    for (const char *const *each = plan->environment; each && *each; each++)
        putenv((char *)*each);
    sigaction(SIGCHLD, &plan->on_child, NULL);
    sigprocmask(SIG_SETMASK, &plan->blocked, NULL);
    execvp(plan->words[0], (char *const *)plan->words);

    int cause = errno;
    _exit(write(failure_pipe, &cause, sizeof cause) < 0 ? EXIT_ERROR : 127);
}

/* By fork, since posix_spawn would hand our own peak memory on to the command. */
static pid_t launch(const watched_command *plan, int *error)
{
    int ends[2];
    pid_t command = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;

    if (command == 0)
        become_command(plan, ends[1]);
    if (command < 0) {
        *error = errno;
        return -1;
    }
    close(ends[1]);
    receive(ends[0], error, sizeof *error);
    close(ends[0]);
    return command;
}

static pid_t ended_child(idtype_t kind, pid_t pid)
{
    siginfo_t child = {0};

    waitid(kind, (id_t)pid, &child, WEXITED | WNOHANG | WNOWAIT);
    return child.si_pid;
}

/* Reaps orphans until the command ends. It and those that it leaves are not reaped yet. */
static bool has_ended(pid_t command)
{
    for (pid_t child; (child = ended_child(P_ALL, 0)); waitpid(child, NULL, 0)) {
        if (ended_child(P_PID, command))
            return true;
    }
    return false;
}

/* Returns false if we are no longer wanted. Signals go through us because until we reap the
 * command, its pid cannot pass to another process. */
static bool await_command(pid_t command, int channel)
{
    struct signalfd_siginfo ignored;
    sigset_t children;
    int number;

    sigemptyset(&children);
    sigaddset(&children, SIGCHLD);
    struct pollfd sources[] = {{channel, POLLIN, 0}, {signalfd(-1, &children, 0), POLLIN, 0}};
    while (!has_ended(command)) {
        poll(sources, 2, sources[1].fd < 0 ? 10 : -1);
        if (sources[1].revents)
            receive(sources[1].fd, &ignored, sizeof ignored);
        if (!sources[0].revents)
            continue;
        if (!receive(channel, &number, sizeof number))
            return false;
        kill(command, number);
    }
    return true;
}

/* Signals that come meanwhile have nobody to go to. */
static bool await_go(int channel)
{
    for (int number; receive(channel, &number, sizeof number);) {
        if (number == 0)
            return true;
    }
    return false;
}

static tare_final_usage usage_of_children(void)
{
    struct rusage used;

    getrusage(RUSAGE_CHILDREN, &used);
    return (tare_final_usage){.size = sizeof(tare_final_usage),
                              .cpu_s =
                                  (double)(used.ru_utime.tv_sec + used.ru_stime.tv_sec) +
                                  1e-6 * (double)(used.ru_utime.tv_usec + used.ru_stime.tv_usec),
                              .peak_rss_bytes = 1024 * (double)used.ru_maxrss,
                              .read_bytes = BLOCK_BYTES * (double)used.ru_inblock,
                              .write_bytes = BLOCK_BYTES * (double)used.ru_oublock,
                              .page_faults = (double)(used.ru_minflt + used.ru_majflt),
                              .major_faults = (double)used.ru_majflt};
}

static void run_job(const watched_command *plan, int channel)
{
    job_ending ending = {0};
    pid_t command = launch(plan, &ending.start_error);

    send_number(channel, 0);
    if (command > 0 && !await_command(command, channel))
        return;
    if (!send_number(channel, 0) || !await_go(channel))
        return;
    if (command > 0)
        waitpid(command, &ending.wait_status, 0);
    while (waitpid(-1, NULL, WNOHANG) > 0)
        continue;
    ending.usage = usage_of_children();
    send(channel, &ending, sizeof ending, MSG_NOSIGNAL);

    /* The closing sample reads our counters. */
    for (int number; receive(channel, &number, sizeof number);)
        continue;
}

static void remove_feed(const watched_command *plan)
{
    if (!plan->feed_folder)
        return;
    unlink(plan->feed_path);
    rmdir(plan->feed_folder);
}

/* It outlives us if we are killed, and so it is the one to remove the feed. */
_Noreturn static void keep(watched_command *plan, int channel)
{
    sigset_t all;

    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &plan->blocked);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &plan->on_child);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    if (await_go(channel))
        run_job(plan, channel);
    remove_feed(plan);
    _exit(EXIT_DONE);
}

/* Being a writer too keeps the pipe from ending between the command's writes. */
static int open_feed(watched_command *plan)
{
    const char *temporary = getenv("TMPDIR");
    char *folder =
        arena_printf("%s/tare-XXXXXX", temporary && *temporary == '/' ? temporary : "/tmp");
    int feed = -1;

    plan->feed_folder = mkdtemp(folder);
    plan->feed_path = arena_printf("%s/metrics", folder);
    if (plan->feed_folder && mkfifo(plan->feed_path, 0600) == 0)
        feed = open(plan->feed_path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
    if (feed >= 0) {
        fcntl(feed, F_SETPIPE_SZ, FEED_BYTES);
        return feed;
    }
    print_warning(arena_printf("%s: cannot create: %s. The command cannot feed in metrics",
                               plan->feed_path, strerror(errno)));
    remove_feed(plan);
    plan->feed_folder = plan->feed_path = NULL;
    return -1;
}

bool subreaper_open(subreaper *self, const char *const *words, const char *const *environment,
                    bool to_stderr)
{
    watched_command plan = {.words = words, .environment = environment, .to_stderr = to_stderr};
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return false;

    *self = (subreaper){.channel = ends[0], .feed = environment ? -1 : open_feed(&plan)};
    self->pid = fork();
    if (self->pid == 0) {
        close(ends[0]);
        keep(&plan, ends[1]);
    }
    int cause = errno;
    close(ends[1]);
    if (self->pid < 0)
        remove_feed(&plan);
    errno = cause;
    return self->pid > 0;
}

void subreaper_start(const subreaper *self)
{
    int started;

    if (send_number(self->channel, 0))
        receive(self->channel, &started, sizeof started);
}

void subreaper_pass_signal(const subreaper *self, int number)
{
    send_number(self->channel, number);
}

bool subreaper_read_ending(job_ending *out, const subreaper *self)
{
    int ended;

    return receive(self->channel, &ended, sizeof ended) && send_number(self->channel, 0) &&
           receive(self->channel, out, sizeof *out);
}

void subreaper_close(subreaper *self)
{
    if (self->pid <= 0)
        return;
    close(self->channel);
    if (self->feed >= 0)
        close(self->feed);
    waitpid(self->pid, NULL, 0);
}
