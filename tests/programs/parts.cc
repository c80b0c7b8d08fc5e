// Spends known CPU time in known places. Each argument is a part and its milliseconds.
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <string>
#include <thread>
#include <vector>

#ifndef RENAMED
#define RENAMED parse_row
#endif
#ifndef INLINING
#define INLINING noinline
#endif
#define OWN __attribute__((noinline))

namespace
{

volatile int sink;

double thread_ms()
{
    timespec now{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return 1e3 * static_cast<double>(now.tv_sec) + 1e-6 * static_cast<double>(now.tv_nsec);
}

template <typename Work> __attribute__((always_inline)) inline void repeat(double ms, Work work)
{
    for (double end = thread_ms() + ms; thread_ms() < end;)
        work();
}

__attribute__((always_inline)) inline void spin(double ms, int step)
{
    for (double end = thread_ms() + ms; thread_ms() < end;) {
        for (int i = 0; i < 100000; i++)
            sink = sink + step;
    }
}

} // namespace

namespace geometry
{
template <typename Number> struct Grid {
    OWN void smooth(double ms) const
    {
        spin(ms, 1);
    }
};
} // namespace geometry

extern "C" {

__attribute__((INLINING)) inline void RENAMED(double ms)
{
    spin(ms, 2);
}
OWN void load(double ms)
{
    RENAMED(ms);
    sink = 0;
}
OWN void other(double ms)
{
    spin(ms, 3);
}
OWN void in_thread(double ms)
{
    spin(ms, 4);
}
OWN void in_child(double ms)
{
    spin(ms, 5);
}
OWN void in_handler(int /*number*/)
{
    spin(sink, 6);
}

// NOLINTNEXTLINE(misc-no-recursion)
OWN void descend(int depth, double ms)
{
    volatile char room[200];
    room[0] = 0;
    depth ? descend(depth - 1, ms) : other(ms);
    sink = +room[0];
}

OWN void clear_rows(double ms)
{
    std::vector<char> rows(1 << 18);
    void *(*volatile clear)(void *, int, size_t) = std::memset;
    for (double end = thread_ms() + ms; thread_ms() < end;) {
        for (int i = 0; i < 50; i++)
            clear(rows.data(), i, rows.size());
    }
}

OWN void in_kernel(double ms)
{
    std::vector<char> block(1 << 22);
    int zeros = open("/dev/zero", O_RDONLY);
    repeat(ms, [&] { sink = static_cast<int>(read(zeros, block.data(), block.size())); });
}

// Its loop has no unwinding rules, and changes the stack pointer.
OWN void generate(double ms)
{
#ifdef __x86_64__
    const unsigned char code[] = {0x53, 0xff, 0xcf, 0x75,
                                  0xfc, 0x5b, 0xc3}; // push; dec; jnz; pop; ret
    void *page = mmap(nullptr, sizeof code, PROT_READ | PROT_WRITE | PROT_EXEC,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    std::memcpy(page, code, sizeof code);
    for (double end = thread_ms() + ms; thread_ms() < end;)
        reinterpret_cast<void (*)(int)>(page)(1000000);
#endif
}

OWN void in_library(double ms)
{
    void *library = dlopen("libz.so.1", RTLD_NOW);
    auto sum = reinterpret_cast<unsigned long (*)(unsigned long, const char *, size_t)>(
        dlsym(library, "adler32_z"));
    std::vector<char> block(1 << 20, 1);
    for (double end = thread_ms() + ms; thread_ms() < end;)
        sum(1, block.data(), block.size());
    dlclose(library);
}
}

OWN void run(const std::string &part, double ms)
{
    if (part == "smooth")
        geometry::Grid<float>{}.smooth(ms);
    for (auto each : {std::pair{"load", &load},
                      {"other", other},
                      {"clear", clear_rows},
                      {"kernel", in_kernel},
                      {"generate", generate},
                      {"library", in_library}}) {
        if (part == each.first)
            each.second(ms);
    }
    if (part == "thread")
        std::thread(in_thread, ms).join();
    if (part == "child" && fork() == 0) {
        in_child(ms);
        _exit(0);
    }
    wait(nullptr);
    if (part == "recurse" || part == "deep")
        descend(part == "deep" ? 2000 : 20, ms);
    if (part == "handler") {
        sink = static_cast<int>(ms);
        std::signal(SIGUSR1, in_handler);
        std::raise(SIGUSR1);
    }
    if (part == "sleep")
        usleep(static_cast<useconds_t>(1000 * ms));
    if (part == "kill")
        std::raise(SIGKILL);
}

int main(int argc, char **argv)
{
    for (int i = 1; i + 1 < argc; i += 2)
        run(argv[i], std::strtod(argv[i + 1], nullptr));
}
