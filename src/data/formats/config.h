/* The one reader of config.json, for the gate, the store and calibrax's folders. */
#ifndef TARE_DATA_FORMATS_CONFIG_H
#define TARE_DATA_FORMATS_CONFIG_H

#include "core/json/json.h"
#include "core/model/rules.h"

/* As tare_rules_load, but reads only "metric_defs", so that a bad limit cannot lock a store. */
tare_status tare_config_load_definitions(tare_rules **out, const char *path);

/* As tare_rules_load, for a file that has other keys too. Free `*document` after a failure too. */
tare_status tare_config_load_document(tare_rules **out, tare_json **document, const char *path);

#endif
