#include "platform/system/process.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "core/base/seconds.h"
#include "platform/system/proc_file.h"

/* The fields of /proc/PID/stat, numbered as in proc(5). */
enum {
    PARENT = 4,
    GROUP = 5,
    FLAGS = 9,
    MINOR_FAULTS = 10,
    REAPED_MINOR_FAULTS = 11,
    MAJOR_FAULTS = 12,
    REAPED_MAJOR_FAULTS = 13,
    USER_TICKS = 14,
    SYSTEM_TICKS = 15,
    REAPED_USER_TICKS = 16,
    REAPED_SYSTEM_TICKS = 17,
    THREADS = 20,
    START_TICKS = 22,
    VIRTUAL_BYTES = 23,
    RSS_PAGES = 24,
    EXIT_SIGNAL = 38
};

enum {
    FORKED_WITHOUT_EXEC = 0x40 /* PF_FORKNOEXEC */
};

static bool parse_stat(tare_process_stat *out, const char *text)
{
    double field[EXIT_SIGNAL + 1], tick_s = 1.0 / (double)sysconf(_SC_CLK_TCK);
    const char *cursor = strrchr(text, ')'); /* the name before it may hold anything */

    errno = ESRCH;
    if (!cursor || strlen(cursor) < 3 || cursor[2] == 'X') /* X: being reaped */
        return false;
    out->state = cursor[2];
    cursor += 3;
    for (int i = PARENT; i <= EXIT_SIGNAL; i++)
        field[i] = tare_proc_take(&cursor);
    if (isnan(field[EXIT_SIGNAL]) || field[THREADS] == 0)
        return false;

    out->parent = (int)field[PARENT];
    out->group = (int)field[GROUP];
    out->is_thread = field[EXIT_SIGNAL] < 0;
    out->forked = (uint32_t)field[FLAGS] & FORKED_WITHOUT_EXEC;
    out->has_memory = field[VIRTUAL_BYTES] > 0;
    out->start_ticks = field[START_TICKS];
    out->threads = field[THREADS];
    out->rss_bytes = field[RSS_PAGES] * getpagesize();
    out->own.of[TARE_USE_CPU_S] = (field[USER_TICKS] + field[SYSTEM_TICKS]) * tick_s;
    out->own.of[TARE_USE_FAULTS] = field[MINOR_FAULTS] + field[MAJOR_FAULTS];
    out->own.of[TARE_USE_MAJOR_FAULTS] = field[MAJOR_FAULTS];
    out->reaped.of[TARE_USE_CPU_S] =
        (field[REAPED_USER_TICKS] + field[REAPED_SYSTEM_TICKS]) * tick_s;
    out->reaped.of[TARE_USE_FAULTS] = field[REAPED_MINOR_FAULTS] + field[REAPED_MAJOR_FAULTS];
    out->reaped.of[TARE_USE_MAJOR_FAULTS] = field[REAPED_MAJOR_FAULTS];
    return true;
}

bool tare_process_stat_read(tare_process_stat *out, const char *root, int pid)
{
    char text[1024];

    *out = (tare_process_stat){0};
    return tare_proc_read(text, sizeof text, "%s/proc/%d/stat", root, pid) && parse_stat(out, text);
}

bool tare_thread_stat_read(tare_process_stat *out, int pid, long thread)
{
    char text[1024];

    *out = (tare_process_stat){0};
    return tare_proc_read(text, sizeof text, "/proc/%d/task/%ld/stat", pid, thread) &&
           parse_stat(out, text);
}

void tare_process_open(tare_process *process, const char *root, int pid,
                       const tare_process_stat *stat, bool keep_files)
{
    *process = (tare_process){.root = root,
                              .pid = pid,
                              .stat = *stat,
                              .mark_bytes = NAN,
                              .keeps_files = keep_files && !*root,
                              .stat_file = -1,
                              .status_file = -1,
                              .statm_file = -1,
                              .io_file = -1};
    process->has_clock = !*root && clock_getcpuclockid(pid, &process->clock) == 0;
}

void tare_process_close(tare_process *process)
{
    tare_proc_close(&process->stat_file);
    tare_proc_close(&process->status_file);
    tare_proc_close(&process->statm_file);
    tare_proc_close(&process->io_file);
}

static bool read_file(char *text, size_t size, tare_process *process, int *file, const char *name)
{
    bool done =
        tare_proc_reread(text, size, file, "%s/proc/%d/%s", process->root, process->pid, name);

    if (!process->keeps_files)
        tare_proc_close(file);
    return done;
}

/* Any other failure, such as a lack of descriptors, leaves the last reading standing. */
static bool failed_by_being_gone(void)
{
    return errno == ENOENT || errno == ESRCH;
}

/* To the nanosecond, where stat has ticks of 10 ms. */
static double read_clock(const tare_process *process)
{
    return process->has_clock ? tare_seconds(process->clock) : NAN;
}

static void read_io(tare_process *process)
{
    char text[512];

    read_file(text, sizeof text, process, &process->io_file, "io");
    double written = tare_proc_field(text, "write_bytes:");
    if (isnan(written))
        return;
    process->stat.reaped.of[TARE_USE_READ_BYTES] = tare_proc_field(text, "read_bytes:");
    process->stat.reaped.of[TARE_USE_WRITE_BYTES] = written;
    process->io_known = true;
}

static void read_memory(tare_process *process)
{
    char text[8192];

    read_file(text, sizeof text, process, &process->status_file, "status");
    double rss_bytes = tare_proc_field(text, "VmRSS:");
    process->rss_bytes = isnan(rss_bytes) ? process->stat.rss_bytes : rss_bytes;
    process->anonymous_bytes = fmin(tare_proc_field(text, "RssAnon:"), process->rss_bytes);
    process->file_bytes = tare_proc_field(text, "RssFile:");
    process->mark_bytes = tare_proc_field(text, "VmHWM:");
}

bool tare_process_update(tare_process *process, bool thorough)
{
    const tare_process_stat old = process->stat;
    tare_process_stat stat = old;
    char text[1024];

    /* The clock goes by pid, so it is read before the file that confirms whose pid that is. */
    double cpu_s = read_clock(process);
    if (!thorough && cpu_s == old.own.of[TARE_USE_CPU_S])
        return true;
    if (!read_file(text, sizeof text, process, &process->stat_file, "stat") ||
        !parse_stat(&stat, text))
        return !failed_by_being_gone();
    if (stat.start_ticks != old.start_ticks)
        return false;

    stat.own.of[TARE_USE_CPU_S] =
        isnan(cpu_s) ? fmax(stat.own.of[TARE_USE_CPU_S], old.own.of[TARE_USE_CPU_S]) : cpu_s;
    process->stat = stat;
    read_io(process);
    /* Without a page fault, memory cannot even have risen and fallen back. */
    if (thorough || stat.rss_bytes != old.rss_bytes ||
        stat.own.of[TARE_USE_FAULTS] != old.own.of[TARE_USE_FAULTS])
        read_memory(process);
    return true;
}

bool tare_process_glance(tare_process *process)
{
    char text[128];
    const char *cursor = text;

    double cpu_s = read_clock(process);
    if (isnan(cpu_s) || !read_file(text, sizeof text, process, &process->statm_file, "statm") ||
        !(tare_proc_take(&cursor) > 0))
        return tare_process_update(process, true);
    process->stat.own.of[TARE_USE_CPU_S] = cpu_s;
    process->rss_bytes = tare_proc_take(&cursor) * getpagesize();
    return true;
}

bool tare_process_has_ended(const tare_process *process)
{
    return !process->stat.has_memory && process->stat.threads <= 1;
}
