/* Each Run is read in a transaction of its own, so that a slow reader of the export keeps no
 * writer waiting. */
#include <stdlib.h>
#include <string.h>

#include "data/store/export_metadata.h"

typedef struct exporter {
    tare_store *store;
    tare_list lines;
    bool has_aliases; /* they are exported with the first Run */
} exporter;

static tare_status add_line(exporter *self, const char *document,
                            const tare_export_metadata *exported)
{
    tare_run *run;
    char *line = NULL;
    TARE_TRY(tare_document_read(&run, self->store, document));

    tare_status status = tare_metadata_pack(run, exported);
    if (status == TARE_OK)
        status = tare_document_write(&line, run);
    if (status == TARE_OK)
        status = tare_list_push(&self->lines, line, free);
    tare_run_free(run);
    return status;
}

static tare_status add_replaced_baseline(exporter *self, const char *name, const char *document)
{
    void *names[] = {(void *)name};

    return add_line(self, document,
                    &(tare_export_metadata){.baselines = {names, 1, 1}, .replaced = true});
}

static tare_status add_lines(exporter *self, tare_export_metadata *exported, const char *id)
{
    const char *document;
    tare_status status = tare_store_find_document(&document, self->store, id);
    if (status != TARE_OK) /* it may have been pruned since it was listed */
        return status == TARE_ERR_NOT_FOUND ? TARE_OK : status;

    tare_rows baselines = tare_db_query(
        self->store->db, "SELECT name, document FROM baselines WHERE id = $1 ORDER BY name",
        TARE_WITH(TARE_TEXT(id)));
    while (tare_rows_next(&baselines)) {
        const char *name = tare_rows_text(&baselines, 0), *copy = tare_rows_text(&baselines, 1);
        TARE_TRY(strcmp(copy, document) == 0
                     ? tare_list_push(&exported->baselines, strdup(name), free)
                     : add_replaced_baseline(self, name, copy));
    }
    TARE_TRY(baselines.status);
    if (!self->has_aliases)
        TARE_TRY(tare_store_read_aliases(&exported->aliases, self->store));
    self->has_aliases = true;
    return add_line(self, document, exported);
}

static tare_status export_run(exporter *self, const char *id, tare_line_writer *write,
                              void *context)
{
    tare_export_metadata exported = {0};
    TARE_TRY(tare_store_begin(self->store, TARE_READING));

    tare_status status = tare_db_end(self->store->db, add_lines(self, &exported, id));
    for (size_t i = 0; status == TARE_OK && i < self->lines.count; i++)
        status = write(context, tare_list_at(&self->lines, i));
    tare_list_clear(&self->lines, free);
    tare_metadata_clear(&exported);
    return status;
}

tare_status tare_store_export(tare_store *store, const tare_query *query, tare_line_writer *write,
                              void *context)
{
    exporter self = {.store = store};
    const tare_run_summary *run;
    tare_listing *listing;
    TARE_REQUIRE(write);

    tare_status status = tare_store_list(&listing, store, query);
    for (size_t i = 0; status == TARE_OK && (run = tare_listing_at(listing, i)); i++)
        status = export_run(&self, run->id, write, context);
    tare_listing_free(listing);
    return status;
}
