/* The launcher: a tiny program that starts commands for the library and times them.
 *
 * Linux charges a child with the peak memory of the process that spawned it, so a command started
 * straight from a 400 MB program reports 400 MB. Being a process of its own also lets the launcher
 * adopt orphans and block signals, which a library must not do to its host. */
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "protocol.h"

enum {
    CHANNEL = STDIN_FILENO,
    GRACE_NS = 500000000, /* between SIGTERM and SIGKILL */
    NS_PER_S = 1000000000
};

typedef struct command_launch {
    tare_launch_request request;
    int streams[TARE_LAUNCH_STREAMS];
    char *directory, *path, **arguments, **environment;
} command_launch;

static sigset_t awaited_signals;
static cpu_set_t first_cpus;
static int own_schedstat;

static int64_t now_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * NS_PER_S + now.tv_nsec;
}

/* As a subreaper we inherit each child's children when it dies, so repeating gets them all, even
 * those that left their process group. */
static _Noreturn void exit_with_descendants(void)
{
    for (bool found = true; found;) {
        char list[4096] = "", *cursor = list;
        int file = open("/proc/thread-self/children", O_RDONLY);
        ssize_t length = read(file, list, sizeof list - 1);
        close(file);
        found = false;
        /* Each id ends in a space, unless the buffer cut it short. */
        for (pid_t child; length > 0 && (child = (pid_t)strtol(cursor, &cursor, 10)) > 0;) {
            if (*cursor == ' ' && kill(child, SIGKILL) == 0)
                found |= waitpid(child, NULL, 0) == child;
        }
    }
    _exit(1);
}

/* Ours, with the changes from `change` up to `end`. */
static char **change_environment(char *change, const char *end)
{
    size_t count = 0;

    while (environ[count])
        count++;
    char **changed = calloc(count + (size_t)(end - change) + 1, sizeof *changed);
    if (!changed)
        return NULL;

    memcpy(changed, environ, count * sizeof *changed);
    for (; change < end; change = strchr(change, '\0') + 1) {
        size_t length = strcspn(change, "=");
        for (size_t i = count; i-- > 0;) {
            if (strncmp(changed[i], change, length) == 0 && changed[i][length] == '=')
                changed[i] = changed[--count];
        }
        if (change[length])
            changed[count++] = change;
    }
    changed[count] = NULL;
    return changed;
}

static bool receive(command_launch *next)
{
    union {
        struct cmsghdr header;
        char bytes[CMSG_SPACE(sizeof next->streams)];
    } control;
    struct iovec part = {&next->request, sizeof next->request};
    struct msghdr message = {.msg_iov = &part,
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = sizeof control};
    if (recvmsg(CHANNEL, &message, MSG_WAITALL | MSG_CMSG_CLOEXEC) != sizeof next->request)
        return false;

    size_t bytes = next->request.word_bytes, count = 0;
    if (bytes == 0)
        _exit(0);
    next->directory = malloc(bytes);
    next->arguments = calloc(bytes, sizeof *next->arguments);
    if (!CMSG_FIRSTHDR(&message) || !next->directory || !next->arguments ||
        recv(CHANNEL, next->directory, bytes, MSG_WAITALL) != (ssize_t)bytes)
        return false;
    memcpy(next->streams, CMSG_DATA(&control.header), sizeof next->streams);
    next->path = strchr(next->directory, '\0') + 1;

    char *end = next->directory + bytes, *changes = end - next->request.variable_bytes;
    for (char *at = next->path; (at = strchr(at, '\0') + 1) < changes;)
        next->arguments[count++] = at;
    next->environment = change_environment(changes, end);
    return next->environment;
}

static void move_to_cpu(int cpu)
{
    static int current = -1;
    cpu_set_t one;

    if (cpu == current)
        return;
    CPU_ZERO(&one);
    CPU_SET(cpu, &one);
    sched_setaffinity(0, sizeof one, cpu < 0 ? &first_cpus : &one);
    current = cpu;
}

/* The child borrows our memory until it execs, which is how it hands back `error`. We have one
 * thread and no signal handlers, so these calls are safe there, and posix_spawn's precautions
 * would only add to the time measured. */
/* NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork) */
static pid_t start(const command_launch *next, volatile int32_t *error)
{
    pid_t child = vfork();

    if (child == 0) {
        setpgid(0, 0);
        for (int i = 0; i < TARE_LAUNCH_STREAMS; i++)
            dup2(next->streams[i], i);
        sigprocmask(SIG_UNBLOCK, &awaited_signals, NULL);
        if (!*next->directory || chdir(next->directory) == 0)
            execve(next->path, next->arguments, next->environment);
        *error = errno;
        _exit(127);
    }
    if (child < 0)
        *error = errno;
    return child;
}
/* NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork) */

/* Returns the signal, or 0 at the deadline. A deadline of 0 never comes. */
static int await_signal(int64_t deadline_ns)
{
    for (;;) {
        int64_t left_ns = deadline_ns ? deadline_ns - now_ns() : 0;
        struct timespec left = {left_ns / NS_PER_S, left_ns % NS_PER_S};
        int received =
            left_ns < 0 ? -1 : sigtimedwait(&awaited_signals, NULL, deadline_ns ? &left : NULL);
        if (received > 0)
            return received;
        if (left_ns < 0 || errno != EINTR)
            return 0;
    }
}

typedef struct scheduler_times {
    int64_t cpu_ns, wait_ns;
} scheduler_times;

/* Of a process's first thread, until it is reaped. */
static int open_schedstat(pid_t pid)
{
    char path[40];

    snprintf(path, sizeof path, "/proc/%d/schedstat", pid);
    return open(path, O_RDONLY | O_CLOEXEC);
}

static scheduler_times read_schedstat(int file)
{
    char text[80] = "", *cursor = text;
    scheduler_times times = {0, 0};

    if (pread(file, text, sizeof text - 1, 0) > 0) {
        times.cpu_ns = strtoll(cursor, &cursor, 10);
        times.wait_ns = strtoll(cursor, &cursor, 10);
    }
    return times;
}

/* Reaps adopted orphans along the way. */
static bool reap(pid_t child, tare_launch_result *result)
{
    struct rusage usage;
    int status;

    for (pid_t ended; (ended = wait4(-1, &status, WNOHANG | WUNTRACED, &usage)) > 0;) {
        if (ended == child && WIFSTOPPED(status) &&
            (WSTOPSIG(status) == SIGTTIN || WSTOPSIG(status) == SIGTTOU))
            result->wanted_terminal = kill(-child, SIGKILL) == 0;
        result->had_orphans |= ended != child;
        if (ended != child || WIFSTOPPED(status))
            continue;
        result->wait_status = status;
        result->user_ns = usage.ru_utime.tv_sec * NS_PER_S + usage.ru_utime.tv_usec * 1000;
        result->system_ns = usage.ru_stime.tv_sec * NS_PER_S + usage.ru_stime.tv_usec * 1000;
        result->peak_rss_bytes = usage.ru_maxrss * 1024;
        result->waits = usage.ru_nvcsw;
        return true;
    }
    return false;
}

static tare_launch_result run(const command_launch *next)
{
    tare_launch_result result = {0};
    bool stopping = false;

    move_to_cpu(next->request.cpu);
    int64_t begin_ns = result.begin_ns = now_ns();
    pid_t child = start(next, &result.start_error);
    if (next->request.wants_pid)
        send(CHANNEL, &child, sizeof child, MSG_NOSIGNAL);
    if (child < 0)
        return result;

    int64_t deadline_ns = next->request.timeout_ns ? begin_ns + next->request.timeout_ns : 0;
    do {
        int64_t waited_ns = read_schedstat(own_schedstat).wait_ns;
        int received = await_signal(deadline_ns);
        result.wall_ns = now_ns() - begin_ns;
        result.late_ns = read_schedstat(own_schedstat).wait_ns - waited_ns;

        int schedstat = open_schedstat(child);
        scheduler_times thread = read_schedstat(schedstat);
        close(schedstat);
        result.thread_cpu_ns = thread.cpu_ns;
        result.thread_wait_ns = thread.wait_ns;
        if (received == SIGTERM) {
            kill(-child, SIGKILL);
            exit_with_descendants();
        } else if (received == 0 && stopping) {
            kill(-child, SIGKILL);
            kill(child, SIGKILL);
            deadline_ns = 0;
        } else if (received != SIGCHLD && !stopping) {
            result.timed_out = received == 0;
            stopping = true;
            kill(-child, SIGTERM);
            deadline_ns = now_ns() + GRACE_NS;
        }
    } while (!reap(child, &result));
    result.left_running = kill(-child, stopping ? SIGKILL : 0) == 0;
    return result;
}

/* An abort that arrived after its command had ended must not hit the next one. */
static void drop_late_abort(void)
{
    sigset_t abort_only;

    sigemptyset(&abort_only);
    sigaddset(&abort_only, TARE_LAUNCH_ABORT_SIGNAL);
    sigtimedwait(&abort_only, NULL, &(struct timespec){0});
}

int main(void)
{
    sigemptyset(&awaited_signals);
    sigaddset(&awaited_signals, SIGCHLD);
    sigaddset(&awaited_signals, SIGTERM);
    sigaddset(&awaited_signals, TARE_LAUNCH_ABORT_SIGNAL);
    sigprocmask(SIG_SETMASK, &awaited_signals, NULL);
    prctl(PR_SET_NAME, "tare-launcher");
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    sched_getaffinity(0, sizeof first_cpus, &first_cpus);
    own_schedstat = open_schedstat(getpid());

    for (command_launch next; receive(&next);) {
        drop_late_abort();
        tare_launch_result result = run(&next);
        for (int i = 0; i < TARE_LAUNCH_STREAMS; i++)
            close(next.streams[i]);
        free(next.directory);
        free(next.arguments);
        free(next.environment);
        if (send(CHANNEL, &result, sizeof result, MSG_NOSIGNAL) != sizeof result)
            break;
    }
    exit_with_descendants();
}
