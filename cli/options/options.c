/* Reading a verb's options by its table. */
#include <getopt.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "arena.h"
#include "options/verb.h"
#include "terminal/output.h"

/* getopt_long's codes for options without a letter start past every character. */
enum {
    OPERAND = 1,
    FIRST_CODE = 256
};

typedef struct option_table {
    struct option longs[MOST_OPTIONS + 2];
    char letters[2 * MOST_OPTIONS + 4];
    const option_spec *specs[MOST_OPTIONS];
    void *targets[MOST_OPTIONS];
    size_t count;
} option_table;

void usage_error(const verb *self, const char *format, ...)
{
    char message[1024];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    print_error(message);
    fprintf(stderr, "Try '%s --help'.\n", invocation_of(self));
    exit(EXIT_ERROR);
}

static void build_table(option_table *table, const verb *self, void *const *settings)
{
    /* "-" returns operands in place, so that an option can take the words after its first. */
    char *letters = stpcpy(table->letters, "-:h");

    for (size_t group = 0; self->groups[group]; group++) {
        for (const option_spec *spec = self->groups[group]->options; spec->name; spec++) {
            size_t at = table->count++;
            table->specs[at] = spec;
            table->targets[at] = (char *)settings[group] + spec->offset;
            table->longs[at] =
                (struct option){spec->name, spec->values ? required_argument : no_argument, NULL,
                                spec->letter ? spec->letter : FIRST_CODE + (int)at};
            if (spec->letter)
                *letters++ = spec->letter;
            if (spec->letter && spec->values)
                *letters++ = ':';
        }
    }
    table->longs[table->count] = (struct option){"help", no_argument, NULL, 'h'};
}

static void append(word_list *list, const char *word, int argc)
{
    if (!list->words)
        list->words = arena_allocate((size_t)argc, sizeof *list->words);
    list->words[list->count++] = word;
}

static long read_count(const verb *self, const option_spec *spec, const char *text)
{
    long least = spec->type == OPTION_POSITIVE;
    char *end;
    long count = strtol(text, &end, 10);

    if (end == text || *end || count < least || count > INT_MAX)
        usage_error(self, "--%s takes a whole number from %ld to %d, not '%s'", spec->name, least,
                    INT_MAX, text);
    return count;
}

static void read_list(const verb *self, const option_spec *spec, word_list *list, int argc,
                      char **argv)
{
    append(list, optarg, argc);
    for (const char *more = spec->values; (more = strchr(more, ' ')); more++) {
        if (optind >= argc)
            usage_error(self, "--%s needs %s", spec->name, spec->values);
        append(list, argv[optind++], argc);
    }
}

static void store(const verb *self, const option_spec *spec, void *target, int argc, char **argv)
{
    switch (spec->type) {
    case OPTION_FLAG:
        *(bool *)target = true;
        break;
    case OPTION_TEXT:
        *(const char **)target = optarg;
        break;
    case OPTION_OUTPUT:
        *(const char **)target = path_for_rank(optarg);
        break;
    case OPTION_EXPORT:
        *(const char **)target = plan_export(optarg);
        break;
    case OPTION_COUNT:
    case OPTION_POSITIVE:
        *(long *)target = read_count(self, spec, optarg);
        break;
    case OPTION_SECONDS:
        if (tare_parse_seconds(target, optarg) != TARE_OK)
            usage_error(self, "--%s: %s", spec->name, tare_last_error());
        if (*(double *)target == 0)
            usage_error(self, "--%s must be above zero", spec->name);
        break;
    case OPTION_FRACTION:
        if (tare_parse_fraction(target, optarg) != TARE_OK)
            usage_error(self, "--%s: %s", spec->name, tare_last_error());
        break;
    case OPTION_LIST:
        read_list(self, spec, target, argc, argv);
        break;
    }
}

word_list parse_options(const verb *self, void *const *settings, int argc, char **argv)
{
    option_table table = {0};
    word_list operands = {0};

    build_table(&table, self, settings);
    for (int code, word = 1;
         (code = getopt_long(argc, argv, table.letters, table.longs, NULL)) != -1; word = optind) {
        if (code == 'h') {
            print_verb_help(self);
            exit(finish_output(EXIT_DONE));
        }
        if (code == ':')
            usage_error(self, "%s needs a value", argv[word]);
        if (code == '?')
            usage_error(self, "unknown option %s", argv[word]);
        if (code == OPERAND)
            append(&operands, optarg, argc);
        for (size_t i = 0; i < table.count; i++) {
            if (table.longs[i].val == code)
                store(self, table.specs[i], table.targets[i], argc, argv);
        }
    }
    while (optind < argc)
        append(&operands, argv[optind++], argc);
    return operands;
}
