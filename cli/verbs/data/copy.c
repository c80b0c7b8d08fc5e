/* tare copy */
#include "options/storing.h"
#include "terminal/output.h"
#include "terminal/summary.h"

static int copy_main(int argc, char **argv)
{
    query_settings choice = {0};
    bool json = false;
    word_list words = parse_options(&copy_verb, (void *[]){&choice, &json}, argc, argv);
    if (words.count != 2)
        usage_error(&copy_verb, "name the store to copy, and the store to copy it to");

    tare_query query = plan_query(&copy_verb, &choice);
    tare_store *source = NULL, *target = NULL;
    size_t added = 0;
    int result = open_store(&source, &(store_settings){words.words[0]});
    if (result == EXIT_DONE)
        result = create_store(&target, &(store_settings){words.words[1]});
    if (result == EXIT_DONE)
        result = exit_for(tare_store_copy(&added, target, source, &query));
    if ((result == EXIT_DONE || added) && json)
        printf("{\"added\": %zu}\n", added);
    else if (result == EXIT_DONE || added)
        printf("Added %s to %s.\n", counted(added, "run"),
               shown(tare_store_get_paths(target)->folder));
    tare_store_close(source);
    tare_store_close(target);
    return result;
}

const verb copy_verb = {
    .name = "copy",
    .operands = "FROM TO",
    .summary = "Copy a store to another, in a folder or on a server",
    .description = "Adds the runs that TO lacks, and the baselines and aliases whose names are "
                   "free there. Each store is a folder or a postgresql:// URL, and TO is created "
                   "if need be. Copying again is safe.",
    .example = "tare copy .tare postgresql://ci@db/benchmarks",
    .groups = {&query_options, &json_options},
    .main = copy_main,
};
