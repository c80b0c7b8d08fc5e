#include "options/storing.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "arena.h"
#include "terminal/output.h"

static const char store_help[] =
    "The store's folder, or a postgresql:// URL. Default $TARE_STORE, or else .tare.";

const option_group store_options = {
    "Store",
    (const option_spec[]){
        {"store", 0, "PLACE", OPTION_TEXT, offsetof(store_settings, location), store_help},
        {0},
    },
};

const option_group save_options = {
    "Store",
    (const option_spec[]){
        {"save", 0, NULL, OPTION_FLAG, offsetof(save_settings, save),
         "Keep the Run in the store, which is created if there is none."},
        {"store", 0, "PLACE", OPTION_TEXT, offsetof(save_settings, store.location), store_help},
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

tare_status try_store(tare_store **out, const store_settings *settings, bool create)
{
    static bool has_warned;
    tare_store_options options = {.size = sizeof options, .create = create, .writable = create};

    tare_status status = tare_store_open(out, settings->location, &options);
    for (size_t i = 0; !has_warned && tare_store_warning_at(*out, i); i++)
        print_warning(tare_store_warning_at(*out, i));
    has_warned |= status == TARE_OK;
    return status;
}

int open_store(tare_store **out, const store_settings *settings)
{
    return exit_for(try_store(out, settings, false));
}

int create_store(tare_store **out, const store_settings *settings)
{
    return exit_for(try_store(out, settings, true));
}

static bool is_keyword(const char *word)
{
    return strcmp(word, "latest") == 0 || strcmp(word, "baseline") == 0;
}

bool names_file(const char *word)
{
    struct stat facts;

    if (is_keyword(word))
        return false;
    return strcmp(word, "-") == 0 || stat(word, &facts) == 0 || errno == EACCES;
}

const char *path_of(const char *word)
{
    return strcmp(word, "-") == 0 ? "/dev/stdin" : word;
}

int open_run(tare_run **out, const char *word, const store_settings *settings)
{
    tare_store *store;
    if (names_file(word))
        return exit_for(tare_run_load(out, path_of(word)));

    *out = NULL;
    tare_status status = try_store(&store, settings, false);
    if (status == TARE_OK)
        status = tare_store_load(out, store, word);
    bool has_store = store != NULL;
    tare_store_close(store);
    if (status != TARE_ERR_NOT_FOUND || is_keyword(word))
        return exit_for(status);
    return print_error(arena_printf("%s: cannot open: there is no such file, and no %s", word,
                                    has_store ? "such run in the store" : "store to look in"));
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
