/* A store keeps Runs, baselines and aliases in a folder or on a server (docs/data/store.md). Any
 * number of processes may use one at once. A change is whole and on disk when its function returns
 * TARE_OK. Otherwise it has not happened, unless a server was lost just then; repeating it is safe.
 * Linking these functions statically needs SQLite, json-c and zlib. */
#ifndef TARE_STORE_H
#define TARE_STORE_H

#include <tare/history.h>

TARE_BEGIN_DECLS

typedef struct tare_store tare_store;

typedef struct tare_store_options {
    size_t size;
    bool create;   /* if there is none; it then takes in a calibrax store in the same folder */
    bool writable; /* fail now, and not at the first change, if it cannot be written */
} tare_store_options;
#define TARE_STORE_OPTIONS_INIT                  \
    {                                            \
        sizeof(tare_store_options), false, false \
    }

/* `location` is a folder, the database file of one, or a postgresql:// URL. NULL stands for
 * $TARE_STORE, or else ".tare". TARE_ERR_NOT_FOUND if there is no store, TARE_ERR_FORMAT if it is
 * too new, and TARE_ERR_UNAVAILABLE if its server cannot be reached. */
TARE_API tare_status tare_store_open(tare_store **out, const char *location,
                                     const tare_store_options *options);
TARE_API void tare_store_close(tare_store *store);

/* Warnings that arose while opening it. NULL past the last. */
TARE_API const char *tare_store_warning_at(const tare_store *store, size_t index);

typedef struct tare_store_paths {
    /* For a server, both are its URL without the user and the query. */
    const char *folder, *database;
    const char *config; /* which need not exist */
} tare_store_paths;

TARE_API const tare_store_paths *tare_store_get_paths(const tare_store *store);

/* The definitions in the store's config.json, which loading gives to metrics that lack one. NULL
 * past the last. */
TARE_API const tare_metric_def *tare_store_metric_def_at(const tare_store *store, size_t index);

typedef enum tare_saved {
    TARE_SAVED_NEW = 0,
    TARE_SAVED_BEFORE = 1, /* the store had this Run */
    TARE_SAVED_OVER = 2    /* it replaced another of the same id */
} tare_saved;

typedef struct tare_save_options {
    size_t size;
    /* Without this, a Run that differs from the stored one of its id is TARE_ERR_ARGUMENT, unless
     * only the timestamp does, as that of a copied file will. */
    bool replace;
    const char *baseline; /* also make it the baseline of this name */
    bool keep_baseline;   /* unless there is one */
} tare_save_options;
#define TARE_SAVE_OPTIONS_INIT                        \
    {                                                 \
        sizeof(tare_save_options), false, NULL, false \
    }

/* `outcome` may be NULL. */
TARE_API tare_status tare_store_save(tare_saved *outcome, tare_store *store, const tare_run *run,
                                     const tare_save_options *options);

/* Copies a Run with another commit or branch; NULL keeps its own. An imported Run's id may come
 * from its content, and figures such as sizes repeat from commit to commit. So if `store` has that
 * id for another commit or branch, the new commit is appended to it. A NULL store keeps the id. */
TARE_API tare_status tare_store_relabel(tare_run **out, tare_store *store, const tare_run *run,
                                        const char *commit, const char *branch);

/* Changes between these two reach the disk together, at the end, which is much faster than one
 * by one. Other writers wait meanwhile. Closing the store before the end undoes them all. */
TARE_API tare_status tare_store_begin_batch(tare_store *store);
TARE_API tare_status tare_store_end_batch(tare_store *store);

/* `word` is, in this order, "latest", "baseline", an id, a baseline's name, or at least four
 * characters that begin just one id. Each of these gives TARE_ERR_NOT_FOUND for no such Run. */
TARE_API tare_status tare_store_load(tare_run **out, tare_store *store, const char *word);
TARE_API tare_status tare_store_load_id(tare_run **out, tare_store *store, const char *id);

/* A baseline is a named copy of a stored Run. A NULL name stands for the default. */
#define TARE_DEFAULT_BASELINE "main"
TARE_API tare_status tare_store_load_baseline(tare_run **out, tare_store *store, const char *name);
/* A NULL id deletes the baseline. */
TARE_API tare_status tare_store_set_baseline(tare_store *store, const char *name, const char *id);
/* From name to id. The map belongs to the store, until this is called again. */
TARE_API tare_status tare_store_baselines(const tare_map **out, tare_store *store);

/* From now on, queries and histories know Points named `old_name` by `new_name`. A NULL
 * `new_name` deletes the alias. A cycle is refused. */
TARE_API tare_status tare_store_set_alias(tare_store *store, const char *old_name,
                                          const char *new_name);
/* From each old name to its newest. The map belongs to the store, until this is called again. */
TARE_API tare_status tare_store_aliases(const tare_map **out, tare_store *store);

/* Selects Runs, and Points within them. What is NULL or 0 does not narrow the selection. */
typedef struct tare_query {
    size_t size;
    const char *branch;
    const char *machine; /* the environment's "machine" (a host name) or its "cpu" */
    const char *before;  /* only Runs that come before the stored one of this id */
    size_t last;         /* only the latest so many of the Runs that match */
    /* A Run matches if one of its Points meets all of the following. */
    const char *name;
    const char *pattern;     /* for the name: * stands for any text, and ? for any character */
    const char *const *tags; /* key, value, key, value, ..., NULL */
    const char *metric;
} tare_query;
#define TARE_QUERY_INIT                                                 \
    {                                                                   \
        sizeof(tare_query), NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL \
    }

typedef struct tare_run_summary {
    const char *id, *timestamp;
    const char *commit, *branch, *machine, *cpu; /* or NULL */
    size_t point_count;
} tare_run_summary;

/* Runs, oldest first, and those of one instant in the order saved. A timestamp without an offset
 * is in the local time of the process that saved it. */
typedef struct tare_listing tare_listing;

TARE_API tare_status tare_store_list(tare_listing **out, tare_store *store,
                                     const tare_query *query);
TARE_API size_t tare_listing_count(const tare_listing *listing);
/* NULL past the end. */
TARE_API const tare_run_summary *tare_listing_at(const tare_listing *listing, size_t index);
TARE_API void tare_listing_free(tare_listing *listing);

/* The trends that match, over the Runs that match and in that order, without reading any Run
 * whole. Release it with tare_history_free. */
TARE_API tare_status tare_store_history(tare_history **out, tare_store *store,
                                        const tare_query *query);
/* The same as at most one trend, which has the first matching value of each Run. */
TARE_API tare_status tare_store_trend(tare_history **out, tare_store *store,
                                      const tare_query *query);

/* Takes one line, with its newline. Any status but TARE_OK ends the export, and is passed on. */
typedef tare_status tare_line_writer(void *context, const char *line);

/* Writes the Runs that match, whole and one on each line of JSON. Their metadata carries the
 * baselines and aliases, and saving the Runs restores those whose names are free. Of a damaged
 * store it writes all that can be read, and then fails with TARE_ERR_FORMAT. */
TARE_API tare_status tare_store_export(tare_store *store, const tare_query *query,
                                       tare_line_writer *write, void *context);

/* Saves that export in `target`. `added`, which may be NULL, gets how many Runs were new to it,
 * also after a failure. */
TARE_API tare_status tare_store_copy(size_t *added, tare_store *target, tare_store *source,
                                     const tare_query *query);

/* A Run goes if it meets every condition given, and is no baseline. `keep` or `older_than_s` is
 * required. */
typedef struct tare_prune_options {
    size_t size;
    size_t keep;         /* it is not among the latest so many of its branch */
    double older_than_s; /* by its timestamp */
    const char *branch;
    bool dry_run; /* only list */
} tare_prune_options;
#define TARE_PRUNE_OPTIONS_INIT                       \
    {                                                 \
        sizeof(tare_prune_options), 0, 0, NULL, false \
    }

/* Deletes Runs, gives their space back to the file system, and lists them. */
TARE_API tare_status tare_store_prune(tare_listing **out, tare_store *store,
                                      const tare_prune_options *options);

TARE_END_DECLS

#endif
