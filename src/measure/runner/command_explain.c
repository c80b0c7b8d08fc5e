/* Profiled pairs of commands. */
#include "measure/runner/command_explain.h"

#include "measure/runner/command_together.h"
#include "measure/runner/explainer.h"
#include "platform/system/time_sharing.h"

typedef struct command_explainer {
    tare_explainer explainer;
    tare_command_subject *baseline;
} command_explainer;

static tare_status begin_run(tare_shared_run *out, const command_explainer *self,
                             tare_command_subject *command, size_t side)
{
    *out = (tare_shared_run){command->launcher};
    TARE_TRY(tare_command_begin_run(&out->launch, command));
    tare_stack_sampler_add_variables(self->explainer.samplers[side], &command->program.variables);
    return TARE_OK;
}

/* `runs` are in the order of `sides`. */
static tare_status run_both(tare_shared_run *runs, command_explainer *self,
                            tare_command_subject *const *commands, const size_t *sides)
{
    const tare_command_context *shared = self->baseline->shared;
    bool together = self->explainer.session.options.together;
    int cpu = (together ? !shared->in_turns : shared->pins_rounds) ? sched_getcpu() : -1;

    for (size_t i = 0; i < 2; i++) {
        tare_command_subject *command = commands[sides[i]];
        TARE_TRY(begin_run(&runs[i], self, command, sides[i]));
        runs[i].launch.cpu = cpu;
        runs[i].launch.timeout_s *= 2;
        runs[i].launch.context = &self->explainer.session;
        if (!together)
            TARE_TRY(tare_command_end_run(
                command, tare_launcher_run(&runs[i].result, command->launcher, &runs[i].launch),
                &runs[i].result, TARE_METRICS_SKIP));
    }
    if (!together)
        return TARE_OK;

    TARE_TRY(tare_share_time(runs, 2, shared->in_turns, &self->explainer.session.random));
    for (size_t i = 0; i < 2; i++)
        TARE_TRY(
            tare_command_end_run(commands[sides[i]], TARE_OK, &runs[i].result, TARE_METRICS_SKIP));
    return TARE_OK;
}

static tare_status take_pair(command_explainer *self, tare_explained *subject)
{
    tare_command_subject *commands[] = {self->baseline, subject->context};

    while (tare_explained_wants_work(subject)) {
        size_t first = tare_random_next(&self->explainer.session.random) & 1,
               sides[] = {first, !first};
        tare_shared_run runs[2];
        tare_timing timings[2];
        TARE_TRY(run_both(runs, self, commands, sides));
        for (size_t i = 0; i < 2; i++)
            timings[i] = self->explainer.session.options.together
                             ? tare_together_timing(&runs[i], self->baseline->shared->in_turns)
                             : tare_command_timing(&runs[i].result);
        for (size_t i = 0; i < 2; i++)
            tare_explainer_add_work(
                &self->explainer, subject, sides[i],
                (tare_profiled_work){0, INFINITY, tare_time_less_wait_s(timings[i], timings[!i]),
                                     timings[i].cpu_s, 1});
    }
    return tare_explainer_end_pair(&self->explainer, subject);
}

static tare_status run_round(tare_rounds *rounds, const size_t *order, size_t count)
{
    command_explainer *self = (command_explainer *)rounds;

    for (size_t i = 0; i < count; i++)
        TARE_TRY(take_pair(self, &self->explainer.subjects[order[i]]));
    return TARE_OK;
}

tare_status tare_explain_commands(tare_command_subject *commands, size_t count)
{
    const tare_session *session = commands->subject.session;
    command_explainer self = {.baseline = commands};

    for (size_t i = 1; i < count; i++)
        tare_explainer_add_candidate(&self.explainer, &commands[i].subject);
    return tare_explainer_run(&self.explainer, session, false, run_round);
}
