/* --help, from the verbs' tables. */
#include <stdio.h>
#include <string.h>

#include "arena.h"
#include "options/verb.h"

enum {
    LINE_WIDTH = 80,
    HELP_COLUMN = 30
};

const char tare_tagline[] = "measure how fast code is, and whether a change made it worse";
const char exit_status_help[] =
    "0 done, or the gate passed. 1 the gate failed. 2 bad usage, bad input, or the measured "
    "command failed. 3 the gate could not decide. 130 interrupted.";

/* The cursor is already at `indent`. */
static void print_wrapped(const char *text, int indent)
{
    for (int column = indent; *text;) {
        int length = (int)strcspn(text, " ");
        if (column > indent && column + 1 + length > LINE_WIDTH)
            column = printf("\n%*s", indent, "") - 1;
        column += printf("%s%.*s", column > indent ? " " : "", length, text);
        text += length + (text[length] == ' ');
    }
    putchar('\n');
}

static void print_option(const option_spec *spec)
{
    int column = spec->letter ? printf("  -%c, ", spec->letter) : printf("      ");

    column +=
        printf("--%s%s%s", spec->name, spec->values ? " " : "", spec->values ? spec->values : "");
    if (column + 2 > HELP_COLUMN) {
        putchar('\n');
        column = 0;
    }
    printf("%*s", HELP_COLUMN - column, "");
    print_wrapped(spec->help, HELP_COLUMN);
}

const char *invocation_of(const verb *self)
{
    return !self ? "tare" : self->program ? self->program : arena_printf("tare %s", self->name);
}

void print_verb_help(const verb *self)
{
    printf("Usage: %s %s%s\n\n", invocation_of(self), self->groups[0] ? "[OPTION...] " : "",
           self->operands);
    print_wrapped(self->description, 0);
    for (const option_group *const *group = self->groups; *group; group++) {
        printf("\n%s:\n", (*group)->title);
        for (const option_spec *spec = (*group)->options; spec->name; spec++)
            print_option(spec);
    }
    printf("\nExample:\n  %s\n", self->example);
}

void print_overview(const verb *const *all)
{
    printf("tare: %s\n\nUsage: tare VERB [OPTION...] [ARGUMENT...]\n\n", tare_tagline);
    for (const verb *const *each = all; *each; each++)
        printf("  %-13s%s\n", (*each)->name, (*each)->summary);
    printf("\n'tare VERB --help' lists a verb's options; 'tare --version' gives the version.\n\n"
           "Exit status:\n  ");
    print_wrapped(exit_status_help, 2);
}
