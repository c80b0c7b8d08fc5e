#include "data/store/export_metadata.h"

#include <stdlib.h>
#include <string.h>

#include "core/json/record_reader.h"

tare_status tare_metadata_pack(tare_run *run, const tare_export_metadata *exported)
{
    tare_json_writer json = {0};
    const char *name;
    char *text;
    if (exported->baselines.count == 0 && !tare_map_key_at(&exported->aliases, 0))
        return TARE_OK;

    tare_json_open_one_line(&json, '{');
    tare_json_open_member(&json, "baselines", '[');
    for (size_t i = 0; (name = tare_list_at(&exported->baselines, i)); i++)
        tare_json_text(&json, name);
    tare_json_close(&json, ']');
    tare_json_key(&json, "aliases");
    tare_json_texts(&json, &exported->aliases);
    if (exported->replaced) {
        tare_json_key(&json, "replaced");
        tare_json_verbatim(&json, "true");
    }
    tare_json_close(&json, '}');

    TARE_TRY(tare_buffer_finish(&text, &json.out));
    tare_status status = tare_map_put_json(tare_run_metadata(run), TARE_EXPORT_KEY, text);
    free(text);
    return status;
}

static tare_status read_export_metadata(tare_export_metadata *exported, const tare_json *document)
{
    tare_place root = {.value = document}, names, replaced;

    TARE_TRY(tare_place_expect(&root, TARE_JSON_OBJECT));
    TARE_TRY(tare_place_enter(&names, &root, "baselines", TARE_JSON_ARRAY));
    for (size_t i = 0; i < tare_json_length(names.value); i++) {
        tare_place name = tare_place_item(&names, i);
        TARE_TRY(tare_place_expect(&name, TARE_JSON_TEXT));
        TARE_TRY(tare_list_push(&exported->baselines, strdup(tare_json_as_text(name.value)), free));
    }
    TARE_TRY(tare_place_enter(&replaced, &root, "replaced", TARE_JSON_BOOLEAN));
    exported->replaced = replaced.value && exported->baselines.count > 0;
    return tare_place_read_map(&exported->aliases, &root, "aliases");
}

tare_status tare_metadata_unpack(tare_export_metadata *exported, tare_run *run)
{
    const char *text = tare_map_get(tare_run_metadata(run), TARE_EXPORT_KEY);
    tare_json *document;
    if (!text)
        return TARE_OK;

    tare_status status = tare_json_parse(&document, text, strlen(text), TARE_JSON_MOST_DEPTH);
    if (status == TARE_OK)
        status = read_export_metadata(exported, document);
    tare_json_free(document);
    if (status != TARE_OK)
        return tare_fail(status, "the run '%.100s': metadata." TARE_EXPORT_KEY ": %s",
                         tare_run_get_info(run)->id, tare_last_error());
    tare_table_remove(&tare_run_metadata(run)->values, TARE_EXPORT_KEY, free);
    return TARE_OK;
}

tare_status tare_metadata_restore(tare_store *store, const tare_export_metadata *exported,
                                  const char *id, const char *document)
{
    const char *name;
    int64_t taken;

    for (size_t i = 0; (name = tare_list_at(&exported->baselines, i)); i++)
        TARE_TRY(tare_store_offer_baseline(store, name, id, document));
    for (size_t i = 0; (name = tare_map_key_at(&exported->aliases, i)); i++) {
        TARE_TRY(tare_db_integer(&taken, store->db, "SELECT 1 FROM aliases WHERE old_name = $1",
                                 TARE_WITH(TARE_TEXT(name))));
        if (!taken)
            TARE_TRY(tare_store_put_alias(store, name, tare_map_get(&exported->aliases, name)));
    }
    return TARE_OK;
}

void tare_metadata_clear(tare_export_metadata *exported)
{
    tare_list_clear(&exported->baselines, free);
    tare_map_clear(&exported->aliases);
}
