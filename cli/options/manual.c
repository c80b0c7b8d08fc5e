/* tare manual: the man page, from the verbs' tables. */
#include <stdio.h>

#include "options/verb.h"

/* Prints `text` as roff shows it literally, then `ending` as markup. */
static void print_roff(const char *text, const char *ending)
{
    fputs("\\&", stdout);
    for (; *text; text++) {
        if (*text == '-')
            fputs("\\-", stdout);
        else if (*text == '\'')
            fputs("\\(aq", stdout);
        else if (*text == '\\')
            fputs("\\e", stdout);
        else
            putchar(*text);
    }
    fputs(ending, stdout);
}

static void print_option(const option_spec *spec)
{
    puts(".TP");
    if (spec->letter)
        printf("\\fB\\-%c\\fR, ", spec->letter);
    fputs("\\fB\\-\\-", stdout);
    print_roff(spec->name, "\\fR \\fI");
    print_roff(spec->values ? spec->values : "", "\\fR\n");
    print_roff(spec->help, "\n");
}

static void print_verb(const verb *each)
{
    printf(".SH \"TARE %s\"\n\\fBtare %s\\fR %s", each->name, each->name,
           each->groups[0] ? "[OPTION...] " : "");
    print_roff(each->operands, "\n.PP\n");
    print_roff(each->description, "\n.PP\n.RS\n.nf\n");
    print_roff(each->example, "\n.fi\n.RE\n");
    for (const option_group *const *group = each->groups; *group; group++) {
        printf(".SS %s\n", (*group)->title);
        for (const option_spec *spec = (*group)->options; spec->name; spec++)
            print_option(spec);
    }
}

static int manual_main(int argc, char **argv)
{
    if (parse_options(&manual_verb, NULL, argc, argv).count > 0)
        usage_error(&manual_verb, "manual takes no arguments");

    printf(".TH TARE 1 \"\" \"tare %s\" \"User Commands\"\n.SH NAME\ntare \\- %s\n", tare_version(),
           tare_tagline);
    puts(".SH SYNOPSIS\n\\fBtare\\fR \\fIVERB\\fR [OPTION...] [ARGUMENT...]\n.SH DESCRIPTION");
    for (const verb *const *each = verbs; *each; each++) {
        printf(".TP\n.B %s\n", (*each)->name);
        print_roff((*each)->summary, "\n");
    }
    for (const verb *const *each = verbs; *each; each++)
        print_verb(*each);
    puts(".SH \"EXIT STATUS\"");
    print_roff(exit_status_help, "\n");
    puts(".SH ENVIRONMENT\n.TP\n.B NO_COLOR\nIf set and not empty, turns colour off.");
    return EXIT_DONE;
}

const verb manual_verb = {
    .name = "manual",
    .operands = "",
    .summary = "Print the man page's source",
    .description = "Prints tare's man page as roff.",
    .example = "tare manual | man -l -",
    .main = manual_main,
};
