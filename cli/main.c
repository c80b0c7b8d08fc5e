#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "options/verb.h"
#include "terminal/output.h"

const verb *const verbs[] = {
    &compare_verb,  &run_verb,   &profile_verb,    &bisect_verb,      &ci_verb,     &watch_verb,
    &machine_verb,  &quant_verb, &checkpoint_verb, &merge_verb,       &show_verb,   &report_verb,
    &check_verb,    &rank_verb,  &history_verb,    &import_verb,      &export_verb, &copy_verb,
    &baseline_verb, &alias_verb, &prune_verb,      &completions_verb, &manual_verb, NULL};

static const verb *find_verb(const char *name)
{
    for (const verb *const *each = verbs; *each; each++) {
        if (strcmp(name, (*each)->name) == 0)
            return *each;
    }
    usage_error(NULL, "unknown %s '%s'", name[0] == '-' ? "option" : "verb", name);
}

/* Otherwise the next file opened would take the place of a standard stream. */
static void fill_closed_streams(void)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
        if (fcntl(stream, F_GETFD) < 0)
            open("/dev/null", O_RDONLY);
    }
}

static void do_nothing(int signal_number)
{
    (void)signal_number;
}

int main(int argc, char **argv)
{
    fill_closed_streams();
    /* Past the limit on a file's size, a write should fail and not end the program. Unlike
     * ignoring the signal, a handler is not passed on to measured commands. */
    sigaction(SIGXFSZ, &(struct sigaction){.sa_handler = do_nothing}, NULL);
    if (argc < 2)
        usage_error(NULL, "name a verb, as in: tare compare 'OLD COMMAND' 'NEW COMMAND'");

    const char *first = argv[1];
    if (strcmp(first, "--version") == 0 || strcmp(first, "-V") == 0)
        printf("tare %s\n", tare_version());
    else if (strcmp(first, "help") == 0 && argc > 2)
        print_verb_help(find_verb(argv[2]));
    else if (strcmp(first, "help") == 0 || strcmp(first, "--help") == 0 || strcmp(first, "-h") == 0)
        print_overview(verbs);
    else
        return finish_output(find_verb(first)->main(argc - 1, argv + 1));
    return finish_output(EXIT_DONE);
}
