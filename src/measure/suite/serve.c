/* The worker's end of the protocol. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/thread.h"
#include "measure/suite/bench.h"
#include "measure/suite/benchmark_list.h"
#include "measure/suite/channel.h"
#include "platform/system/private_pages.h"
#include "platform/system/proc_file.h"

typedef struct server {
    tare_channel channel;
    tare_benchmark_list list;
} server;

bool tare_is_worker(void)
{
    struct stat input;

    return getenv(TARE_WORKER_VARIABLE) && fstat(STDIN_FILENO, &input) == 0 &&
           S_ISSOCK(input.st_mode);
}

static tare_status receive(tare_message *out, server *self)
{
    TARE_TRY(tare_channel_take(out, &self->channel));
    while (!out->word) {
        TARE_TRY(tare_channel_fill(&self->channel));
        TARE_TRY(tare_channel_take(out, &self->channel));
    }
    return TARE_OK;
}

static bool say_alive(void *context, const tare_progress *progress)
{
    (void)progress;
    return tare_channel_send(&((server *)context)->channel, "alive", "%s", "") == TARE_OK;
}

/* In a turn of several samples, the first only refills the caches after the other side's turn. */
static tare_status take_turn(server *self, tare_function_subject *function, tare_message request)
{
    double asked[3], total_s = 0;

    tare_message_numbers(asked, TARE_COUNT_OF(asked), request);
    int count = (int)fmax(1, asked[0]), manner = (int)asked[2];
    tare_function_take_calls(function, (size_t)fmax(1, asked[1]));
    function->removes_harness_cost &= (manner & TARE_REMOVES_HARNESS_COST) != 0;
    function->removes_preemption &= (manner & TARE_REMOVES_PREEMPTION) != 0;
    for (int i = count > 1 ? -1 : 0; i < count; i++) {
        tare_timing reading;
        TARE_TRY(tare_subject_sample(&reading, &function->subject));
        total_s += i < 0 ? 0 : reading.time_s;
    }
    return tare_channel_send(&self->channel, "time", "%.17g", total_s / count);
}

static tare_status answer_turns(server *self, tare_function_subject *function)
{
    for (tare_message request;;) {
        double cpu;
        TARE_TRY(receive(&request, self));
        if (tare_message_is(request, "sample")) {
            TARE_TRY(take_turn(self, function, request));
        } else if (tare_message_is(request, "pin")) {
            tare_message_numbers(&cpu, 1, request);
            tare_thread_pin(pthread_self(), (int)cpu);
        } else {
            return TARE_OK;
        }
    }
}

static long faults_of_ended_children(void)
{
    struct rusage usage;

    return getrusage(RUSAGE_CHILDREN, &usage) == 0 ? usage.ru_minflt : 0;
}

static tare_status say_ready(server *self, tare_function_subject *function)
{
    long faults = faults_of_ended_children();
    tare_timing first;
    char status[4096];
    TARE_TRY(tare_subject_sample(&first, &function->subject));

    bool has_children = waitid(P_ALL, 0, &(siginfo_t){0}, WEXITED | WNOHANG | WNOWAIT) == 0 ||
                        faults_of_ended_children() != faults;
    bool has_threads = !tare_proc_read(status, sizeof status, "/proc/self/status") ||
                       tare_proc_field(status, "Threads:") != 1;
    int manner = (function->removes_harness_cost ? TARE_REMOVES_HARNESS_COST : 0) |
                 (function->removes_preemption ? TARE_REMOVES_PREEMPTION : 0) |
                 (function->removes_preemption && !has_children ? TARE_USES_ONE_CPU : 0) |
                 (has_threads || has_children ? 0 : TARE_IS_ALONE);
    return tare_channel_send(&self->channel, "ready", "%.17g %zu %d", first.time_s, function->calls,
                             manner);
}

static tare_status take_turns(tare_function_subject *function, void *context)
{
    server *self = context;
    cpu_set_t cpus;
    TARE_TRY(say_ready(self, function));

    bool knows_cpus = sched_getaffinity(0, sizeof cpus, &cpus) == 0;
    tare_status status = answer_turns(self, function);
    if (knows_cpus)
        sched_setaffinity(0, sizeof cpus, &cpus);
    return status;
}

static tare_status perform(server *self, tare_message request)
{
    double numbers[5];
    const char *path = tare_message_numbers(numbers, TARE_COUNT_OF(numbers), request);
    tare_assignment assignment = {.entry = tare_table_get(&self->list.entries, path),
                                  .listed = tare_table_get(&self->list.points, path),
                                  .options = {.size = sizeof(tare_measure_options),
                                              .warmup = (int)numbers[0],
                                              .max_time_s = numbers[1],
                                              .min_samples = (size_t)fmax(0, numbers[2]),
                                              .max_samples = (size_t)fmax(0, numbers[3]),
                                              .precision = numbers[4],
                                              .progress = say_alive,
                                              .progress_context = self},
                                  .driver = tare_message_is(request, "open") ? take_turns : NULL,
                                  .context = self};
    tare_run *run;

    if (!assignment.entry)
        return tare_fail(TARE_ERR_NOT_FOUND,
                         "it listed '%.200s' in one process and not in the next. "
                         "Names and axes must be the same each time",
                         path);
    TARE_TRY(tare_bench_perform(&run, &assignment));

    tare_status status = tare_channel_send_run(&self->channel, run);
    tare_run_free(run);
    return status;
}

static tare_status answer(server *self, tare_message request)
{
    if (tare_message_is(request, "list"))
        return tare_channel_send_run(&self->channel, self->list.run);
    if (tare_message_is(request, "measure") || tare_message_is(request, "open"))
        return perform(self, request);
    if (tare_message_is(request, "stage"))
        return tare_channel_send(&self->channel, "staged", "%d",
                                 tare_make_pages_private(TARE_PAGES_OF_ALL));
    return tare_fail(TARE_ERR_FORMAT, "it does not know the request '%.40s'", request.word);
}

/* What the benchmarks read or start must not find the channel. */
static tare_status take_channel(tare_channel *channel)
{
    int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);

    channel->socket = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    bool taken = nothing >= 0 && channel->socket >= 0 && dup2(nothing, STDIN_FILENO) >= 0;
    tare_status status =
        taken ? TARE_OK
              : tare_fail(TARE_ERR_SYSTEM, "cannot take over standard input: %s", strerror(errno));
    if (nothing >= 0)
        close(nothing);
    unsetenv(TARE_WORKER_VARIABLE);
    return status;
}

tare_status tare_serve(const tare_bench_entry *entries, size_t count)
{
    server self = {.channel.socket = -1};
    if (count > 0)
        TARE_REQUIRE(entries);
    if (!tare_is_worker())
        return tare_fail(TARE_ERR_ARGUMENT, "this process was not started as a worker");

    tare_status status = take_channel(&self.channel);
    if (status == TARE_OK)
        status = tare_benchmark_list_expand(&self.list, entries, count);
    if (status == TARE_OK)
        status = tare_channel_send(&self.channel, "hello", TARE_PROTOCOL_VERSION);
    for (tare_message request; status == TARE_OK && receive(&request, &self) == TARE_OK;)
        status = answer(&self, request);
    if (status != TARE_OK)
        tare_channel_send(&self.channel, "error", "%s", tare_last_error());
    tare_benchmark_list_clear(&self.list);
    tare_channel_close(&self.channel);
    return status;
}
