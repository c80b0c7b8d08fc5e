/* Results go to standard output; warnings and errors to standard error. */
#ifndef CLI_TERMINAL_OUTPUT_H
#define CLI_TERMINAL_OUTPUT_H

#include <stdio.h>

#include "options/verb.h"

enum {
    HYPERFINE_EXPORTS = TARE_HYPERFINE_SUMMARY
};

typedef struct output_settings {
    bool json;
    const char *export_path, *html_path;
    bool all, markdown;
    const char *summary_path, *junit_path;
    const char *hyperfine_paths[HYPERFINE_EXPORTS], *time_unit;
    bool sorts_by_time;
    const tare_profile *profile; /* that the Run is of, or NULL */
} output_settings;

/* Both fill one output_settings. The second is for verbs that give a table of findings. */
extern const option_group output_options, findings_options;

/* For the verbs that do not output a Run. */
#define HTML_OPTION(offset)                                                                \
    {                                                                                      \
        "html", 0, "FILE", OPTION_EXPORT, offset, "Also write a page with charts to FILE." \
    }

typedef enum terminal_style {
    STYLE_AUTO, /* colours and a progress bar, on a terminal */
    STYLE_FULL,
    STYLE_COLOR,
    STYLE_NO_COLOR,
    STYLE_BASIC,
    STYLE_NONE /* not even the report */
} terminal_style;

extern terminal_style output_style;

bool is_smart_terminal(FILE *stream);
bool wants_color(FILE *stream);

/* Users' text, made safe for one line of a terminal, or as a JSON value. Both live in the arena. */
const char *shown(const char *text);
const char *as_json(const char *text);

/* As tare_path_for_rank, in the arena. */
const char *path_for_rank(const char *path);

/* The same for an export. For -, it keeps standard output for that, and sends all else that would
 * go there to standard error. */
const char *plan_export(const char *path);

/* A line on standard error. `color` is an ANSI style for the heading. */
void print_notice(const char *heading, const char *color, const char *message);
/* Returns EXIT_ERROR. */
int print_error(const char *message);
/* EXIT_DONE, or else EXIT_ERROR after printing the library's message. */
int exit_for(tare_status status);
void print_warning(const char *message);
/* Those of the Run and of its Points. */
void print_warnings(const tare_run *run);

/* Fails before a long measurement does, if the export could not be written. */
int check_export(const output_settings *settings);
/* The same for one path, or NULL. */
int check_writable(const char *path);

/* Writes and releases the text that `status` came with. A NULL path is the report on standard
 * output. */
int deliver(tare_status status, char *const *text, const char *path);

tare_report_options markdown_options(const output_settings *settings);

/* The first writes the files that were asked for, and the second prints too. Each gives EXIT_DONE
 * or EXIT_ERROR. */
int export_run(const tare_run *run, const output_settings *settings);
int print_run(const tare_run *run, const output_settings *settings, bool with_environment);

/* The exit status for a Run of findings. */
int gate_status(const tare_run *run);

/* Returns `status`, or EXIT_ERROR if standard output could not be written. */
int finish_output(int status);

#endif
