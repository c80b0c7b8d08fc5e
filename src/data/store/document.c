#include <string.h>
#include <tare/json.h>

#include "data/formats/run/run_json.h"
#include "data/store/store.h"

tare_status tare_document_write(char **out, const tare_run *run)
{
    TARE_TRY(tare_run_to_json(out, run));

    /* JSON escapes the newlines in text, so each one here is layout. */
    char *to = *out;
    for (const char *from = *out; *from;) {
        if (*from == '\n' && from[1])
            from += 1 + strspn(from + 1, " ");
        else
            *to++ = *from++;
    }
    *to = '\0';
    return TARE_OK;
}

tare_status tare_document_read(tare_run **out, const tare_store *store, const char *document)
{
    TARE_TRY(tare_run_from_own_json(out, document, store->paths.database));

    tare_status status = tare_store_define_metrics(store, *out);
    if (status != TARE_OK) {
        tare_run_free(*out);
        *out = NULL;
    }
    return status;
}

tare_status tare_store_find_document(const char **out, tare_store *store, const char *id)
{
    tare_rows run = tare_db_query(
        store->db, "SELECT document FROM runs JOIN documents ON run = number WHERE id = $1",
        TARE_WITH(TARE_TEXT(id)));

    if (!tare_rows_next(&run))
        return run.status == TARE_OK ? tare_store_fail_on_id(store, id) : run.status;
    *out = tare_rows_text(&run, 0);
    return TARE_OK;
}
