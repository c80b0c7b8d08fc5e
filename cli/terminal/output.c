#include "terminal/output.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "arena.h"

#define AT(member) offsetof(output_settings, member)

const option_group output_options = {
    "Output",
    (const option_spec[]){
        {"json", 0, NULL, OPTION_FLAG, AT(json),
         "Print the Run as JSON, and nothing else, on standard output."},
        {"export-json", 'o', "FILE", OPTION_EXPORT, AT(export_path), "Also write the Run to FILE."},
        HTML_OPTION(AT(html_path)),
        {0},
    },
};

const option_group findings_options = {
    "Findings",
    (const option_spec[]){
        {"markdown", 0, NULL, OPTION_FLAG, AT(markdown), "Print Markdown, for a pull request."},
        {"all", 0, NULL, OPTION_FLAG, AT(all), "List unchanged results too, however many."},
        {"export-markdown", 0, "FILE", OPTION_EXPORT, AT(summary_path),
         "Also write the Markdown to FILE."},
        {"export-junit", 0, "FILE", OPTION_EXPORT, AT(junit_path), "Also write JUnit XML to FILE."},
        {0},
    },
};

terminal_style output_style;
static FILE *exported_output; /* once an export has taken standard output */

bool is_smart_terminal(FILE *stream)
{
    const char *terminal = getenv("TERM");

    return isatty(fileno(stream)) && !(terminal && strcmp(terminal, "dumb") == 0);
}

bool wants_color(FILE *stream)
{
    const char *no_color = getenv("NO_COLOR");

    if (output_style != STYLE_AUTO)
        return output_style == STYLE_FULL || output_style == STYLE_COLOR;
    return is_smart_terminal(stream) && !(no_color && *no_color);
}

static char *keep(tare_status status, char *text)
{
    if (status != TARE_OK)
        exit(print_error(tare_last_error()));

    char *kept = arena_printf("%s", text);
    tare_free(text);
    return kept;
}

const char *shown(const char *text)
{
    char *escaped;
    tare_status status = tare_escape_for_terminal(&escaped, text);
    char *line = keep(status, escaped);

    for (char *gap = line; (gap = strpbrk(gap, "\n\t"));)
        *gap = ' ';
    return line;
}

const char *path_for_rank(const char *path)
{
    char *own;
    tare_status status = tare_path_for_rank(&own, path);

    return keep(status, own);
}

static bool is_standard_output(const char *path)
{
    return path && strcmp(path, "-") == 0;
}

const char *plan_export(const char *path)
{
    if (!is_standard_output(path))
        return path_for_rank(path);
    if (!exported_output) {
        exported_output = fdopen(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), "w");
        if (!exported_output || dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
            exit(print_error("cannot write to standard output"));
    }
    return path;
}

const char *as_json(const char *text)
{
    char *json;
    tare_status status = tare_text_to_json(&json, text);

    return keep(status, json);
}

void print_notice(const char *heading, const char *color, const char *message)
{
    char *escaped;

    fflush(stdout);
    if (wants_color(stderr))
        fprintf(stderr, "\033[%sm%s:\033[0m ", color, heading);
    else
        fprintf(stderr, "%s: ", heading);
    fprintf(stderr, "%s\n",
            tare_escape_for_terminal(&escaped, message) == TARE_OK ? escaped : "out of memory");
    fflush(stderr);
    tare_free(escaped);
}

int print_error(const char *message)
{
    print_notice("tare: error", "1;31", message);
    return EXIT_ERROR;
}

int exit_for(tare_status status)
{
    return status == TARE_OK ? EXIT_DONE : print_error(tare_last_error());
}

void print_warning(const char *message)
{
    print_notice("warning", "33", message);
}

void print_warnings(const tare_run *run)
{
    for (size_t i = 0; tare_run_warning_at(run, i); i++)
        print_warning(tare_run_warning_at(run, i));
    for (size_t i = 0; i < tare_run_point_count(run); i++) {
        const tare_point *point = tare_run_point_at(run, i);
        const char *name = tare_point_get_info(point)->name, *warning;
        for (size_t k = 0; (warning = tare_point_warning_at(point, k)); k++)
            print_warning(arena_printf("%.200s: %s", name, warning));
    }
}

int check_writable(const char *path)
{
    if (!path || is_standard_output(path) || access(path, W_OK) == 0 ||
        (errno == ENOENT && access(dirname(arena_printf("%s", path)), W_OK) == 0))
        return EXIT_DONE;
    return print_error(arena_printf("%s: cannot write: %s", path, strerror(errno)));
}

int check_export(const output_settings *settings)
{
    if (settings->json && settings->markdown)
        return print_error("choose --json or --markdown, and export the other");
    if ((settings->json || settings->markdown) && exported_output)
        return print_error("standard output cannot take an export too: name a file for that");
    for (size_t i = 0; i < HYPERFINE_EXPORTS; i++) {
        if (check_writable(settings->hyperfine_paths[i]) != EXIT_DONE)
            return EXIT_ERROR;
    }
    return check_writable(settings->export_path) | check_writable(settings->html_path) |
           check_writable(settings->summary_path) | check_writable(settings->junit_path);
}

int deliver(tare_status status, char *const *text, const char *path)
{
    if (status != TARE_OK)
        return print_error(tare_last_error());

    int result = EXIT_DONE;
    if (!path)
        fputs(*text, stdout);
    else if (!is_standard_output(path))
        result = exit_for(tare_text_save(*text, path));
    else if (fputs(*text, exported_output) < 0 || fflush(exported_output) != 0)
        result = print_error(arena_printf("%s: cannot write: %s", path, strerror(errno)));
    tare_free(*text);
    return result;
}

tare_report_options markdown_options(const output_settings *settings)
{
    return (tare_report_options){.size = sizeof(tare_report_options),
                                 .markdown = true,
                                 .everything = settings->all,
                                 .time_unit = settings->time_unit};
}

static tare_status to_json(char **out, const tare_run *run, const output_settings *settings)
{
    return settings->profile ? tare_profile_to_json(out, settings->profile, run)
                             : tare_run_to_json(out, run);
}

static tare_status to_text(char **out, const tare_run *run, const output_settings *settings,
                           const tare_report_options *options)
{
    return settings->profile ? tare_report_profile(out, settings->profile, options)
                             : tare_report_text(out, run, options);
}

int export_run(const tare_run *run, const output_settings *settings)
{
    tare_report_options page = markdown_options(settings);
    tare_html_options html = {.size = sizeof html, .profile = settings->profile};
    int result = EXIT_DONE;
    char *text;

    if (settings->export_path)
        result = deliver(to_json(&text, run, settings), &text, settings->export_path);
    if (settings->html_path)
        result |= deliver(tare_report_html(&text, run, &html), &text, settings->html_path);
    if (settings->summary_path)
        result |= deliver(tare_report_text(&text, run, &page), &text, settings->summary_path);
    if (settings->junit_path)
        result |= deliver(tare_report_junit(&text, run), &text, settings->junit_path);
    for (size_t i = 0; i < HYPERFINE_EXPORTS; i++) {
        tare_hyperfine_options form = {sizeof form, (tare_hyperfine_export)i,
                                       settings->sorts_by_time, .time_unit = settings->time_unit};
        if (settings->hyperfine_paths[i])
            result |= deliver(tare_run_to_hyperfine(&text, run, &form), &text,
                              settings->hyperfine_paths[i]);
    }
    return result;
}

int print_run(const tare_run *run, const output_settings *settings, bool with_environment)
{
    tare_report_options page = markdown_options(settings);
    tare_report_options screen = {.size = sizeof screen,
                                  .color = wants_color(stdout),
                                  .environment = with_environment,
                                  .omit_warnings = true,
                                  .time_unit = settings->time_unit,
                                  .everything = settings->all};
    char *text;

    /* First, so that the files are written even if the reader of our output has gone. */
    int result = export_run(run, settings);
    if (output_style != STYLE_NONE || settings->json || settings->markdown)
        result |= deliver(settings->json
                              ? to_json(&text, run, settings)
                              : to_text(&text, run, settings, settings->markdown ? &page : &screen),
                          &text, NULL);
    print_warnings(run);
    return result;
}

int gate_status(const tare_run *run)
{
    tare_gate gate = tare_run_gate(run);

    return gate == TARE_GATE_PASSED   ? EXIT_DONE
           : gate == TARE_GATE_FAILED ? EXIT_GATE_FAILED
                                      : EXIT_UNDECIDED;
}

int finish_output(int status)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    return print_error("cannot write to standard output");
}
