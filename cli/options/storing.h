/* Finding the store, and the Runs that words on the command line stand for. Functions that return
 * an int print their error, and return the exit status. */
#ifndef CLI_OPTIONS_STORING_H
#define CLI_OPTIONS_STORING_H

#include "options/verb.h"

typedef struct store_settings {
    const char *location; /* NULL if not given */
} store_settings;

extern const option_group store_options;

/* For measuring verbs, in place of the above. */
typedef struct save_settings {
    store_settings store;
    bool save;
} save_settings;

extern const option_group save_options;

/* As the next two, but without printing the error. */
tare_status try_store(tare_store **out, const store_settings *settings, bool create);
/* Never creates one. */
int open_store(tare_store **out, const store_settings *settings);
/* Creates one if need be, and makes sure that it can be written. */
int create_store(tare_store **out, const store_settings *settings);

/* Whether open_run would read `word` as a file, and so needs no store. */
bool names_file(const char *word);
const char *path_of(const char *word);
/* `word` is a file in any format, - for standard input, or what tare_store_load takes. */
int open_run(tare_run **out, const char *word, const store_settings *settings);

typedef struct query_settings {
    const char *branch, *machine;
    word_list tags;
    long last;
} query_settings;

extern const option_group query_options;

/* Exits for bad usage. */
tare_query plan_query(const verb *self, const query_settings *settings);

#endif
