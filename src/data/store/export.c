/* Each Run is read in a transaction of its own, so that a slow reader of the export keeps no
 * writer waiting, and so that damage to one leaves the others. */
#include <stdlib.h>
#include <string.h>

#include "core/base/buffer.h"
#include "core/base/number.h"
#include "data/store/export_metadata.h"
#include "data/store/listing.h"
#include "data/store/transaction.h"

enum {
    MOST_DAMAGED_IN_A_ROW = 100000,
    MOST_NAMED = 5
};

typedef struct exporter {
    tare_store *store;
    tare_line_writer *write;
    void *context;
    const char *id; /* of the Run being read */
    tare_list lines;
    tare_export_metadata exported;
    bool has_aliases; /* they are exported with the first Run */

    char damage[TARE_ERROR_SIZE]; /* the first that was met */
    bool has_list;
    tare_map lost, rescued; /* by id */
    int64_t number;         /* of the document being rescued; 0 past the last */
    size_t written;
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

static void drop_lines(exporter *self)
{
    tare_list_clear(&self->lines, free);
    tare_metadata_clear(&self->exported);
}

static tare_status add_lines(tare_store *store, void *context)
{
    exporter *self = context;
    tare_export_metadata *exported = &self->exported;
    const char *document, *id = self->id;

    drop_lines(self);
    tare_status status = tare_store_find_document(&document, store, id);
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
    return add_line(self, document, exported);
}

/* Damage is noted, and is no failure yet. */
static tare_status read_and_write(bool *is_damaged, exporter *self, tare_store_work *read)
{
    tare_status status = tare_store_transact(self->store, TARE_READING, read, self);

    *is_damaged = status == TARE_ERR_FORMAT;
    if (*is_damaged && !*self->damage)
        tare_format(self->damage, sizeof self->damage, "%s", tare_last_error());
    for (size_t i = 0; status == TARE_OK && i < self->lines.count; i++)
        status = self->write(self->context, tare_list_at(&self->lines, i));
    self->written += status == TARE_OK && self->lines.count > 0;
    self->has_aliases |= status == TARE_OK && self->lines.count > 0;
    drop_lines(self);
    return *is_damaged ? TARE_OK : status;
}

/* A document is the whole Run, so it needs no other table. */
static tare_status add_bare_line(tare_store *store, void *context)
{
    exporter *self = context;
    tare_rows rows = tare_db_query(
        store->db, "SELECT run, document FROM documents WHERE run >= $1 ORDER BY run LIMIT 1",
        TARE_WITH(TARE_INTEGER(self->number)));
    tare_run *run;

    drop_lines(self);
    if (!tare_rows_next(&rows)) {
        self->number = rows.status == TARE_OK ? 0 : self->number;
        return rows.status;
    }
    self->number =
        tare_rows_integer(&rows, 0) > self->number ? tare_rows_integer(&rows, 0) : self->number;
    TARE_TRY(tare_document_read(&run, store, tare_rows_text(&rows, 1)));

    const char *id = tare_run_get_info(run)->id;
    bool is_wanted = !self->has_list || tare_map_get(&self->lost, id);
    tare_status status = is_wanted ? tare_map_set(&self->rescued, id, "") : TARE_OK;
    tare_run_free(run);
    return is_wanted && status == TARE_OK
               ? add_line(self, tare_rows_text(&rows, 1), &self->exported)
               : status;
}

static tare_status rescue_documents(exporter *self)
{
    self->number = 1;
    for (size_t failures = 0; failures < MOST_DAMAGED_IN_A_ROW && self->number < INT64_MAX;
         self->number++) {
        bool is_damaged;
        TARE_TRY(read_and_write(&is_damaged, self, add_bare_line));
        if (self->number == 0)
            break;
        failures = is_damaged ? failures + 1 : 0;
    }
    return TARE_OK;
}

static tare_status fail_as_damaged(const exporter *self)
{
    tare_buffer ids = {0};
    size_t count = 0;
    const char *id;

    for (size_t i = 0; (id = tare_map_key_at(&self->lost, i)); i++) {
        if (!tare_map_get(&self->rescued, id) && ++count <= MOST_NAMED)
            tare_buffer_printf(&ids, "%s%.40s", count > 1 ? ", " : ": ", id);
    }
    tare_set_error("%.400s. Runs read: %zu.", self->damage, self->written);
    if (self->has_list)
        tare_set_error("%s Lost: %zu%s%s.", tare_last_error(), count,
                       ids.text && !ids.failed ? ids.text : "",
                       count > MOST_NAMED ? " and more" : "");
    tare_buffer_clear(&ids);
    return tare_fail(
        TARE_ERR_FORMAT, "%s%s", tare_last_error(),
        tare_map_key_at(&self->rescued, 0) || count ? " Baselines or aliases may be missing." : "");
}

static bool chooses_all(const tare_query *query)
{
    return !query || !(query->branch || query->machine || query->last || query->name ||
                       query->pattern || query->metric || (query->tags && *query->tags));
}

static tare_status export_listed(exporter *self, const tare_listing *listing)
{
    const tare_run_summary *run;

    self->has_list = true;
    for (size_t i = 0; (run = tare_listing_at(listing, i)); i++) {
        bool is_damaged;
        self->id = run->id;
        TARE_TRY(read_and_write(&is_damaged, self, add_lines));
        TARE_TRY(is_damaged ? tare_map_set(&self->lost, run->id, "") : TARE_OK);
    }
    return TARE_OK;
}

tare_status tare_store_export(tare_store *store, const tare_query *query, tare_line_writer *write,
                              void *context)
{
    exporter self = {store, write, context};
    tare_listing *listing;
    TARE_REQUIRE(write);

    tare_status status = tare_store_list(&listing, store, query);
    if (status == TARE_OK) {
        status = export_listed(&self, listing);
    } else if (status == TARE_ERR_FORMAT && chooses_all(query)) {
        tare_format(self.damage, sizeof self.damage, "%s", tare_last_error());
        status = TARE_OK;
    }
    if (status == TARE_OK && *self.damage && (status = rescue_documents(&self)) == TARE_OK)
        status = fail_as_damaged(&self);
    tare_listing_free(listing);
    tare_map_clear(&self.lost);
    tare_map_clear(&self.rescued);
    return status;
}
