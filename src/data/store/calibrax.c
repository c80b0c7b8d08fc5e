#include "data/store/calibrax.h"

#include <dirent.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <tare/read.h>

#include "core/base/buffer.h"
#include "core/base/number.h"

bool tare_is_calibrax_store(const char *folder)
{
    char path[PATH_MAX];
    bool has_run = false;

    tare_format(path, sizeof path, "%s/runs", folder);
    DIR *runs = opendir(path);
    for (const struct dirent *entry; runs && !has_run && (entry = readdir(runs));) {
        const char *extension = strrchr(entry->d_name, '.');
        has_run = extension && strcmp(extension, ".json") == 0;
    }
    if (runs)
        closedir(runs);
    return has_run;
}

static tare_status warn(tare_store *store, tare_buffer *message)
{
    char *text;

    TARE_TRY(tare_buffer_finish(&text, message));
    return tare_list_push(&store->warnings, text, free);
}

static tare_status leave_out(tare_store *store, const char *path, const char *reason)
{
    tare_buffer message = {0};

    tare_buffer_printf(&message, "%s was left out: %s", path, reason);
    return warn(store, &message);
}

static tare_status copy_baseline(tare_store *store, const tare_run *run)
{
    char *document;

    TARE_TRY(tare_document_write(&document, run));
    tare_status status =
        tare_store_put_baseline(store, TARE_DEFAULT_BASELINE, tare_run_get_info(run)->id, document);
    free(document);
    return status;
}

static tare_status adopt(void *store, const tare_found_run *found)
{
    if (!found->run)
        return leave_out(store, "a file", found->error);

    tare_status status = tare_store_save(NULL, store, found->run, NULL);
    /* A baseline is a copy there too, so it may differ from the Run of its id. */
    if (found->is_baseline && (status == TARE_OK || status == TARE_ERR_ARGUMENT))
        return copy_baseline(store, found->run);
    return status == TARE_ERR_ARGUMENT ? leave_out(store, found->path, tare_last_error()) : status;
}

tare_status tare_store_adopt_calibrax(tare_store *store)
{
    return tare_runs_load(store->paths.folder, NULL, adopt, store);
}

static double changed_at(const char *path)
{
    struct stat facts;

    return stat(path, &facts) == 0
               ? (double)facts.st_mtim.tv_sec + 1e-9 * (double)facts.st_mtim.tv_nsec
               : NAN;
}

tare_status tare_store_notice_calibrax(tare_store *store)
{
    const char *folder = store->paths.folder;
    tare_buffer message = {0};
    char runs[PATH_MAX];

    tare_format(runs, sizeof runs, "%s/runs", folder);
    if (!(changed_at(runs) > changed_at(store->paths.database)) || !tare_is_calibrax_store(folder))
        return TARE_OK;
    tare_buffer_printf(&message, "%s has changed: to add its runs, use 'tare import %s --store %s'",
                       runs, folder, folder);
    return warn(store, &message);
}
