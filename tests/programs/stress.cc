// Does what upsets profilers, for argv[1] seconds. Exits with 1 if it notices anything amiss.
#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <poll.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <stdexcept>
#include <thread>
#include <vector>

namespace
{

std::atomic<int> own_signals;

void check(bool holds, const char *what)
{
    if (holds)
        return;
    std::perror(what);
    _exit(1);
}

void compute(int steps)
{
    for (volatile int i = 0; i < steps; i = i + 1) {
    }
}

void throw_and_allocate()
{
    try {
        std::vector<char> block(100000);
        throw std::runtime_error("thrown");
    } catch (const std::exception &) {
        errno = ENOTTY;
        compute(2000);
        check(*static_cast<volatile int *>(&errno) == ENOTTY, "errno changed");
    }
}

void load_and_unload()
{
    void *library = dlopen("libz.so.1", RTLD_NOW);
    check(library != nullptr, "dlopen");
    dl_iterate_phdr([](dl_phdr_info *, size_t, void *) { return 0; }, nullptr);
    dlclose(library);
}

void wait_in_the_kernel()
{
    timespec pause{0, 100000};
    sigset_t all;

    sigfillset(&all);
    sigdelset(&all, SIGCHLD);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);
    compute(200000);
    check(poll(nullptr, 0, 1) == 0, "poll");
    check(nanosleep(&pause, nullptr) == 0, "nanosleep");
    check(sigtimedwait(&all, nullptr, &pause) < 0 && errno == EAGAIN, "sigtimedwait");
}

void fork_and_exec()
{
    int status = 0;
    pid_t child = fork();

    if (child == 0) {
        compute(300000);
        if (getpid() % 2)
            execlp("true", "true", nullptr);
        _exit(0);
    }
    check(waitpid(child, &status, 0) == child && status == 0, "a child");
}

void start_a_small_thread()
{
    pthread_attr_t small;
    pthread_t thread;

    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, PTHREAD_STACK_MIN);
    auto run = [](void *) -> void * {
        volatile char nearly_all[9000];
        nearly_all[0] = 0;
        compute(300000 + nearly_all[0]);
        return nullptr;
    };
    check(pthread_create(&thread, &small, run, nullptr) == 0, "pthread_create");
    pthread_join(thread, nullptr);
}

} // namespace

int main(int argc, char **argv)
{
    // A blocked SIGCHLD cannot cut another thread's wait short by itself.
    sigset_t children;
    sigemptyset(&children);
    sigaddset(&children, SIGCHLD);
    pthread_sigmask(SIG_BLOCK, &children, nullptr);
    std::signal(SIGURG, [](int) { own_signals++; });
    compute(1); // binds what the small thread needs

    int lowest = open("/dev/null", O_RDONLY);
    close(lowest);

    std::atomic<bool> is_over{false};
    std::vector<std::thread> threads;
    for (auto *work : {throw_and_allocate, throw_and_allocate, load_and_unload, wait_in_the_kernel,
                       fork_and_exec, start_a_small_thread})
        threads.emplace_back([&, work] {
            while (!is_over)
                work();
        });
    std::this_thread::sleep_for(
        std::chrono::duration<double>(argc > 1 ? std::strtod(argv[1], nullptr) : 0.1));
    is_over = true;
    for (auto &each : threads)
        each.join();

    std::raise(SIGURG);
    check(own_signals == 1, "its own handler");
    check(open("/dev/null", O_RDONLY) == lowest, "a descriptor is taken");
}
