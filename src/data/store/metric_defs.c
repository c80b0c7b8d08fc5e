/* The metric definitions in config.json. Its other keys belong to others. */
#include <errno.h>
#include <unistd.h>

#include "core/base/file.h"
#include "data/formats/json_format.h"
#include "data/store/store.h"

enum {
    MOST_CONFIG_BYTES = 16 << 20
};

static tare_status read_definitions(tare_run *config, const tare_json *document)
{
    tare_place root = {.value = document};

    TARE_TRY(tare_place_expect(&root, TARE_JSON_OBJECT));
    return tare_read_metric_defs(config, &root);
}

static tare_status parse_config(tare_store *store, const tare_buffer *text)
{
    tare_json *document;
    tare_status status = tare_json_parse(&document, text->text, text->length, TARE_JSON_MOST_DEPTH);

    if (status == TARE_OK)
        status = read_definitions(store->config, document);
    tare_json_free(document);
    if (status != TARE_OK)
        return tare_fail(status, "%s: %s", store->paths.config, tare_last_error());
    return TARE_OK;
}

tare_status tare_store_read_config(tare_store *store)
{
    tare_buffer text = {0};
    if (access(store->paths.config, F_OK) != 0 && errno == ENOENT)
        return TARE_OK;

    TARE_TRY(tare_run_new(&store->config));
    tare_status status = tare_file_read(&text, store->paths.config, MOST_CONFIG_BYTES);
    if (status == TARE_OK)
        status = parse_config(store, &text);
    tare_buffer_clear(&text);
    return status;
}

const tare_metric_def *tare_store_metric_def_at(const tare_store *store, size_t index)
{
    return store ? tare_run_metric_def_at(store->config, index) : NULL;
}

tare_status tare_store_define_metrics(const tare_store *store, tare_run *run)
{
    const tare_metric *metric;

    for (size_t i = 0; store->config && i < tare_run_point_count(run); i++) {
        const tare_point *point = tare_run_point_at(run, i);
        for (size_t k = 0; (metric = tare_point_metric_at(point, k)); k++) {
            const tare_metric_def *def = tare_run_metric_def(store->config, metric->name);
            if (def && !tare_run_metric_def(run, metric->name))
                TARE_TRY(tare_run_define_metric(run, def));
        }
    }
    return TARE_OK;
}
