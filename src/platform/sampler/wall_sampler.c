#include "platform/sampler/wall_sampler.h"

#include <sched.h>

#include "core/base/seconds.h"
#include "platform/system/cpus.h"
#include "platform/system/proc_file.h"

enum {
    OTHERS_IN_A_POLL = 2,
    MOST_READS = 8 /* of one stack */
};

/* Often at first, so that a short loop has enough samples, and then seldom, to cost it little. */
static const double shortest_period_s = 0.003, longest_period_s = 0.012, period_growth = 0.004;

void tare_wall_sampler_clear(tare_wall_sampler *self)
{
    for (size_t i = 0; i < self->count; i++)
        tare_proc_close(&self->processes[i].stat_file);
    tare_timeline_clear(&self->timeline);
}

/* A late wake-up would find the program mostly where it gives up its CPU. Since Linux 6.12, a
 * thread that asks for a short slice preempts others at once. Earlier ones ignore this, and do so
 * anyway. */
static void ask_for_prompt_wakeups(void)
{
    struct {
        uint32_t size, policy;
        uint64_t flags;
        int32_t nice;
        uint32_t priority;
        uint64_t runtime_ns, deadline_ns, period_ns;
    } wanted = {0};

    if (syscall(SYS_sched_getattr, 0, &wanted, sizeof wanted, 0) != 0 ||
        wanted.policy != SCHED_OTHER)
        return;
    wanted.runtime_ns = 100000;
    syscall(SYS_sched_setattr, 0, &wanted, 0);
}

static void follow(tare_wall_sampler *self, const tare_sample_header *header)
{
    tare_followed_process *process = self->processes;

    while (process < self->processes + self->count && process->pid != header->pid)
        process++;
    if (process == self->processes + TARE_MOST_FOLLOWED)
        return;
    if (process == self->processes + self->count) {
        *process = (tare_followed_process){header->pid, .stat_file = -1, .sampled_s = tare_now_s()};
        self->count++;
    }
    process->python_minor = header->python_minor;
    process->python_address = header->python_address;
    process->python_thread = header->python_thread;
}

void tare_wall_sampler_note(tare_wall_sampler *self, const tare_sample_reader *reader,
                            const tare_sample_header *header)
{
    if (header->may_train && tare_can_copy_python(header->python_minor))
        follow(self, header);
    if (self->count == 0)
        return;

    const tare_stack_sample *latest = &reader->samples[reader->count - 1];
    reader->tree->failed |=
        tare_timeline_add(&self->timeline,
                          (tare_timed_sample){latest->time_s,
                                              (float)(1e-9 * (double)latest->used.cpu_ns),
                                              header->tid == header->pid ? TARE_SAMPLE_MAIN_THREAD
                                                                         : TARE_SAMPLE_OTHER_THREAD,
                                              header->pid, latest->call}) != TARE_OK;
}

void tare_wall_sampler_read_steps(tare_wall_sampler *self, tare_call_tree *tree,
                                  const tare_step_marks *marks)
{
    tare_timeline *timeline = &self->timeline;
    uint64_t count = marks->count;
    if (count <= self->marks_read)
        return;

    if (!timeline->trainer)
        timeline->cores = tare_cores_of(marks->pid);
    timeline->trainer = marks->pid;
    timeline->threads = marks->facts.threads;
    timeline->is_on_gpu = marks->facts.is_on_gpu;
    if (count - self->marks_read > TARE_STEP_MARKS)
        self->marks_read = count - TARE_STEP_MARKS;
    for (; self->marks_read < count; self->marks_read++)
        tree->failed |=
            tare_timeline_add_step(
                timeline, 1e-9 * (double)marks->times_ns[self->marks_read % TARE_STEP_MARKS]) !=
            TARE_OK;
}

static uint32_t outermost_of(const tare_call_tree *tree, uint32_t call)
{
    while (call != TARE_ROOT_CALL && tree->calls[call].caller != TARE_ROOT_CALL)
        call = tree->calls[call].caller;
    return call;
}

/* The process runs on meanwhile, and a generator that yields cuts its stack short. Such a stack
 * does not begin where the last one did. It is read again, since to leave it out would take time
 * from generators' phases. */
static void read_stack(tare_timed_sample *out, tare_wall_sampler *self,
                       tare_followed_process *process, tare_sample_reader *reader, uint64_t salt)
{
    uint32_t outermost = TARE_ROOT_CALL;

    for (size_t i = 0; i < MOST_READS; i++) {
        self->slot.header = (tare_sample_header){.tid = process->pid,
                                                 .python_minor = process->python_minor,
                                                 .python_address = process->python_address,
                                                 .python_thread = process->python_thread};
        tare_copy_python_frames(&self->slot, &self->described, salt);
        tare_note_described(&self->described, &self->slot);
        tare_read_python_stack(out, reader, &self->slot);
        outermost = outermost_of(reader->tree, out->call);
        if (outermost == process->outermost || self->slot.header.has_more_frames)
            break;
    }
    process->outermost = outermost;
}

/* Returns false once the process has ended. */
static bool sample(tare_wall_sampler *self, tare_followed_process *process,
                   tare_sample_reader *reader, uint64_t salt)
{
    char stat[128];
    const char *name_end = tare_proc_reread(stat, sizeof stat, &process->stat_file,
                                            "/proc/%d/task/%d/stat", process->pid, process->pid)
                               ? strrchr(stat, ')')
                               : NULL;
    if (!name_end || strlen(name_end) < 3 || strchr("ZX", name_end[2]))
        return false;

    double now_s = tare_now_s();
    tare_timed_sample taken = {now_s, (float)(now_s - process->sampled_s),
                               name_end[2] == 'R' ? TARE_SAMPLE_RUNNABLE : TARE_SAMPLE_ASLEEP,
                               process->pid};
    read_stack(&taken, self, process, reader, salt);
    process->sampled_s = now_s;
    if (taken.call != TARE_ROOT_CALL)
        reader->tree->failed |= tare_timeline_add(&self->timeline, taken) != TARE_OK;
    return true;
}

static double next_period_s(tare_wall_sampler *self, double now_s)
{
    const tare_doubles *ends = &self->timeline.step_ends_s;
    double period_s = ends->count ? period_growth * (now_s - ends->values[0]) : shortest_period_s;

    /* It varies, or it could keep step with the loop. */
    return fmin(longest_period_s, fmax(shortest_period_s, period_s)) *
           (0.75 + tare_random_uniform(&self->timeline.random) / 2);
}

double tare_wall_sampler_poll(tare_wall_sampler *self, tare_sample_reader *reader, uint64_t salt)
{
    double now_s = tare_now_s();
    size_t kept = 0, count = self->count;
    if (count == 0 || now_s < self->due_s)
        return count ? self->due_s : INFINITY;

    if (self->due_s == 0)
        ask_for_prompt_wakeups();
    self->turn = (self->turn + OTHERS_IN_A_POLL) % count;
    for (size_t i = 0; i < count; i++) {
        tare_followed_process *process = &self->processes[i];
        bool is_due =
            process->pid == self->timeline.trainer || (i + self->turn) % count < OTHERS_IN_A_POLL;
        if (!is_due || sample(self, process, reader, salt))
            self->processes[kept++] = *process;
        else
            tare_proc_close(&process->stat_file);
    }
    self->count = kept;
    return self->due_s = now_s + next_period_s(self, now_s);
}
