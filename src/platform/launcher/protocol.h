/* What the library and its launcher say to each other over a socket. The launcher is embedded in
 * the library, so the two always match and the protocol needs no version. */
#ifndef TARE_PLATFORM_LAUNCHER_PROTOCOL_H
#define TARE_PLATFORM_LAUNCHER_PROTOCOL_H

#include <signal.h>
#include <stdint.h>

enum {
    TARE_LAUNCH_STREAMS = 3,
    TARE_LAUNCH_ABORT_SIGNAL = SIGUSR1 /* ends the command that is running */
};

/* Comes with the three standard streams as descriptors. Then follow the directory (empty for the
 * launcher's own), the program's path, its arguments and the changes to its environment (see
 * system/variables.h), each ending in a zero. Without any words, it tells the launcher to exit and
 * leave other processes be; if the socket closes instead, the launcher ends them all. */
typedef struct tare_launch_request {
    int64_t timeout_ns; /* 0 for none */
    int32_t cpu;        /* -1 for those that the launcher started with */
    uint32_t word_bytes;
    uint32_t variable_bytes; /* the last of those */
    int32_t wants_pid;       /* as a pid_t, ahead of the result */
} tare_launch_request;

typedef struct tare_launch_result {
    int64_t begin_ns; /* on CLOCK_MONOTONIC */
    int64_t wall_ns, user_ns, system_ns;
    /* Its first thread's time on a CPU, and waiting for one. Both 0 if the kernel does not say. */
    int64_t thread_cpu_ns, thread_wait_ns;
    int64_t late_ns; /* the end of `wall_ns`, in which it was the launcher that waited for a CPU */
    int64_t peak_rss_bytes;
    int64_t waits;           /* voluntary context switches */
    int32_t start_error;     /* errno, if the program could not be started */
    int32_t wait_status;     /* as from waitpid */
    int32_t timed_out;       /* and was killed */
    int32_t wanted_terminal; /* and was killed, since it would have hung */
    int32_t left_running;    /* processes of its group outlived it */
    int32_t had_orphans;     /* whose CPU time is not counted above */
} tare_launch_result;

#endif
