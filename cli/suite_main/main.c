/* libtare_main: the main of a user's suite. */
#include <stdlib.h>
#include <string.h>
#include <tare/main.h>

#include "arena.h"
#include "options/suite.h"

typedef struct own_settings {
    suite_settings suite;
    command_settings process;
} own_settings;

#define AT(member) offsetof(own_settings, member)

static const option_group own_options = {
    "Benchmarks",
    (const option_spec[]){
        {"list", 'l', NULL, OPTION_FLAG, AT(suite.list), "List the benchmarks, and run none."},
        {"filter", 'f', "PATTERN", OPTION_LIST, AT(suite.filters), FILTER_HELP},
        {"timeout", 0, "DURATION", OPTION_SECONDS, AT(process.timeout_s),
         "Fail a benchmark whose fixture or one call takes longer than this. Default 60 seconds."},
        {"show-output", 0, NULL, OPTION_FLAG, AT(process.show_output),
         "Pass what the benchmarks print to standard error."},
        {0},
    },
};

static struct {
    tare_bench_entry *entries;
    size_t count, capacity;
} registered;

void tare_register(const tare_bench_entry *entry)
{
    registered.entries =
        arena_make_room(registered.entries, &registered.capacity, registered.count, sizeof *entry);

    tare_bench_entry *added = &registered.entries[registered.count++];
    memcpy(added, entry, entry->size < sizeof *added ? entry->size : sizeof *added);
    added->size = sizeof *added;
}

static const char *with_word(const char *line, const char *word)
{
    char *quoted = arena_allocate(strlen(word) + 1, 4), *end = quoted;

    for (; *word; word++)
        end = *word == '\'' ? stpcpy(end, "'\\''") : mempcpy(end, word, 1);
    return arena_printf("%s%s'%s'", line, *line ? " " : "", quoted);
}

/* With the arguments that it was started with, since its main may have taken some for itself. */
static const char *own_command_line(void)
{
    char *path = realpath("/proc/self/exe", NULL), *word = NULL;
    FILE *arguments = fopen("/proc/self/cmdline", "re");
    const char *line = path ? with_word("", path) : "";
    size_t size = 0;

    for (int i = 0; arguments && getdelim(&word, &size, '\0', arguments) > 0; i++)
        line = i > 0 ? with_word(line, word) : line;
    if (arguments)
        fclose(arguments);
    free(word);
    free(path);
    return line;
}

static int drive(int argc, char **argv, const char *command)
{
    const verb self = {
        .program = argv[0],
        .operands = "",
        .description = "Runs these benchmarks, each until its time is known within 1% or for a "
                       "second. Each has a process of its own, so one that crashes or hangs does "
                       "not stop the rest. To compare two versions, use 'tare compare --suite'.",
        .example = arena_printf("%s --filter size=1024 -o result.json", argv[0]),
        .groups = {&own_options, &sampling_options, &output_options, &save_options}};
    own_settings own = {.suite.is_suite = true};
    sampling_settings sampling = SAMPLING_SETTINGS_INIT;
    output_settings output = {0};
    save_settings saving = {0};

    word_list operands =
        parse_options(&self, (void *[]){&own, &sampling, &output, &saving}, argc, argv);
    if (operands.count > 0)
        usage_error(&self, "to run only some benchmarks, use --filter %s", operands.words[0]);

    tare_suite suite = {.size = sizeof suite, .command = command, .name = argv[0]};
    tare_suite_options options = plan_suite(&self, &own.suite, &own.process);
    if (own.suite.list)
        return list_suite(&suite, &options);
    return measure_suite(&suite, &options, plan_sampling(&self, &sampling), &output, &saving);
}

int tare_main(int argc, char **argv, const char *const *worker)
{
    if (tare_is_worker())
        return exit_for(tare_serve(registered.entries, registered.count));

    const char *command = worker ? "" : own_command_line();
    for (; worker && *worker; worker++)
        command = with_word(command, *worker);
    return finish_output(drive(argc, argv, command));
}
