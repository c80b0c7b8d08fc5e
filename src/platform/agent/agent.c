/* The agent's life in a process: attaching, following threads and forks, and keeping its signal. */
#include "platform/agent/agent.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))
/* The C library's own. Another library's constructor may call ours before we have attached. */
#define NEXT(name) (find_next(&next_##name, #name), next_##name)

/* The program's own handlers may ask for this stack too. */
enum {
    SIGNAL_STACK_BYTES = 256 << 10
};

/* At the top of the mapping of its signal stack, since a thread's own stack may be nearly full. */
typedef struct sampled_thread {
    tare_thread_sources sources;
    void *(*run)(void *);
    void *argument;
} sampled_thread;

static __typeof__(sigaction) *next_sigaction;
static __typeof__(signal) *next_signal;
static __typeof__(pthread_sigmask) *next_pthread_sigmask, *next_sigprocmask;
static __typeof__(pthread_create) *next_pthread_create;

static tare_sample_pool *_Atomic pool;
static atomic_int handlers_running;
static pthread_key_t thread_key;
static bool has_key;

static void find_next(void *pointer, const char *name)
{
    if (!*(void **)pointer)
        *(void **)pointer = dlsym(RTLD_NEXT, name);
}

static pid_t own_tid(void)
{
    return (pid_t)syscall(SYS_gettid);
}

static void stop_thread(sampled_thread *thread)
{
    tare_thread_sources sources = thread->sources;

    thread->sources = (tare_thread_sources){-1, NULL};
    stop_sources(sources);
}

/* tare has changed to the timer alone. */
static void stop_perf_events(sampled_thread *thread)
{
    if (!thread)
        return;
    stop_sources((tare_thread_sources){-1, thread->sources.perf_page});
    thread->sources.perf_page = NULL;
}

void with_pool(void (*use)(tare_sample_pool *shared, const void *context), const void *context)
{
    handlers_running++;
    tare_sample_pool *shared = pool;
    if (shared && shared->is_open)
        use(shared, context);
    handlers_running--;
}

static struct sigaction their_action; /* the program's, for our signal */

static void on_signal(int number, siginfo_t *info, void *context)
{
    int cause = errno;
    bool is_ours = info->si_code == SI_TIMER || info->si_code == POLL_IN;

    handlers_running++;
    tare_sample_pool *shared = pool;
    if (info->si_code == POLL_IN && shared && shared->perf_period_ns == 0)
        stop_perf_events(pthread_getspecific(thread_key));
    else if (is_ours && shared && shared->is_open)
        take_sample(shared, own_tid(),
                    info->si_code == SI_TIMER ? TARE_SOURCE_TIMER : TARE_SOURCE_PERF, context);
    else if (is_ours && pthread_getspecific(thread_key))
        stop_thread(pthread_getspecific(thread_key));
    handlers_running--;
    errno = cause;

    if (is_ours || their_action.sa_handler == SIG_DFL || their_action.sa_handler == SIG_IGN)
        return;
    if (their_action.sa_flags & SA_SIGINFO)
        their_action.sa_sigaction(number, info, context);
    else
        their_action.sa_handler(number);
}

static char *stack_of(sampled_thread *thread)
{
    return (char *)(thread + 1) - SIGNAL_STACK_BYTES;
}

static sampled_thread *new_thread(void)
{
    char *stack = mmap(NULL, SIGNAL_STACK_BYTES, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

    return stack == MAP_FAILED ? NULL : (sampled_thread *)(stack + SIGNAL_STACK_BYTES) - 1;
}

static void begin_thread(sampled_thread *thread)
{
    tare_sample_pool *shared = pool;
    stack_t present;
    sigset_t ours;

    thread->sources = (tare_thread_sources){-1, NULL};
    pthread_setspecific(thread_key, thread);
    if (sigaltstack(NULL, &present) == 0 && (present.ss_flags & SS_DISABLE))
        sigaltstack(
            &(stack_t){.ss_sp = stack_of(thread), .ss_size = SIGNAL_STACK_BYTES - sizeof *thread},
            NULL);
    sigemptyset(&ours);
    sigaddset(&ours, SAMPLE_SIGNAL);
    NEXT(pthread_sigmask)(SIG_UNBLOCK, &ours, NULL);
    if (shared && shared->is_open)
        thread->sources = start_sources(shared, own_tid());
}

static void end_thread(void *context)
{
    sampled_thread *thread = context;
    stack_t present;

    stop_thread(thread);
    sigaltstack(NULL, &present);
    /* Whoever disabled it may have unmapped it too, as AddressSanitizer does. */
    if (!(present.ss_flags & SS_DISABLE) &&
        (present.ss_sp != stack_of(thread) ||
         sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL) == 0))
        munmap(stack_of(thread), SIGNAL_STACK_BYTES);
}

/* Also in the child of a fork, which inherits no timer and no perf event. */
static void begin_process(void)
{
    int cause = errno;
    sampled_thread *thread = pthread_getspecific(thread_key);

    handlers_running = 0;
    forget_modules();
    if (thread)
        thread->sources = (tare_thread_sources){-1, NULL};
    if (pool && (thread = thread ? thread : new_thread())) {
        pool->processes++;
        begin_thread(thread);
    }
    errno = cause;
}

static bool attach(tare_sample_pool *given)
{
    struct sigaction action = {.sa_sigaction = on_signal,
                               .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK},
                     present;

    NEXT(sigaction)(SAMPLE_SIGNAL, NULL, &present);
    if (pool || (present.sa_handler != SIG_DFL && present.sa_handler != SIG_IGN &&
                 present.sa_sigaction != on_signal))
        return false;
    if (!has_key && (pthread_key_create(&thread_key, end_thread) != 0 ||
                     pthread_atfork(NULL, NULL, begin_process) != 0))
        return false;

    has_key = true;
    find_python(given);
    forget_modules();
    sigfillset(&action.sa_mask);
    NEXT(sigaction)(SAMPLE_SIGNAL, &action, NULL);
    pool = given;
    return true;
}

/* The handler stays, for a signal that is still on its way. */
static void detach(void)
{
    pool = NULL;
    while (handlers_running > 0)
        sched_yield();
}

static tare_thread_sources start(pid_t tid, bool is_new)
{
    if (!is_new)
        take_sample(pool, tid, TARE_SOURCE_NONE, NULL);
    return start_sources(pool, tid);
}

EXPORTED const tare_agent_ops tare_agent = {attach, detach, start, stop_sources};

static tare_sample_pool *open_pool(const char *variable)
{
    char path[64];
    size_t length = strcspn(variable, " ");
    struct stat facts;
    if (length >= sizeof path)
        return NULL;

    memcpy(path, variable, length);
    path[length] = '\0';
    if (stat(path, &facts) != 0 || facts.st_size != sizeof(tare_sample_pool))
        return NULL;

    int file = open(path, O_RDWR | O_CLOEXEC);
    tare_sample_pool *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    if (shared == MAP_FAILED)
        return NULL;
    madvise(shared, sizeof *shared, MADV_DONTDUMP);
    if (shared->cookie == strtoull(variable + length, NULL, 16))
        return shared;
    munmap(shared, sizeof *shared);
    return NULL;
}

__attribute__((constructor)) static void preload(void)
{
    int cause = errno;
    const char *variable = getenv(TARE_POOL_VARIABLE);
    tare_sample_pool *shared = variable ? open_pool(variable) : NULL;

    /* These may be called from a signal handler, where it is too late to look them up. */
    find_next(&next_signal, "signal");
    find_next(&next_sigprocmask, "sigprocmask");
    find_next(&next_pthread_sigmask, "pthread_sigmask");
    find_next(&next_sigaction, "sigaction");
    if (shared && attach(shared))
        begin_process();
    else if (shared)
        shared->troubles |= TARE_TROUBLE_SIGNAL;
    errno = cause;
}

static void *run_thread(void *context)
{
    sampled_thread *thread = context;

    begin_thread(thread);
    return thread->run(thread->argument);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

EXPORTED int pthread_create(pthread_t *out, const pthread_attr_t *attributes, void *(*run)(void *),
                            void *argument)
{
    sampled_thread *thread = pool ? new_thread() : NULL;
    if (!thread)
        return NEXT(pthread_create)(out, attributes, run, argument);

    *thread = (sampled_thread){.run = run, .argument = argument};
    int error = NEXT(pthread_create)(out, attributes, run_thread, thread);
    if (error)
        munmap(stack_of(thread), SIGNAL_STACK_BYTES);
    return error;
}

/* The program sees its own handler, and ours calls that for the signals that are not samples. */
EXPORTED int sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    if (number != SAMPLE_SIGNAL || !pool)
        return NEXT(sigaction)(number, action, old);

    struct sigaction replaced = their_action;
    if (action)
        their_action = *action;
    if (old)
        *old = replaced;
    return 0;
}

EXPORTED sighandler_t signal(int number, sighandler_t handler)
{
    struct sigaction old;
    if (number != SAMPLE_SIGNAL || !pool)
        return NEXT(signal)(number, handler);

    sigaction(number, &(struct sigaction){.sa_handler = handler}, &old);
    return old.sa_handler;
}

/* A thread that blocks every signal would go unsampled, and sigwait would hand it ours. */
static const sigset_t *without_ours(sigset_t *out, int how, const sigset_t *set)
{
    if (!pool || !set || how == SIG_UNBLOCK)
        return set;
    *out = *set;
    sigdelset(out, SAMPLE_SIGNAL);
    return out;
}

EXPORTED int pthread_sigmask(int how, const sigset_t *set, sigset_t *old)
{
    sigset_t copy;

    return NEXT(pthread_sigmask)(how, without_ours(&copy, how, set), old);
}

EXPORTED int sigprocmask(int how, const sigset_t *set, sigset_t *old)
{
    sigset_t copy;

    return NEXT(sigprocmask)(how, without_ours(&copy, how, set), old);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
