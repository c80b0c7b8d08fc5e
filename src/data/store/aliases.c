/* Old names of Points. Stored Runs keep theirs, so deleting an alias undoes it. */
#include <string.h>

#include "data/store/transaction.h"

static tare_status read_links(tare_map *links, tare_store *store)
{
    tare_rows rows =
        tare_db_query(store->db, "SELECT old_name, new_name FROM aliases ORDER BY old_name", NULL);

    while (tare_rows_next(&rows))
        TARE_TRY(tare_map_set(links, tare_rows_text(&rows, 0), tare_rows_text(&rows, 1)));
    return rows.status;
}

/* The steps are counted in case the table was edited by hand into a cycle. */
static const char *newest_name(const tare_map *links, const char *name)
{
    for (size_t step = 0; step < links->values.count && tare_map_get(links, name); step++)
        name = tare_map_get(links, name);
    return name;
}

tare_status tare_store_read_aliases(tare_map *aliases, tare_store *store)
{
    tare_map links = {0};
    tare_status status = read_links(&links, store);
    const char *name;

    tare_map_clear(aliases);
    for (size_t i = 0; status == TARE_OK && (name = tare_map_key_at(&links, i)); i++)
        status = tare_map_set(aliases, name, newest_name(&links, name));
    tare_map_clear(&links);
    return status;
}

tare_status tare_store_put_alias(tare_store *store, const char *old_name, const char *new_name)
{
    const tare_sql_value *names = TARE_WITH(TARE_TEXT(old_name), TARE_TEXT(new_name));
    int64_t leads_back;

    if (!*old_name || !*new_name)
        return tare_fail(TARE_ERR_ARGUMENT, "a name in an alias is empty");
    TARE_TRY(tare_db_integer(
        &leads_back, store->db,
        "WITH RECURSIVE later (name) AS (SELECT new_name FROM aliases WHERE old_name = $2"
        " UNION SELECT new_name FROM aliases JOIN later ON old_name = name)"
        " SELECT 1 FROM later WHERE name = $1",
        names));
    if (leads_back || strcmp(old_name, new_name) == 0)
        return tare_fail(TARE_ERR_ARGUMENT,
                         "an alias from '%.200s' to '%.200s' would lead back to where it began",
                         old_name, new_name);
    return tare_db_run(store->db,
                       "INSERT INTO aliases VALUES ($1, $2)"
                       " ON CONFLICT (old_name) DO UPDATE SET new_name = excluded.new_name",
                       names);
}

static tare_status delete_alias(tare_store *store, const char *old_name)
{
    const tare_sql_value *key = TARE_WITH(TARE_TEXT(old_name));
    int64_t exists;

    TARE_TRY(tare_db_integer(&exists, store->db, "SELECT 1 FROM aliases WHERE old_name = $1", key));
    if (!exists)
        return tare_fail(TARE_ERR_NOT_FOUND, "%s has no alias for '%.200s'", store->paths.folder,
                         old_name);
    return tare_db_run(store->db, "DELETE FROM aliases WHERE old_name = $1", key);
}

static tare_status set_alias(tare_store *store, void *context)
{
    const char *const *names = context;

    return names[1] ? tare_store_put_alias(store, names[0], names[1])
                    : delete_alias(store, names[0]);
}

tare_status tare_store_set_alias(tare_store *store, const char *old_name, const char *new_name)
{
    TARE_REQUIRE(store);
    TARE_REQUIRE(old_name);
    return tare_store_change_with(store, set_alias, old_name, new_name);
}

static tare_status load_aliases(tare_map *aliases, tare_store *store)
{
    TARE_TRY(tare_store_begin(store, TARE_READING));
    return tare_db_end(store->db, tare_store_read_aliases(aliases, store));
}

tare_status tare_store_aliases(const tare_map **out, tare_store *store)
{
    TARE_REQUIRE(out);
    *out = NULL;
    TARE_REQUIRE(store);

    TARE_TRY(load_aliases(&store->aliases, store));
    *out = &store->aliases;
    return TARE_OK;
}
