/* tare completions: shell completion scripts, from the verbs' tables. */
#include <stdio.h>
#include <string.h>

#include "options/verb.h"

static void for_each_option(const verb *owner, void (*print)(const verb *, const option_spec *))
{
    for (const option_group *const *group = owner->groups; *group; group++) {
        for (const option_spec *spec = (*group)->options; spec->name; spec++)
            print(owner, spec);
    }
}

/* The first clause of a help text, without what the shells would take for syntax. */
static void print_hint(const char *help)
{
    for (; *help && !strchr(".;:(", *help); help++) {
        if (!strchr("'\\[]", *help))
            putchar(*help);
    }
}

static void print_bash_option(const verb *owner, const option_spec *spec)
{
    (void)owner;
    printf(" --%s", spec->name);
}

static void print_bash(void)
{
    fputs("_tare() {\n    local word=${COMP_WORDS[COMP_CWORD]} choices=\n"
          "    if ((COMP_CWORD == 1)); then\n        choices='--help --version",
          stdout);
    for (const verb *const *each = verbs; *each; each++)
        printf(" %s", (*each)->name);
    puts("'\n    elif [[ $word == -* ]]; then\n        case ${COMP_WORDS[1]} in");
    for (const verb *const *each = verbs; *each; each++) {
        printf("        %s) choices='--help", (*each)->name);
        for_each_option(*each, print_bash_option);
        puts("' ;;");
    }
    puts(
        "        esac\n    fi\n    mapfile -t COMPREPLY < <(compgen -W \"$choices\" -- \"$word\")\n"
        "}\ncomplete -o default -F _tare tare");
}

static void print_zsh_option(const verb *owner, const option_spec *spec)
{
    (void)owner;
    printf(" \\\n    '%s--%s[", spec->type == OPTION_LIST ? "*" : "", spec->name);
    print_hint(spec->help);
    printf("]%s'", spec->values ? ":value:_files" : "");
}

static void print_zsh(void)
{
    fputs("#compdef tare\nif ((CURRENT == 2)); then\n  local -a verbs=(", stdout);
    for (const verb *const *each = verbs; *each; each++) {
        printf("\n    '%s:", (*each)->name);
        print_hint((*each)->summary);
        putchar('\'');
    }
    puts(")\n  _describe verb verbs\n  return\nfi\nshift words\n((CURRENT--))\ncase $words[1] in");
    for (const verb *const *each = verbs; *each; each++) {
        printf("%s)\n  _arguments '*:argument:_files'", (*each)->name);
        for_each_option(*each, print_zsh_option);
        puts(" ;;");
    }
    puts("esac");
}

static void print_fish_option(const verb *owner, const option_spec *spec)
{
    printf("complete -c tare -n '__fish_seen_subcommand_from %s' -l %s", owner->name, spec->name);
    if (spec->letter)
        printf(" -s %c", spec->letter);
    printf("%s -d '", spec->values ? " -r" : "");
    print_hint(spec->help);
    puts("'");
}

static void print_fish(void)
{
    for (const verb *const *each = verbs; *each; each++) {
        printf("complete -c tare -n __fish_use_subcommand -f -a %s -d '", (*each)->name);
        print_hint((*each)->summary);
        puts("'");
        for_each_option(*each, print_fish_option);
    }
}

static int completions_main(int argc, char **argv)
{
    word_list operands = parse_options(&completions_verb, NULL, argc, argv);
    const char *shell = operands.count == 1 ? operands.words[0] : "";

    if (strcmp(shell, "bash") == 0)
        print_bash();
    else if (strcmp(shell, "zsh") == 0)
        print_zsh();
    else if (strcmp(shell, "fish") == 0)
        print_fish();
    else
        usage_error(&completions_verb, "name one shell: bash, zsh or fish");
    return EXIT_DONE;
}

const verb completions_verb = {
    .name = "completions",
    .operands = "bash|zsh|fish",
    .summary = "Print a shell completion script",
    .description =
        "Prints the completion script for a shell. 'cmake --install' installs all three.",
    .example = "source <(tare completions bash)",
    .main = completions_main,
};
