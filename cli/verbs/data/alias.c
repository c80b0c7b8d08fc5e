/* tare alias */
#include "arena.h"
#include "options/storing.h"
#include "terminal/output.h"
#include "terminal/summary.h"

static const option_group alias_options = {
    "Alias",
    (const option_spec[]){
        {"delete", 0, NULL, OPTION_FLAG, 0, "Delete the alias of OLD."},
        {0},
    },
};

/* A mistyped name would otherwise leave the history cut in two, unnoticed. */
static void warn_if_unknown(tare_store *store, const char *name)
{
    tare_query query = {.size = sizeof query, .name = name, .last = 1};
    tare_listing *runs;

    if (tare_store_list(&runs, store, &query) == TARE_OK && tare_listing_count(runs) == 0)
        print_warning(arena_printf("no stored run has a benchmark named '%s'", name));
    tare_listing_free(runs);
}

static tare_status print_aliases(tare_store *store, bool json)
{
    const tare_map *aliases;
    const char *name;
    tare_status status = tare_store_aliases(&aliases, store);

    if (status == TARE_OK && json)
        print_map_as_json("aliases", aliases);
    else if (status == TARE_OK && !tare_map_key_at(aliases, 0))
        puts("There are no aliases.");
    for (size_t i = 0; !json && (name = tare_map_key_at(aliases, i)); i++)
        printf("%s -> %s\n", shown(name), shown(tare_map_get(aliases, name)));
    return status;
}

static int alias_main(int argc, char **argv)
{
    store_settings where = {0};
    bool deletes = false, json = false;
    word_list names = parse_options(&alias_verb, (void *[]){&deletes, &where, &json}, argc, argv);
    if (deletes && names.count != 1)
        usage_error(&alias_verb, "--delete takes the old name alone");
    if (!deletes && names.count != 0 && names.count != 2)
        usage_error(&alias_verb, "give the benchmark's old name and its new one");

    tare_store *store;
    if (open_store(&store, &where) != EXIT_DONE)
        return EXIT_ERROR;

    tare_status status = TARE_OK;
    if (names.count == 2)
        warn_if_unknown(store, names.words[0]);
    if (names.count > 0)
        status = tare_store_set_alias(store, names.words[0], deletes ? NULL : names.words[1]);
    if (status == TARE_OK)
        status = print_aliases(store, json);
    tare_store_close(store);
    return exit_for(status);
}

const verb alias_verb = {
    .name = "alias",
    .operands = "[OLD NEW]",
    .summary = "Keep a benchmark's history when it is renamed",
    .description = "Makes checks and histories take benchmarks named OLD for those named NEW, in "
                   "every scenario and with any tags. Stored runs are not changed. Then, or "
                   "without names, lists the aliases.",
    .example = "tare alias BM_Parse BM_ParseJson",
    .groups = {&alias_options, &store_options, &json_options},
    .main = alias_main,
};
