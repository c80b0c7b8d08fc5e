/* What the parts of the store share. Functions here that touch tables need a transaction. */
#ifndef TARE_DATA_STORE_STORE_H
#define TARE_DATA_STORE_STORE_H

#include <tare/store.h>

#include "core/base/array.h"
#include "core/model/map.h"
#include "core/model/rules.h"
#include "data/store/database.h"

struct tare_store {
    tare_db *db;
    tare_store_paths paths;
    tare_rules *config;          /* holds the definitions of config.json */
    tare_map baselines, aliases; /* as last handed out */
    tare_list warnings;
    tare_list batch; /* its changes so far, on a server */
    bool has_unkept_change;
    tare_saved latest_outcome;
};

/* Refuses a store that a later release has upgraded since it was opened. End with tare_db_end. */
tare_status tare_store_begin(tare_store *store, tare_access access);

tare_status tare_store_read_config(tare_store *store);
/* Gives its definitions to the metrics that the Run has but does not define. */
tare_status tare_store_define_metrics(const tare_store *store, tare_run *run);
tare_status tare_store_fail_on_id(const tare_store *store, const char *id);

/* A Run as it is stored: JSON on one line, with its newline. */
tare_status tare_document_write(char **out, const tare_run *run);
tare_status tare_document_read(tare_run **out, const tare_store *store, const char *document);

/* Good until this is called again. TARE_ERR_NOT_FOUND if there is no such Run. */
tare_status tare_store_find_document(const char **out, tare_store *store, const char *id);

/* The baseline becomes `document`, or if that is NULL, the stored Run of this id. */
tare_status tare_store_put_baseline(tare_store *store, const char *name, const char *id,
                                    const char *document);
/* The same, unless the name is taken. */
tare_status tare_store_offer_baseline(tare_store *store, const char *name, const char *id,
                                      const char *document);
tare_status tare_store_put_alias(tare_store *store, const char *old_name, const char *new_name);
/* Replaces the content of `aliases` with what tare_store_aliases gives. */
tare_status tare_store_read_aliases(tare_map *aliases, tare_store *store);

#endif
