/* tare ci */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "arena.h"
#include "options/checkouts.h"
#include "options/sampling.h"
#include "terminal/progress.h"

typedef struct ci_settings {
    const char *config, *base, *keep_in, *folder;
    bool show_output, explain;
} ci_settings;

#define AT(member) offsetof(ci_settings, member)

static const option_group ci_options = {
    "Gate",
    (const option_spec[]){
        {"config", 0, "FILE", OPTION_TEXT, AT(config), "Read FILE instead of tare.json."},
        {"base", 0, "REVISION", OPTION_TEXT, AT(base),
         "Compare with the merge base with REVISION, whatever the CI service says."},
        KEEP_BUILDS_OPTION(AT(keep_in)),
        EXPLAIN_OPTION(AT(explain)),
        {"reports", 0, "FOLDER", OPTION_TEXT, AT(folder),
         "Write summary.md, junit.xml and run.json to FOLDER. Default tare-reports."},
        {"show-output", 0, NULL, OPTION_FLAG, AT(show_output),
         "Pass what the builds and the benchmarks print to standard error."},
        {0},
    },
};

static int write_text(const char *path, const char *mode, const char *text)
{
    FILE *file = fopen(path, mode);
    bool written = file && fputs(text, file) >= 0;

    if (file)
        written &= fclose(file) == 0;
    return written ? EXIT_DONE
                   : print_error(arena_printf("%s: cannot write: %s", path, strerror(errno)));
}

/* An earlier run's reports must not pass for this one's, if this one is killed. */
static int plan_reports(output_settings *output, const char *folder)
{
    static const char *const names[] = {"summary.md", "junit.xml", "run.json"};
    const char **paths[] = {&output->summary_path, &output->junit_path, &output->export_path};
    bool is_new = mkdir(folder, ACCESSPERMS) == 0;

    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        const char *usual = arena_printf("%s/%s", folder, names[i]);
        remove(usual);
        *paths[i] = *paths[i] ? *paths[i] : usual;
    }
    return is_new ? write_text(arena_printf("%s/.gitignore", folder), "we", "*\n") : EXIT_DONE;
}

static int add_job_summary(const tare_run *run, const output_settings *output)
{
    tare_report_options options = markdown_options(output);
    const char *path = getenv("GITHUB_STEP_SUMMARY");
    char *text;
    if (!path || !*path)
        return EXIT_DONE;
    if (tare_report_text(&text, run, &options) != TARE_OK)
        return print_error(tare_last_error());

    int result = write_text(path, "ae", text);
    tare_free(text);
    return result;
}

static int report_failure(const tare_run *run, const output_settings *output)
{
    const char *error = arena_printf("%s", tare_last_error());

    progress_erase();
    if (output->json || output->markdown || tare_run_point_count(run) > 0)
        print_run(run, output, false);
    else
        export_run(run, output);
    return stop_signal() ? EXIT_SIGNAL_BASE + stop_signal() : print_error(error);
}

static int ci_main(int argc, char **argv)
{
    ci_settings own = {.folder = "tare-reports"};
    sampling_settings sampling = SAMPLING_SETTINGS_INIT;
    output_settings output = {0};
    save_settings saving = {0};
    if (parse_options(&ci_verb, (void *[]){&own, &sampling, &output, &output, &saving}, argc, argv)
            .count > 0)
        usage_error(&ci_verb, "what to run goes in tare.json");

    tare_measure_options measuring = plan_sampling(&ci_verb, &sampling);
    tare_ci_options options = {sizeof options, own.config,      own.base,
                               own.keep_in,    own.show_output, &measuring};
    tare_run *run;
    if (plan_reports(&output, own.folder) != EXIT_DONE ||
        begin_measurement(&output, &saving) != EXIT_DONE ||
        exit_for(tare_run_new(&run)) != EXIT_DONE)
        return EXIT_ERROR;

    measuring.explain = own.explain;
    measuring.progress = progress_begin(!own.show_output);
    int result = tare_ci(run, &options) == TARE_OK
                     ? finish_measurement(run, TARE_OK, &output, &saving)
                     : report_failure(run, &output);
    int summary_result = add_job_summary(run, &output);
    result = result != EXIT_DONE           ? result
             : summary_result != EXIT_DONE ? summary_result
                                           : gate_status(run);
    tare_run_free(run);
    return result;
}

const verb ci_verb = {
    .name = "ci",
    .operands = "",
    .summary = "Gate a pull request, as tare.json says",
    .description = "Builds the working copy and its base, and compares the suites that tare.json "
                   "names, in pairs. It finds the base under GitHub Actions, GitLab CI or plain "
                   "git. It writes Markdown, JUnit and the job summary, also when it cannot "
                   "decide. The exit status is that of 'tare check'.",
    .example = "tare ci --base origin/main --keep-builds ~/.cache/tare",
    .groups = {&ci_options, &sampling_options, &output_options, &findings_options, &save_options},
    .main = ci_main,
};
