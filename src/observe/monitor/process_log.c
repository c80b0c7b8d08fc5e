#include "observe/monitor/process_log.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/file.h"
#include "core/base/number.h"
#include "core/base/seconds.h"
#include "core/base/secret.h"
#include "core/json/json_writer.h"
#include "core/model/builtins.h"
#include "core/model/map.h"
#include "core/model/point.h"
#include "platform/system/cpus.h"
#include "platform/system/proc_file.h"

static const double shortest_period_s = 0.5, most_cost = 0.002;

/* The second number of each thread's schedstat. NaN if the kernel keeps none. */
static double read_waited_s(const tare_process *process)
{
    char text[PATH_MAX];
    double waited_s = NAN;

    tare_format(text, sizeof text, "%s/proc/%d/task", process->root, process->pid);
    DIR *folder = opendir(text);
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        const char *cursor = text;
        if (*entry->d_name != '.' &&
            tare_proc_read(text, sizeof text, "%s/proc/%d/task/%s/schedstat", process->root,
                           process->pid, entry->d_name) &&
            tare_proc_take(&cursor) > 0)
            waited_s = fmax(waited_s, 0) + 1e-9 * tare_proc_take(&cursor);
    }
    if (folder)
        closedir(folder);
    return waited_s;
}

/* Without the program's folder. It is read each time, since the process may have called exec. */
static void read_command(tare_logged_process *out, const tare_process *process)
{
    char text[1024] = {0};

    tare_proc_read(text, sizeof text - 1, "%s/proc/%d/cmdline", process->root, process->pid);
    char *name = basename(text);
    for (char *end = name + strlen(name); end[1]; end += strlen(end))
        *end = ' ';
    tare_hide_passwords(name);
    if (*name)
        tare_format(out->command, sizeof out->command, "%s", name);
}

/* NULL if it has used less than all that are logged. */
static tare_logged_process *find_entry(tare_process_log *self, const tare_process *process)
{
    tare_logged_process *entry = NULL;

    for (tare_logged_process *each = self->processes; each < self->processes + self->count;
         each++) {
        if (each->pid == process->pid && each->start_ticks == process->stat.start_ticks)
            return each;
        if (each->cpu_s < (entry ? entry->cpu_s : process->stat.own.of[TARE_USE_CPU_S]))
            entry = each;
    }
    if (self->count < TARE_LOGGED_PROCESSES)
        entry = &self->processes[self->count++];
    if (entry)
        *entry = (tare_logged_process){process->pid, process->stat.start_ticks};
    return entry;
}

static void read_member(tare_process_log *self, tare_member *member, bool is_first)
{
    const tare_process *process = &member->process;
    tare_logged_process *entry = find_entry(self, process);
    double cpu_s = process->stat.own.of[TARE_USE_CPU_S], ran_s = cpu_s - member->logged_cpu_s;
    double waited_s = ran_s > 0 ? read_waited_s(process) : NAN;

    /* A thread that ends takes its waits out of the sum. */
    if (!is_first && !isnan(waited_s)) {
        self->lately.ran_s += ran_s;
        self->lately.waited_s += fmax(0, waited_s - member->logged_waited_s);
        self->knows_waits = true;
    }
    member->logged_cpu_s = cpu_s;
    member->logged_waited_s = isnan(waited_s) ? member->logged_waited_s : waited_s;
    if (!entry)
        return;
    if (ran_s > 0 || !*entry->command)
        read_command(entry, process);
    entry->is_running = true;
    entry->cpu_s = cpu_s;
    entry->cpu_percent = is_first ? NAN : 100 * ran_s / self->lately.span_s;
    entry->rss_bytes = process->rss_bytes;
    entry->peak_rss_bytes =
        fmax(entry->peak_rss_bytes, fmax(process->rss_bytes, process->mark_bytes));
}

static int by_cpu_time(const void *a, const void *b)
{
    const tare_logged_process *left = a, *right = b;

    return (left->cpu_s < right->cpu_s) - (left->cpu_s > right->cpu_s);
}

void tare_process_log_update(tare_process_log *self, tare_tree *tree, double now_s, bool closing)
{
    double began_s = tare_seconds(CLOCK_THREAD_CPUTIME_ID);
    bool is_first = self->due_s == 0;
    tare_member *member;
    if (now_s < self->due_s && !closing)
        return;

    self->lately = (tare_cpu_demand){is_first ? 0 : now_s - self->read_at_s};
    for (size_t i = 0; i < self->count; i++)
        self->processes[i].is_running = false;
    for (size_t i = 0; (member = tare_list_at(&tree->members, i)); i++) {
        if (!member->measured || tare_process_has_ended(&member->process))
            continue;
        read_member(self, member, is_first);
        if (self->cores == 0 && !is_first && !*tree->root)
            self->cores = tare_cores_of(member->process.pid);
    }
    qsort(self->processes, self->count, sizeof *self->processes, by_cpu_time);
    self->whole.span_s += self->lately.span_s;
    self->whole.ran_s += self->lately.ran_s;
    self->whole.waited_s += self->lately.waited_s;
    self->read_at_s = now_s;
    self->due_s = now_s + fmax(shortest_period_s,
                               (tare_seconds(CLOCK_THREAD_CPUTIME_ID) - began_s) / most_cost);
}

double tare_starved_share(tare_cpu_demand demand)
{
    double share = demand.waited_s / (demand.waited_s + demand.ran_s);

    return share > 0.25 && demand.waited_s > 0.2 * demand.span_s ? share : 0;
}

static tare_status warn_of_starving(tare_point *point, const tare_process_log *log)
{
    double share = tare_starved_share(log->whole), used = log->whole.ran_s / log->whole.span_s;

    return share == 0
               ? TARE_OK
               : tare_point_warn(
                     point,
                     "The job was starved of CPU: its threads waited for one %.0f%% of "
                     "the time that they could have run. It used %.1f of its %g cores, so %s.",
                     100 * share, used, log->cores,
                     used > 0.75 * log->cores ? "give it more, or use fewer threads and workers"
                                              : "other programs are probably using them");
}

tare_status tare_record_processes(tare_run *run, tare_point *point, const tare_process_log *log)
{
    tare_json_writer json = {0};
    if (log->count == 0)
        return TARE_OK;

    tare_json_open_one_line(&json, '[');
    for (const tare_logged_process *each = log->processes; each < log->processes + log->count;
         each++) {
        tare_json_open(&json, '{');
        tare_json_put_count(&json, "pid", (size_t)each->pid);
        tare_json_put_text(&json, "command", each->command);
        tare_json_put_number(&json, "cpu_seconds", each->cpu_s);
        tare_json_put_number(&json, "peak_rss_bytes", each->peak_rss_bytes);
        tare_json_close(&json, '}');
    }
    tare_json_close(&json, ']');

    tare_status status = json.out.failed ? tare_fail_memory()
                                         : tare_map_put_json(tare_run_metadata(run),
                                                             TARE_PROCESSES_KEY, json.out.text);
    tare_buffer_clear(&json.out);
    TARE_TRY(status);
    TARE_TRY(tare_record_value(run, point, "cpu_wait_time",
                               log->knows_waits ? log->whole.waited_s : NAN, NULL));
    return warn_of_starving(point, log);
}
