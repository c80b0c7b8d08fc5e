/* tare watch */
#include <errno.h>
#include <string.h>

#include "arena.h"
#include "options/sampling.h"
#include "verbs/observe/job.h"
#include "verbs/observe/watch_loop.h"

typedef struct watch_settings {
    long pid;
    double interval_s, max_time_s;
    const char *name;
    bool quiet;
    word_list rules, metrics, commands;
    const char *log_path, *prometheus_path;
} watch_settings;

#define AT(member) offsetof(watch_settings, member)

static const option_group watch_options = {
    "Watching",
    (const option_spec[]){
        {"pid", 'p', "PID", OPTION_POSITIVE, AT(pid),
         "Watch a running process and its descendants, until they end or until Ctrl-C."},
        {"max-time", 't', "DURATION", OPTION_SECONDS, AT(max_time_s),
         "With --pid, stop watching after this long."},
        {"interval", 'i', "DURATION", OPTION_SECONDS, AT(interval_s),
         "Sample this often. The default is 100ms."},
        {"name", 'n', "NAME", OPTION_TEXT, AT(name), "Call the job NAME in the results."},
        {"quiet", 'q', NULL, OPTION_FLAG, AT(quiet), "Show only alerts while it runs."},
        {0},
    },
};

static const option_group alert_options = {
    "Alerts",
    (const option_spec[]){
        {"alert", 'a', "RULE", OPTION_LIST, AT(rules),
         "As in 'memory > 8GiB for 10s', 'throughput < 100 as error' or 'loss silent for 5min'. "
         "May be repeated. 'memory full within 1h' is always set."},
        {"metric", 'm', "NAME[:UNIT]", OPTION_LIST, AT(metrics),
         "Declare a metric that the command feeds in, for use in a rule. throughput, step_time "
         "and loss are declared already. May be repeated."},
        {"on-alert", 0, "COMMAND", OPTION_LIST, AT(commands),
         "Run COMMAND in a shell for each alert, which it gets as JSON on standard input and in "
         "TARE_ALERT_ variables. May be repeated."},
        {"alert-log", 0, "FILE", OPTION_OUTPUT, AT(log_path),
         "Append each alert to FILE as a line of JSON."},
        {"prometheus", 0, "FILE", OPTION_OUTPUT, AT(prometheus_path),
         "Keep the latest metrics in FILE, in Prometheus's text format."},
        {0},
    },
};

static const char *name_of(const watch_settings *settings, word_list words)
{
    return settings->name  ? settings->name
           : settings->pid ? arena_printf("pid %ld", settings->pid)
                           : job_name(words);
}

static void set_rules(tare_watch *watch, const watch_settings *settings)
{
    tare_status status = tare_watch_parse_rule(watch, "memory full");

    for (size_t i = 0; status == TARE_OK && i < settings->metrics.count; i++) {
        char *name = arena_printf("%s", settings->metrics.words[i]), *colon = strchr(name, ':');
        if (colon)
            *colon++ = '\0';
        status =
            tare_watch_define(watch, &(tare_gauge_def){sizeof(tare_gauge_def), name, colon, 0});
    }
    for (size_t i = 0; status == TARE_OK && i < settings->rules.count; i++)
        status = tare_watch_parse_rule(watch, settings->rules.words[i]);
    if (status != TARE_OK)
        usage_error(&watch_verb, "%s", tare_last_error());
}

static tare_status start(tare_watch *watch, const watch_settings *settings, const subreaper *job)
{
    tare_monitor_options options = {.size = sizeof options,
                                    .pid = job ? job->pid : (int)settings->pid,
                                    .scope = job ? TARE_SCOPE_DESCENDANTS : TARE_SCOPE_TREE,
                                    .since_launch = job != NULL,
                                    .interval_s = settings->interval_s,
                                    .gpus = true,
                                    .each_process = true};
    tare_status status = TARE_OK;

    if (settings->log_path)
        status = tare_watch_add_log(watch, settings->log_path);
    if (status == TARE_OK && settings->prometheus_path)
        status = tare_watch_add_prometheus(watch, settings->prometheus_path);
    for (size_t i = 0; status == TARE_OK && i < settings->commands.count; i++)
        status = tare_watch_add_command(watch, settings->commands.words[i]);
    return status == TARE_OK ? tare_watch_start(watch, &options) : status;
}

/* Said at the start, since a rule that cannot fire should not be relied on for a week. */
static void print_early_warnings(tare_watch *watch)
{
    char *lines, *rest;

    if (tare_watch_warnings(&lines, watch) != TARE_OK)
        return;
    for (char *line = strtok_r(lines, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
        print_warning(line);
    tare_free(lines);
}

static tare_status record(tare_run *run, tare_watch *watch, int wait_status)
{
    tare_point *point;
    tare_status status = tare_run_add_watch(&point, run, watch);

    return status == TARE_OK ? job_note_failure(point, wait_status) : status;
}

/* Returns EXIT_DONE if there is something to report. */
static int follow(job_ending *ending, watch_loop *guard, const watch_settings *settings,
                  word_list words)
{
    tare_watch *watch = guard->watch;

    if (!watch_loop_begin(guard))
        return print_error(arena_printf("cannot receive signals: %s", strerror(errno)));
    if (start(watch, settings, guard->job) != TARE_OK)
        return print_error(tare_last_error());
    if (guard->job) {
        subreaper_start(guard->job);
        tare_monitor_sample(tare_watch_monitor(watch));
    }
    print_early_warnings(watch);
    watch_loop_run(guard);
    if (!guard->job)
        return EXIT_DONE;

    /* Only the ended command's own counters show children that lived between two samples. */
    tare_monitor_sample(tare_watch_monitor(watch));

    int result = job_read_ending(ending, guard->job, words);
    if (result != EXIT_DONE)
        return result;
    return exit_for(tare_monitor_add_final_usage(tare_watch_monitor(watch), &ending->usage));
}

static word_list read_usage(watch_settings *settings, output_settings *output,
                            save_settings *saving, int argc, char **argv)
{
    word_list words =
        parse_options(&watch_verb, (void *[]){settings, settings, output, saving}, argc, argv);

    if ((words.count == 0) == (settings->pid == 0))
        usage_error(&watch_verb, "give either a command after --, or --pid");
    if (settings->max_time_s > 0 && !settings->pid)
        usage_error(&watch_verb, "--max-time needs --pid. To limit a command, use timeout(1)");
    return words;
}

static int watch_main(int argc, char **argv)
{
    watch_settings settings = {0};
    output_settings output = {0};
    save_settings saving = {0};
    word_list words = read_usage(&settings, &output, &saving, argc, argv);
    tare_watch_options options = {sizeof options, name_of(&settings, words), .inbox = true};
    watch_loop guard = {.max_time_s = settings.max_time_s, .quiet = settings.quiet};
    job_ending ending = {0};
    subreaper job = {0};
    tare_run *run = NULL;

    if (tare_watch_open(&guard.watch, &options) != TARE_OK)
        return print_error(tare_last_error());
    set_rules(guard.watch, &settings);
    int result = begin_measurement(&output, &saving);
    /* Now, since the commit may change while a long job runs. */
    if (result == EXIT_DONE &&
        (tare_run_new(&run) != TARE_OK || tare_run_record_environment(run) != TARE_OK))
        result = print_error(tare_last_error());
    if (result == EXIT_DONE && words.count > 0) {
        guard.job = &job;
        if (!subreaper_open(&job, job_words(words), NULL, output.json))
            result = print_error(arena_printf("cannot start a process: %s", strerror(errno)));
    }
    if (result == EXIT_DONE)
        result = follow(&ending, &guard, &settings, words);
    if (result == EXIT_DONE) {
        if (tare_watch_stop(guard.watch) != TARE_OK)
            tare_run_add_warning(run, tare_last_error());
        result =
            finish_measurement(run, record(run, guard.watch, ending.wait_status), &output, &saving);
        result = ending.wait_status ? job_exit_status(ending.wait_status) : result;
    }
    tare_watch_close(guard.watch);
    subreaper_close(&job);
    tare_run_free(run);
    return result;
}

const verb watch_verb = {
    .name = "watch",
    .operands = "-- COMMAND [ARGUMENT...]",
    .summary = "Watch a job's memory, CPU and GPUs, and raise alerts",
    .description =
        "Runs COMMAND once, and samples it and all that it starts. It shows a live view and any "
        "alerts on standard error, and then a summary. The command can feed in metrics by writing "
        "lines such as 'throughput 120' to the file that $TARE_METRICS names. Signals are passed "
        "on, and the exit status is the command's. With --json, the command's output goes to "
        "standard error.",
    .example = "tare watch --alert 'memory > 8GiB for 10s' -- python train.py",
    .groups = {&watch_options, &alert_options, &output_options, &save_options},
    .main = watch_main,
};
