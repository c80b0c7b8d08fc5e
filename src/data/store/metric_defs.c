/* The metric definitions in config.json. Its other keys belong to others. */
#include <errno.h>
#include <unistd.h>

#include "data/formats/config.h"
#include "data/store/store.h"

tare_status tare_store_read_config(tare_store *store)
{
    if (access(store->paths.config, F_OK) != 0 && errno == ENOENT)
        return TARE_OK;
    return tare_config_load_definitions(&store->config, store->paths.config);
}

const tare_metric_def *tare_store_metric_def_at(const tare_store *store, size_t index)
{
    return store && store->config ? tare_table_at(&store->config->metric_defs, index) : NULL;
}

tare_status tare_store_define_metrics(const tare_store *store, tare_run *run)
{
    const tare_metric *metric;

    for (size_t i = 0; store->config && i < tare_run_point_count(run); i++) {
        const tare_point *point = tare_run_point_at(run, i);
        for (size_t k = 0; (metric = tare_point_metric_at(point, k)); k++) {
            const tare_metric_def *def = tare_rules_metric_def(store->config, metric->name);
            if (def && !tare_run_metric_def(run, metric->name))
                TARE_TRY(tare_run_define_metric(run, def));
        }
    }
    return TARE_OK;
}
