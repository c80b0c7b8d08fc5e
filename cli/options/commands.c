#include "options/commands.h"

#include <string.h>

#include "arena.h"
#include "options/parameters.h"

#define AT(member) offsetof(command_settings, member)

const option_group command_options = {
    "Commands",
    (const option_spec[]){
        {"command-name", 'n', "NAME", OPTION_LIST, AT(names),
         "Name a command. Repeat it to name the next."},
        {"setup", 's', "CMD", OPTION_LIST, AT(setups),
         "Run CMD before all of a command's runs. Give this and the next three once, or once for "
         "each command."},
        {"prepare", 'p', "CMD", OPTION_LIST, AT(prepares), "Run CMD before each run."},
        {"conclude", 'C', "CMD", OPTION_LIST, AT(concludes), "Run CMD after each run."},
        {"cleanup", 'c', "CMD", OPTION_LIST, AT(cleanups),
         "Run CMD after all of a command's runs, even after a failure or Ctrl-C."},
        {"parameter-list", 'L', "NAME VALUES", OPTION_LIST, AT(parameter_lists),
         "Repeat the commands with {NAME} replaced by each of the comma-separated VALUES. Several "
         "parameters give every combination."},
        {"parameter-scan", 'P', "NAME MIN MAX", OPTION_LIST, AT(parameter_scans),
         "Repeat the commands with {NAME} going from MIN to MAX."},
        {"parameter-step-size", 'D', "STEP", OPTION_TEXT, AT(parameter_step),
         "The step of a scan. Default 1."},
        {"shell", 'S', "SHELL", OPTION_TEXT, AT(shell),
         "Run commands with SHELL -c, or with no shell for 'none'. By default /bin/sh is used only "
         "for a line with shell syntax."},
        {"no-shell", 'N', NULL, OPTION_FLAG, AT(no_shell), "The same as --shell none."},
        {"input", 0, "FILE", OPTION_TEXT, AT(input), "Give FILE to each run as standard input."},
        {"output", 0, "WHERE", OPTION_LIST, AT(outputs),
         "Send the commands' output to null, pipe, inherit or a file such as ./out. Default null. "
         "Give it once, or once for each command."},
        {"show-output", 0, NULL, OPTION_FLAG, AT(show_output),
         "The same as --output inherit. With --json, the output goes to standard error."},
        {"ignore-failure", 'i', NULL, OPTION_FLAG, AT(ignore_failure),
         "Time runs that exit with an error, too."},
        {"timeout", 0, "DURATION", OPTION_SECONDS, AT(timeout_s),
         "Fail if one run takes longer than this."},
        {"read-metric", 0, "NAME BETTER PATTERN", OPTION_LIST, AT(metrics),
         "Take a number from what each run prints, as in tps higher '([0-9.]+) tokens/s'. "
         "BETTER is higher or lower. PATTERN is an extended regular expression, and its last "
         "match counts."},
        {"metric-file", 0, "NAME FILE", OPTION_LIST, AT(metric_files),
         "Look for the metric NAME in FILE, which each run writes."},
        {0},
    },
};

/* A file needs a slash or a dot, so that a misspelt word does not become one. */
static void choose_output(tare_command *command, const verb *self, const char *where,
                          bool stdout_is_taken)
{
    if (!where || strcmp(where, "null") == 0)
        command->output = TARE_OUTPUT_DISCARD;
    else if (strcmp(where, "pipe") == 0)
        command->output = TARE_OUTPUT_PIPE;
    else if (strcmp(where, "inherit") == 0)
        command->output = stdout_is_taken ? TARE_OUTPUT_STDERR : TARE_OUTPUT_INHERIT;
    else if (strpbrk(where, "/."))
        command->output_file = where;
    else
        usage_error(self, "--output takes null, pipe, inherit or a file such as ./%s, not '%s'",
                    where, where);
}

/* Which of a repeatable option's values goes with one command. */
typedef struct slot {
    const verb *self;
    size_t index, total, line_count;
    const char *const *combination;
} slot;

static const char *pick(slot at, word_list given, const char *option)
{
    if (given.count == 0)
        return NULL;
    if (given.count != 1 && given.count != at.line_count && given.count != at.total)
        usage_error(at.self,
                    "--%s is given %zu times for %zu command%s: give it once, or once each", option,
                    given.count, at.total, at.total == 1 ? "" : "s");
    return substitute_parameters(given.words[at.index % given.count], at.combination);
}

/* Unlike a hook, one name is not for all commands: those without keep their command line. A
 * parameter that the name does not use is appended, so that the verdicts tell the commands apart.
 */
static const char *pick_name(slot at, word_list names, const char *line)
{
    size_t index = names.count > at.line_count ? at.index : at.index % at.line_count;
    const char *pattern = index < names.count ? names.words[index] : line, *unused = NULL;

    if (names.count > at.total)
        usage_error(at.self, "there are more names than commands");
    for (const char *const *pair = at.combination; *pair && names.count <= at.line_count;
         pair += 2) {
        if (!strstr(pattern, arena_printf("{%s}", pair[0])))
            unused = arena_printf("%s%s%s=%s", unused ? unused : "", unused ? ", " : "", pair[0],
                                  pair[1]);
    }

    const char *name = substitute_parameters(pattern, at.combination);
    return unused ? arena_printf("%s (%s)", name, unused) : name;
}

command_list plan_commands(const verb *self, const command_settings *settings, word_list lines,
                           bool stdout_is_taken)
{
    parameter_grid grid = parameter_grid_read(self, settings->parameter_lists,
                                              settings->parameter_scans, settings->parameter_step);
    size_t total = grid.combinations * lines.count;
    command_list list = {arena_allocate(total, sizeof(tare_command)), total};
    word_list outputs = settings->outputs;
    const char *shell =
        settings->shell && strcmp(settings->shell, "default") == 0 ? "/bin/sh" : settings->shell;
    const char *input =
        settings->input && strcmp(settings->input, "null") == 0 ? NULL : settings->input;

    /* Unless there is one for each, a later one overrides. */
    if (outputs.count > 1 && outputs.count != lines.count && outputs.count != total)
        outputs = (word_list){&outputs.words[outputs.count - 1], 1};
    for (size_t i = 0; i < total; i++) {
        slot at = {self, i, total, lines.count, parameter_grid_at(&grid, i / lines.count)};
        list.commands[i] = (tare_command){
            .size = sizeof(tare_command),
            .command = substitute_parameters(lines.words[i % lines.count], at.combination),
            .name = pick_name(at, settings->names, lines.words[i % lines.count]),
            .shell = settings->no_shell ? "none" : shell,
            .setup = pick(at, settings->setups, "setup"),
            .prepare = pick(at, settings->prepares, "prepare"),
            .conclude = pick(at, settings->concludes, "conclude"),
            .cleanup = pick(at, settings->cleanups, "cleanup"),
            .input = substitute_parameters(input, at.combination),
            .timeout_s = settings->timeout_s,
            .ignore_failure = settings->ignore_failure,
            .tags = at.combination,
        };
        choose_output(&list.commands[i], self,
                      settings->show_output ? "inherit" : pick(at, outputs, "output"),
                      stdout_is_taken);
        list.shows_output |= list.commands[i].output >= TARE_OUTPUT_INHERIT;
    }
    return list;
}
