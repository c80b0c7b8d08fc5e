#include "storing.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>

#include "arena.h"
#include "output.h"

const option_group store_options = {
    "Store",
    (const option_spec[]){
        {"store", 0, "PATH", OPTION_TEXT, offsetof(store_settings, location),
         "The store's folder. Default $TARE_STORE, or else .tare."},
        {0},
    },
};

#define AT(member) offsetof(query_settings, member)

const option_group query_options = {
    "Choosing stored runs",
    (const option_spec[]){
        {"branch", 0, "NAME", OPTION_TEXT, AT(branch), "Only runs on this branch."},
        {"machine", 0, "NAME", OPTION_TEXT, AT(machine), "Only runs on this host or CPU model."},
        {"tag", 0, "KEY=VALUE", OPTION_LIST, AT(tags),
         "Only runs with a benchmark that has this tag. May be repeated."},
        {"last", 0, "N", OPTION_POSITIVE, AT(last), "Only the latest N runs."},
        {0},
    },
};

int open_store(tare_store **out, const store_settings *settings)
{
    if (tare_store_open(out, settings->location, NULL) != TARE_OK)
        return print_error(tare_last_error());
    return EXIT_DONE;
}

int create_store(tare_store **out, const store_settings *settings)
{
    tare_store_options options = {.size = sizeof options, .create = true, .writable = true};

    if (tare_store_open(out, settings->location, &options) != TARE_OK)
        return print_error(tare_last_error());
    return EXIT_DONE;
}

bool names_file(const char *word)
{
    struct stat facts;

    if (strcmp(word, "latest") == 0 || strcmp(word, "baseline") == 0)
        return false;
    return strcmp(word, "-") == 0 || stat(word, &facts) == 0 || errno == EACCES;
}

static tare_status load_stored(tare_run **out, const char *word, const store_settings *settings)
{
    tare_store *store;
    tare_status status = tare_store_open(&store, settings->location, NULL);

    *out = NULL;
    if (status == TARE_OK)
        status = tare_store_load(out, store, word);
    tare_store_close(store);
    return status;
}

int open_run(tare_run **out, const char *word, const store_settings *settings)
{
    tare_status status = names_file(word)
                             ? tare_run_load(out, strcmp(word, "-") == 0 ? "/dev/stdin" : word)
                             : load_stored(out, word, settings);

    if (status == TARE_ERR_NOT_FOUND && strcmp(word, "latest") != 0 &&
        strcmp(word, "baseline") != 0)
        return print_error(
            arena_printf("%s: cannot open: no such file, and %s", word, tare_last_error()));
    return status == TARE_OK ? EXIT_DONE : print_error(tare_last_error());
}

tare_query plan_query(const verb *self, const query_settings *settings)
{
    const char **tags = arena_allocate(2 * settings->tags.count + 1, sizeof *tags);

    for (size_t i = 0; i < settings->tags.count; i++) {
        const char *tag = settings->tags.words[i], *equals = strchr(tag, '=');
        if (!equals)
            usage_error(self, "--tag takes KEY=VALUE, not '%s'", tag);
        tags[2 * i] = arena_printf("%.*s", (int)(equals - tag), tag);
        tags[2 * i + 1] = equals + 1;
    }
    return (tare_query){.size = sizeof(tare_query),
                        .branch = settings->branch,
                        .machine = settings->machine,
                        .last = (size_t)settings->last,
                        .tags = tags};
}
