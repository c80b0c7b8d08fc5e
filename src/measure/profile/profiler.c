/* One profile, of this process or of programs that get the profiler's environment. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "core/base/options.h"
#include "core/base/seconds.h"
#include "measure/training/training.h"
#include "platform/sampler/sampler.h"
#include "platform/system/program.h"

static const double default_rate_hz = 1000, highest_rate_hz = 10000;

enum {
    MOST_VARIABLES = 4,
    FEW_SAMPLES = 10
};

struct tare_profiler {
    tare_stack_sampler *sampler;
    tare_profile *profile;
    bool this_process;
    pid_t owner;
    tare_buffer variables;
    const char *environment[MOST_VARIABLES + 1];
    double began_s, cpu_before_s;
};

static double cpu_time_of(int who)
{
    struct rusage used;

    getrusage(who, &used);
    return (double)(used.ru_utime.tv_sec + used.ru_stime.tv_sec) +
           1e-6 * (double)(used.ru_utime.tv_usec + used.ru_stime.tv_usec);
}

static double cpu_time_so_far(const tare_profiler *self)
{
    return cpu_time_of(RUSAGE_CHILDREN) +
           (self->this_process ? tare_seconds(CLOCK_PROCESS_CPUTIME_ID) : 0);
}

static tare_status check_program(const char *name)
{
    tare_elf elf;
    tare_path found = tare_find_in_path(&(tare_buffer){0}, name);
    bool is_static = tare_elf_open(&elf, open(strchr(name, '/') ? name : found.text,
                                              O_RDONLY | O_CLOEXEC | O_NONBLOCK)) &&
                     !tare_elf_segment(&elf, PT_INTERP);

    tare_elf_close(&elf);
    return is_static
               ? tare_fail(
                     TARE_ERR_UNAVAILABLE,
                     "%s: cannot be sampled, since it is a static executable. Link it dynamically",
                     name)
               : TARE_OK;
}

static tare_status prepare(tare_profiler *self, const tare_profiler_options *options)
{
    if (!(options->rate_hz >= 0 && options->rate_hz <= highest_rate_hz) ||
        (options->rate_hz > 0 && options->rate_hz < 1))
        return tare_fail(TARE_ERR_ARGUMENT, "the rate %g is not from 1 to %g Hz", options->rate_hz,
                         highest_rate_hz);
    if (options->program)
        TARE_TRY(check_program(options->program));

    double rate_hz = options->rate_hz > 0 ? options->rate_hz : default_rate_hz;
    TARE_TRY(tare_profile_new(&self->profile, options->name ? options->name : "profile"));
    TARE_TRY(tare_stack_sampler_open(&self->sampler, options->timer_only ? 0 : rate_hz));
    TARE_TRY(tare_stack_sampler_follow_training(self->sampler, options->rate_hz == 0));
    tare_stack_sampler_add_variables(self->sampler, &self->variables);
    if (self->variables.failed)
        return tare_fail_memory();

    for (size_t at = 0, i = 0; at < self->variables.length && i < MOST_VARIABLES;
         at += strlen(self->variables.text + at) + 1)
        self->environment[i++] = self->variables.text + at;
    return TARE_OK;
}

tare_status tare_profiler_open(tare_profiler **out, const tare_profiler_options *options)
{
    tare_profiler_options chosen = TARE_PROFILER_OPTIONS_INIT;
    TARE_REQUIRE(out);
    *out = NULL;
    TARE_TRY(tare_options_copy(&chosen, sizeof chosen, options));

    tare_profiler *self = malloc(sizeof *self);
    if (!self)
        return tare_fail_memory();
    *self = (tare_profiler){.this_process = chosen.this_process, .owner = getpid(), .began_s = NAN};

    tare_status status = prepare(self, &chosen);
    if (status == TARE_OK)
        *out = self;
    else
        tare_profiler_close(self);
    return status;
}

void tare_profiler_close(tare_profiler *profiler)
{
    if (!profiler)
        return;
    tare_stack_sampler_close(profiler->sampler);
    tare_profile_free(profiler->profile);
    tare_buffer_clear(&profiler->variables);
    free(profiler);
}

const char *const *tare_profiler_environment(const tare_profiler *profiler)
{
    return profiler ? profiler->environment : NULL;
}

tare_status tare_profiler_start(tare_profiler *profiler)
{
    TARE_REQUIRE(profiler);
    if (!isnan(profiler->began_s))
        return tare_fail(TARE_ERR_ARGUMENT, "the profiler has been started already");

    TARE_TRY(tare_stack_sampler_start(profiler->sampler, profiler->this_process));
    profiler->cpu_before_s = cpu_time_so_far(profiler);
    profiler->began_s = tare_now_s();
    return TARE_OK;
}

/* The profile takes the sampler's tree. */
static tare_status fill(tare_profile *profile, tare_stack_sampler *sampler, double began_s)
{
    tare_sampled_time time = {0};

    tare_stack_sampler_take(&time, sampler, 0, INFINITY);
    tare_call_tree *tree = tare_stack_sampler_lock(sampler);
    profile->tree = *tree;
    *tree = (tare_call_tree){0};
    tare_stack_sampler_unlock(sampler);

    double missed_s = tare_settle_weights(&time, &profile->tree, profile->cpu_s, profile->wall_s);
    profile->self_s = time.self_s;
    profile->samples = time.samples;
    profile->complete_stacks = time.complete_stacks;
    profile->processes = tare_stack_sampler_processes(sampler);
    profile->source = time.perf_samples == 0 ? "a CPU timer"
                      : time.perf_has_ended  ? "perf events and then a CPU timer"
                                             : "perf events";
    if (tare_stack_sampler_check(&profile->warnings, sampler, profile->cpu_s, missed_s) != TARE_OK)
        return tare_fail(TARE_ERR_UNAVAILABLE, "%.200s: %s", profile->name, tare_last_error());
    if (time.samples < FEW_SAMPLES)
        TARE_TRY(tare_list_printf(&profile->warnings,
                                  "It used too little CPU time for a profile. Give it more work."));
    TARE_TRY(tare_diagnose_training(profile, tare_stack_sampler_timeline(sampler), began_s));
    return tare_profile_sum_up(profile);
}

tare_status tare_profiler_finish(tare_profile **out, tare_profiler *profiler, double cpu_s)
{
    TARE_REQUIRE(out);
    *out = NULL;
    TARE_REQUIRE(profiler);
    if (isnan(profiler->began_s) || !profiler->profile || profiler->owner != getpid())
        return tare_fail(TARE_ERR_ARGUMENT, "the profiler is not running in this process");

    tare_profile *profile = profiler->profile;
    profiler->profile = NULL;
    profile->wall_s = tare_now_s() - profiler->began_s;

    double collecting_s = tare_stack_sampler_stop(profiler->sampler);
    profile->cpu_s = isnan(cpu_s) ? fmax(0, cpu_time_so_far(profiler) - profiler->cpu_before_s -
                                                profiler->this_process * collecting_s)
                                  : cpu_s;

    tare_status status = fill(profile, profiler->sampler, profiler->began_s);
    if (status == TARE_OK)
        *out = profile;
    else
        tare_profile_free(profile);
    return status;
}
