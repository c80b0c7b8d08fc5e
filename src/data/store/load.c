/* Finding one Run. */
#include <string.h>

#include "data/store/store.h"

enum {
    SHORTEST_PREFIX = 4
};

/* Each of these leaves `*out` NULL if there is no such Run, and fails only for other reasons. */
typedef tare_status finder(tare_run **out, tare_store *store, const char *word);

static tare_status read_first(tare_run **out, tare_store *store, const char *sql, const char *word)
{
    tare_rows rows = tare_db_query(store->db, sql, TARE_WITH(TARE_TEXT(word)));

    return tare_rows_next(&rows) ? tare_document_read(out, store, tare_rows_text(&rows, 0))
                                 : rows.status;
}

static tare_status find_id(tare_run **out, tare_store *store, const char *id)
{
    return read_first(out, store,
                      "SELECT document FROM runs JOIN documents ON run = number WHERE id = $1", id);
}

static tare_status find_baseline(tare_run **out, tare_store *store, const char *name)
{
    return read_first(out, store, "SELECT document FROM baselines WHERE name = $1", name);
}

static tare_status find_keyword(tare_run **out, tare_store *store, const char *word)
{
    if (strcmp(word, "baseline") == 0)
        return find_baseline(out, store, TARE_DEFAULT_BASELINE);
    if (strcmp(word, "latest") != 0)
        return TARE_OK;
    return read_first(
        out, store,
        "SELECT document FROM documents WHERE run = (SELECT run FROM timelines"
        " WHERE branch = '' AND machine = '' ORDER BY instant DESC, run DESC LIMIT 1)",
        NULL);
}

static tare_status find_prefix(tare_run **out, tare_store *store, const char *prefix)
{
    size_t length = strlen(prefix);
    if (length < SHORTEST_PREFIX)
        return TARE_OK;

    tare_rows ids = tare_db_query(store->db, "SELECT id FROM runs WHERE id >= $1 ORDER BY id",
                                  TARE_WITH(TARE_TEXT(prefix)));
    while (tare_rows_next(&ids) && strncmp(tare_rows_text(&ids, 0), prefix, length) == 0) {
        if (*out)
            return tare_fail(TARE_ERR_ARGUMENT,
                             "'%.100s' is the prefix of several ids: %.100s and %.100s", prefix,
                             tare_run_get_info(*out)->id, tare_rows_text(&ids, 0));
        TARE_TRY(find_id(out, store, tare_rows_text(&ids, 0)));
    }
    return ids.status;
}

static tare_status find_any(tare_run **out, tare_store *store, const char *word)
{
    static finder *const finders[] = {find_keyword, find_id, find_baseline, find_prefix};

    for (size_t i = 0; i < TARE_COUNT_OF(finders) && !*out; i++)
        TARE_TRY(finders[i](out, store, word));
    return TARE_OK;
}

tare_status tare_store_fail_on_id(const tare_store *store, const char *id)
{
    return tare_fail(TARE_ERR_NOT_FOUND, "%s has no run '%.100s'", store->paths.folder, id);
}

static tare_status fail_as_absent(const tare_store *store, finder *find, const char *word)
{
    const char *folder = store->paths.folder;

    if (find == find_baseline)
        return tare_fail(TARE_ERR_NOT_FOUND, "%s has no baseline '%.100s'", folder, word);
    if (find == find_any && strcmp(word, "baseline") == 0)
        return tare_fail(TARE_ERR_NOT_FOUND, "%s has no baseline: set one with 'tare baseline RUN'",
                         folder);
    if (find == find_any && strcmp(word, "latest") == 0)
        return tare_fail(TARE_ERR_NOT_FOUND, "%s has no runs", folder);
    return tare_store_fail_on_id(store, word);
}

static tare_status load(tare_run **out, tare_store *store, finder *find, const char *word)
{
    TARE_REQUIRE(out);
    *out = NULL;
    TARE_REQUIRE(store);
    TARE_REQUIRE(word);
    TARE_TRY(tare_store_begin(store, TARE_READING));

    tare_status status = tare_db_end(store->db, find(out, store, word));
    if (status == TARE_OK)
        return *out ? TARE_OK : fail_as_absent(store, find, word);
    tare_run_free(*out);
    *out = NULL;
    return status;
}

tare_status tare_store_load(tare_run **out, tare_store *store, const char *word)
{
    return load(out, store, find_any, word);
}

tare_status tare_store_load_id(tare_run **out, tare_store *store, const char *id)
{
    return load(out, store, find_id, id);
}

tare_status tare_store_load_baseline(tare_run **out, tare_store *store, const char *name)
{
    return load(out, store, find_baseline, name ? name : TARE_DEFAULT_BASELINE);
}
