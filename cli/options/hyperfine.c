#include "options/hyperfine.h"

#include <string.h>

#include "arena.h"

#define AT(member) offsetof(hyperfine_settings, member)

const option_group hyperfine_options = {
    "As in hyperfine",
    (const option_spec[]){
        {"reference", 0, "CMD", OPTION_TEXT, AT(reference),
         "Run CMD first, without parameters, and relate the others to it."},
        {"reference-name", 0, "NAME", OPTION_TEXT, AT(reference_name), "Name that command."},
        {"time-unit", 'u', "UNIT", OPTION_TEXT, AT(time_unit),
         "Show times in second, millisecond or microsecond. CSV and JSON are always in seconds."},
        {"sort", 0, "ORDER", OPTION_TEXT, AT(sort),
         "Order the relative times and the exported tables by command or mean-time. Default auto."},
        {"style", 0, "STYLE", OPTION_TEXT, AT(style),
         "Use colours and a progress bar (full), one of them (color, nocolor) or neither (basic), "
         "or print no report (none). Default auto."},
        {"export-hyperfine-json", 0, "FILE", OPTION_EXPORT, AT(paths[TARE_HYPERFINE_JSON]),
         "Write what hyperfine's --export-json does."},
        {"export-csv", 0, "FILE", OPTION_EXPORT, AT(paths[TARE_HYPERFINE_CSV]),
         "Write hyperfine's CSV."},
        {"export-asciidoc", 0, "FILE", OPTION_EXPORT, AT(paths[TARE_HYPERFINE_ASCIIDOC]),
         "Write its table in AsciiDoc."},
        {"export-orgmode", 0, "FILE", OPTION_EXPORT, AT(paths[TARE_HYPERFINE_ORGMODE]),
         "Write its table for Org mode."},
        {0},
    },
};

const option_group hyperfine_table_options = {
    "As in hyperfine, for a table",
    (const option_spec[]){
        {"export-markdown", 0, "FILE", OPTION_EXPORT, AT(paths[TARE_HYPERFINE_MARKDOWN]),
         "Write hyperfine's table in Markdown."},
        {0},
    },
};

/* `choices` ends in NULL, and its first is the default. */
static size_t choose(const verb *self, const char *option, const char *given,
                     const char *const *choices)
{
    const char *all = "";

    for (size_t i = 0; choices[i]; i++) {
        if (!given || strcmp(given, choices[i]) == 0)
            return i;
        all = arena_printf("%s%s%s", all, !i ? "" : choices[i + 1] ? ", " : " or ", choices[i]);
    }
    usage_error(self, "--%s takes %s, not '%s'", option, all, given);
}

void plan_hyperfine(output_settings *output, const verb *self, const hyperfine_settings *settings)
{
    static const char *const units[] = {"auto", "second", "millisecond", "microsecond", NULL};
    static const char *const symbols[] = {NULL, "s", "ms", "µs"};
    static const char *const orders[] = {"auto", "command", "mean-time", NULL};
    static const char *const styles[] = {[STYLE_AUTO] = "auto",
                                         [STYLE_FULL] = "full",
                                         [STYLE_COLOR] = "color",
                                         [STYLE_NO_COLOR] = "nocolor",
                                         [STYLE_BASIC] = "basic",
                                         [STYLE_NONE] = "none",
                                         NULL};

    if (settings->reference_name && !settings->reference)
        usage_error(self, "--reference-name goes with --reference");
    output_style = (terminal_style)choose(self, "style", settings->style, styles);
    output->time_unit = symbols[choose(self, "time-unit", settings->time_unit, units)];
    output->sorts_by_time =
        strcmp(orders[choose(self, "sort", settings->sort, orders)], "mean-time") == 0;
    memcpy(output->hyperfine_paths, settings->paths, sizeof settings->paths);
}

command_list plan_with_reference(const verb *self, const hyperfine_settings *settings,
                                 command_settings commands, word_list lines, bool stdout_is_taken)
{
    if (!settings->reference)
        return plan_commands(self, &commands, lines, stdout_is_taken);

    command_settings own = commands;
    word_list *lists[][2] = {{&own.setups, &commands.setups},
                             {&own.prepares, &commands.prepares},
                             {&own.concludes, &commands.concludes},
                             {&own.cleanups, &commands.cleanups},
                             {&own.outputs, &commands.outputs}};
    own.names =
        (word_list){(const char *[]){settings->reference_name}, settings->reference_name != NULL};
    own.parameter_lists = own.parameter_scans = (word_list){0};
    own.parameter_step = NULL;
    /* Of an option that is given for each command, the first is the reference's. */
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++) {
        if (lists[i][0]->count > 1) {
            lists[i][0]->count = 1;
            *lists[i][1] = (word_list){lists[i][1]->words + 1, lists[i][1]->count - 1};
        }
    }

    command_list first = plan_commands(
        self, &own, (word_list){(const char *[]){settings->reference}, 1}, stdout_is_taken);
    command_list rest = plan_commands(self, &commands, lines, stdout_is_taken);
    command_list all = {arena_allocate(rest.count + 1, sizeof *all.commands), rest.count + 1,
                        first.shows_output || rest.shows_output};
    all.commands[0] = first.commands[0];
    memcpy(all.commands + 1, rest.commands, rest.count * sizeof *rest.commands);
    return all;
}

int print_relative_times(const tare_run *run, const hyperfine_settings *settings,
                         const output_settings *output)
{
    bool keeps_order = settings->sort && strcmp(settings->sort, "command") == 0;
    tare_hyperfine_options options = {sizeof options, TARE_HYPERFINE_SUMMARY, !keeps_order,
                                      settings->reference != NULL};
    char *text;
    if (!(settings->reference || settings->sort) || tare_run_point_count(run) < 2 || output->json ||
        output_style == STYLE_NONE)
        return EXIT_DONE;

    putchar('\n');
    return deliver(tare_run_to_hyperfine(&text, run, &options), &text, NULL);
}
