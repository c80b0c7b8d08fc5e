/* The options that say how to run commands, shared by the verbs that do. */
#ifndef CLI_OPTIONS_COMMANDS_H
#define CLI_OPTIONS_COMMANDS_H

#include "options/verb.h"

typedef struct command_settings {
    word_list names, setups, prepares, concludes, cleanups;
    word_list parameter_lists, parameter_scans;
    word_list metrics, metric_files, outputs;
    const char *parameter_step, *shell, *input;
    bool no_shell, ignore_failure, show_output;
    double timeout_s;
} command_settings;

extern const option_group command_options;

#define TOGETHER_OPTION(offset)                                                              \
    {                                                                                        \
        "together", 0, NULL, OPTION_FLAG, offset,                                            \
            "Run the commands at the same time, in short slices, so that a busy machine's "  \
            "noise falls on all alike. They must not share an output file, a port or a GPU." \
    }

typedef struct command_list {
    tare_command *commands;
    size_t count;
    bool shows_output;
} command_list;

/* One command for each line and combination of parameters. Exits for bad usage. */
command_list plan_commands(const verb *self, const command_settings *settings, word_list lines,
                           bool stdout_is_taken);

#endif
