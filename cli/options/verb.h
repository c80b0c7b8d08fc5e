/* A verb is one table. Parsing, --help, the man page and the completions all come from it. */
#ifndef CLI_OPTIONS_VERB_H
#define CLI_OPTIONS_VERB_H

#include <tare/tare.h>

typedef enum exit_status {
    EXIT_DONE = 0,
    EXIT_GATE_FAILED = 1,
    EXIT_ERROR = 2,
    EXIT_UNDECIDED = 3,
    EXIT_SIGNAL_BASE = 128 /* plus the signal's number, as shells report it */
} exit_status;

typedef struct word_list {
    const char **words; /* from parse_options, NULL or ending in NULL */
    size_t count;
} word_list;

/* How an option's value is read, and the type of the setting that it goes to. */
typedef enum option_type {
    OPTION_FLAG,     /* bool */
    OPTION_TEXT,     /* const char * */
    OPTION_OUTPUT,   /* const char *; a file to write, named apart for each rank of a job */
    OPTION_EXPORT,   /* the same, or - for standard output, which then has nothing else */
    OPTION_COUNT,    /* long */
    OPTION_POSITIVE, /* long, at least 1 */
    OPTION_SECONDS,  /* double, above 0 */
    OPTION_FRACTION, /* double */
    OPTION_LIST      /* word_list; every word of every use is appended */
} option_type;

typedef struct option_spec {
    const char *name;
    char letter;        /* or 0 */
    const char *values; /* a placeholder for each word that follows; NULL for a flag */
    option_type type;
    size_t offset; /* in the group's settings */
    const char *help;
} option_spec;

typedef struct option_group {
    const char *title;
    const option_spec *options; /* ending in a NULL name */
} option_group;

enum {
    MOST_GROUPS = 12,
    MOST_OPTIONS = 64
};

typedef struct verb {
    const char *name, *operands, *summary, *description, *example;
    const char *program; /* in place of "tare NAME", for a suite's own main */
    const option_group *groups[MOST_GROUPS + 1]; /* ending in NULL */
    /* argv[0] is the verb. Returns the exit status. */
    int (*main)(int argc, char **argv);
} verb;

extern const verb run_verb, compare_verb, bisect_verb, ci_verb, profile_verb, merge_verb,
    report_verb, copy_verb, show_verb, check_verb, rank_verb, history_verb, import_verb,
    export_verb, baseline_verb, alias_verb, prune_verb, watch_verb, machine_verb, quant_verb,
    checkpoint_verb, completions_verb, manual_verb;
/* Ending in NULL. */
extern const verb *const verbs[];

/* Fills settings[i] from group i, and returns the operands, which point into argv. Prints and
 * exits for --help and for bad usage. Lists live until the program ends. */
word_list parse_options(const verb *self, void *const *settings, int argc, char **argv);

_Noreturn void usage_error(const verb *self, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* "tare" for NULL. */
const char *invocation_of(const verb *self);
void print_verb_help(const verb *self);
/* `all` ends in NULL. */
void print_overview(const verb *const *all);

extern const char tare_tagline[];
extern const char exit_status_help[];

#endif
