/* Finding, creating and checking a store. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/buffer.h"
#include "core/base/file.h"
#include "core/base/number.h"
#include "core/base/options.h"
#include "data/store/calibrax.h"
#include "data/store/tables.h"
#include "data/store/transaction.h"

static char *join(const char *folder, const char *name)
{
    tare_buffer path = {0};
    char *text;

    tare_buffer_printf(&path, "%s%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/", name);
    return tare_buffer_finish(&text, &path) == TARE_OK ? text : NULL;
}

/* libpq would take the rest of a password with a bare @ or / for the host, and quote it. */
static tare_status name_server(tare_store_paths *paths, const char *url)
{
    const char *authority = strstr(url, "://") + 3, *at = strchr(authority, '@');
    const char *place = at ? at + 1 : authority;
    tare_buffer name = {0};

    if (strncmp(url, "postgresql://", 13) != 0 && strncmp(url, "postgres://", 11) != 0)
        return tare_fail(TARE_ERR_ARGUMENT, "a store's URL must begin with postgresql://");
    if (at && (strchr(place, '@') || authority + strcspn(authority, "/?") < at))
        return tare_fail(TARE_ERR_ARGUMENT, "the store's URL is ambiguous: within a name or a "
                                            "password, write @ as %%40, / as %%2F and ? as %%3F");
    tare_buffer_printf(&name, "postgresql://%.*s", (int)strcspn(place, "?"), place);
    TARE_TRY(tare_buffer_finish((char **)&paths->folder, &name));
    paths->database = strdup(paths->folder);
    paths->config = strdup(".tare/config.json");
    return paths->database && paths->config ? TARE_OK : tare_fail_memory();
}

static tare_status choose_paths(tare_store_paths *paths, const char *location)
{
    char copy[PATH_MAX];
    struct stat facts;

    if (!*location || strlen(location) >= sizeof copy)
        return tare_fail(TARE_ERR_ARGUMENT, "the store's path is %s",
                         *location ? "too long" : "empty");

    bool is_file = stat(location, &facts) == 0 && !S_ISDIR(facts.st_mode);
    if (is_file && !S_ISREG(facts.st_mode))
        return tare_fail(TARE_ERR_FORMAT, "%s: not a tare store", location);
    tare_format(copy, sizeof copy, "%s", location);
    const char *folder = is_file ? dirname(copy) : location;
    paths->folder = strdup(folder);
    paths->database = is_file ? strdup(location) : join(folder, "tare.db");
    paths->config = join(folder, "config.json");
    return paths->folder && paths->database && paths->config ? TARE_OK : tare_fail_memory();
}

static tare_status fail_as_absent(const tare_store *store)
{
    const char *folder = store->paths.folder;

    if (tare_is_calibrax_store(folder))
        return tare_fail(TARE_ERR_FORMAT,
                         "%s is a calibrax store: take it over with 'tare import %s --store %s'",
                         folder, folder, folder);
    return tare_fail(TARE_ERR_NOT_FOUND,
                     "there is no store in %s: 'tare import' or --save creates one", folder);
}

static tare_status check_version(tare_store *store)
{
    int64_t version;

    TARE_TRY(tare_db_version(&version, store->db));
    if (version == 0)
        return fail_as_absent(store);
    if (version > TARE_STORE_VERSION)
        return tare_fail(TARE_ERR_FORMAT,
                         "%s: the schema's version is %" PRId64 ", but tare " TARE_VERSION
                         " reads %d: upgrade tare",
                         store->paths.database, version, TARE_STORE_VERSION);
    return TARE_OK;
}

tare_status tare_store_begin(tare_store *store, tare_access access)
{
    TARE_TRY(tare_db_begin(store->db, access));

    tare_status status = check_version(store);
    return status == TARE_OK ? TARE_OK : tare_db_end(store->db, status);
}

static tare_status create_tables(tare_store *store)
{
    int64_t version;

    TARE_TRY(tare_db_version(&version, store->db));
    if (version != 0) /* another process was first */
        return TARE_OK;
    TARE_TRY(tare_tables_create(store->db));
    return tare_is_calibrax_store(store->paths.folder) ? tare_store_adopt_calibrax(store) : TARE_OK;
}

static tare_status create_if_empty(tare_store *store)
{
    int64_t version = 0;

    TARE_TRY(tare_db_begin(store->db, TARE_READING));
    TARE_TRY(tare_db_end(store->db, tare_db_version(&version, store->db)));
    if (version != 0)
        return TARE_OK;
    TARE_TRY(tare_db_begin(store->db, TARE_WRITING));
    return tare_db_end(store->db, create_tables(store));
}

static tare_status connect_to(tare_store *store, const char *location, bool create)
{
    if (strstr(location, "://")) {
        TARE_TRY(name_server(&store->paths, location));
        TARE_TRY(tare_store_read_config(store));
        return tare_db_open_server(&store->db, location, store->paths.database);
    }
    TARE_TRY(choose_paths(&store->paths, location));
    if (create)
        TARE_TRY(tare_make_parents(tare_join(store->paths.folder, ".").text, true));
    else if (access(store->paths.database, F_OK) != 0 && errno == ENOENT)
        return fail_as_absent(store);
    TARE_TRY(tare_store_read_config(store));
    return tare_db_open_file(&store->db, store->paths.database, create);
}

static tare_status rewrite_version(tare_store *store, void *unused)
{
    (void)unused;
    return tare_db_set_version(store->db, TARE_STORE_VERSION);
}

static tare_status open_store(tare_store *store, const char *location,
                              const tare_store_options *options)
{
    TARE_TRY(connect_to(store, location, options->create));
    tare_status status = options->create ? create_if_empty(store) : TARE_OK;
    if (status == TARE_ERR_UNAVAILABLE && tare_db_was_cut_off(store->db))
        status = create_if_empty(store);
    tare_store_forget_batch(store); /* of the Runs that it took in from calibrax */
    TARE_TRY(status);
    TARE_TRY(tare_store_notice_calibrax(store));

    /* Only a real write shows that permissions, the file system and the free space allow one. */
    if (options->writable)
        return tare_store_transact(store, TARE_WRITING, rewrite_version, NULL);
    TARE_TRY(tare_store_begin(store, TARE_READING));
    return tare_db_end(store->db, TARE_OK);
}

static const char *default_location(void)
{
    const char *location = getenv("TARE_STORE");

    return location && *location ? location : ".tare";
}

tare_status tare_store_open(tare_store **out, const char *location,
                            const tare_store_options *options)
{
    tare_store_options chosen = TARE_STORE_OPTIONS_INIT;
    TARE_REQUIRE(out);
    *out = NULL;
    TARE_TRY(tare_options_copy(&chosen, sizeof chosen, options));

    tare_store *store = calloc(1, sizeof *store);
    if (!store)
        return tare_fail_memory();
    tare_status status = open_store(store, location ? location : default_location(), &chosen);
    if (status == TARE_OK)
        *out = store;
    else
        tare_store_close(store);
    return status;
}

void tare_store_close(tare_store *store)
{
    if (!store)
        return;
    tare_store_forget_batch(store);
    tare_db_close(store->db);
    free((void *)store->paths.folder);
    free((void *)store->paths.database);
    free((void *)store->paths.config);
    tare_rules_free(store->config);
    tare_map_clear(&store->baselines);
    tare_map_clear(&store->aliases);
    tare_list_clear(&store->warnings, free);
    free(store);
}

const char *tare_store_warning_at(const tare_store *store, size_t index)
{
    return store ? tare_list_at(&store->warnings, index) : NULL;
}

const tare_store_paths *tare_store_get_paths(const tare_store *store)
{
    return store ? &store->paths : NULL;
}
