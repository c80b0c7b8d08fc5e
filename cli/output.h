/* Results go to standard output; warnings and errors to standard error. */
#ifndef CLI_OUTPUT_H
#define CLI_OUTPUT_H

#include <stdio.h>

#include "verb.h"

typedef struct output_settings {
    bool json;
    const char *export_path;
} output_settings;

extern const option_group output_options;

bool is_smart_terminal(FILE *stream);
bool wants_color(FILE *stream);

/* Users' text, made safe for one line of a terminal, or as a JSON value. Both live in the arena. */
const char *shown(const char *text);
const char *as_json(const char *text);

/* Returns EXIT_ERROR. */
int print_error(const char *message);
/* EXIT_DONE, or else EXIT_ERROR after printing the library's message. */
int exit_for(tare_status status);
void print_warning(const char *message);
/* Those of the Run and of its Points. */
void print_warnings(const tare_run *run);

/* Fails before a long measurement does, if the export could not be written. */
int check_export(const output_settings *settings);

/* Prints the Run and exports it. Returns EXIT_DONE or EXIT_ERROR. */
int print_run(const tare_run *run, const output_settings *settings, bool with_environment);

/* Returns `status`, or EXIT_ERROR if standard output could not be written. */
int finish_output(int status);

#endif
