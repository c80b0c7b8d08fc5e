/* hyperfine's options for its exports and its display. */
#ifndef CLI_OPTIONS_HYPERFINE_H
#define CLI_OPTIONS_HYPERFINE_H

#include "options/commands.h"
#include "terminal/output.h"

typedef struct hyperfine_settings {
    const char *time_unit, *sort, *style, *reference, *reference_name;
    const char *paths[HYPERFINE_EXPORTS]; /* by tare_hyperfine_export */
} hyperfine_settings;

/* The second is for a verb that has no --export-markdown of its own, and fills the same settings.
 */
extern const option_group hyperfine_options, hyperfine_table_options;

/* Sets the style, and the exports in `output`. Exits for bad usage. */
void plan_hyperfine(output_settings *output, const verb *self, const hyperfine_settings *settings);

/* As plan_commands, with any reference first. */
command_list plan_with_reference(const verb *self, const hyperfine_settings *settings,
                                 command_settings commands, word_list lines, bool stdout_is_taken);

/* Prints the relative times, if an option asked about them. Returns the exit status. */
int print_relative_times(const tare_run *run, const hyperfine_settings *settings,
                         const output_settings *output);

#endif
