#include "platform/system/launcher.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <tare/units.h>
#include <unistd.h>

#include "core/base/number.h"
#include "core/base/seconds.h"
#include "platform/system/launcher_start.h"

enum {
    TAIL_BYTES = 2000,
    TAIL_LINES = 12,
    POLL_MS = 100,
    SOURCES = 3,            /* that are polled: the channel and the two pipes */
    LEAST_THREAD_NS = 50000 /* of CPU time, to start and end one */
};

struct tare_launcher {
    pid_t pid;
    int channel[2]; /* ours, and the launcher's until it has started */
    int null, drain_pipe[2], tail_pipe[2];
    char tail[TAIL_BYTES + 1];
    size_t tail_length;
};

static tare_status open_streams(tare_launcher *launcher)
{
    launcher->null = open("/dev/null", O_RDWR | O_CLOEXEC);
    if (launcher->null < 0 ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, launcher->channel) != 0 ||
        pipe2(launcher->drain_pipe, O_CLOEXEC) != 0 || pipe2(launcher->tail_pipe, O_CLOEXEC) != 0)
        return tare_fail(TARE_ERR_SYSTEM, "cannot make pipes for a command: %s", strerror(errno));
    fcntl(launcher->tail_pipe[0], F_SETFL, O_NONBLOCK);
    fcntl(launcher->drain_pipe[0], F_SETFL, O_NONBLOCK);
    return TARE_OK;
}

tare_status tare_launcher_open(tare_launcher **out)
{
    tare_launcher *launcher = malloc(sizeof *launcher);

    *out = NULL;
    if (!launcher)
        return tare_fail_memory();
    *launcher = (tare_launcher){
        .channel = {-1, -1}, .null = -1, .drain_pipe = {-1, -1}, .tail_pipe = {-1, -1}};

    tare_status status = open_streams(launcher);
    if (status == TARE_OK)
        status = tare_launcher_start(&launcher->pid, launcher->channel[1]);
    close(launcher->channel[1]);
    if (status == TARE_OK)
        *out = launcher;
    else
        tare_launcher_close(launcher, true);
    return status;
}

void tare_launcher_close(tare_launcher *launcher, bool end_all)
{
    if (!launcher)
        return;
    if (!end_all)
        send(launcher->channel[0], &(tare_launch_request){0}, sizeof(tare_launch_request),
             MSG_NOSIGNAL);
    /* Unlike close, this reaches the launcher even if the host has forked a copy of the socket. */
    shutdown(launcher->channel[0], SHUT_RDWR);
    while (launcher->pid > 0 && waitpid(launcher->pid, NULL, 0) < 0 && errno == EINTR)
        continue;

    close(launcher->channel[0]);
    close(launcher->null);
    for (int end = 0; end < 2; end++) {
        close(launcher->drain_pipe[end]);
        close(launcher->tail_pipe[end]);
    }
    free(launcher);
}

static int descriptor_of(const tare_launcher *launcher, int stream)
{
    switch (stream) {
    case TARE_STREAM_NULL:
        return launcher->null;
    case TARE_STREAM_DRAIN:
        return launcher->drain_pipe[1];
    case TARE_STREAM_TAIL:
        return launcher->tail_pipe[1];
    default:
        return stream;
    }
}

static bool send_request(const tare_launcher *launcher, const tare_launch *launch, bool wants_pid)
{
    const char *directory = launch->directory ? launch->directory : "";
    const tare_buffer *words = &launch->program->words, *variables = &launch->program->variables;
    tare_launch_request request = {
        (int64_t)ceil(fmin(launch->timeout_s, 1e9) * 1e9), launch->cpu,
        (uint32_t)(strlen(directory) + 1 + words->length + variables->length),
        (uint32_t)variables->length, wants_pid};
    int streams[TARE_LAUNCH_STREAMS];
    union {
        struct cmsghdr header;
        char bytes[CMSG_SPACE(sizeof streams)];
    } control = {.bytes = {0}};
    struct iovec parts[] = {{&request, sizeof request},
                            {(char *)directory, strlen(directory) + 1},
                            {words->text, words->length},
                            {variables->text, variables->length}};
    struct msghdr message = {.msg_iov = parts,
                             .msg_iovlen = TARE_COUNT_OF(parts),
                             .msg_control = &control,
                             .msg_controllen = sizeof control};

    for (int i = 0; i < TARE_LAUNCH_STREAMS; i++)
        streams[i] = descriptor_of(launcher, launch->streams[i]);
    control.header.cmsg_len = CMSG_LEN(sizeof streams);
    control.header.cmsg_level = SOL_SOCKET;
    control.header.cmsg_type = SCM_RIGHTS;
    memcpy(CMSG_DATA(&control.header), streams, sizeof streams);
    return sendmsg(launcher->channel[0], &message, MSG_NOSIGNAL) ==
           (ssize_t)(sizeof request + request.word_bytes);
}

/* One read empties a pipe of the default size. */
static void read_pipe(tare_launcher *launcher, int pipe)
{
    char chunk[65536];
    ssize_t length = read(pipe, chunk, sizeof chunk);
    if (length <= 0 || pipe != launcher->tail_pipe[0])
        return;

    size_t added = length < TAIL_BYTES ? (size_t)length : TAIL_BYTES;
    size_t kept =
        launcher->tail_length < TAIL_BYTES - added ? launcher->tail_length : TAIL_BYTES - added;
    memmove(launcher->tail, launcher->tail + launcher->tail_length - kept, kept);
    memcpy(launcher->tail + kept, chunk + length - added, added);
    launcher->tail_length = kept + added;
}

static void list_sources(struct pollfd *out, const tare_launcher *launcher)
{
    out[0] = (struct pollfd){launcher->channel[0], POLLIN, 0};
    out[1] = (struct pollfd){launcher->tail_pipe[0], POLLIN, 0};
    out[2] = (struct pollfd){launcher->drain_pipe[0], POLLIN, 0};
}

/* After a poll: empties the pipes, and returns whether the program has ended. */
static bool read_sources(tare_launcher *launcher, const struct pollfd *sources)
{
    for (size_t i = 1; i < SOURCES; i++) {
        if (sources[i].revents)
            read_pipe(launcher, sources[i].fd);
    }
    return sources[0].revents != 0;
}

tare_launch_news tare_launcher_poll(tare_launcher *launcher, int descriptor)
{
    struct pollfd sources[1 + SOURCES] = {{descriptor, POLLIN, 0}};

    list_sources(sources + 1, launcher);
    if (poll(sources, TARE_COUNT_OF(sources), POLL_MS) <= 0)
        return TARE_LAUNCH_QUIET;

    bool has_ended = read_sources(launcher, sources + 1);
    return sources[0].revents ? TARE_LAUNCH_READABLE
           : has_ended        ? TARE_LAUNCH_ENDED
                              : TARE_LAUNCH_QUIET;
}

void tare_launchers_poll(bool *ended, tare_launcher *const *launchers, size_t count,
                         double timeout_s)
{
    struct pollfd sources[TARE_MOST_LAUNCHERS * SOURCES];
    struct timespec timeout = tare_timespec_of(fmax(timeout_s, 0));

    for (size_t i = 0; i < count; i++)
        list_sources(sources + i * SOURCES, launchers[i]);
    ppoll(sources, count * SOURCES, &timeout, NULL);
    for (size_t i = 0; i < count; i++)
        ended[i] = read_sources(launchers[i], sources + i * SOURCES);
}

pid_t tare_launcher_pid(const tare_launcher *launcher)
{
    return launcher->pid;
}

static tare_status begin(tare_launcher *launcher, const tare_launch *launch, bool wants_pid)
{
    if (launch->program->variables.failed)
        return tare_fail_memory();
    tare_launcher_drop_tail(launcher);
    if (send_request(launcher, launch, wants_pid))
        return TARE_OK;
    return tare_fail(TARE_ERR_SYSTEM, "cannot reach tare's launcher: %s", strerror(errno));
}

static tare_status receive(void *out, size_t size, const tare_launcher *launcher)
{
    ssize_t length;

    while ((length = recv(launcher->channel[0], out, size, MSG_WAITALL)) < 0 && errno == EINTR)
        continue;
    if (length == (ssize_t)size)
        return TARE_OK;
    return tare_fail(TARE_ERR_SYSTEM, "tare's launcher process was killed");
}

tare_status tare_launcher_finish(tare_launch_result *out, tare_launcher *launcher,
                                 double patience_s)
{
    double deadline_s = tare_now_s() + patience_s;

    /* Repeated, since the launcher drops one that comes before the program has started. */
    do {
        if (tare_now_s() >= deadline_s)
            kill(launcher->pid, TARE_LAUNCH_ABORT_SIGNAL);
    } while (tare_launcher_poll(launcher, -1) != TARE_LAUNCH_ENDED);
    return receive(out, sizeof *out, launcher);
}

tare_status tare_launcher_begin(pid_t *group, tare_launcher *launcher, const tare_launch *launch)
{
    tare_launch_result result;

    *group = 0;
    TARE_TRY(begin(launcher, launch, true));
    TARE_TRY(receive(group, sizeof *group, launcher));
    if (*group > 0)
        return TARE_OK;
    TARE_TRY(receive(&result, sizeof result, launcher));
    return tare_fail(TARE_ERR_SYSTEM, "a process %s", tare_say_ending(&result, 0).text);
}

tare_status tare_launcher_run(tare_launch_result *out, tare_launcher *launcher,
                              const tare_launch *launch)
{
    TARE_TRY(begin(launcher, launch, false));
    while (tare_launcher_poll(launcher, -1) != TARE_LAUNCH_ENDED) {
        if (launch->keep_waiting && !launch->keep_waiting(launch->context)) {
            TARE_TRY(tare_launcher_finish(out, launcher, 0));
            return tare_fail(TARE_ERR_INTERRUPTED, "interrupted");
        }
    }
    return receive(out, sizeof *out, launcher);
}

bool tare_ran_in_one_thread(const tare_launch_result *result)
{
    return result->thread_cpu_ns > 0 && !result->left_running &&
           result->user_ns + result->system_ns - result->thread_cpu_ns < LEAST_THREAD_NS;
}

tare_ending tare_say_ending(const tare_launch_result *result, double timeout_s)
{
    tare_ending ending;

    if (result->start_error)
        tare_format(ending.text, sizeof ending.text, "could not be started: %s%s",
                    strerror(result->start_error),
                    result->start_error == ENOEXEC ? ". A script needs a #! line, or a shell" : "");
    else if (result->wanted_terminal)
        tare_format(ending.text, sizeof ending.text,
                    "tried to use the terminal. If it wants a password, give that beforehand, as "
                    "with 'sudo -v'");
    else if (result->timed_out)
        tare_format(ending.text, sizeof ending.text, "was killed at the timeout of %s",
                    tare_format_quantity(timeout_s, "s").text);
    else if (WIFSIGNALED(result->wait_status))
        tare_format(ending.text, sizeof ending.text, "was ended by signal %d (%s)",
                    WTERMSIG(result->wait_status), strsignal(WTERMSIG(result->wait_status)));
    else
        tare_format(ending.text, sizeof ending.text, "exited with status %d",
                    WEXITSTATUS(result->wait_status));
    return ending;
}

void tare_launcher_drop_tail(tare_launcher *launcher)
{
    launcher->tail_length = 0;
}

const char *tare_launcher_messages(tare_launcher *launcher)
{
    launcher->tail[launcher->tail_length] = '\0';
    return launcher->tail;
}

const char *tare_launcher_tail(tare_launcher *launcher)
{
    char *text = launcher->tail;
    size_t end = launcher->tail_length;

    while (end > 0 && strchr(" \r\n", text[end - 1]))
        end--;
    text[end] = '\0';

    size_t begin = end;
    for (int lines = 0; begin > 0; begin--) {
        if (text[begin - 1] == '\n' && ++lines == TAIL_LINES)
            break;
        if (text[begin - 1] == '\0')
            text[begin - 1] = ' ';
    }
    return text + begin;
}
