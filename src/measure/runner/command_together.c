#include "measure/runner/command_together.h"

#include <string.h>

/* A parent is runnable beside its child for a moment after each fork. */
static const double least_parallel_share = 0.05;
/* CPU time speaks for commands that wait for less than this, and whose parallelism is this close.
 */
static const double most_idle_share = 0.1, most_parallelism_gap = 0.15;

tare_status tare_together_warm_up(tare_command_subject *self)
{
    tare_shared_run run = {.launcher = self->launcher};
    TARE_TRY(tare_command_begin_run(&run.launch, self));
    TARE_TRY(tare_command_end_run(self,
                                  tare_share_time(&run, 1, false, &self->subject.session->random),
                                  &run.result, TARE_METRICS_CHECK));

    /* On one CPU, time is made up from CPU time, which lacks that of orphans. */
    self->needs_turns |= run.left_processes || self->busiest_share > 1 + least_parallel_share ||
                         run.parallel_s > least_parallel_share * run.running_s;
    return TARE_OK;
}

void tare_together_plan(tare_command_subject *commands, size_t count)
{
    const char *pin = commands[0].subject.session->options.pin;
    bool in_turns = pin && strcmp(pin, "none") == 0;

    for (size_t i = 0; i < count; i++)
        in_turns |= !commands[i].warmed_up || commands[i].needs_turns;
    commands[0].shared->in_turns = in_turns;
}

tare_timing tare_together_timing(const tare_shared_run *run, bool in_turns)
{
    tare_timing alone = tare_command_timing(&run->result);
    double time_s = in_turns           ? run->running_s
                    : alone.knows_wait ? tare_time_less_wait_s(alone, alone)
                                       : alone.cpu_s + run->idle_s;

    return (tare_timing){time_s > 0 ? time_s : alone.time_s, alone.cpu_s};
}

static tare_status keep_sample(tare_command_subject *self, const tare_shared_run *run)
{
    tare_status status = tare_command_end_run(self, TARE_OK, &run->result, TARE_METRICS_SKIP);
    if (status == TARE_ERR_WORKLOAD)
        return tare_fail(status, "while the commands ran together, which they must tolerate, %s",
                         tare_last_error());
    TARE_TRY(status);

    self->idle_total_s += run->idle_s;
    self->subject.may_overlap |= !tare_ran_in_one_thread(&run->result);
    self->subject.latest = tare_together_timing(run, self->shared->in_turns);
    TARE_TRY(tare_subject_keep(&self->subject, self->subject.latest));
    return tare_command_keep_usage(self, &run->result);
}

static tare_status sample_together(tare_subject *const *subjects, const size_t *order, size_t count)
{
    bool in_turns = ((tare_command_subject *)subjects[0])->shared->in_turns;
    tare_shared_run runs[TARE_MOST_LAUNCHERS];

    for (size_t i = 0; i < count; i++) {
        tare_command_subject *each = (tare_command_subject *)subjects[order[i]];
        runs[i].launcher = each->launcher;
        TARE_TRY(tare_subject_note_failure(&each->subject,
                                           tare_command_begin_run(&runs[i].launch, each)));
        runs[i].launch.timeout_s *= (double)count;
    }
    /* The scheduler has just found room for this thread there. */
    for (int cpu = sched_getcpu(), i = 0; !in_turns && i < (int)count; i++)
        runs[i].launch.cpu = cpu;
    TARE_TRY(tare_share_time(runs, count, in_turns, &subjects[0]->session->random));
    for (size_t i = 0; i < count; i++) {
        tare_subject *each = subjects[order[i]];
        TARE_TRY(
            tare_subject_note_failure(each, keep_sample((tare_command_subject *)each, &runs[i])));
    }
    return TARE_OK;
}

static tare_status run_apart(tare_timing *out, tare_subject *subject)
{
    tare_launch_result result;
    TARE_TRY(tare_command_run(&result, (tare_command_subject *)subject, TARE_METRICS_KEEP));

    *out = tare_command_timing(&result);
    return TARE_OK;
}

static double parallelism_of(const tare_command_subject *self)
{
    return (self->user_total_s + self->system_total_s) / self->subject.total_s;
}

static bool cpu_decides(const tare_subject *baseline, const tare_subject *candidate)
{
    const tare_command_subject *a = (const tare_command_subject *)baseline;
    const tare_command_subject *b = (const tare_command_subject *)candidate;

    return a->shared->in_turns && a->idle_total_s < most_idle_share * baseline->total_s &&
           b->idle_total_s < most_idle_share * candidate->total_s &&
           fabs(log(parallelism_of(b) / parallelism_of(a))) < most_parallelism_gap;
}

/* The clock's name keeps a gate from comparing these times with those of commands run alone. */
static tare_status describe(tare_subject *subject)
{
    bool in_turns = ((tare_command_subject *)subject)->shared->in_turns;
    tare_map *conditions = tare_point_conditions(subject->point);

    TARE_TRY(tare_map_set(conditions, "together", in_turns ? "in turns" : "on one CPU"));
    TARE_TRY(
        tare_map_set(conditions, "clock",
                     in_turns ? "own turns of shared running" : "own share of shared running"));
    if (!in_turns)
        TARE_TRY(tare_map_set(conditions, "pinning", "one CPU per round"));
    return tare_command_describe(subject);
}

const tare_subject_ops tare_together_ops = {.describe = describe,
                                            .cpu_decides = cpu_decides,
                                            .sample_together = sample_together,
                                            .run_apart = run_apart};
