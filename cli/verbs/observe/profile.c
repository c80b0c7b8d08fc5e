/* tare profile */
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>

#include "arena.h"
#include "options/sampling.h"
#include "verbs/observe/job.h"

typedef struct profile_settings {
    const char *name, *folded_path, *speedscope_path;
    long rate_hz;
    bool reads_traces, timer_only, all, markdown;
} profile_settings;

#define AT(member) offsetof(profile_settings, member)

static const option_group profile_options = {
    "Profile",
    (const option_spec[]){
        {"name", 'n', "NAME", OPTION_TEXT, AT(name), "Call the profile NAME in the results."},
        {"trace", 0, NULL, OPTION_FLAG, AT(reads_traces),
         "Read a FILE that torch.profiler wrote, in place of a command. Two are compared."},
        {"rate", 0, "HZ", OPTION_POSITIVE, AT(rate_hz),
         "Take this many samples in a second of CPU time, where perf events are allowed. Default "
         "1000, until a training loop begins. Otherwise the kernel's tick decides."},
        {"timer", 0, NULL, OPTION_FLAG, AT(timer_only),
         "Do not try perf events. That costs less, and gives fewer samples."},
        {"all", 0, NULL, OPTION_FLAG, AT(all), "List every function, with its whole name."},
        {"markdown", 0, NULL, OPTION_FLAG, AT(markdown),
         "Print Markdown, and nothing else, on standard output."},
        {"folded", 0, "FILE", OPTION_EXPORT, AT(folded_path),
         "Write folded stacks to FILE, as flamegraph.pl reads them."},
        {"speedscope", 0, "FILE", OPTION_EXPORT, AT(speedscope_path),
         "Write a FILE that speedscope opens."},
        {0},
    },
};

static void await_job(const subreaper *job, int signals)
{
    struct pollfd sources[] = {{signals, POLLIN, 0}, {job->channel, POLLIN, 0}};

    subreaper_start(job);
    while (poll(sources, 2, -1) < 0 || !sources[1].revents) {
        if (sources[0].revents && job_pass_signal(signals, job) == SIGTSTP)
            job_suspend(job);
    }
}

/* Returns EXIT_DONE if there is a profile. */
static int sample(tare_profile **out, job_ending *ending, tare_profiler *profiler, word_list words,
                  bool to_stderr)
{
    subreaper job = {0};
    int signals = -1, result;

    if (!subreaper_open(&job, job_words(words), tare_profiler_environment(profiler), to_stderr) ||
        (signals = job_signals_open()) < 0)
        result = print_error(arena_printf("cannot start a process: %s", strerror(errno)));
    else
        result = exit_for(tare_profiler_start(profiler));
    if (result == EXIT_DONE) {
        await_job(&job, signals);
        result = job_read_ending(ending, &job, words);
    }
    if (result == EXIT_DONE)
        result = exit_for(tare_profiler_finish(out, profiler, ending->usage.cpu_s));
    subreaper_close(&job);
    return result;
}

static int report(tare_run *run, int wait_status, const profile_settings *settings,
                  const output_settings *output, const save_settings *saving)
{
    tare_status status = tare_run_add_profile(run, output->profile);
    tare_point *whole = tare_run_point_at(run, 0);
    int result = EXIT_DONE;
    char *text;

    if (settings->folded_path)
        result |=
            deliver(tare_profile_to_folded(&text, output->profile), &text, settings->folded_path);
    if (settings->speedscope_path)
        result |= deliver(tare_profile_to_speedscope(&text, output->profile), &text,
                          settings->speedscope_path);
    if (status == TARE_OK)
        status = job_note_failure(whole, wait_status);
    if (status == TARE_OK && wait_status != 0)
        status =
            tare_run_add_warning(run, arena_printf("The profile is of a command that failed: %s.",
                                                   tare_point_get_info(whole)->reason));
    result |= finish_measurement(run, status, output, saving);
    return wait_status ? job_exit_status(wait_status) : result;
}

static int profile_command(word_list words, const profile_settings *settings,
                           output_settings *output, const save_settings *saving)
{
    tare_profiler_options options = {
        sizeof options, settings->name ? settings->name : job_name(words),
        (double)settings->rate_hz, settings->timer_only, .program = job_words(words)[0]};
    tare_profiler *profiler = NULL;
    tare_profile *profile = NULL;
    tare_run *run = NULL;
    job_ending ending = {0};
    int result = EXIT_DONE;

    /* Now, since the commit may change while a long job runs. */
    if (tare_run_new(&run) != TARE_OK || tare_run_record_environment(run) != TARE_OK ||
        tare_profiler_open(&profiler, &options) != TARE_OK)
        result = print_error(tare_last_error());
    if (result == EXIT_DONE)
        result = sample(&profile, &ending, profiler, words, output->json || output->markdown);
    output->profile = profile;
    if (result == EXIT_DONE)
        result = report(run, ending.wait_status, settings, output, saving);
    tare_profiler_close(profiler);
    tare_profile_free(profile);
    tare_run_free(run);
    return result;
}

static int profile_traces(word_list paths, const profile_settings *settings,
                          output_settings *output, const save_settings *saving)
{
    tare_profile *profiles[2] = {NULL, NULL};
    tare_run *run = NULL;
    tare_status status = TARE_OK;

    for (size_t i = 0; status == TARE_OK && i < paths.count; i++)
        status = tare_profile_read_trace(&profiles[i], paths.words[i],
                                         i + 1 == paths.count ? settings->name : NULL);
    if (status == TARE_OK)
        status =
            profiles[1] ? tare_compare_traces(&run, profiles[0], profiles[1]) : tare_run_new(&run);
    output->profile = profiles[1] ? NULL : profiles[0];

    int result = status != TARE_OK ? exit_for(status)
                 : profiles[1]     ? finish_measurement(run, status, output, saving)
                                   : report(run, 0, settings, output, saving);
    tare_profile_free(profiles[0]);
    tare_profile_free(profiles[1]);
    tare_run_free(run);
    return result;
}

static void check_usage(word_list words, const profile_settings *settings)
{
    if (!settings->reads_traces && words.count == 0)
        usage_error(&profile_verb, "give a command after --, or --trace and a file");
    if (settings->reads_traces && (words.count == 0 || words.count > 2))
        usage_error(&profile_verb, "--trace takes one file, or two to compare");
    if (settings->reads_traces && (settings->rate_hz || settings->timer_only))
        usage_error(&profile_verb, "--rate and --timer do not apply to a trace");
    if (settings->reads_traces && words.count == 2 &&
        (settings->folded_path || settings->speedscope_path))
        usage_error(&profile_verb, "--folded and --speedscope take one trace");
}

static int profile_main(int argc, char **argv)
{
    profile_settings settings = {0};
    output_settings output = {0};
    save_settings saving = {0};
    word_list words =
        parse_options(&profile_verb, (void *[]){&settings, &output, &saving}, argc, argv);

    check_usage(words, &settings);
    output.all = settings.all;
    output.markdown = settings.markdown;
    int result = check_writable(settings.folded_path) | check_writable(settings.speedscope_path) |
                 begin_measurement(&output, &saving);
    if (result != EXIT_DONE)
        return result;
    return (settings.reads_traces ? profile_traces : profile_command)(words, &settings, &output,
                                                                      &saving);
}

const verb profile_verb = {
    .name = "profile",
    .operands = "-- COMMAND [ARGUMENT...] | --trace FILE [FILE]",
    .summary = "Find out where a program spends its time",
    .description =
        "Runs COMMAND once, samples its stacks and those of all that it starts, and "
        "lists the CPU time of each function: native, Python and "
        "PyTorch's operators. Of a training loop it also gives the steps a second, the phases and "
        "what holds it back. It needs no root, no perf and no rebuild. --html draws a "
        "flame graph. Signals are passed on, so Ctrl-C gives "
        "the profile so far, and the exit status is the command's. With --json, the "
        "command's output goes to standard error.",
    .example = "tare profile --html profile.html -- python train.py",
    .groups = {&profile_options, &output_options, &save_options},
    .main = profile_main,
};
