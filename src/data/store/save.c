#include <stdlib.h>
#include <string.h>

#include "core/base/options.h"
#include "core/model/kind.h"
#include "data/formats/run/run_json.h"
#include "data/store/export_metadata.h"
#include "data/store/rows.h"
#include "data/store/transaction.h"

/* A Run as it will read back. The round trip through JSON verifies that it loads, and gives the
 * tables the same text as the document, with malformed UTF-8 replaced. */
typedef struct arrival {
    tare_run *run;
    char *document;
    tare_export_metadata exported;
    tare_save_options options; /* with a copy of the baseline's name */
} arrival;

static void free_arrival(void *context)
{
    arrival *new = context;

    tare_run_free(new->run);
    free(new->document);
    tare_metadata_clear(&new->exported);
    free((void *)new->options.baseline);
    free(new);
}

static tare_status receive(arrival *new, const tare_run *run)
{
    TARE_TRY(tare_document_write(&new->document, run));
    TARE_TRY(tare_run_from_own_json(&new->run, new->document, "the run to save"));
    if (!tare_map_get(tare_run_metadata(new->run), TARE_EXPORT_KEY))
        return TARE_OK;
    TARE_TRY(tare_metadata_unpack(&new->exported, new->run));
    free(new->document);
    return tare_document_write(&new->document, new->run);
}

/* What loading the document gives, under another timestamp unless that is NULL. */
static tare_status rewrite(char **out, const tare_store *store, const char *document,
                           const char *timestamp)
{
    tare_run *run;
    TARE_TRY(tare_document_read(&run, store, document));

    tare_run_info info = *tare_run_get_info(run);
    info.timestamp = timestamp ? timestamp : info.timestamp;
    tare_status status = tare_run_set_info(run, &info);
    if (status == TARE_OK)
        status = tare_run_set_kind(run, tare_run_kind(run));
    if (status == TARE_OK)
        status = tare_document_write(out, run);
    tare_run_free(run);
    return status;
}

/* Documents may differ and load alike: by definitions from config.json, or by tare's release. */
static tare_status compare(bool *same, const tare_store *store, const char *stored,
                           const arrival *new, bool by_timestamp)
{
    char *a = NULL, *b = NULL;
    *same = strcmp(stored, new->document) == 0;
    if (*same)
        return TARE_OK;

    tare_status status =
        rewrite(&a, store, stored, by_timestamp ? NULL : tare_run_get_info(new->run)->timestamp);
    if (status == TARE_OK)
        status = rewrite(&b, store, new->document, NULL);
    *same = status == TARE_OK && strcmp(a, b) == 0;
    free(a);
    free(b);
    return status;
}

static tare_status put_rows(tare_saved *outcome, tare_store *store, const arrival *new,
                            bool replace)
{
    const char *id = tare_run_get_info(new->run)->id;
    tare_rows stored = tare_db_query(
        store->db, "SELECT number, document FROM runs JOIN documents ON run = number WHERE id = $1",
        TARE_WITH(TARE_TEXT(id)));
    int64_t number;
    bool same;

    if (!tare_rows_next(&stored)) {
        TARE_TRY(stored.status);
        TARE_TRY(tare_db_integer(&number, store->db, "SELECT MAX(number) FROM runs", NULL));
        *outcome = TARE_SAVED_NEW;
        return tare_run_rows_insert(store->db, number + 1, new->run, new->document);
    }
    number = tare_rows_integer(&stored, 0);
    TARE_TRY(compare(&same, store, tare_rows_text(&stored, 1), new, replace));
    *outcome = same ? TARE_SAVED_BEFORE : TARE_SAVED_OVER;
    if (same)
        return TARE_OK;
    if (!replace)
        return tare_fail(TARE_ERR_ARGUMENT,
                         "%s has a different run with the id '%.100s': give this one another id, "
                         "or use 'tare import --replace'",
                         store->paths.folder, id);
    TARE_TRY(tare_run_rows_delete(store->db, number));
    return tare_run_rows_insert(store->db, number, new->run, new->document);
}

static tare_status put_arrival(tare_store *store, void *context)
{
    const arrival *new = context;
    const tare_save_options *options = &new->options;
    const char *id = tare_run_get_info(new->run)->id;

    store->latest_outcome = TARE_SAVED_BEFORE;
    if (!new->exported.replaced)
        TARE_TRY(put_rows(&store->latest_outcome, store, new, options->replace));
    TARE_TRY(tare_metadata_restore(store, &new->exported, id, new->document));
    if (!options->baseline)
        return TARE_OK;
    return options->keep_baseline ? tare_store_offer_baseline(store, options->baseline, id, NULL)
                                  : tare_store_put_baseline(store, options->baseline, id, NULL);
}

tare_status tare_store_save(tare_saved *outcome, tare_store *store, const tare_run *run,
                            const tare_save_options *options)
{
    tare_save_options chosen = TARE_SAVE_OPTIONS_INIT;
    TARE_REQUIRE(store);
    TARE_REQUIRE(run);
    TARE_TRY(tare_options_copy(&chosen, sizeof chosen, options));

    arrival *new = calloc(1, sizeof *new);
    if (!new)
        return tare_fail_memory();
    new->options = chosen;
    new->options.baseline = chosen.baseline ? strdup(chosen.baseline) : NULL;

    /* Before the transaction, so that other writers do not wait for the conversions. */
    tare_status status =
        chosen.baseline && !new->options.baseline ? tare_fail_memory() : receive(new, run);
    if (status != TARE_OK) {
        free_arrival(new);
        return status;
    }
    TARE_TRY(tare_store_change(store, put_arrival, new, free_arrival));
    if (outcome)
        *outcome = store->latest_outcome;
    return TARE_OK;
}

static bool differ(const char *stored, const char *given)
{
    return stored && given && strcmp(stored, given) != 0;
}

tare_status tare_store_relabel(tare_run **out, tare_store *store, const tare_run *run,
                               const char *commit, const char *branch)
{
    tare_run *stored = NULL;
    tare_buffer id = {0};
    TARE_TRY(tare_run_copy(out, run));

    tare_run_info info = *tare_run_get_info(run);
    info.commit = commit ? commit : info.commit;
    info.branch = branch ? branch : info.branch;
    if (store && commit && tare_store_load_id(&stored, store, info.id) == TARE_OK &&
        (differ(tare_run_get_info(stored)->commit, commit) ||
         differ(tare_run_get_info(stored)->branch, info.branch))) {
        tare_buffer_printf(&id, "%s-%.8s", info.id, commit);
        info.id = id.text;
    }
    tare_status status = id.failed ? tare_fail_memory() : tare_run_set_info(*out, &info);
    tare_run_free(stored);
    tare_buffer_clear(&id);
    if (status != TARE_OK) {
        tare_run_free(*out);
        *out = NULL;
    }
    return status;
}
