#include "output.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "arena.h"

const option_group output_options = {
    "Output",
    (const option_spec[]){
        {"json", 0, NULL, OPTION_FLAG, offsetof(output_settings, json),
         "Print the Run as JSON, and nothing else, on standard output."},
        {"export-json", 'o', "FILE", OPTION_TEXT, offsetof(output_settings, export_path),
         "Also write the Run to FILE."},
        {0},
    },
};

bool is_smart_terminal(FILE *stream)
{
    const char *terminal = getenv("TERM");

    return isatty(fileno(stream)) && !(terminal && strcmp(terminal, "dumb") == 0);
}

bool wants_color(FILE *stream)
{
    const char *no_color = getenv("NO_COLOR");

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

const char *as_json(const char *text)
{
    char *json;
    tare_status status = tare_text_to_json(&json, text);

    return keep(status, json);
}

static void print_notice(const char *heading, const char *color, const char *message)
{
    char *escaped;

    fflush(stdout);
    if (wants_color(stderr))
        fprintf(stderr, "\033[%sm%s:\033[0m ", color, heading);
    else
        fprintf(stderr, "%s: ", heading);
    fprintf(stderr, "%s\n",
            tare_escape_for_terminal(&escaped, message) == TARE_OK ? escaped : "out of memory");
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

int check_export(const output_settings *settings)
{
    const char *path = settings->export_path;

    if (!path || access(path, W_OK) == 0 ||
        (errno == ENOENT && access(dirname(arena_printf("%s", path)), W_OK) == 0))
        return EXIT_DONE;
    return print_error(arena_printf("%s: cannot write: %s", path, strerror(errno)));
}

int print_run(const tare_run *run, const output_settings *settings, bool with_environment)
{
    tare_report_options view = {.size = sizeof view,
                                .color = wants_color(stdout),
                                .environment = with_environment,
                                .omit_warnings = true};
    int status = EXIT_DONE;
    char *text;

    /* First, so that the file is written even if the reader of our output has gone. */
    if (settings->export_path && tare_run_save(run, settings->export_path) != TARE_OK)
        status = print_error(tare_last_error());
    if ((settings->json ? tare_run_to_json(&text, run) : tare_report_text(&text, run, &view)) !=
        TARE_OK)
        return print_error(tare_last_error());
    fputs(text, stdout);
    tare_free(text);
    print_warnings(run);
    return status;
}

int finish_output(int status)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    return print_error("cannot write to standard output");
}
