#include <string.h>

#include "data/store/transaction.h"

tare_status tare_store_put_baseline(tare_store *store, const char *name, const char *id,
                                    const char *document)
{
    if (!*name || strcmp(name, "latest") == 0 || strcmp(name, "baseline") == 0)
        return tare_fail(TARE_ERR_ARGUMENT, "a baseline cannot be named '%s'", name);
    if (!document)
        TARE_TRY(tare_store_find_document(&document, store, id));
    return tare_db_run(store->db,
                       "INSERT INTO baselines VALUES ($1, $2, $3) ON CONFLICT (name)"
                       " DO UPDATE SET id = excluded.id, document = excluded.document",
                       TARE_WITH(TARE_TEXT(name), TARE_TEXT(id), TARE_TEXT(document)));
}

static tare_status has_baseline(int64_t *exists, tare_store *store, const char *name)
{
    return tare_db_integer(exists, store->db, "SELECT 1 FROM baselines WHERE name = $1",
                           TARE_WITH(TARE_TEXT(name)));
}

tare_status tare_store_offer_baseline(tare_store *store, const char *name, const char *id,
                                      const char *document)
{
    int64_t exists;

    TARE_TRY(has_baseline(&exists, store, name));
    return exists ? TARE_OK : tare_store_put_baseline(store, name, id, document);
}

static tare_status delete_baseline(tare_store *store, const char *name)
{
    int64_t exists;

    TARE_TRY(has_baseline(&exists, store, name));
    if (!exists)
        return tare_fail(TARE_ERR_NOT_FOUND, "%s has no baseline '%.100s'", store->paths.folder,
                         name);
    return tare_db_run(store->db, "DELETE FROM baselines WHERE name = $1",
                       TARE_WITH(TARE_TEXT(name)));
}

static tare_status set_baseline(tare_store *store, void *context)
{
    const char *const *texts = context, *name = texts[0], *id = texts[1];

    return id ? tare_store_put_baseline(store, name, id, NULL) : delete_baseline(store, name);
}

tare_status tare_store_set_baseline(tare_store *store, const char *name, const char *id)
{
    TARE_REQUIRE(store);
    return tare_store_change_with(store, set_baseline, name ? name : TARE_DEFAULT_BASELINE, id);
}

static tare_status read_baselines(tare_store *store)
{
    tare_rows rows = tare_db_query(store->db, "SELECT name, id FROM baselines ORDER BY name", NULL);

    tare_map_clear(&store->baselines);
    while (tare_rows_next(&rows))
        TARE_TRY(
            tare_map_set(&store->baselines, tare_rows_text(&rows, 0), tare_rows_text(&rows, 1)));
    return rows.status;
}

tare_status tare_store_baselines(const tare_map **out, tare_store *store)
{
    TARE_REQUIRE(out);
    *out = NULL;
    TARE_REQUIRE(store);

    TARE_TRY(tare_store_begin(store, TARE_READING));
    TARE_TRY(tare_db_end(store->db, read_baselines(store)));
    *out = &store->baselines;
    return TARE_OK;
}
